"""The features that a `Scorer` weighs. Each is a property, named as its weight is, and worked out only if weighed.

A feature has a value for each pair of span and candidate, or for each span. Missing evidence is 0. For NIL, one whose
name starts with `nil_` takes the place of its namesake.
"""

from functools import cached_property

import numpy as np

from senselib.link.encoded import EncodedSenses
from senselib.link.induced import InducedLexicon
from senselib.link.learnt import Learnt
from senselib.link.lexicon import Lexicon
from senselib.match.candidates import Candidates, place
from senselib.match.spellings import INFLECTED, REWORDED, SUBSTITUTED
from senselib.maths.contexts import centred, cosine_with_sum, mean_of_others, paired_products, use_vectors
from senselib.maths.learning import NIL
from senselib.maths.nil import away_from, nearest_clusters, shortness, straying
from senselib.maths.vectors import unit
from senselib.vectors.encoding import Encoding
from senselib.vectors.space import Doc

# Mentions of one text inform each other in runs of this many, so that memory is bounded however long the text.
_RUN_MENTIONS = 2048
_SHARE_ERROR = 0.9  # from 0.7 to 1 did equally well in `python -m tests.fitting scoring`


class Evidence:
    """All that a model knows which bears on an answer. Each part is loaded when a feature first needs it."""

    def __init__(self, lexicon: Lexicon, encoder_window: int) -> None:
        self.lexicon, self.learnt, self._window = lexicon, Learnt(lexicon.tables), encoder_window

    def background(self, space: str) -> np.ndarray:
        return self.learnt.background(space, self.lexicon.background_table)

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.lexicon.tables, self._window)

    @cached_property
    def encoded(self) -> EncodedSenses:
        return EncodedSenses(self.lexicon, self.encoding)


def runs_of(found: Candidates) -> np.ndarray:
    """The number of each span's run. Runs depend on their own text alone."""
    return np.cumsum((np.arange(len(found)) - np.searchsorted(found.text, found.text)) % _RUN_MENTIONS == 0) - 1


class Features:
    """Of a Doc's own spans. An example whose text is gone brings the context that was `remembered` of it."""

    def __init__(self, evidence: Evidence, doc: Doc, found: Candidates) -> None:
        self.evidence, self.doc, self.found = evidence, doc, found
        self.lexicon, self.learnt = evidence.lexicon, evidence.learnt
        self.senses, self.owners = found["sense"], found.owners
        self.chosen = np.zeros(len(found), bool)  # the spans that the encoder is to read

    @cached_property
    def contexts(self) -> np.ndarray:
        contexts = self.lexicon.space.contexts(self.doc, self.found)
        return contexts + self.found["remembered"] if "remembered" in self.found.spans else contexts

    @cached_property
    def use_vectors(self) -> np.ndarray:
        return centred(use_vectors(self.contexts), self.evidence.background("static"))

    @cached_property
    def _has_rivals(self) -> np.ndarray:
        return self.found.sizes[self.owners] > 1

    def _with_profiles(self, vectors: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The cosine with each wanted pair's profile. Most of a large network's profiles need never be read."""
        rows = self.lexicon.profile_rows(np.where(wanted, self.senses, -1))
        return paired_products(vectors, self.owners, self.lexicon.profiles.with_rows(rows), rows)

    @cached_property
    def described(self) -> np.ndarray:
        """For each span: more than their labels tells its candidates apart."""
        return self.found.highest(self.lexicon.is_described[self.senses])

    @cached_property
    def near(self) -> np.ndarray:
        """The cosine of the nearest words with the sense's profile."""
        return self._with_profiles(self.contexts[0], self._has_rivals)

    @property
    def wide(self) -> np.ndarray:
        return self._with_profiles(self.contexts[1], self._has_rivals)

    @property
    def illustrations(self) -> np.ndarray:
        """What `near` gains if the contexts of the sense's illustrations join its profile."""
        rows = np.where(self._has_rivals, self.learnt.illustration_rows(self._pairs[1]), -1)
        near, contexts = self.near, self.learnt.illustrations.with_rows(rows)
        shown = paired_products(self.contexts[0], self.owners, contexts, rows)
        alike = paired_products(self.lexicon.profiles.with_rows(rows[:0]), self.senses, contexts, rows)
        return (rows >= 0) * (cosine_with_sum(near, shown, alike) - near)

    @property
    def prior(self) -> np.ndarray:
        """For an induced sense, its share of each topic, weighted by the topics' posterior."""
        if not isinstance(self.lexicon, InducedLexicon):
            return self.lexicon.log_priors[self.senses]
        posteriors = self.lexicon.topics.around(self.doc, self.found)[self.owners]
        return np.log((posteriors * self.lexicon.by_topic(self.senses)).sum(axis=1))

    recased = property(lambda self: self.found["recased"])
    inflected = property(lambda self: self.found["form"] == INFLECTED)
    reworded = property(lambda self: self.found["form"] == REWORDED)
    substituted = property(lambda self: self.found["form"] == SUBSTITUTED)
    narrow = property(lambda self: self.lexicon.scopes[0, self.senses] & ~self.found["respelt"])
    related = property(lambda self: self.lexicon.scopes[1, self.senses] & ~self.found["respelt"])
    preferred = property(lambda self: self.lexicon.preferred[self.senses] & ~self.found["respelt"])

    def _of_first_token(self, flags: np.ndarray) -> np.ndarray:
        """False for a span that is all symbols, and so has no token."""
        first, last = self.found["tokens"][:, :2].T
        worded = first < last
        worded[worded] = flags[first[worded]]
        return worded

    @property
    def name_in_lower_case(self) -> np.ndarray:
        # Text with no capitals at all has been lower-cased.
        lowered = ~self._of_first_token(self.doc.tokens.capital) & self.doc.has_capitals[self.found["part"]]
        return self.lexicon.capitalised[self.senses] & (lowered & self.lexicon.case_tells)[self.owners]

    @property
    def common_word_capitalised(self) -> np.ndarray:
        raised = self._of_first_token(self.doc.tokens.capital) & ~self._of_first_token(self.doc.tokens.after_stop)
        return ~self.lexicon.capitalised[self.senses] & (raised & self.lexicon.case_tells)[self.owners]

    @property
    def verb_cue(self) -> np.ndarray:
        is_verb, tokens = self.lexicon.is_verb[self.senses], self.doc.tokens
        if not (self.lexicon.space.language == "en" and is_verb.any() and len(tokens.token)):
            return np.zeros(len(self.senses))
        cues = self.doc.verb_cues[tokens.token[self.found["tokens"][:, 0] - 1]]
        return (cues * ~self._of_first_token(tokens.after_stop))[self.owners] * is_verb

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return self.found["term"][self.owners], self.lexicon.concepts[self.senses]

    @cached_property
    def _learnt_rows(self) -> np.ndarray:
        return self.lexicon.learnt.rows(*self._pairs)

    @cached_property
    def _log_ratios(self) -> np.ndarray:
        return self.lexicon.learnt.values("log_ratio", self._learnt_rows)

    @property
    def share(self) -> np.ndarray:
        """How far the corpus overrules the prior, beyond what a learnt share may be out by."""
        return self._log_ratios - np.clip(self._log_ratios, -_SHARE_ERROR, _SHARE_ERROR)

    @property
    def rare(self) -> np.ndarray:
        """How far the sense's log share falls short of the commonest's, beyond the same margin."""
        shares = self.prior + self._log_ratios
        return np.minimum(shares - self.found.highest(shares)[self.owners] + _SHARE_ERROR, 0)

    @property
    def centroid(self) -> np.ndarray:
        """The cosine with the centroid of the sense's uses, or 0 if the corpus had none."""
        centroids = self.lexicon.learnt.vectors("centroid", self._learnt_rows, self.use_vectors.shape[1])
        return paired_products(self.use_vectors, self.owners, *centroids)

    @cached_property
    def uses(self) -> np.ndarray:
        """The same, with the profile in place of a missing centroid."""
        return self.centroid + self._with_profiles(self.use_vectors, (self._learnt_rows < 0) & self._has_rivals)

    @property
    def document(self) -> np.ndarray:
        """`uses` at the term's other mentions: a document tends to keep to one meaning."""
        return mean_of_others(self.uses, place(runs_of(self.found)[self.owners], self.senses))

    def _in_topic(self, terms: np.ndarray, concepts: np.ndarray, texts: np.ndarray) -> np.ndarray:
        if not any(self.doc.topics[row] for row in np.unique(self.found.text).tolist()):
            return np.zeros(len(terms))
        return self.learnt.topic_ratios(terms, concepts, np.array(self.doc.topics, object)[texts])

    @property
    def topic(self) -> np.ndarray:
        """How much commoner the sense is under the document's value of the topic column."""
        return self._in_topic(*self._pairs, self.found.text[self.owners])

    @property
    def examples(self) -> np.ndarray:
        return self._taught(self.owners, *self._pairs)

    def _taught(self, owners: np.ndarray, terms: np.ndarray, concepts: np.ndarray | int) -> np.ndarray:
        if not self.lexicon.tables.has("taught"):
            return np.zeros(len(owners))
        taught, rows = self.learnt.taught, self.learnt.taught.rows(terms, concepts)
        total = taught.values("bias", rows)
        for window, contexts in zip(("near", "wide"), self.contexts, strict=True):
            total = total + paired_products(contexts, owners, *taught.vectors(window, rows, contexts.shape[1]))
        return total

    read = property(lambda self: self.chosen)

    @cached_property
    def encoded_contexts(self) -> np.ndarray:
        """(2, t, width): the encoder's vector of each span and of its passage, or zeros if that was not in doubt."""
        return self.evidence.encoding.contexts(self.doc.texts, self.found, self.chosen)

    @cached_property
    def _encoded_glosses(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """With word and passage together: the spans' vectors; some senses, and their vectors; each pair's or -1."""
        distinct = np.unique(self.senses[self.chosen[self.owners]])
        rows = np.where(self.chosen[self.owners], np.searchsorted(distinct, self.senses), -1)
        glosses = unit(self.evidence.encoded.profiles(distinct).sum(axis=0))
        return unit(self.encoded_contexts.sum(axis=0)), distinct, glosses, rows

    @cached_property
    def encoded_gloss(self) -> np.ndarray:
        """The encoder's cosine of the mention in its passage with the sense's word before its gloss."""
        uses, _, glosses, rows = self._encoded_glosses
        return paired_products(uses, self.owners, glosses, rows)

    @property
    def encoded_illustrations(self) -> np.ndarray:
        """What that cosine gains if the sense's illustrations join its gloss."""
        uses, senses, glosses, rows = self._encoded_glosses
        shown = self.evidence.encoded.illustrated(self.learnt.illustration_rows(self.lexicon.concepts[senses]))
        return paired_products(uses, self.owners, unit(glosses + shown), rows) - self.encoded_gloss

    @property
    def encoded_examples(self) -> np.ndarray:
        rows, words = self.learnt.taught.rows(*self._pairs), self.encoded_contexts[0]
        return paired_products(words, self.owners, *self.learnt.taught.vectors("encoded", rows, words.shape[1]))

    @cached_property
    def has_encoded_centroid(self) -> np.ndarray:
        centroids, rows = self.lexicon.learnt.vectors("encoded", self._learnt_rows, self.evidence.encoding.width)
        known = rows >= 0
        known[known] = centroids[rows[known]].any(axis=1)
        return known

    @cached_property
    def encoded_uses(self) -> np.ndarray:
        """As `uses`, in the encoder's space."""
        vectors = centred(use_vectors(self.encoded_contexts), self.evidence.background("encoded"))
        is_read, is_seen = self.chosen[self.owners], self.has_encoded_centroid
        rows = np.where(is_read & is_seen, self._learnt_rows, -1)
        cosines = paired_products(vectors, self.owners, *self.lexicon.learnt.vectors("encoded", rows, vectors.shape[1]))
        if len(unseen := np.flatnonzero(is_read & ~is_seen)):
            profiles = use_vectors(self.evidence.encoded.profiles(self.senses[unseen]))
            cosines[unseen] = np.einsum("nd,nd->n", vectors[self.owners[unseen]], profiles)
        return cosines

    @cached_property
    def breadth(self) -> np.ndarray:
        return self.learnt.sign("breadth", self.senses[self.found.offsets[:-1]])

    commonness = property(lambda self: self.learnt.sign("commonness", self.senses) * ~self.found["respelt"])
    part_of_label = property(lambda self: self.learnt.sign("part_of_label", self.senses) * ~self.found["respelt"])
    heads = property(lambda self: self.learnt.sign("heads", self.senses))
    overlap = property(lambda self: self.lexicon.learnt.values("overlap", self._learnt_rows))
    counted = property(lambda self: self.overlap != 0)  # the corpus had the term, and the concept has words to compare
    candidates = property(lambda self: np.log(self.found.sizes))
    away = property(lambda self: np.full(len(self.found), away_from(float(self.evidence.background("field")))))

    @cached_property
    def short_word(self) -> np.ndarray:
        return shortness(np.diff(self.found["tokens"][:, :2])[:, 0], self.found.end - self.found.start)

    @property
    def hyphenated(self) -> np.ndarray:
        """A hyphen joins the span to another word."""
        first, last = self.found["tokens"][:, :2].T
        return self.doc.tokens.after_hyphen[first] | self.doc.tokens.after_hyphen[last]

    @cached_property
    def _clusters(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each cluster of each span's term: the span, the cluster's row, and how far it speaks for the span."""
        clusters, vectors = self.learnt.clusters, self.use_vectors
        offsets, rows = clusters.all_rows(self.found["term"])
        owners = np.repeat(np.arange(len(vectors)), np.diff(offsets))
        cosines = paired_products(vectors, owners, *clusters.vectors("centroid", rows, vectors.shape[1]))
        return owners, rows, nearest_clusters(cosines, offsets) * clusters.values("trust", rows)

    def _of_clusters(self, column: str | None = None) -> np.ndarray:
        owners, rows, weights = self._clusters
        return np.bincount(
            owners, weights * (self.learnt.clusters.values(column, rows) if column else 1), len(self.found)
        )

    seen = property(lambda self: self._of_clusters())
    cluster_fit = property(lambda self: self._of_clusters("fit"))
    coherence = property(lambda self: self._of_clusters("coherence"))
    stray = property(lambda self: straying(self.coherence, self.cluster_fit))

    @property
    def nil_topic(self) -> np.ndarray:
        return self._in_topic(self.found["term"], np.full(len(self.found), NIL), self.found.text)

    @property
    def nil_examples(self) -> np.ndarray:
        return self._taught(np.arange(len(self.found)), self.found["term"], NIL)
