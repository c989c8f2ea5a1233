"""The weights that rank new terms, on labels of UBERON other than those which the benchmark hides."""

import numpy as np

from senselib.link.taxonomy import Taxonomy
from senselib.maths.proposing import membership
from senselib.pipeline.proposals import ranking
from senselib.pipeline.proposals.counting import count_phrases
from tests.benchmarks import hiding
from tests.benchmarks.linking import craft_model


def fit():
    taxonomy = Taxonomy.of(craft_model("UBERON")[2])
    yield from fit_on(taxonomy, count_phrases(hiding.craft_texts(), "en", 50_000), hiding.frequent_labels("UBERON"))


def fit_on(taxonomy, phrases, labels):
    phrases = phrases[~phrases["key"].isin(labels.query("fold == 0")["key"])].reset_index(drop=True)
    named = taxonomy.concepts_named(phrases["term"].tolist())
    features = ranking.term_features(taxonomy, phrases, named)
    weights = membership(features, named >= 0, np.zeros(features.shape[1]), np.ones(features.shape[1]))
    yield {"ranking": dict(zip(ranking.PRIOR, weights.round(1).tolist(), strict=False)), "in the code": ranking.PRIOR}
