"""Named features times the model's weights, for each candidate and for NIL, the answer that none is meant."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from senselib.errors import InputError
from senselib.link.features import Evidence, Features, runs_of
from senselib.link.induced import InducedLexicon
from senselib.match.candidates import Candidates
from senselib.maths.contexts import softmax
from senselib.store.manifest import Weights
from senselib.vectors.space import Doc

_SPANS_AT_ONCE, _PAIRS_AT_ONCE = 1_000, 8_000  # so that their contexts stay in the processor's cache
_NIL_IN_DOUBT = 0.25  # the encoder settles which sense is meant more often than whether any is

Factors = Mapping[str, float | np.ndarray]  # a weight for all the pairs or spans, or for each


@dataclass(frozen=True)
class Scores:
    """Each term is a feature times its weight. Explaining an answer is printing them."""

    features: Features
    weights: Factors
    nil_weights: Factors

    @cached_property
    def terms(self) -> dict[str, np.ndarray]:
        """For each pair."""
        return self._weighted(self.weights, "")

    @cached_property
    def nil_terms(self) -> dict[str, np.ndarray]:
        """For each span."""
        return self._weighted(self.nil_weights, "nil_")

    @cached_property
    def totals(self) -> np.ndarray:
        return sum(self.terms.values(), np.zeros(len(self.features.senses)))

    @cached_property
    def nil_odds(self) -> np.ndarray:
        """The log odds that no candidate is meant. A model that has learnt nothing of NIL never answers it."""
        return sum(self.nil_terms.values(), np.full(len(self.features.found), 0.0 if self.nil_terms else -np.inf))

    @cached_property
    def candidates(self) -> Candidates:
        """With each span's probability of `nil`, and each pair's `chance` if the span means any of its candidates."""
        found, chances = self.features.found, softmax(self.totals, self.features.found.offsets)
        nil = np.exp(-np.logaddexp(0, -self.nil_odds))
        return found.assign(nil=nil).with_pairs(found.offsets, **found.pairs, chance=chances)

    def _weighted(self, weights: Factors, prefix: str) -> dict[str, np.ndarray]:
        if unknown := [name for name in weights if not hasattr(Features, prefix + name)]:
            raise InputError(f"The model scores by {', '.join(unknown)}, which this senselib lacks. Upgrade it.")
        return {name: weight * getattr(self.features, prefix + name) for name, weight in weights.items()}


@dataclass(frozen=True)
class Scorer:
    evidence: Evidence
    weights: Weights
    doubt: float  # the encoder reads a span whose answer is less sure than 1 less this

    def scaled(self, factors: Mapping[str, float]) -> "Scorer":
        """With some weights of the choice multiplied, and no NIL."""

        def of(weights: Weights) -> Weights:
            choice, undescribed = (
                {name: weight * factors.get(name, 1) for name, weight in group.items() if factors.get(name, 1)}
                for group in (weights.choice, weights.undescribed)
            )
            return Weights(choice=choice, undescribed=undescribed, encoded=weights.encoded and of(weights.encoded))

        return replace(self, weights=of(self.weights))

    def in_batches(self, doc: Doc, found: Candidates) -> Iterator[Scores]:
        """Whole runs of the Doc's `own` spans, as many at a time as are worth scoring together."""
        starts = np.flatnonzero(np.diff(runs_of(found), prepend=-1))
        filled = starts // _SPANS_AT_ONCE + found.offsets[starts] // _PAIRS_AT_ONCE
        cuts = starts[np.diff(filled, prepend=-1) > 0].tolist()
        for first, last in zip(cuts, [*cuts[1:], len(found)], strict=False):
            yield self.score(doc, found.take(slice(first, last)))

    def score(self, doc: Doc, found: Candidates, doubtful: np.ndarray | None = None) -> Scores:
        """The encoder is a thousand times as slow as word vectors, so it reads only the spans that are `doubtful`."""
        features, encoded = Features(self.evidence, doc, found), self.weights.encoded
        static = Scores(features, _of_choice(self.weights, features), self.weights.nil)
        if not encoded:
            return static
        doubtful = features.doubtful = self._in_doubt(static) if doubtful is None else doubtful
        choice = _where(doubtful[found.owners], _of_choice(encoded, features), static.weights)
        return Scores(features, choice, _where(doubtful, encoded.nil, self.weights.nil))

    def _in_doubt(self, static: Scores) -> np.ndarray:
        features, found = static.features, static.candidates
        if isinstance(features.lexicon, InducedLexicon):  # it reads the words that it read in the build
            return found.highest(features.has_encoded_centroid)
        doubt = 1 - found.highest(found["chance"])
        if "seen" in static.nil_weights:  # where contexts say nothing of NIL, neither does the encoder
            # Examples correct the odds as they were without them, so they must not change what is read.
            nil = np.exp(-np.logaddexp(0, np.abs(static.nil_odds - static.nil_terms.get("examples", 0))))
            doubt = np.maximum(doubt, _NIL_IN_DOUBT * features.nil_seen * nil)
        return doubt > self.doubt


def _of_choice(weights: Weights, features: Features) -> Factors:
    if weights.undescribed and features.is_undescribed.any():
        return _where(features.is_undescribed, weights.choice | weights.undescribed, weights.choice)
    return weights.choice


def _where(chosen: np.ndarray, weights: Factors, others: Factors) -> Factors:
    return {name: np.where(chosen, weights.get(name, 0), others.get(name, 0)) for name in {**others, **weights}}
