"""One softmax over a span's candidates and NIL, the answer that none is meant, from named features and weights."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from senselib.errors import InputError
from senselib.link.features import Evidence, Features, runs_of
from senselib.link.induced import InducedLexicon
from senselib.match.candidates import Candidates
from senselib.maths.contexts import softmax
from senselib.store.manifest import Weights
from senselib.vectors.space import Doc

_SPANS_AT_ONCE, _PAIRS_AT_ONCE = 1_000, 8_000  # so that their contexts stay in the processor's cache


def is_of_nil(name: str) -> bool:
    return name.partition("*")[0] == "nil"


def evidence_of(name: str) -> str:
    """A product's last feature is the evidence. Those before it say how far that counts."""
    return "bias" if name == "nil" else name.rpartition("*")[2]


@dataclass(frozen=True)
class Scores:
    """Each term is a column times its weight. Explaining an answer is printing them.

    The candidates' scores are shifted so that their odds sum to 1. So what tells them apart need not bear on NIL.
    """

    features: Any  # `Features`, `NameFeatures` or `SubjectFeatures`
    weights: Weights

    def column(self, name: str) -> np.ndarray:
        """For each pair; or if it is of NIL for each span, with its candidates' features counted by their chances."""
        found, of_nil = self.features.found, is_of_nil(name)
        product = np.ones(len(found))
        for factor in name.split("*")[of_nil:]:
            factor = f"nil_{factor}" if of_nil and hasattr(type(self.features), f"nil_{factor}") else factor
            if not hasattr(type(self.features), factor):
                raise InputError(f"The model scores by {factor}, which this senselib lacks. Upgrade it.")
            if product.any():  # else what may be costly is not worked out
                values = getattr(self.features, factor)
                if len(values) != len(product):
                    product, values = (a[found.owners] if len(a) == len(found) else a for a in (product, values))
                product = product * values
        if len(product) == len(found):
            return product if of_nil else product[found.owners]
        return np.bincount(found.owners, product * self.chances) if of_nil else product

    def _terms(self, of_nil: bool) -> dict[str, np.ndarray]:
        terms: dict[str, np.ndarray] = {}
        for name, weight in self.weights.items():
            if is_of_nil(name) == of_nil:
                terms[evidence_of(name)] = terms.get(evidence_of(name), 0) + weight * self.column(name)
        return terms

    @cached_property
    def terms(self) -> dict[str, np.ndarray]:
        """For each pair."""
        return self._terms(False)

    @cached_property
    def nil_terms(self) -> dict[str, np.ndarray]:
        """For each span."""
        return self._terms(True)

    @cached_property
    def totals(self) -> np.ndarray:
        return sum(self.terms.values(), np.zeros(self.features.found.offsets[-1]))

    @cached_property
    def chances(self) -> np.ndarray:
        """Of each pair, if its span means any of its candidates."""
        return softmax(self.totals, self.features.found.offsets)

    @cached_property
    def nil_odds(self) -> np.ndarray:
        """The log odds that no candidate is meant. A model with no weights for that never answers it."""
        return sum(self.nil_terms.values(), np.full(len(self.features.found), 0.0 if self.nil_terms else -np.inf))

    @cached_property
    def candidates(self) -> Candidates:
        """With each span's probability of `nil`, and each pair's `chance`."""
        found, nil = self.features.found, np.exp(-np.logaddexp(0, -self.nil_odds))
        return found.assign(nil=nil).with_pairs(found.offsets, **found.pairs, chance=self.chances)


@dataclass(frozen=True)
class Scorer:
    evidence: Evidence
    weights: Weights
    doubt: float  # the encoder reads a span whose choice is less sure than 1 less this

    @property
    def reads(self) -> bool:
        """Whether an encoder reads mentions."""
        return any("read*" in name for name in self.weights)

    def scaled(self, factors: Mapping[str, float]) -> "Scorer":
        """With the weights of some evidence multiplied, and no NIL."""
        scaled = {name: weight * factors.get(evidence_of(name), 1) for name, weight in self.weights.items()}
        return replace(
            self, weights={name: weight for name, weight in scaled.items() if weight and not is_of_nil(name)}
        )

    def in_batches(self, doc: Doc, found: Candidates) -> Iterator[Scores]:
        """Whole runs of the Doc's `own` spans, as many at a time as are worth scoring together."""
        starts = np.flatnonzero(np.diff(runs_of(found), prepend=-1))
        filled = starts // _SPANS_AT_ONCE + found.offsets[starts] // _PAIRS_AT_ONCE
        cuts = starts[np.diff(filled, prepend=-1) > 0].tolist()
        for first, last in zip(cuts, [*cuts[1:], len(found)], strict=False):
            yield self.score(doc, found.take(slice(first, last)))

    def score(self, doc: Doc, found: Candidates, read: np.ndarray | None = None) -> Scores:
        """The encoder is a thousand times as slow as word vectors, so only the spans in doubt are `read` by it."""
        features = Features(self.evidence, doc, found)
        if self.reads:
            _ = self.evidence.encoding  # one that cannot be loaded should fail on every text, not just on some
            features.chosen = self._in_doubt(Scores(features, self.weights)) if read is None else read
        return Scores(features, self.weights)

    def _in_doubt(self, static: Scores) -> np.ndarray:
        features, found = static.features, static.features.found
        if isinstance(features.lexicon, InducedLexicon):  # it reads the words that it read in the build
            return found.highest(features.has_encoded_centroid)
        return 1 - found.highest(static.chances) > self.doubt
