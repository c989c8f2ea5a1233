"""Labelled mentions refit the weights that all terms share, under a prior at the defaults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senselib.link.scorer import Scores, evidence_of, is_of_nil
from senselib.link.select import likeliest
from senselib.match.candidates import Candidates
from senselib.maths.contexts import softmax
from senselib.maths.regression import fit_softmax
from senselib.store.manifest import Weights

# Round figures. A field's base rate may be far from the default, while a sign seldom changes its meaning.
_BIAS_VARIANCE, _RELATIVE_SPREAD = 1.0, 0.25
_ALIKE = 0.3  # the correlation of one term's labels, by which each further one tells less of the other terms
_LEAST_TERMS = 8
_MOST_WRONG = 0.75  # with more, the examples were picked for being wrong, and are no sample


@dataclass(frozen=True)
class Labelled:
    """Spans with their `term`, and the columns of the `names`: those of `nil` for spans, and of `choice` for pairs.

    A pair says whether it is `right`. A span with no such pair means NIL.
    """

    names: Sequence[str]
    found: Candidates

    @classmethod
    def of(cls, scores: Scores, right: np.ndarray, names: Sequence[str]) -> "Labelled":
        found = scores.features.found
        choice, nil = (
            np.array([scores.column(name) for name in names if is_of_nil(name) == of_nil]).reshape(-1, size).T
            for of_nil, size in ((False, len(right)), (True, len(found)))
        )
        return cls(
            names, Candidates(found.offsets, {"term": found["term"], "nil": nil}, {"choice": choice, "right": right})
        )

    @property
    def is_nil(self) -> np.ndarray:
        return ~self.found.highest(self.found["right"])

    def vectors(self, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        """The weights of `choice` and of `nil`."""
        values, of_nil = (
            np.array([weights.get(name, 0.0) for name in self.names]),
            np.array(list(map(is_of_nil, self.names))),
        )
        return values[~of_nil], values[of_nil]

    def answers(self, weights: Weights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each span: the probability of NIL, that of its likeliest candidate, and whether that one is right."""
        (choice, nil), found = self.vectors(weights), self.found
        chances, nil = softmax(found["choice"] @ choice, found.offsets), np.exp(-np.logaddexp(0, -found["nil"] @ nil))
        best = likeliest(found.with_pairs(found.offsets, chance=chances))
        return nil, (1 - nil) * chances[best], found["right"][best]

    def fit(self, means: Weights, variances: Weights, shares: np.ndarray) -> Weights:
        """The likeliest weights under a Gaussian prior. Each span counts by its share."""
        (choice, nil), (of_choice, of_nil), is_nil = self.vectors(means), self.vectors(variances), self.is_nil
        meant = self.found.assign(share=shares).take(~is_nil & (self.found.sizes > 1))
        if len(meant) and of_choice.any():
            design = meant["choice"]
            choice += fit_softmax(design, meant.offsets, meant["right"], of_choice, design @ choice, meant["share"])
        if of_nil.any():
            design = np.stack([0 * self.found["nil"], self.found["nil"]], axis=1).reshape(-1, len(nil))
            offsets, right = 2 * np.arange(len(is_nil) + 1), np.column_stack([~is_nil, is_nil]).ravel()
            nil += fit_softmax(design, offsets, right, of_nil, design @ nil, shares)
        return means | dict(zip(sorted(self.names, key=is_of_nil), [*choice.tolist(), *nil.tolist()], strict=True))


def refitted(examples: Labelled, defaults: Weights) -> Weights:
    """Examples of a few terms, or of mistakes alone, say nothing of other terms, and leave the defaults."""
    _, term, counts = np.unique(examples.found["term"], return_inverse=True, return_counts=True)
    if len(counts) < _LEAST_TERMS or "nil" not in defaults:
        return defaults
    is_nil, (nil, _, is_right) = examples.is_nil, examples.answers(defaults)
    if np.mean(np.where(nil > 0.5, ~is_nil, ~is_right)) > _MOST_WRONG:
        return defaults
    variances = {name: (_RELATIVE_SPREAD * weight) ** 2 for name, weight in defaults.items()} | {"nil": _BIAS_VARIANCE}
    # A list of mentions that are all meant, or all not, says nothing of how many matches are.
    has_both = is_nil.any() and not is_nil.all()
    variances = {name: value for name, value in variances.items() if has_both or not is_of_nil(name)}
    variances = {name: value for name, value in variances.items() if "examples" not in evidence_of(name)}
    weights = examples.fit(defaults, variances, 1 / (1 + _ALIKE * (counts[term] - 1)))
    return {name: round(weight, 3) for name, weight in weights.items()}
