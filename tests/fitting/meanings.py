"""How much a term's word vector counts in its misfit, by AUC on the half of the nouns that is not reported."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from senselib.curate.discovery.meanings import WORD_SHARE, scored_clusters
from tests.benchmarks import hiding, inputs
from tests.fitting import search


def fit():
    senses, block, edges = hiding.wordnet()
    nouns, is_hidden, profiles = hiding.without_senses(senses, block, edges)
    model, nouns = inputs.model("full"), nouns.query("tuning")
    terms = np.flatnonzero(senses["key"].isin(nouns["key"]))
    clusters, learnt = hiding.clusters_without(model, is_hidden, profiles, terms)
    keys = pd.Series(senses["key"].to_numpy()[clusters["term"]])

    def score(word_share):
        scores = scored_clusters(model, clusters, learnt, word_share)["score"].groupby(keys).max()
        return {"auc": roc_auc_score(nouns["hidden"], scores.reindex(nouns["key"], fill_value=0))}

    return search.on_grid(score, {"word_share": WORD_SHARE}, [(0, 0.25, 0.5, 0.75, 1)])
