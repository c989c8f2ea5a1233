"""What a model knows of a word or a concept, for a person to read. A hidden label only leads to its concept."""

import difflib
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.model.parts import Parts
from senselib.model.schema import NETWORK
from senselib.text.labels import every_label

_NEIGHBOURS = 6


class Name(NamedTuple):
    concept_id: str
    label: str
    gloss: str | None


def describe_word(parts: Parts, word: str, context: str | None) -> dict[str, Any]:
    """A word's senses with their neighbours; with a context, ranked by their probability in it."""
    rows = rows_of(parts, word)
    shown = np.array([_shown_for(parts, row) for row in rows.tolist()], np.int64)
    senses = parts.senses.take(shown).drop_columns(["key", "hidden", "other_labels"]).to_pylist()
    names = dict(zip(*parts.folder.read("topics", ["topic", "name"]).to_pydict().values(), strict=True))
    for row, sense in zip(shown, senses, strict=True):
        sense["neighbours"] = parts.nearest_words(parts.sense_vectors[row], _NEIGHBOURS, sense["lemma"])
        sense["topics"] = [names[topic] for topic in sense["topics"] or ()]
    if context is not None and senses:
        sense_ids = parts.senses["sense_id"].take(rows).to_pylist()
        chances = _chances(parts, word, context, sense_ids)
        for sense_id, sense in zip(sense_ids, senses, strict=True):
            sense["probability"] = chances.get(sense_id, 0.0)
        senses.sort(key=lambda sense: (sense["source"], -sense["probability"]))
    distinct: dict[str, dict[str, Any]] = {}
    for sense in senses:
        distinct.setdefault(sense["sense_id"], sense)
    return {"word": word, "context": context, "senses": list(distinct.values())}


def rows_of(parts: Parts, word: str) -> np.ndarray:
    """Rows of `senses` for a word or a phrase or, failing that, for the labels that `link` would take it for."""
    rows = parts.rows_of_word(word)
    if len(rows) or NETWORK not in parts.folder.sources or len(_rows_of_concept(parts, word)):
        return rows
    matches = parts.terms.find([word.strip()])
    whole = matches.take(np.flatnonzero(matches.end - matches.start == len(word.strip())))
    sense_ids = parts.network.sense_ids.take(parts.terms.senses_of(whole.labels))
    return pc.index_in(sense_ids, parts.senses["sense_id"]).to_numpy()


def _shown_for(parts: Parts, row: int) -> int:
    if not parts.senses["hidden"][row].as_py():
        return row
    concept_id = parts.senses["concept_id"][row].as_py() or parts.senses["sense_id"][row].as_py()
    rows, label = _rows_of_concept(parts, concept_id), _concepts(parts, [concept_id])[concept_id]["label"]
    others = parts.senses.take(rows).select(["hidden", "written"]).to_pylist()
    return int(rows[min(range(len(rows)), key=lambda at: (bool(others[at]["hidden"]), others[at]["written"] != label))])


def _chances(parts: Parts, word: str, context: str, sense_ids: list[str]) -> dict[str, float]:
    from senselib.model.scoring import score

    chances: dict[str, float] = {}
    target = parts.space.find(word, context)
    for source in map(parts.source, parts.folder.sources):
        mentions = source.mentions(target)
        probabilities = score(source, mentions, refusing=False).probabilities.tolist()
        chances |= zip(source.sense_ids.take(mentions.senses).to_pylist(), probabilities, strict=True)
    if chances.keys().isdisjoint(sense_ids) and NETWORK in parts.folder.sources:
        from senselib.model.explaining import chances_as_linked

        return chances_as_linked(parts, word, context)
    return chances


def similar_words(parts: Parts, word: str) -> list[str]:
    shown = parts.senses["lemma"].filter(pc.invert(parts.senses["hidden"].fill_null(False)))
    return [lemma.replace("_", " ") for lemma in difflib.get_close_matches(word.lower(), shown.unique().to_pylist())]


def describe_concept(parts: Parts, concept_id: str) -> dict[str, Any] | None:
    """None if there is no such concept. `uses` are estimates for the corpus of the build, if it learnt any."""
    if not len(rows := _rows_of_concept(parts, concept_id)):
        return None
    concept = _concepts(parts, [concept_id])[concept_id]
    if concept["parents"] is not None:
        known = _concepts(parts, concept["parents"])
        concept["parents"] = [{"concept_id": name, "label": known[name]["label"]} for name in concept["parents"]]
    senses = parts.senses.take(rows).select(["written", "sense_id", "hidden", "other_labels"])
    uses, spellings = _learnt_of(parts, senses["sense_id"].to_pylist())
    # A sense's uses are counted once, at its first label.
    counts = [uses and uses[sense_id] for sense_id in senses["sense_id"].to_pylist()]
    terms = [
        {"term": label["written"], "sense_id": label["sense_id"], "uses": count}
        for label, count in zip_longest(every_label(senses).to_pylist(), counts)
        if not label["hidden"]
    ]
    terms.sort(key=lambda term: -(term["uses"] or 0))
    return concept | {"terms": terms, "learnt_spellings": spellings, "uses": uses and sum(uses.values())}


def _learnt_of(parts: Parts, sense_ids: list[str]) -> tuple[dict[str, int] | None, list[str]]:
    """The uses of each sense, and the spellings that examples added to them."""
    if not (parts.folder.has("learnt") or parts.folder.has("spellings")):
        return None, []
    numbers = pc.index_in(pa.array(sense_ids), parts.folder.read("profiles", ["sense_id"])["sense_id"])
    own = pc.field("sense").isin(numbers)
    spellings = parts.folder.read("spellings", ["written"], own)["written"].to_pylist()
    if "uses" not in parts.folder.manifest["stages"]:
        return None, spellings
    sense, uses = map(np.asarray, parts.folder.read("learnt", ["sense", "uses"], own).columns)
    counts = [round(float(uses[sense == number].sum())) for number in numbers.to_pylist()]
    return dict(zip(sense_ids, counts, strict=True)), spellings


def names_of(parts: Parts, senses: Iterable[int]) -> dict[int, Name]:
    """The concepts of some of the network's senses, by the senses' numbers."""
    numbers = sorted(set(senses))
    concept_ids = parts.network.concept_ids.take(pa.array(numbers, pa.int64())).to_pylist()
    concepts = _concepts(parts, concept_ids)
    return {
        number: Name(name, concepts[name]["label"], concepts[name]["gloss"])
        for number, name in zip(numbers, concept_ids, strict=True)
    }


def _concepts(parts: Parts, concept_ids: list[str]) -> dict[str, dict[str, Any]]:
    """One that `concepts` lacks, as all of format 1 do, is named by its first sense, and its parents are not known."""
    wanted = pa.array(concept_ids, pa.string())
    table = parts.folder.read("concepts", ["concept_id", "label", "gloss", "parents"])
    found = {row["concept_id"]: row for row in table.filter(pc.is_in(table["concept_id"], wanted)).to_pylist()}
    if lacking := [name for name in concept_ids if name not in found]:
        rows = pc.index_in(pa.array(lacking), _concept_ids(parts))
        for name, sense in zip(lacking, parts.senses.take(rows).to_pylist(), strict=True):
            found[name] = {"concept_id": name, "label": sense["written"], "gloss": sense["gloss"], "parents": None}
    return {name: row | {"label": row["label"] or name} for name, row in found.items()}


def _concept_ids(parts: Parts) -> pa.ChunkedArray:
    """For each row of `senses`. An induced sense is no label of a concept, though it may be like one."""
    senses = parts.senses
    return pc.if_else(pc.equal(senses["source"], NETWORK), pc.coalesce(senses["concept_id"], senses["sense_id"]), None)


def _rows_of_concept(parts: Parts, concept_id: str) -> np.ndarray:
    # Arrow cannot hold half a character, and no id has one.
    wanted = pa.scalar(concept_id.encode(errors="replace"), pa.string())
    return np.flatnonzero(pc.equal(_concept_ids(parts), wanted).fill_null(False).to_numpy())
