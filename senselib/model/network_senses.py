"""The network's senses, as candidates."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.maths.profiles import log_priors
from senselib.model.arrays import whole
from senselib.model.candidates import NO_SENSES, SenseSource, first_rows
from senselib.model.encoding import Encoding
from senselib.model.folder import shared_property
from senselib.model.illustrations import Illustrations
from senselib.model.lazy import LazyMatrix
from senselib.model.learnt import Learnt
from senselib.model.space import WordSpace
from senselib.text import english
from senselib.text.labels import every_label
from senselib.text.pos import pos_code
from senselib.text.tokens import fold

_COLUMNS = ["sense_id", "key", "lemma", "written", "pos", "capitalised", "count", "prior", "concept_id", "other_labels"]


def _spelling(lemma: str) -> str:
    return fold(lemma).replace(" ", "_")


class NetworkSenses(SenseSource):
    """Its rows are those of `profiles`."""

    def __init__(self, space: WordSpace) -> None:
        self.folder = space.folder
        super().__init__(space, self._table)
        self.written: pa.Array = whole(self._table["written"])
        # A taxonomy that capitalises most of its terms says nothing by it.
        self.case_tells = 2 * self.capitalised.sum() < len(self._table)
        self.is_english = space.language == "en"
        self.learnt = Learnt(self.folder)

    @shared_property
    def _table(self) -> pa.Table:
        return self.folder.read("profiles", _COLUMNS).combine_chunks()

    @shared_property
    def labels(self) -> pa.Table:
        """`written`, `hidden` and `sense` of every label, of which a sense may have several."""
        return every_label(self.folder.read("profiles", ["written", "hidden", "other_labels"])).combine_chunks()

    @shared_property
    def pos(self) -> np.ndarray:
        pos = self._table["pos"].fill_null("").combine_chunks().dictionary_encode()
        return np.array(pos.dictionary.to_pylist())[pos.indices.to_numpy()]

    @shared_property
    def capitalised(self) -> np.ndarray:
        return self._table["capitalised"].to_numpy()

    @cached_property
    def profiles(self) -> LazyMatrix:
        return LazyMatrix(self.folder, "profiles", "profile", self.folder.dimensions)

    @shared_property
    def log_priors(self) -> np.ndarray:
        counted = self.folder.manifest["settings"]["network"]["use_counts"]
        counts = self._table["count"].fill_null(0).to_numpy() * counted
        return log_priors(self.lemma_numbers, self._table["prior"].to_numpy(), counts)

    @shared_property
    def concept_ids(self) -> pa.Array:
        """A sense without a concept is its own."""
        concepts = self._table["concept_id"].combine_chunks()
        if self.folder.manifest["format_version"] == 1:
            senses = self.folder.read("senses", ["sense_id", "concept_id"])
            concepts = senses["concept_id"].take(pc.index_in(self.sense_ids, senses["sense_id"])).combine_chunks()
        return pc.coalesce(concepts, self.sense_ids)

    @shared_property
    def concepts(self) -> np.ndarray:
        """For each sense, the row of its concept's first."""
        return first_rows(self.concept_ids)

    @shared_property
    def preferred(self) -> np.ndarray:
        """Whether each sense is spelt as its concept's preferred label is, but for a qualifier."""
        concepts = self.folder.read("concepts", ["concept_id", "label"])
        labels = concepts["label"].take(pc.index_in(self.concept_ids, concepts["concept_id"]))
        plain = pc.replace_substring_regex(labels, r" \([^()]*\)$", "")
        return pc.or_(pc.equal(labels, self.written), pc.equal(plain, self.written)).fill_null(False).to_numpy()

    @shared_property
    def has_gloss(self) -> np.ndarray:
        return self._of_concepts("gloss", pc.field("gloss") != "")

    @shared_property
    def is_described(self) -> np.ndarray:
        """Whether each sense's concept has a gloss or a parent, and so more than its labels."""
        return self.has_gloss | self._of_concepts("parents", pc.list_value_length(pc.field("parents")) > 0)

    def _of_concepts(self, column: str, condition: pc.Expression) -> np.ndarray:
        """For each sense, whether its concept meets a condition on that column."""
        meeting = self.folder.read("concepts", ["concept_id", column]).filter(condition)
        return pc.is_in(self.concept_ids, meeting["concept_id"]).to_numpy(zero_copy_only=False)

    @shared_property
    def is_phrase(self) -> np.ndarray:
        return pc.match_substring(self._table["key"], "_").to_numpy()

    @cached_property
    def illustrations(self) -> Illustrations:
        return Illustrations(self.folder, self.concepts)

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self)

    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        senses = self._spelt(key, lemma, pos)
        if len(senses) < 2 or self.folder.manifest["format_version"] == 1:
            return senses
        # Two senses of one concept, such as a word and its plural, are no ambiguity.
        return senses[np.sort(np.unique(self.concepts[senses], return_index=True)[1])]

    def _spelt(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        analyzer = self.space.analyzer
        senses = self._having(self.senses_of(key), pos)
        if key in analyzer.function_words and not (lemma or pos):
            return NO_SENSES
        if lemma and len(senses):
            # "no." and "no" share a key, and the caller has said which.
            labels = every_label(self._table.select(["written", "other_labels"]).take(senses)).to_pylist()
            exact = {label["sense"] for label in labels if _spelling(label["written"]) == _spelling(lemma)}
            return senses[sorted(exact)] if exact else senses
        if (base := analyzer.base(key)) == key:
            return senses
        of_base = self._having(self.senses_of(base), pos)
        if self.is_english:
            of_base = of_base[np.isin(self.pos[of_base], ["", *english.inflecting_pos(key)])]
        return np.concatenate([senses, of_base])

    def _having(self, senses: np.ndarray, pos: str | None) -> np.ndarray:
        return senses[np.isin(self.pos[senses], [pos, pos_code(pos) or pos, ""])] if pos else senses
