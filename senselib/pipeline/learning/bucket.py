"""What one task learns from a bucket of terms: centroids and shares, clusters of uses, and shares by topic."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import prod

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from senselib.link.linker import Linker
from senselib.link.scorer import is_of_nil
from senselib.maths.contexts import centred, use_vectors
from senselib.maths.learning import NIL, Regularisation, Senses, anchors_of, learn_senses, topic_ratios
from senselib.maths.nil import Clusters, away_from, cluster, nearest_clusters, straying
from senselib.pipeline.learning.company import Company
from senselib.pipeline.learning.relatives import relatives_of
from senselib.pipeline.learning.uses import as_floats, unpacked_runs, whole_numbers
from senselib.storage import Location
from senselib.store.manifest import Weights
from senselib.store.schema import TABLES

_TYPICAL_USES = 3
_FEW_USES = 8  # too few to refuse a term by, and most terms of a large network have no more
_LEAST_RATIO = 0.05  # a smaller one is not worth a row


@dataclass(frozen=True)
class CorpusFacts:
    """What every bucket is told of the uses of all terms."""

    means: dict[str, Location]  # in each space, the files of `write_means`
    backgrounds: dict[str, np.ndarray]  # and the mean of all uses
    field: float
    uses: int


@dataclass(frozen=True)
class _Term:
    """n uses of one term, and the m concepts that they may mean."""

    number: int
    uses: dict[str, np.ndarray]  # columns of USES
    concepts: np.ndarray  # (m,)
    senses: np.ndarray  # (m,)
    cues: np.ndarray  # (n, m)
    prior: np.ndarray  # (m,)
    spaces: list[tuple[np.ndarray, np.ndarray]]  # in each, the uses (n, d) and the anchors (m, d)
    glossed: bool
    signs: dict[str, np.ndarray]  # (m,) features of the score that do not depend on the mention


def learn_bucket(
    linker: Linker, uses: pd.DataFrame, corpus: CorpusFacts, company: Company, regularisation: Regularisation
) -> dict[str, dict]:
    """The columns of each table. `uses` are sorted by term."""
    tables: dict[str, list[dict]] = {"learnt": [], "clusters": [], "topic_ratios": []}
    for term in _terms(linker, uses, corpus, company, regularisation):
        for name, columns in _learn(term, linker.scoring.network, corpus, regularisation):
            tables[name].append(columns)
    return {name: _end_to_end(pieces, TABLES[name].names) for name, pieces in tables.items()}


def _terms(
    linker: Linker, uses: pd.DataFrame, corpus: CorpusFacts, company: Company, regularisation: Regularisation
) -> Iterator[_Term]:
    means, backgrounds = corpus.means, corpus.backgrounds
    lexicon = linker.lexicon
    columns = {name: uses[name].to_numpy() for name in uses.columns}
    (candidates, offsets), (cues, _) = (
        unpacked_runs(columns["senses"], np.int32),
        unpacked_runs(columns["cues"], np.float32),
    )
    owners = np.repeat(np.arange(len(uses)), np.diff(offsets))
    # A pair is a term with one of the concepts that it may mean.
    keys = (columns["term"][owners].astype(np.int64) << 32) + lexicon.concepts[candidates]
    keys, first, pair = np.unique(keys, return_index=True, return_inverse=True)
    terms, concepts, senses = keys >> 32, keys & 0xFFFFFFFF, candidates[first]
    glossed = lexicon.has_gloss[senses]
    signs = {name: linker.scorer().evidence.learnt.sign(name, senses) for name in TABLES["signs"].names}
    signs["overlap"] = company.overlaps(uses, terms, concepts)

    vectors = {space: whole_numbers(columns[space], len(mean)) for space, mean in backgrounds.items()}
    anchors = {}
    for space, background in backgrounds.items():
        if space == "static":
            profiles = lexicon.profiles[senses]
        else:
            read = np.unique(pair[np.asarray(vectors[space].any(axis=1))[owners]])
            profiles = np.zeros((len(senses), len(background)), np.float32)
            profiles[read] = use_vectors(linker.scorer().evidence.encoded.profiles(senses[read]))
        relatives = relatives_of(means[space], lexicon, terms, concepts, background)
        anchors[space] = anchors_of(profiles, *relatives, regularisation)

    numbers, starts = np.unique(columns["term"], return_index=True)
    bounds = pairwise([*np.searchsorted(terms, numbers), len(terms)])
    for number, (start, end), (low, high) in zip(numbers, pairwise([*starts, len(uses)]), bounds, strict=True):
        own, given = slice(low, high), slice(offsets[start], offsets[end])
        matrix = np.full((end - start, high - low), -np.inf, np.float32)
        matrix[owners[given] - start, pair[given] - low] = cues[given]
        yield _Term(
            number=number,
            uses={name: values[start:end] for name, values in columns.items()},
            concepts=concepts[own],
            senses=senses[own],
            cues=matrix,
            prior=softmax(lexicon.log_priors[senses[own]]),
            spaces=[
                (centred(as_floats(vectors[s][start:end]), mean), anchors[s][own]) for s, mean in backgrounds.items()
            ],
            glossed=bool(glossed[own].any()),
            signs={name: values[own] for name, values in signs.items()},
        )


def _learn(
    term: _Term, weights: Weights, corpus: CorpusFacts, regularisation: Regularisation
) -> Iterator[tuple[str, dict]]:
    vectors, anchors = term.spaces[0]
    if len(term.concepts) == 1 and len(vectors) < _FEW_USES:
        meant = np.ones((len(vectors), 1))
        yield "learnt", _rows(term, Senses([anchors for _, anchors in term.spaces], term.prior, meant))
        return
    clusters = cluster(vectors, anchors)
    # Without a gloss there is nothing that a use could fail to fit. And the mean of all uses, which was taken from
    # these, has taken their meaning with it as far as they make it up.
    trust = clusters.trust * (term.glossed and anchors.any()) * max(0, 1 - len(vectors) / corpus.uses)
    none = _chances_of_nil(term, clusters, trust, weights, corpus.field)
    learnt = learn_senses(term.spaces, term.cues, 1 - none, term.prior, regularisation)
    none = 1 - learnt.responsibilities.sum(axis=1)

    yield "learnt", _rows(term, learnt)
    yield "clusters", _describe(term, clusters, none) | {"trust": trust}
    if (labelled := pd.notna(term.uses["domain"])).any():
        topics, topic = np.unique(term.uses["domain"][labelled], return_inverse=True)
        log_ratios = topic_ratios(topic, learnt.responsibilities[labelled], learnt.shares)
        row, column = np.nonzero(np.abs(log_ratios) > _LEAST_RATIO)
        concepts = np.append(term.concepts, NIL)[column]
        rows = {"term": np.full(len(row), term.number), "concept": concepts, "topic": topics[row]}
        yield "topic_ratios", rows | {"log_ratio": log_ratios[row, column]}


def _rows(term: _Term, learnt: Senses) -> dict:
    return term.signs | {
        "term": np.full(len(term.concepts), term.number),
        "concept": term.concepts,
        "sense": term.senses,
        "uses": term.uses["weight"] @ learnt.responsibilities,
        "log_ratio": np.log(learnt.shares / term.prior),
        "centroid": learnt.centroids[0],
        "encoded": learnt.centroids[1] * term.spaces[1][0].any() if len(term.spaces) > 1 else None,
    }


def _chances_of_nil(term: _Term, clusters: Clusters, trust: np.ndarray, weights: Weights, field: float) -> np.ndarray:
    """By the model's weights, with the features that are known before its senses are learnt."""
    cosines = term.spaces[0][0] @ clusters.centroids.T
    nearness = nearest_clusters(cosines.ravel(), np.arange(len(cosines) + 1) * len(trust)).reshape(cosines.shape)
    features = {name: values @ term.prior for name, values in term.signs.items()} | {
        "nil": 1,
        "counted": 1,
        "away": away_from(field),
        "candidates": np.log(np.isfinite(term.cues).sum(axis=1)),
        "short_word": term.uses["short"],
        "stray": nearness @ (trust * straying(clusters.coherence, clusters.fit)),
    }
    products = {name: prod(features.get(part, 0) for part in name.split("*")) for name in weights if is_of_nil(name)}
    return expit(sum((weights[name] * values for name, values in products.items()), np.zeros(len(cosines))))


def _describe(term: _Term, clusters: Clusters, none: np.ndarray) -> dict:
    count, members = len(clusters.centroids), clusters.members
    nearness = np.einsum("nd,nd->n", term.spaces[0][0], clusters.centroids[members])
    order = np.argsort(-nearness, kind="stable")
    typical = [order[members[order] == number][:_TYPICAL_USES] for number in range(count)]
    places = {name: np.empty(count, object) for name in ("documents", "starts", "ends")}
    for name, column in zip(places, ("document", "start", "end"), strict=True):
        for number, chosen in enumerate(typical):
            places[name][number] = term.uses[column][chosen].tolist()
    return places | {
        "term": np.full(count, term.number),
        "uses": np.bincount(members, term.uses["weight"], count),
        "fit": clusters.fit,
        "coherence": clusters.coherence,
        "none": np.bincount(members, none, count) / np.maximum(np.bincount(members, minlength=count), 1),
        "centroid": clusters.centroids,
    }


def _end_to_end(pieces: list[dict], names: list[str]) -> dict:
    if not pieces:
        return {name: [] for name in names}
    return {name: None if pieces[0][name] is None else np.concatenate([p[name] for p in pieces]) for name in names}
