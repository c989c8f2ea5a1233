"""The sharpness of the soft mix, by the network senses' AvgSimC on the even SCWS pairs.

Each lemma is solved again with the model's own centroids, so its neighbours do not move as they would in a build.
"""

import numpy as np
import pyarrow.compute as pc

from senselib.link.similarity import prototypes
from senselib.maths.closed_form import solve_lemmas
from senselib.maths.mix import soft_mix
from senselib.maths.vectors import offsets_of, unit
from senselib.store.schema import NETWORK
from tests.benchmarks import inputs
from tests.fitting import search, tuning


def fit():
    model = inputs.model("full")
    network, (ratings, words, tokens) = model.lexicon, tuning.scws(model)
    candidates, chances = zip(*(prototypes(model, token, NETWORK) for token in tokens), strict=True)
    plain = tuning.word_vectors(model, np.array([model.space.row_of(word) for word in words]))

    lemma = network.terms
    rows = np.flatnonzero(np.isin(lemma, lemma[np.concatenate(candidates)]))
    rows = rows[np.argsort(lemma[rows], kind="stable")]
    firsts, sizes = np.unique(lemma[rows], return_counts=True)
    offsets, lemmas = offsets_of(sizes), tuning.word_vectors(model, tuning.word_rows(model)[firsts])
    table, edges = model.tables.read("profiles", ["prior", "centroid"]).take(rows), model.tables.read("edges")
    degrees = np.bincount(pc.index_in(edges["source"], network.sense_ids), edges["weight"], len(lemma))
    weights = degrees[rows] + model.manifest.settings.network.gloss_weight
    sums = model.tables.vectors(table, "centroid") * weights.astype(np.float32)[:, None]
    place = np.zeros(len(lemma), int)
    place[rows] = np.arange(len(rows))

    def similarity(sharpness):
        mix = soft_mix(offsets, lemmas, network.profiles[rows], np.array(table["prior"]), float(sharpness))
        senses = unit(solve_lemmas(offsets, lemmas, sums, weights, mix, False)[0])
        expected = np.array([p @ senses[place[own]] for p, own in zip(chances, candidates, strict=True)])
        return tuning.avg_sim_c(ratings, np.where(expected.any(axis=1, keepdims=True), expected, plain))

    return search.on_grid(similarity, search.defaults_of(soft_mix), [(0, 2, 5, 10, 20, 40, 80)])
