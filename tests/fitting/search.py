"""Two ways to choose constants."""

import inspect
from itertools import product

import numpy as np

from senselib.maths.contexts import softmax
from senselib.maths.regression import fit_softmax


def defaults_of(function):
    """The constants that a function has as keywords."""
    parameters = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def on_grid(score, current, grids):
    """Rows for the `current` values and the best of all combinations. `score` returns measures, whose sum counts."""
    tried = {values: score(*values) for values in dict.fromkeys([tuple(current.values()), *product(*grids)])}
    best = max(tried, key=lambda values: sum(tried[values].values()))
    for name, values in (("in the code", tuple(current.values())), ("fitted", best)):
        yield row(name, dict(zip(current, values, strict=True)) | tried[values])


def row(name, values):
    return {"values": name} | {key: round(float(value), 4) for key, value in values.items()}


class Choices:
    """Instance i has the candidates offsets[i]:offsets[i + 1], of which some are `right`, and counts by its share."""

    def __init__(self, offsets, right, shares=None):
        self.offsets, self.right = offsets, right
        self.shares = np.full(len(offsets) - 1, 1 / (len(offsets) - 1)) if shares is None else shares

    def loss(self, scores):
        return -np.log(np.add.reduceat(softmax(scores, self.offsets) * self.right, self.offsets[:-1])) @ self.shares

    def accuracy(self, scores):
        owners = np.repeat(np.arange(len(self.shares)), np.diff(self.offsets))
        return 100 * self.right[np.lexsort((-scores, owners))[self.offsets[:-1]]] @ self.shares

    def fit(self, features, fixed=0, penalty=1e-6):
        """The weights of `features` (pairs, k), added to `fixed` scores, and the mean log loss."""
        weights = fit_softmax(features, self.offsets, self.right, 1, fixed, self.shares / penalty)
        return weights, self.loss(fixed + features @ weights)
