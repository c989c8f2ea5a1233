"""The network's concepts, senses and labels, and the candidates that they give a text."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.learnt import ByTerm
from senselib.match.abbreviations import may_stand_for
from senselib.match.candidates import Candidates
from senselib.match.finder import Finder
from senselib.match.index import index_spellings
from senselib.match.spellings import SHORTENED
from senselib.maths.compiled import kernel
from senselib.maths.profiles import log_priors
from senselib.maths.vectors import offsets_of
from senselib.store.arrays import whole
from senselib.store.tables import LazyMatrix, shared_property
from senselib.text.labels import every_label
from senselib.text.pos import pos_code
from senselib.text.tokens import fold, key_of
from senselib.vectors.space import WordSpace

_COLUMNS = ["sense_id", "concept_id", "key", "lemma", "written", "pos", "capitalised", "count", "prior", "other_labels"]


class Lexicon:
    """The network's senses, which are numbered by their rows in `profiles`.

    A concept has the number of its first sense, and a term that of its lemma's first. Terms that examples added come
    after the senses.
    """

    background_table = "background"

    def __init__(self, space: WordSpace, use_counts: bool) -> None:
        self.space, self.tables, self._use_counts = space, space.tables, use_counts
        self.senses_of = lru_cache(100_000)(self._senses_of)

    @shared_property
    def _table(self) -> pa.Table:
        table = self.tables.read("profiles", _COLUMNS)
        # A sense without a concept is its own.
        return table.set_column(1, "concept_id", pc.coalesce(table["concept_id"], table["sense_id"])).combine_chunks()

    sense_ids = property(lambda self: whole(self._table["sense_id"]))
    concept_ids = property(lambda self: whole(self._table["concept_id"]))
    lemmas = property(lambda self: whole(self._table["lemma"]))
    written = property(lambda self: whole(self._table["written"]))

    def __len__(self) -> int:
        return len(self._table)

    @shared_property
    def concepts(self) -> np.ndarray:
        """Of each sense."""
        return _first_rows(self.concept_ids)

    @shared_property
    def terms(self) -> np.ndarray:
        """Of each sense."""
        return _first_rows(self.lemmas)

    @shared_property
    def labels(self) -> pa.Table:
        """`written`, `hidden` and `sense` of every label, of which a sense may have several."""
        return every_label(self.tables.read("profiles", ["written", "hidden", "other_labels"])).combine_chunks()

    @shared_property
    def is_verb(self) -> np.ndarray:
        return pc.equal(self._table["pos"], "v").fill_null(False).to_numpy()

    @shared_property
    def capitalised(self) -> np.ndarray:
        return self._table["capitalised"].to_numpy()

    @shared_property
    def scopes(self) -> np.ndarray:
        """(2, senses): whether each is only a narrow synonym of its concept, and whether only a related one."""
        scopes = self.tables.read("profiles", ["scope"])["scope"].fill_null("")
        return np.array([pc.equal(scopes, name).to_numpy() for name in ("narrow", "related")])

    @shared_property
    def is_inexact(self) -> np.ndarray:
        return self.scopes[0] | self.scopes[1]

    @cached_property
    def case_tells(self) -> bool:
        """A taxonomy that capitalises most of its terms says nothing by it."""
        return 2 * self.capitalised.sum() < len(self)

    @shared_property
    def log_priors(self) -> np.ndarray:
        counts = self._table["count"].fill_null(0).to_numpy() * self._use_counts
        return log_priors(self.terms, self._table["prior"].to_numpy(), counts)

    @shared_property
    def _concept_labels(self) -> pa.Table:
        return pa.table({"label": self.of_concepts("label")}).combine_chunks()

    concept_labels = property(lambda self: whole(self._concept_labels["label"]))  # for each sense

    @cached_property
    def labels_by_id(self) -> dict:
        """Each concept's preferred label."""
        return dict(zip(self.concept_ids.to_pylist(), self.concept_labels.to_pylist(), strict=True))

    def named_concepts(self) -> Iterator[tuple[str, str]]:
        """Each label with the id of its concept."""
        ids = self.concept_ids.take(self.labels["sense"])
        return zip(self.labels["written"].to_pylist(), ids.to_pylist(), strict=True)

    @shared_property
    def preferred(self) -> np.ndarray:
        """Whether each sense is spelt as its concept's preferred label is, but for a qualifier."""
        labels = self.of_concepts("label")
        plain = pc.replace_substring_regex(labels, r" \([^()]*\)$", "")
        return pc.or_(pc.equal(labels, self.written), pc.equal(plain, self.written)).fill_null(False).to_numpy()

    @shared_property
    def has_gloss(self) -> np.ndarray:
        return pc.not_equal(self.of_concepts("gloss"), "").fill_null(False).to_numpy()

    @shared_property
    def is_described(self) -> np.ndarray:
        """Whether each sense's concept has a gloss or a parent, and so more than its labels."""
        return self.has_gloss | (pc.list_value_length(self.of_concepts("parents")).fill_null(0).to_numpy() > 0)

    @shared_property
    def is_phrase(self) -> np.ndarray:
        return pc.match_substring(self._table["key"], "_").to_numpy()

    @shared_property
    def concept_rows(self) -> np.ndarray:
        """For each sense, its row of `concepts`."""
        return pc.index_in(self.concept_ids, self.tables.read("concepts", ["concept_id"])["concept_id"]).to_numpy()

    @shared_property
    def preferred_senses(self) -> np.ndarray:
        """For each row of `concepts`, the sense of its preferred label or, failing that, another."""
        order = np.lexsort((~self.preferred, self.concept_rows))
        return order[np.unique(self.concept_rows[order], return_index=True)[1]]

    def of_concepts(self, column: str) -> pa.ChunkedArray:
        """For each sense, that column of `concepts`."""
        return self.tables.read("concepts", [column])[column].take(self.concept_rows)

    @shared_property
    def _by_concept(self) -> np.ndarray:
        """(2, senses): the concepts in order, and their senses."""
        order = np.argsort(self.concepts, kind="stable")
        return np.stack([self.concepts[order], order])

    def synonyms(self, sense: int) -> np.ndarray:
        """All the senses of its concept."""
        concepts, senses = self._by_concept
        return senses[slice(*np.searchsorted(concepts, self.concepts[sense] + np.arange(2)))]

    def spelt(self, senses: np.ndarray | Sequence[int]) -> list[str]:
        return [written.replace("_", " ") for written in self.written.take(np.asarray(senses, int)).to_pylist()]

    @cached_property
    def profiles(self) -> LazyMatrix:
        return LazyMatrix(self.tables, "profiles", "profile")

    def profile_rows(self, senses: np.ndarray) -> np.ndarray:
        return senses

    @cached_property
    def learnt(self) -> ByTerm:
        return ByTerm.of(self.tables, "learnt")

    @shared_property
    def _index(self) -> pa.Table:
        """The spellings of the labels, then those that examples added."""
        learnt = index_spellings(self.tables.read("spellings")["written"], self.space.language, self._listed_labels)
        return pa.concat_tables([self.tables.read("terms"), learnt]).combine_chunks()

    @cached_property
    def _listed_labels(self) -> int:
        return len(self._label_offsets) - 1 - len(self.tables.read("spellings"))

    @shared_property
    def _label_offsets(self) -> np.ndarray:
        sizes = pc.list_value_length(self.tables.read("labels", ["senses"])["senses"]).to_numpy()
        return offsets_of(np.append(sizes, np.ones(len(self.tables.read("spellings")), int)))

    @shared_property
    def _label_senses(self) -> np.ndarray:
        """(2, n): the senses of each label end to end, and their terms."""
        listed = pc.list_flatten(self.tables.read("labels", ["senses"])["senses"]).to_numpy()
        learnt = self.tables.read("spellings")["sense"].to_numpy()
        return np.stack([np.append(listed, learnt), np.append(self.terms[listed], len(self) + np.arange(len(learnt)))])

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._index, self.space.language)

    def find(self, texts: Sequence[str]) -> Candidates:
        """Each match with its `term`, and as candidates the most exactly spelt `sense` of each concept."""
        found = self._finder.find(texts, self._agrees)
        is_spelt = (found["long_start"] < 0) & (found["form"][found.offsets[:-1]] != SHORTENED)
        multiword = np.where(is_spelt, self.space.analyzer.multiwords_in(found), -1)
        labels, tables = found["label"].astype(np.int64), (self._label_offsets, self._label_senses)
        offsets, senses, pairs, terms = _senses_of_labels(
            found.offsets, labels, *tables, self.concepts, self.is_inexact
        )
        columns = {name: found[name][pairs] for name in ("form", "recased")}
        columns["respelt"] = found["label"][pairs] >= self._listed_labels  # by a spelling that examples added
        return found.assign(term=terms, multiword=multiword).with_pairs(offsets, sense=senses, **columns)

    def _agrees(self, label: int, short: str, long_form: str) -> bool:
        senses = self._label_senses[0, slice(*self._label_offsets[label : label + 2])]
        return any(may_stand_for(self.spelt(self.synonyms(sense)), short, long_form) for sense in senses)

    def having(self, senses: np.ndarray, pos: str | None) -> np.ndarray:
        """Which of the senses can have this part of speech."""
        own = self._table["pos"].take(senses).to_pylist()
        return np.array([not pos or each in (None, pos, pos_code(pos)) for each in own], bool)

    def _senses_of(self, lemma: str, pos: str | None) -> np.ndarray:
        """Those of a lemma that the caller names or, if the network lacks that, of its base form."""
        for key in (key_of(lemma), self.space.analyzer.base(key_of(lemma))):
            senses = np.flatnonzero(pc.equal(self._table["key"], as_scalar(key)).to_numpy())
            if len(senses := senses[self.having(senses, pos)]):
                break
        # "no." and "no" share a key, and the caller has said which.
        labels = every_label(self._table.select(["written", "other_labels"]).take(senses)).to_pylist()
        exact = {label["sense"] for label in labels if _spelling(label["written"]) == _spelling(lemma)}
        senses = senses[sorted(exact)] if exact else senses
        return senses[np.sort(np.unique(self.concepts[senses], return_index=True)[1])]

    def given(self, found: Candidates, senses: Sequence[np.ndarray]) -> Candidates:
        """Spans with the candidates that the caller gives for each."""
        joined = np.concatenate([np.empty(0, np.int64), *senses])
        return self._with_senses(found, np.array(list(map(len, senses)), np.int64), joined)

    def _with_senses(self, found: Candidates, sizes: np.ndarray, senses: np.ndarray) -> Candidates:
        offsets, unmarked = offsets_of(sizes[sizes > 0]), np.zeros(len(senses), bool)
        found = found.take(sizes > 0).assign(term=np.minimum.reduceat(self.terms[senses], offsets[:-1]))
        return found.with_pairs(
            offsets, sense=senses, form=np.zeros(len(senses), np.int8), recased=unmarked, respelt=unmarked
        )


def as_scalar(text: str) -> pa.Scalar:
    """Arrow cannot hold half a character, and no key or id has one."""
    return pa.scalar(text.encode(errors="replace"), pa.string())


def _spelling(lemma: str) -> str:
    return fold(lemma).replace(" ", "_")


def _first_rows(values: pa.Array) -> np.ndarray:
    """For each value, the row where it first occurs."""
    numbers = values.dictionary_encode().indices.to_numpy()
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))[numbers]


@kernel
def _senses_of_labels(
    offsets: np.ndarray,
    labels: np.ndarray,
    bounds: np.ndarray,
    entries: np.ndarray,
    concepts: np.ndarray,
    is_inexact: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """New offsets; for each new pair its sense and the old pair that it is from; and each span's term.

    An exact synonym in any form goes before a related one: ontologies list "testes" as merely related to "testis".
    """
    room, count = (bounds[labels + 1] - bounds[labels]).sum(), 0
    new, senses, pairs = np.zeros(len(offsets), np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    terms, last_seen = np.empty(len(offsets) - 1, np.int64), np.zeros(len(concepts), np.int32)
    for span in range(len(terms)):
        terms[span] = entries[1, bounds[labels[offsets[span]]]]
        for pair in range(offsets[span], offsets[span + 1]):
            for entry in range(bounds[labels[pair]], bounds[labels[pair] + 1]):
                sense = entries[0, entry]
                at = int(last_seen[concepts[sense]]) - 1
                if at < new[span]:
                    at = count
                    count += 1
                elif is_inexact[sense] or not is_inexact[senses[at]]:
                    continue
                last_seen[concepts[sense]], terms[span] = at + 1, min(terms[span], entries[1, entry])
                senses[at], pairs[at] = sense, pair
        new[span + 1] = count
    return new, senses[:count], pairs[:count], terms
