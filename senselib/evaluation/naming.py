"""Scoring `normalise` on labelled strings or mentions, beside character TF-IDF."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from senselib.errors import InputError
from senselib.evaluation.linking import calibration, labelled_mentions, read_labelled
from senselib.evaluation.scoring import Results, compare, mean_credit
from senselib.link.model import Model
from senselib.link.names import names_in
from senselib.link.rows import Job, answers
from senselib.match.abbreviations import find_definitions
from senselib.readers import ReadOptions
from senselib.storage import Location
from senselib.text.tokens import key_of

_TOP, _PRODUCTS_AT_ONCE = 5, 1 << 24


class CharacterTfidf:
    """The baseline: each concept's nearest name, as TF-IDF vectors of runs of two to four letters."""

    def __init__(self, model: Model) -> None:
        names, concepts = names_in(model.tables)
        self._ids, self._starts = concepts["concept_id"].to_numpy(), np.unique(names["concept"], return_index=True)[1]
        self._vectorizer = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(2, 4), strip_accents="unicode", dtype=np.float32
        )
        self._names = self._vectorizer.fit_transform(names["written"]).T.tocsr()

    def ranked(self, texts: Sequence[str], top: int) -> np.ndarray:
        """(texts, top) ids."""
        vectors, step, ranks = self._vectorizer.transform(texts), 1 + _PRODUCTS_AT_ONCE // self._names.shape[1], []
        for first in range(0, len(texts), step):
            distances = -np.maximum.reduceat(
                (vectors[first : first + step] @ self._names).toarray(), self._starts, axis=1
            )
            best = np.argpartition(distances, min(top, len(self._ids)) - 1)[:, :top]
            ranks.append(np.take_along_axis(best, np.take_along_axis(distances, best, 1).argsort(kind="stable"), 1))
        return self._ids[np.vstack(ranks)]


def names(model: Model, data: Location, paths: Sequence[Location], options: ReadOptions) -> Results:
    """A mention is read as its long form, if its document defines it as an abbreviation."""
    examples, corpus = read_labelled(model, data, paths, options)
    items = (
        examples.strings.to_pandas()
        .groupby("place", sort=False)
        .agg(text=("text", "first"), wanted=("concept_id", set))
    )
    texts, wanted = items["text"].tolist(), [ids - {None} for ids in items["wanted"]]
    if len(examples.table):
        documents, _, gold = labelled_mentions(examples, corpus)
        defined = [{short: text[start:end] for short, start, end in find_definitions(text)} for text in documents]
        for (row, start, end), ids in gold.groupby(["row", "start", "end"])["concept_id"]:
            texts.append(defined[row].get(token := documents[row][start:end], token))
            wanted.append(set(ids) - {""})
    if not (is_named := np.array(list(map(bool, wanted)))).any():
        raise InputError(f"{data}: no row names a concept, so there is nothing to score.")

    ours, first = np.full((len(texts), _TOP), None), np.zeros(len(texts))
    for rows in answers(Job("normalise", top=_TOP), model, texts):
        ours[rows["row"], rows["rank"] - 1] = rows["concept_id"].to_pylist()
        first[rows["row"][rows["rank"] == 1]] = rows["probability"][rows["rank"] == 1]
    right, base = (
        np.array([[name in ids for name in row] for row, ids in zip(ranked, wanted, strict=True)])
        for ranked in (ours, CharacterTfidf(model).ranked(texts, _TOP))
    )
    results = []
    for measure, top in (("right first", 1), ("right in five", _TOP)):
        hits, others = (side[is_named, :top].sum(axis=1) > 0 for side in (right, base))
        results.append(
            {"measure": measure} | compare(mean_credit, is_named[is_named], hits, others, first[is_named] > 0)
        )
    notes = [
        "The baseline is character TF-IDF over the same labels and examples. Any of a string's concepts is right.",
        "Strings that are labelled as none count in the calibration only.",
    ]
    if taught := pd.Series(map(key_of, texts)).isin(model.names.labelled.index.get_level_values("key")).sum():
        notes.append(f"The model's examples have {taught:,} of these {len(texts):,} strings.")
    return {"results": results, "calibration": [calibration("first answers", first, right[:, 0])], "notes": notes}
