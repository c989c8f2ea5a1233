"""Find: the places in a text that may mean a sense, each with its candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from senselib.model.space import Targets

# Mentions of one text inform each other in runs of this many, so that memory is bounded however long the text.
_RUN_MENTIONS = 2048
_MENTIONS_AT_ONCE, _PAIRS_AT_ONCE = 1_500, 30_000  # so that their contexts stay in the processor's cache


@dataclass(frozen=True)
class Mentions:
    """Mention i has the candidates senses[offsets[i]:offsets[i + 1]], which are rows of their source.

    A mention and one of its candidates are a pair.
    """

    targets: Targets
    terms: np.ndarray  # what is learnt from use is kept for each term: a lemma with the forms that can be it
    offsets: np.ndarray
    senses: np.ndarray
    inflected: np.ndarray  # for each pair: the text has another form than the label
    recased: np.ndarray  # for each pair: the text has another case than the label, where case tells
    remembered: np.ndarray | None = None  # (t, d): the stored context of an example whose text is gone, or zeros

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def owners(self) -> np.ndarray:
        """The mention of each pair."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def runs(self) -> np.ndarray:
        """The number of each mention's run. Runs depend on their own text alone."""
        text = self.targets.text
        place = np.arange(len(text)) - np.searchsorted(text, text)
        return np.cumsum(place % _RUN_MENTIONS == 0) - 1

    def in_batches(self) -> Iterator["Mentions"]:
        """Whole runs, as many at a time as are worth scoring together."""
        starts = np.flatnonzero(np.diff(self.runs, prepend=-1))
        filled = starts // _MENTIONS_AT_ONCE + self.offsets[starts] // _PAIRS_AT_ONCE
        cuts = starts[np.diff(filled, prepend=-1) > 0]
        for first, last in zip(cuts, [*cuts[1:], len(self)], strict=False):
            pairs = slice(self.offsets[first], self.offsets[last])
            yield replace(
                self,
                targets=self.targets.select(slice(first, last)),
                terms=self.terms[first:last],
                offsets=self.offsets[first : last + 1] - pairs.start,
                senses=self.senses[pairs],
                inflected=self.inflected[pairs],
                recased=self.recased[pairs],
            )
