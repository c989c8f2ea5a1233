"""Decide: each mention's likeliest sense, whether it means none, and which of overlapping mentions stand."""

from dataclasses import dataclass

import numpy as np

from senselib.model.candidates import SenseSource
from senselib.model.mentions import Mentions
from senselib.model.scoring import Evidence, score
from senselib.text.finding import Matches, longest


@dataclass(frozen=True)
class Answers:
    """Arrays have one entry for each mention."""

    sense: np.ndarray  # its likeliest
    probability: np.ndarray  # of that sense, if the mention means any
    none: np.ndarray  # the probability that it does not

    @classmethod
    def join(cls, parts: list["Answers"]) -> "Answers":
        parts = [cls(np.empty(0, np.int64), np.empty(0), np.empty(0)), *parts]
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in ("sense", "probability", "none")))

    def take(self, which: np.ndarray) -> "Answers":
        return Answers(self.sense[which], self.probability[which], self.none[which])

    @property
    def refused(self) -> np.ndarray:
        return self.none > 0.5

    @property
    def confidence(self) -> np.ndarray:
        """The probability of the answer given, be it a sense or "none"."""
        return np.where(self.refused, self.none, (1 - self.none) * self.probability)


def answer(source: SenseSource, mentions: Mentions, refusing: bool = True) -> Answers:
    return Answers.join([_best(score(source, batch), refusing) for batch in mentions.in_batches()])


def _best(evidence: Evidence, refusing: bool) -> Answers:
    mentions, probabilities = evidence.mentions, evidence.probabilities
    peaks = np.maximum.reduceat(probabilities, mentions.offsets[:-1])
    at_peak = np.flatnonzero(probabilities == peaks[mentions.owners])
    best = at_peak[np.searchsorted(at_peak, mentions.offsets[:-1])]
    return Answers(mentions.senses[best], peaks, evidence.none if refusing else np.zeros(len(mentions)))


def settle(matches: Matches, answers: Answers) -> tuple[np.ndarray, Answers]:
    """The matches that stand, and their answers. An abbreviation gets that of its long form."""
    answers = answers.take(np.where(matches.definition < 0, np.arange(len(matches)), matches.definition))
    standing = np.flatnonzero(longest(matches.text, matches.start, matches.end, ~answers.refused))
    return standing, answers.take(standing)
