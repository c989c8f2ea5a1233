"""The features that `score` weighs. Each is a property, named as its weight is and worked out only if that is there.

A feature has a value for each pair of mention and candidate, or if its name starts with `none_`, for each mention.
"""

from functools import cached_property

import numpy as np

from senselib.maths.contexts import paired_products
from senselib.model.candidates import SenseSource
from senselib.model.induced_senses import InducedSenses
from senselib.model.mentions import Mentions
from senselib.model.network_senses import NetworkSenses
from senselib.text import english

_SMOOTHING = 0.02  # keeps an induced sense in play when the context has none of its topics


class Features:
    def __init__(self, source: SenseSource, mentions: Mentions) -> None:
        self.space, self.mentions = source.space, mentions
        self.targets, self.senses, self.owners = mentions.targets, mentions.senses, mentions.owners

    @cached_property
    def contexts(self) -> np.ndarray:
        return self.space.contexts(self.targets)

    @property
    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        """A matrix, and each candidate's row in it."""
        raise NotImplementedError

    @cached_property
    def near(self) -> np.ndarray:
        """The cosine of the nearest words with the sense's profile."""
        return paired_products(self.contexts[0], self.owners, *self.profiles)

    @cached_property
    def wide(self) -> np.ndarray:
        return paired_products(self.contexts[1], self.owners, *self.profiles)


class InducedFeatures(Features):
    def __init__(self, source: InducedSenses, mentions: Mentions) -> None:
        super().__init__(source, mentions)
        self.source = source

    @cached_property
    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.source.rows[self.senses]
        return self.source.vectors.holding(rows), rows

    @property
    def prior(self) -> np.ndarray:
        """A component's share is the summed posterior of its topics."""
        posteriors = self.source.topics.around(self.targets)[self.owners]
        shares = (posteriors * self.source.has_topic[self.senses]).sum(axis=1)
        return np.log(shares + _SMOOTHING * self.source.weights[self.senses])


class NetworkFeatures(Features):
    def __init__(self, source: NetworkSenses, mentions: Mentions) -> None:
        super().__init__(source, mentions)
        self.source, self.learnt, self.tokens = source, source.learnt, mentions.targets.reading.tokens

    @cached_property
    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        return self.source.profiles.holding(self.senses), self.senses

    @property
    def prior(self) -> np.ndarray:
        return self.source.log_priors[self.senses]

    @property
    def recased(self) -> np.ndarray:
        return self.mentions.recased

    @property
    def inflected(self) -> np.ndarray:
        return self.mentions.inflected

    @property
    def name_in_lower_case(self) -> np.ndarray:
        # Text with no capitals at all has been lower-cased.
        cased = self.targets.reading.has_capitals[self.targets.text]
        lowered = ~self._of_first_token(self.tokens.capital) & cased & self.source.case_tells
        return self.source.capitalised[self.senses] & lowered[self.owners]

    @property
    def common_word_capitalised(self) -> np.ndarray:
        raised = self._of_first_token(self.tokens.capital) & ~self._of_first_token(self.tokens.after_stop)
        return ~self.source.capitalised[self.senses] & (raised & self.source.case_tells)[self.owners]

    @property
    def verb_cue(self) -> np.ndarray:
        is_verb = self.source.pos[self.senses] == "v"
        if not (self.source.is_english and is_verb.any() and len(self.tokens.form)):
            return np.zeros(len(self.senses))
        used, before = np.unique(self.tokens.form[self.targets.start - 1], return_inverse=True)
        cues = np.array([english.VERB_CUES.get(self.tokens.forms[form], 0) for form in used.tolist()])[before]
        return (cues * ~self._of_first_token(self.tokens.after_stop))[self.owners] * is_verb

    def _of_first_token(self, flags: np.ndarray) -> np.ndarray:
        """False for a mention that is all symbols, and so has no token."""
        worded = self.targets.start < self.targets.end
        worded[worded] = flags[self.targets.start[worded]]
        return worded
