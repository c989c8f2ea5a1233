"""What the report shows for one word: its senses, its mix in each topic, and the two papers' pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from senselib.model.parts import Parts
from senselib.model.schema import NETWORK

_FREQUENT_WORDS = 1000
_NEIGHBOURS = 6
_PICTURED_SENSES = 6


def word_pages(parts: Parts, named: Sequence[str], found: Sequence[str]) -> dict[str, Any]:
    """The words that the user named, then those that the overview links to, then the most frequent ambiguous ones."""
    rows = {word: parts.rows_of_word(word) for word in dict.fromkeys([*named, *found, *_frequent_ambiguous(parts)])}
    senses = parts.senses.take(np.unique(np.concatenate([np.empty(0, int), *rows.values()])))
    wanted = pc.field("sense_id").isin(senses["sense_id"])
    tables = {
        name: parts.folder.read(name, columns, wanted).to_pandas().set_index("sense_id").sort_index()
        for name, columns in (("profiles", ["sense_id", "centroid"]), ("topic_mixes", None), ("topic_vectors", None))
    }
    turned = parts.folder.read("alignments", ["topic", "rotation"]).to_pandas()
    shape = (parts.folder.dimensions,) * 2
    rotations = {
        topic: rotation.reshape(shape) for topic, rotation in zip(turned["topic"], turned["rotation"], strict=True)
    }
    return {
        "topics": parts.folder.read("topics", ["topic", "name"]).to_pylist(),
        "pages": [_page(parts, word, own, tables, rotations) for word, own in rows.items()],
    }


def _frequent_ambiguous(parts: Parts) -> list[str]:
    senses = parts.senses.select(["key", "source", "written"]).to_pandas()
    senses = senses[senses.duplicated(["key", "source"]) & ~senses["key"].isin(parts.space.analyzer.function_words)]
    senses = senses[~senses["key"].str.isdigit()].drop_duplicates("key")
    rank = senses["key"].map(parts.space.index.row_of_key).replace(-1, len(parts.space.words))
    # Half the places are kept for the network's lemmas, which a small lexicon would otherwise lose to induced ones.
    senses = senses.assign(rank=rank).sort_values("rank", kind="stable")
    chosen = (
        senses.groupby("source").head(_FREQUENT_WORDS // len(parts.folder.sources)).sort_values("source", kind="stable")
    )
    return [
        key if key.isalnum() else written.replace("_", " ")
        for key, written in zip(chosen["key"], chosen["written"], strict=True)
    ]


def _page(
    parts: Parts, word: str, rows: np.ndarray, tables: dict[str, pd.DataFrame], rotations: dict[int, np.ndarray]
) -> dict[str, Any]:
    senses = parts.senses.take(rows).select(["sense_id", "lemma", "source", "gloss", "weight", "topics"]).to_pylist()
    vectors, mixes = parts.sense_vectors[rows], tables["topic_mixes"]
    for sense, vector in zip(senses, vectors, strict=True):
        own = mixes.loc[sense["sense_id"] : sense["sense_id"]]
        sense["weight"] = round(sense["weight"], 3)
        sense["near"] = parts.nearest_words(vector, _NEIGHBOURS, sense["lemma"])
        sense["mix"] = dict(zip(own["topic"].tolist(), own["weight"].round(2).tolist(), strict=True))
    network = [at for at, sense in enumerate(senses) if sense["source"] == NETWORK]
    return {
        "word": word,
        "senses": senses,
        "derivation": _derivation(senses, network, vectors, tables["profiles"]),
        "alignment": _alignment(senses, tables["topic_vectors"], rotations),
    }


def _derivation(senses: list[dict], network: list[int], vectors: np.ndarray, profiles: pd.DataFrame) -> dict | None:
    """The lemma, and its heaviest senses with their centroids."""
    if len(network) < 2:
        return None
    own = [at for at in network if senses[at]["lemma"] == senses[network[-1]]["lemma"]]
    lemma = np.array([senses[at]["weight"] for at in own]) @ vectors[own]
    own = [at for at in own if profiles["centroid"][senses[at]["sense_id"]].any()][:_PICTURED_SENSES]
    if not own:
        return None
    points = _plane(np.vstack([lemma, vectors[own], *(profiles["centroid"][senses[at]["sense_id"]] for at in own)]))
    return {"of": own, "lemma": points[0], "senses": points[1 : 1 + len(own)], "centroids": points[1 + len(own) :]}


def _alignment(senses: list[dict], topic_vectors: pd.DataFrame, rotations: dict[int, np.ndarray]) -> dict | None:
    """The word's topic vectors as each topic's own space had them, and as aligned."""
    numbers = {sense["sense_id"]: at for at, sense in enumerate(senses) if sense["topics"]}
    if len(own := topic_vectors.loc[list(numbers)]) < 2:
        return None
    after = np.stack(own["vector"])
    before = np.stack([rotations[topic] @ vector for topic, vector in zip(own["topic"], after, strict=True)])
    return {
        "of": [numbers[sense_id] for sense_id in own.index],
        "topics": own["topic"].tolist(),
        "counts": own["count"].tolist(),
        "before": _plane(before),
        "after": _plane(after),
    }


def _plane(points: np.ndarray) -> list[list[float]]:
    """The first two principal components. A linear map keeps the lemma a mix of its senses."""
    centred = points - points.mean(axis=0)
    left, spread, _ = np.linalg.svd(centred, full_matrices=False)
    return np.pad(left * spread, ((0, 0), (0, 1)))[:, :2].astype(float).round(3).tolist()
