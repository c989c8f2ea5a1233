"""Two ways to choose constants."""

import inspect
from itertools import product

import numpy as np
from scipy.optimize import minimize

from senselib.maths.contexts import softmax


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
    """Instance i has the candidates offsets[i]:offsets[i + 1], of which some are `right`."""

    def __init__(self, offsets, right):
        self._offsets, self._right = offsets, right

    def _loss_and_slope(self, scores):
        probabilities, sizes = softmax(scores, self._offsets), np.diff(self._offsets)
        of_right = np.add.reduceat(probabilities * self._right, self._offsets[:-1])
        slope = probabilities * (1 - self._right / np.repeat(of_right, sizes))
        return -np.log(of_right).mean(), slope / len(sizes)

    def loss(self, scores):
        return self._loss_and_slope(scores)[0]

    def fit(self, features, fixed=0):
        """Logistic regression: the weights of `features` (pairs, k), added to `fixed` scores, and the mean log loss."""

        def objective(weights):
            loss, slope = self._loss_and_slope(fixed + features @ weights)
            return loss, slope @ features

        found = minimize(objective, np.zeros(features.shape[1]), jac=True, method="BFGS")
        return found.x, found.fun
