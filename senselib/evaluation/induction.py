"""Induced senses against graded labels, by the two cluster measures of SemEval-2013 task 13 (Jurgens and Klapaftis).

A labelling is a matrix (instances, senses) of weights from 0 to 1, in which each instance's best sense has 1.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr
from sklearn.cluster import KMeans

from senselib.evaluation import datasets
from senselib.evaluation.scoring import Results, compare
from senselib.link.model import Model
from senselib.link.token import Token
from senselib.maths.contexts import use_vectors
from senselib.storage import Location
from senselib.store.schema import TOPICS

_LEAST_WEIGHT = 0.5  # a sense is part of an answer if it is this likely, beside the best
_BINS = 10


class Answer(NamedTuple):
    senses: dict[str, float]  # by id; none for a word that the model lacks
    context: np.ndarray


def answer_of(model: Model, text: str, start: int, end: int, lemma: str) -> Answer:
    """The probabilities of the lemma's induced senses at a span."""
    token = Token(model, [text[:start], text[start:end], text[end:]], 1)
    found = model.scorer(TOPICS).score(token.doc, token.candidates(TOPICS, lemma)).candidates
    chances = zip(model.induced.sense_ids.take(found["sense"]).to_pylist(), found["chance"].tolist(), strict=True)
    return Answer(dict(chances), use_vectors(model.space.contexts(token.doc, token.span)).sum(axis=0))


def k_means(contexts: np.ndarray, count: int) -> np.ndarray:
    count = min(count, len(np.unique(contexts, axis=0)))
    return KMeans(count, n_init=3, random_state=0).fit_predict(contexts)


def labelling(weights: list[dict[str, float]]) -> np.ndarray:
    """Instances without a sense share one."""
    matrix = pd.DataFrame([each or {"": 1} for each in weights]).fillna(0).to_numpy(float)
    return matrix / matrix.max(axis=1, keepdims=True)


def fuzzy_b_cubed(gold: np.ndarray, found: np.ndarray) -> tuple[float, float]:
    """How far the pairs that share a sense in one labelling agree as well in the other: both ways."""

    def agreements(weights: np.ndarray) -> np.ndarray:
        a, b = weights[:, None], weights[None]
        return (((a > 0) & (b > 0)) * (1 - np.abs(a - b))).sum(axis=2) * (1 - np.eye(len(weights)))

    def kept(own: np.ndarray, other: np.ndarray) -> float:
        shares = np.minimum(own, other) / np.where(own > 0, own, 1)
        return float(np.mean(shares.sum(axis=1) / np.maximum(np.count_nonzero(own, axis=1), 1)))

    both = agreements(gold), agreements(found)
    return kept(*both), kept(*both[::-1])


def fuzzy_nmi(gold: np.ndarray, found: np.ndarray) -> float:
    """Each sense is a variable with its weights in ten bins, and is told by the best one of the other labelling."""

    def entropy(*senses: np.ndarray) -> float:
        bins = np.maximum(np.ceil(np.round(np.array(senses) * _BINS, 9)), 1)
        return entr(np.unique(bins, axis=1, return_counts=True)[1] / len(gold)).sum()

    def is_like(a: np.ndarray, b: np.ndarray) -> bool:
        """A sense would tell its own complement too (Lancichinetti et al. 2009)."""
        neither, only_a, only_b, both = entr(np.bincount((a > 0) + 2 * (b > 0), minlength=4) / len(a))
        return bool(neither + both >= only_a + only_b)

    def told(own: np.ndarray, other: np.ndarray) -> float:
        shared = ([entropy(a) + entropy(b) - entropy(a, b) for b in other.T if is_like(a, b)] for a in own.T)
        return sum(max(each, default=0) for each in shared)

    most = max(sum(map(entropy, gold.T)), sum(map(entropy, found.T)))
    return (told(gold, found) + told(found, gold)) / 2 / most if most else 0.0


def _b_cubed(_: np.ndarray, scores: np.ndarray) -> float:
    one_way, other_way, _ = scores.mean(axis=0)
    return 2 * one_way * other_way / max(one_way + other_way, 1e-12)


def _nmi(_: np.ndarray, scores: np.ndarray) -> float:
    return max(scores[:, 2].mean(), 0)


def _geometric_mean(gold: np.ndarray, scores: np.ndarray) -> float:
    return (_b_cubed(gold, scores) * _nmi(gold, scores)) ** 0.5


def wsi(model: Model, data: Location) -> Results:
    most = model.manifest.settings.gmm.max_components
    scores: dict[str, list] = {"ours": [], "one cluster": [], "k-means": []}
    covered = []
    for (lemma, _), instances in datasets.graded_senses(data).items():
        answers = [answer_of(model, each.text, each.start, each.end, lemma) for each in instances]
        gold, weights = (labelling([each.senses for each in some]) for some in (instances, answers))
        clusters = k_means(np.array([each.context for each in answers]), most)
        found = weights * (weights >= _LEAST_WEIGHT), np.ones((len(gold), 1)), np.eye(most)[clusters]
        for own, labels in zip(scores.values(), found, strict=True):
            own.append([*fuzzy_b_cubed(gold, labels), fuzzy_nmi(gold, labels)])
        covered.append(any(each.senses for each in answers))
    ours, lemmas = np.array(scores.pop("ours")), np.arange(len(covered))
    rows = [
        {"measure": measure, "beside": name} | compare(metric, lemmas, ours, np.array(baseline), np.array(covered))
        for name, baseline in scores.items()
        for measure, metric in (("fuzzy B-cubed", _b_cubed), ("fuzzy NMI", _nmi), ("geometric mean", _geometric_mean))
    ]
    note = f"Means over lemmas. k-means cuts the contexts of each lemma's instances into {most} clusters."
    return {"results": rows, "notes": [note]}
