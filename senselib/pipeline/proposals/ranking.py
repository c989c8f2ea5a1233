"""Which frequent phrases look most like the network's own labels. Each build learns that from the labels that occur."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from senselib.link.taxonomy import Taxonomy
from senselib.match.wordings import Wordings
from senselib.maths.proposing import membership

# Where the weights start. From `python -m tests.fitting proposing`.
PRIOR = {
    "uses": -0.5,
    "spread": -0.5,
    "cohesion": 0.5,
    "one_word": 0.9,
    "long": -0.6,
    "digits": -1.8,
    "capitalised": -0.8,
    "head": 0.6,
    "modifier": 0.4,
    "in_labels": 0.4,
    "in_glosses": 0.3,
    "phrase_in_glosses": 0.4,
    "led": -0.3,
    "followed": 0.1,
    "same_before": -0.9,
    "same_after": -0.1,
    "after_function_word": -0.1,
    "after_commonest": 1.1,
    "before_pause": 1.1,
}
_HOLD, _HOLD_OF_VECTOR = 2.0, 1.0
_FREQUENCY = 0.5  # not fitted: of two terms equally like labels, the commoner is more worth adding
_WEAKEST_LABELS = 0.1  # a proposal must outscore this share of the labels
_MOSTLY = 0.8  # not fitted: with this share of its uses inside one label, a phrase is only a piece of that


def most_like_labels(taxonomy: Taxonomy, phrases: pd.DataFrame) -> pd.DataFrame:
    """The phrases that are no labels but might be, best first, with a `score` from 0 to 1."""
    named = taxonomy.concepts_named(phrases["term"].tolist())
    is_label = named >= 0
    features = term_features(taxonomy, phrases, named)
    holds = np.where(np.arange(features.shape[1]) < len(PRIOR), _HOLD, _HOLD_OF_VECTOR)
    prior = np.pad(list(PRIOR.values()), (0, features.shape[1] - len(PRIOR)))
    weights = membership(features, is_label, prior, holds).astype(np.float32)
    odds = features @ weights[:-1] + weights[-1] + _FREQUENCY * np.log(phrases["uses"] / phrases["uses"].median())
    least = np.quantile(odds[is_label], _WEAKEST_LABELS) if is_label.any() else -np.inf
    scored = phrases.assign(score=expit(odds))[~is_label & (odds >= least) & ~are_pieces(phrases, is_label)]
    return scored.sort_values("score", ascending=False, kind="stable")


def are_pieces(phrases: pd.DataFrame, is_label: np.ndarray) -> pd.Series:
    """Whether each phrase is hardly used but inside a longer label, as "Lanka" is."""
    inside = Counter[str]()
    for key, uses in zip(phrases["key"][is_label], phrases["uses"][is_label], strict=True):
        words = key.split("_")
        for first, last in combinations(range(len(words) + 1), 2):
            if (piece := "_".join(words[first:last])) != key:
                inside[piece] = max(inside[piece], uses)
    return phrases["key"].map(inside) >= _MOSTLY * phrases["uses"]


def term_features(taxonomy: Taxonomy, phrases: pd.DataFrame, named: np.ndarray) -> np.ndarray:
    """Those of PRIOR, then a vector. A label is compared with the other concepts only, as if it were missing."""
    terms, labels = taxonomy.read(phrases["term"].tolist()), np.flatnonzero(named >= 0)
    is_phrase = terms.lengths > 1

    def others(holders: sparse.csr_matrix, rows: np.ndarray) -> np.ndarray:
        counts = holders.getnnz(axis=1)[rows].astype(float)
        if len(labels):
            counts[labels] -= np.ravel(holders[rows[labels], named[labels]])
        return np.log1p(counts)

    def in_labels(keys: np.ndarray, closes: bool | None = None) -> np.ndarray:
        rows, distinct = pd.factorize(keys)
        return others(taxonomy.in_labels(distinct, closes=closes), rows)

    in_glosses = others(taxonomy.in_glosses(terms.keys()), np.arange(len(phrases)))
    features = phrases.assign(
        **{name: np.log(phrases[name]) for name in ("uses", "spread", "cohesion")},
        one_word=~is_phrase,
        long=np.maximum(terms.lengths - 2, 0),
        digits=phrases["term"].str.contains(r"\d"),
        head=in_labels(terms.keys(-1), closes=True),
        modifier=in_labels(terms.keys(0, 1), closes=False) * is_phrase,
        in_labels=in_labels(terms.keys()),
        in_glosses=in_glosses,
        phrase_in_glosses=in_glosses * is_phrase,
    )
    heads = Wordings(terms.stems, terms.word[terms.offsets[1:] - 1], np.arange(len(phrases) + 1))
    vectors = taxonomy.vectors_of(terms) + taxonomy.vectors_of(heads)
    return np.hstack([features[list(PRIOR)].to_numpy(np.float32), vectors])
