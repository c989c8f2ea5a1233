"""The sharpness of the soft mix, by the network senses' AvgSimC on the even SCWS pairs.

Each lemma is solved again with the model's own centroids, so its neighbours do not move as they would in a build.
"""

import numpy as np
import pyarrow.compute as pc

from senselib.maths.closed_form import solve_lemmas
from senselib.maths.mix import soft_mix
from senselib.maths.vectors import offsets_of, unit
from senselib.model.scoring import score
from tests.benchmarks import inputs
from tests.fitting import search, tuning


def fit():
    parts = inputs.model("full")
    network, (ratings, words, targets) = parts.network, tuning.scws(parts)
    mentions = [network.mentions(target) for target in targets]
    chances = [score(network, found).probabilities if len(found) else np.empty(0) for found in mentions]
    plain = tuning.word_vectors(parts, np.array([parts.space.row_of(word) for word in words]))

    lemma = network.lemma_numbers
    rows = np.flatnonzero(np.isin(lemma, lemma[np.concatenate([found.senses for found in mentions])]))
    rows = rows[np.argsort(lemma[rows], kind="stable")]
    firsts, sizes = np.unique(lemma[rows], return_counts=True)
    offsets, lemmas = offsets_of(sizes), tuning.word_vectors(parts, tuning.word_rows(parts)[firsts])
    table, edges = parts.folder.read("profiles", ["prior", "centroid"]).take(rows), parts.folder.read("edges")
    degrees = np.bincount(pc.index_in(edges["source"], network.sense_ids), edges["weight"], len(lemma))
    weights = degrees[rows] + parts.folder.manifest["settings"]["network"]["gloss_weight"]
    sums = parts.folder.vectors(table, "centroid") * weights.astype(np.float32)[:, None]
    place = np.zeros(len(lemma), int)
    place[rows] = np.arange(len(rows))

    def similarity(sharpness):
        mix = soft_mix(offsets, lemmas, network.profiles[rows], np.array(table["prior"]), float(sharpness))
        senses = unit(solve_lemmas(offsets, lemmas, sums, weights, mix, False)[0])
        expected = np.array([p @ senses[place[found.senses]] for p, found in zip(chances, mentions, strict=True)])
        return tuning.avg_sim_c(ratings, np.where(expected.any(axis=1, keepdims=True), expected, plain))

    return search.on_grid(similarity, search.defaults_of(soft_mix), [(0, 2, 5, 10, 20, 40, 80)])
