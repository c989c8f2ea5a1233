"""The features that `score` weighs. Each is a property, named as its weight is and worked out only if that is there.

A feature has a value for each pair of mention and candidate, or if its name starts with `none_`, for each mention.
"""

from functools import cached_property

import numpy as np

from senselib.maths.contexts import centred, cosine_with_sum, mean_of_others, paired_products, use_vectors
from senselib.maths.learning import NONE
from senselib.maths.refusing import shortness, signs_of_none
from senselib.maths.vectors import unit
from senselib.model.candidates import SenseSource
from senselib.model.mentions import Mentions
from senselib.model.network_senses import NetworkSenses
from senselib.text import english

_SHARE_ERROR = 0.9  # from 0.7 to 1 did equally well in `python -m tests.fitting scoring`


class Features:
    def __init__(self, source: SenseSource, mentions: Mentions) -> None:
        self.space, self.mentions = source.space, mentions
        self.targets, self.senses, self.owners = mentions.targets, mentions.senses, mentions.owners

    @cached_property
    def contexts(self) -> np.ndarray:
        contexts, remembered = self.space.contexts(self.targets), self.mentions.remembered
        return contexts if remembered is None else contexts + remembered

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


class NetworkFeatures(Features):
    def __init__(self, source: NetworkSenses, mentions: Mentions) -> None:
        super().__init__(source, mentions)
        self.source, self.learnt, self.tokens = source, source.learnt, mentions.targets.reading.tokens
        self.doubtful = np.ones(len(mentions), bool)  # the mentions that the encoder is to read

    @cached_property
    def _rivals(self) -> np.ndarray:
        """The senses, with -1 for a mention's only one. Most of a large network's profiles need then never be read."""
        return np.where(np.diff(self.mentions.offsets)[self.owners] > 1, self.senses, -1)

    @cached_property
    def is_bare(self) -> np.ndarray:
        """For each pair: its mention has several candidates, and nothing but labels to tell them apart."""
        return ~self._highest(self.source.is_described[self.senses])[self.owners] & (self._rivals >= 0)

    @cached_property
    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        return self.source.profiles.holding(self._rivals), self._rivals

    @property
    def illustrations(self) -> np.ndarray:
        """What `near` gains if the contexts of the sense's illustrations join its profile."""
        illustrations = self.source.illustrations
        rows = np.where(self._rivals >= 0, illustrations.rows[self.senses], -1)
        contexts = illustrations.contexts.holding(rows)
        shown = paired_products(self.contexts[0], self.owners, contexts, rows)
        alike = paired_products(self.profiles[0], self.senses, contexts, rows)
        return (rows >= 0) * (cosine_with_sum(self.near, shown, alike) - self.near)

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

    @property
    def preferred(self) -> np.ndarray:
        return self.source.preferred[self.senses]

    @cached_property
    def use_vectors(self) -> np.ndarray:
        return centred(use_vectors(self.contexts), self.learnt.background("static"))

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return self.mentions.terms[self.owners], self.source.concepts[self.senses]

    @cached_property
    def _learnt_rows(self) -> np.ndarray:
        return self.learnt.senses.rows(*self._pairs)

    @cached_property
    def _tilts(self) -> np.ndarray:
        return self.learnt.senses.values("tilt", self._learnt_rows)

    @property
    def share(self) -> np.ndarray:
        """How far the corpus overrules the prior, beyond what a learnt share may be out by."""
        return self._tilts - np.clip(self._tilts, -_SHARE_ERROR, _SHARE_ERROR)

    @property
    def rare(self) -> np.ndarray:
        """How far the sense's log share falls short of the commonest's, beyond the same margin."""
        shares = self.prior + self._tilts
        return np.minimum(shares - self._highest(shares)[self.owners] + _SHARE_ERROR, 0)

    @cached_property
    def uses(self) -> np.ndarray:
        """The cosine with the sense's learnt centroid or, if the term was not in the corpus, with its profile."""
        rows, vectors = self._learnt_rows, self.use_vectors
        learnt = paired_products(vectors, self.owners, *self.learnt.senses.vectors("centroid", rows, vectors.shape[1]))
        unseen = np.where(rows < 0, self._rivals, -1)
        return learnt + paired_products(vectors, self.owners, self.source.profiles.holding(unseen), unseen)

    @property
    def document(self) -> np.ndarray:
        """`uses` at the term's other mentions: a document tends to keep to one meaning."""
        return mean_of_others(self.uses, (self.mentions.runs[self.owners] << 32) + self.senses)

    @cached_property
    def _topics(self) -> np.ndarray:
        return np.array(self.targets.reading.labels, object)[self.targets.text]

    @property
    def topic(self) -> np.ndarray:
        """How much commoner the sense is under the document's value of the topic column."""
        return self.learnt.topic_tilts(*self._pairs, self._topics[self.owners])

    @property
    def examples(self) -> np.ndarray:
        return self._taught(self.owners, self.learnt.taught.rows(*self._pairs))

    def _taught(self, owners: np.ndarray, rows: np.ndarray) -> np.ndarray:
        taught, total = self.learnt.taught, self.learnt.taught.values("bias", rows)
        for window, contexts in zip(("near", "wide"), self.contexts, strict=True):
            total = total + paired_products(contexts, owners, *taught.vectors(window, rows, contexts.shape[1]))
        return total

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mentions' two vectors, those of the senses, and the senses of the doubtful pairs or else -1."""
        encoding, senses = self.source.encoding, np.where(self.doubtful[self.owners], self.senses, -1)
        return encoding.contexts(self.targets, self.doubtful), encoding.profiles(senses[senses >= 0]), senses

    @cached_property
    def _encoded_glosses(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """With word and passage together: the mentions' vectors; some senses, and their vectors; each pair's or -1."""
        contexts, profiles, senses = self._encoded
        distinct = np.unique(senses[senses >= 0])
        rows = np.where(senses >= 0, np.searchsorted(distinct, senses), -1)
        return unit(contexts.sum(axis=0)), distinct, unit(profiles[:, distinct].sum(axis=0)), rows

    @cached_property
    def encoded_gloss(self) -> np.ndarray:
        """The encoder's cosine of the mention in its passage with the sense's word before its gloss."""
        uses, _, glosses, rows = self._encoded_glosses
        return paired_products(uses, self.owners, glosses, rows)

    @property
    def encoded_illustrations(self) -> np.ndarray:
        """What that cosine gains if the sense's illustrations join its gloss."""
        uses, senses, glosses, rows = self._encoded_glosses
        both = unit(glosses + self.source.encoding.illustrated(senses))
        return paired_products(uses, self.owners, both, rows) - self.encoded_gloss

    @property
    def encoded_mentions(self) -> np.ndarray:
        """(t, width): the encoder's vector of each mention's own word, or zeros if that was not in doubt."""
        return self._encoded[0][0]

    @property
    def encoded_examples(self) -> np.ndarray:
        rows, words = self.learnt.taught.rows(*self._pairs), self.encoded_mentions
        return paired_products(words, self.owners, *self.learnt.taught.vectors("encoded", rows, words.shape[1]))

    @cached_property
    def encoded_uses(self) -> np.ndarray:
        """As `uses`, in the encoder's space."""
        contexts, profiles, senses = self._encoded
        vectors = centred(use_vectors(contexts), self.learnt.background("encoded"))
        rows = np.where(senses >= 0, self._learnt_rows, -1)
        centroids, _ = self.learnt.senses.vectors("encoded", rows, vectors.shape[1])
        pairs = np.flatnonzero(senses >= 0)
        compared, seen = use_vectors(profiles[:, senses[pairs]]), np.flatnonzero(rows[pairs] >= 0)
        seen = seen[centroids[rows[pairs[seen]]].any(axis=1)]
        compared[seen] = centroids[rows[pairs[seen]]]
        cosines = np.zeros(len(senses))
        cosines[pairs] = np.einsum("nd,nd->n", vectors[self.owners[pairs]], compared)
        return cosines

    @cached_property
    def shortness(self) -> np.ndarray:
        return shortness(self.targets.end - self.targets.start, np.diff(self.targets.spans)[:, 0])

    @cached_property
    def _signs(self) -> dict[str, np.ndarray]:
        clusters, vectors = self.learnt.clusters, self.use_vectors
        offsets, rows = clusters.all_rows(self.mentions.terms)
        owners = np.repeat(np.arange(len(vectors)), np.diff(offsets))
        cosines = paired_products(vectors, owners, *clusters.vectors("centroid", rows, vectors.shape[1]))
        trust, fit, coherence = (clusters[name][rows] for name in ("trust", "fit", "coherence"))
        own_fit = self._highest(self.uses)
        return signs_of_none(offsets, cosines, trust, fit, coherence, own_fit, self.shortness, self.learnt.field)

    none_bias = property(lambda self: np.ones(len(self.mentions)))
    none_seen = property(lambda self: self._signs["seen"])
    none_cluster_fit = property(lambda self: self._signs["cluster_fit"])
    none_coherence = property(lambda self: self._signs["coherence"])
    none_own_fit = property(lambda self: self._signs["own_fit"])
    none_short_word = property(lambda self: self._signs["short_word"])
    none_field = property(lambda self: self._signs["field"])

    @property
    def none_encoded_fit(self) -> np.ndarray:
        return self._signs["seen"] * self._highest(self.encoded_uses)

    @property
    def none_recased(self) -> np.ndarray:
        return np.logical_and.reduceat(self.mentions.recased, self.mentions.offsets[:-1])

    @property
    def none_topic(self) -> np.ndarray:
        return self.learnt.topic_tilts(self.mentions.terms, np.full(len(self.mentions), NONE), self._topics)

    @property
    def none_examples(self) -> np.ndarray:
        return self._taught(np.arange(len(self.mentions)), self.learnt.taught.rows(self.mentions.terms, NONE))

    def _highest(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.mentions.offsets[:-1])

    def _of_first_token(self, flags: np.ndarray) -> np.ndarray:
        """False for a mention that is all symbols, and so has no token."""
        worded = self.targets.start < self.targets.end
        worded[worded] = flags[self.targets.start[worded]]
        return worded
