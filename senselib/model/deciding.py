"""Decide: each mention's likeliest sense, whether it means none, and which of overlapping mentions stand."""

from dataclasses import dataclass

import numpy as np

from senselib.model.candidates import SenseSource
from senselib.model.mentions import Mentions
from senselib.model.pins import Pinned
from senselib.model.scoring import Evidence, score
from senselib.text.finding import Matches, longest
from senselib.text.finding.matches import place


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

    def obeying(self, pinned: Pinned, pin: np.ndarray) -> "Answers":
        """With the label's answer wherever `pin` names one."""
        own = np.arange(len(pin))
        return Answers.join([self, _labels(pinned)]).take(np.where(pin < 0, own, len(pin) + pin))

    @property
    def refused(self) -> np.ndarray:
        return self.none > 0.5

    @property
    def confidence(self) -> np.ndarray:
        """The probability of the answer given, be it a sense or "none"."""
        return np.where(self.refused, self.none, (1 - self.none) * self.probability)


@dataclass(frozen=True)
class Decided:
    """Mentions in order, the longer first. Only those that examples label may overlap."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    answers: Answers
    match: np.ndarray  # the match whose score gave the answer, or -1 where an example gave it


def answer(source: SenseSource, mentions: Mentions, refusing: bool = True) -> Answers:
    return Answers.join([best(score(source, batch, refusing)) for batch in mentions.in_batches()])


def best(evidence: Evidence) -> Answers:
    mentions, probabilities = evidence.mentions, evidence.probabilities
    peaks = np.maximum.reduceat(probabilities, mentions.offsets[:-1])
    at_peak = np.flatnonzero(probabilities == peaks[mentions.owners])
    first = at_peak[np.searchsorted(at_peak, mentions.offsets[:-1])]
    return Answers(mentions.senses[first], peaks, evidence.none)


def _labels(pinned: Pinned) -> Answers:
    return Answers(pinned.sense.astype(np.int64), np.ones(len(pinned.sense)), (pinned.sense < 0).astype(float))


def settle(matches: Matches, answers: Answers, pinned: Pinned) -> Decided:
    """An example is obeyed, also where nothing matches. An abbreviation gets the answer of its long form."""
    pin = pinned.at(matches.text, matches.start, matches.end)
    source = np.where((matches.definition < 0) | (pin >= 0), np.arange(len(matches)), matches.definition)
    listed = np.flatnonzero(pinned.listed)
    answers = Answers.join([answers.obeying(pinned, pin).take(source), _labels(pinned).take(listed)])
    text, start, end = (np.append(vars(matches)[name], vars(pinned)[name][listed]) for name in ("text", "start", "end"))
    match = np.append(np.where(pin[source] < 0, source, -1), np.full(len(listed), -1))

    # Every example stands. Of the matches that touch none, one that is accepted goes before one that is refused.
    free = np.flatnonzero(~_overlapping(matches, pinned, listed))
    kept = longest(text[free], start[free], end[free], ~answers.refused[free])
    standing = np.append(free[kept], np.arange(len(matches), len(text)))
    standing = standing[np.lexsort((-end[standing], start[standing], text[standing]))]
    return Decided(text[standing], start[standing], end[standing], answers.take(standing), match[standing])


def _overlapping(matches: Matches, pinned: Pinned, which: np.ndarray) -> np.ndarray:
    """Whether each match shares a character with one of these examples."""
    starts, ends = (place(pinned.text[which], side[which]) for side in (pinned.start, pinned.end))
    order = np.argsort(starts)
    reach = np.append(-1, np.maximum.accumulate(ends[order]))  # the furthest end of the first so many
    return reach[np.searchsorted(starts[order], place(matches.text, matches.end))] > place(matches.text, matches.start)
