"""Given some members of a class, the concepts that belong in it too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from senselib.errors import InputError
from senselib.link.model import Model
from senselib.maths.proposing import class_scores, whitened
from senselib.readers.problems import some
from senselib.store.schema import NETWORK

_COLUMNS = ["sense_id", "concept_id", "source", "pos", "lemma", "written", "gloss", "hidden"]


def suggest(model: Model, members: Sequence[str], count: int) -> dict[str, Any]:
    """Members are concept ids or sense ids. Each other concept of their parts of speech is ranked by its best sense."""
    senses = model.senses.select(_COLUMNS).to_pandas()
    # An induced sense is no label of a concept, though it may be like one.
    senses["concept_id"] = senses["concept_id"].where(senses["source"] == NETWORK).fillna(senses["sense_id"])
    is_given = _given(senses, members)
    given, is_peer = senses[is_given], senses["source"] == senses["source"][is_given].iloc[0]
    vectors = whitened(model.sense_vectors[np.flatnonzero(is_peer)])
    senses, rows = senses[is_peer].reset_index(drop=True), np.flatnonzero(is_given[is_peer])
    if not vectors[rows].any():
        raise InputError(f"The model has no vector for {some(members)}. Add a member that the corpus mentions.")

    senses["score"] = class_scores(vectors, rows, given["concept_id"].to_numpy())
    is_open = vectors.any(axis=1) & ~senses["concept_id"].isin(given["concept_id"]) & ~senses["hidden"].isin([True])
    if given["pos"].notna().all():
        is_open &= senses["pos"].isin(given["pos"]) | senses["pos"].isna()
    ranked = senses[is_open].sort_values("score", ascending=False, kind="stable").drop_duplicates("concept_id")
    suggestions = [
        {
            "concept_id": sense.concept_id,
            "sense_id": sense.sense_id,
            "term": (sense.lemma if pd.isna(sense.written) else sense.written).replace("_", " "),
            "score": round(float(sense.score), 3),
            "gloss": None if pd.isna(sense.gloss) else sense.gloss,
        }
        for sense in ranked.head(count).itertuples()
    ]
    return {"members": list(dict.fromkeys(members)), "suggestions": suggestions}


def _given(senses: pd.DataFrame, members: Sequence[str]) -> pd.Series:
    wanted = {member.encode(errors="replace").decode() for member in members}  # no id has half a character
    is_given = senses["concept_id"].isin(wanted) | senses["sense_id"].isin(wanted)
    if unknown := sorted(wanted - set(senses["concept_id"][is_given]) - set(senses["sense_id"][is_given])):
        raise InputError(f"The model has no concept {some(unknown)}. `senselib show MODEL WORD` gives a word's ids.")
    if senses["source"][is_given].nunique() > 1:
        raise InputError("Some members are the network's, and others induced senses. Give members of one kind.")
    return is_given
