"""The weights of `similarity`, by Spearman on the even SCWS pairs plus accuracy on half of WiC train."""

from functools import cache

import numpy as np

from senselib.evaluation import datasets
from senselib.evaluation.scoring import accuracy, spearman
from senselib.evaluation.similarity import best_threshold
from senselib.link.similarity import use_of
from senselib.link.token import Token
from senselib.maths.vectors import cosine
from senselib.storage import Location
from tests.benchmarks import inputs
from tests.fitting import search, tuning


def fit():
    model = inputs.model("full")
    ratings, _, tokens = tuning.scws(model)
    wic = datasets.wic(Location.of(inputs.DATA / "wic"), "train")[::2]
    tokens += [Token(model, *use) for pair in wic for use in (pair.a, pair.b)]
    same = np.array([pair.gold for pair in wic], bool)

    @cache
    def cosines(prior):
        uses = [use_of(model, token, prior) for token in tokens]
        vectors = np.array([(use.word, use.sense, use.context) for use in uses])
        return cosine(vectors[::2], vectors[1::2])

    def score(word, sense, context, prior):
        of_scws, of_wic = np.split(cosines(prior) @ [word, sense, context], [len(ratings)])
        right = accuracy(same, of_wic > best_threshold(of_wic, same))
        return {"scws_even": 100 * spearman(ratings, of_scws), "wic_train": 100 * right}

    grids = [1], (0, 0.2, 0.4, 0.7, 1, 1.5), (0, 0.1, 0.2, 0.3, 0.5), (0, 0.25, 0.5, 1)
    current = {name: model.scoring.similarity[name] for name in ("word", "sense", "context", "prior")}
    return search.on_grid(score, current, grids)
