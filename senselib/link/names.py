"""Whole strings as mentions: the concepts whose names lie nearest are their candidates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from senselib.link.lexicon import Lexicon
from senselib.match.candidates import Candidates, place
from senselib.maths.contexts import paired_products
from senselib.maths.learning import NIL
from senselib.maths.subwords import Words, coverage
from senselib.maths.vectors import offsets_of, spans, unit
from senselib.store.tables import Tables
from senselib.text.tokens import key_of
from senselib.text.typos import Typos
from senselib.vectors.subwords import Strings, Subwords, names_of, train_subwords

_CANDIDATES, _NAMES_EACH = 12, 4  # the fewest concepts that are weighed, and the names that are fetched for each
_COMPARED = 3  # a concept's nearest names, which are compared word by word
_SCANNED = 4_000  # names that a search looks at, or the root of their number times the probes if that is more
_PROBES = 16
_ACRONYM, _WORD = re.compile(r"\b[A-Z]{2,6}(?=s?\b)"), re.compile(r"[^\W_]+")
_MOST_LONG_FORMS = 8
_MODEL_IN_EXAMPLES = 0.1  # the score's own answer counts as so many labels of the string


def labelled_strings(tables: Tables) -> pa.Table:
    """`text` and `concept_id`: the strings that were labelled whole, and the mentions of a concept."""
    mentions = tables.read("examples", ["token", "sense"], (pc.field("sense") != NIL) & pc.field("token").is_valid())
    ids = tables.read("profiles", ["concept_id", "sense_id"]).take(mentions["sense"])
    mentions = pa.table({"text": mentions["token"], "concept_id": pc.coalesce(*ids.columns)})
    return pa.concat_tables([tables.read("strings", mentions.column_names), mentions])


def names_in(tables: Tables) -> tuple[pd.DataFrame, pa.Table]:
    """A model's names, and its concepts."""
    senses = tables.read("profiles", ["sense_id", "concept_id", "written", "other_labels"])
    concepts = tables.read("concepts", ["concept_id", "label", "gloss", "parents"])
    return names_of(senses, concepts, labelled_strings(tables)), concepts


class Names:
    """Concepts are numbered by their rows of `concepts`. The strings here are the names, each label, and each gloss."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, tables = lexicon, lexicon.tables
        names, concepts = names_in(tables)
        language = lexicon.space.language
        pieces = tables.read("pieces") if tables.has("pieces") else train_subwords(names, concepts, language, 0)
        self._subwords = Subwords(pieces, language)
        self._written, self._concepts = names["written"].tolist(), names["concept"].to_numpy(np.int64)
        self.offsets = offsets_of(np.bincount(self._concepts, minlength=len(concepts)))
        self.first_label, self.first_gloss = len(names), len(names) + len(concepts)
        labels, glosses = (concepts[name].fill_null("").to_pylist() for name in ("label", "gloss"))
        self.strings = self._subwords.read([*self._written, *labels, *glosses])

        owners = sparse.csr_matrix((np.ones(len(names), np.float32), np.arange(len(names)), self.offsets))
        self.centroids = unit(owners @ self.strings.vectors[: len(names)])
        holders = (owners @ self.strings.bags[: len(names)] + self.strings.bags[self.first_gloss :]).getnnz(axis=0)
        self._holders = dict(zip(self.strings.words, holders.tolist(), strict=True))
        self.words, self._typos = self.words_of(self.strings), Typos(self._holders, language)

    def words_of(self, strings: Strings) -> Words:
        """A word counts for less the more concepts have it."""
        holders = np.array([self._holders.get(word, 0) for word in strings.words])
        weights = 0.5 + np.log((len(self.centroids) + 1) / (holders + 1))
        offsets, rows = (array.astype(np.int64) for array in (strings.bags.indptr, strings.bags.indices))
        return Words(offsets, rows, unit(strings.word_vectors), weights)

    @cached_property
    def _index(self) -> Any:
        """Of the names, then the centroids. A large one is cut into cells, and a search reads the nearest few."""
        import faiss  # slow to import

        vectors = np.vstack([self.strings.vectors[: self.first_label], self.centroids])
        cells = min(len(vectors) * _PROBES // _SCANNED, int(np.sqrt(len(vectors))))
        kind = f"IVF{cells},Flat" if cells > _PROBES else "Flat"
        index: Any = faiss.index_factory(vectors.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
        if not index.is_trained:
            index.nprobe, index.cp.niter, index.cp.max_points_per_centroid = _PROBES, 5, 64
            index.train(vectors)
        index.add(vectors)
        return index

    @cached_property
    def _by_initials(self) -> dict[str, list[int]]:
        """With and without those of short words such as "of". A label's come before a synonym's."""
        found: dict[str, dict[int, None]] = defaultdict(dict)
        labels = self.lexicon.tables.read("concepts", ["label"])["label"]
        for concept, name in [
            *enumerate(labels.to_pylist()),
            *zip(self._concepts.tolist(), self._written, strict=True),
        ]:
            if 1 < len(words := _WORD.findall(name or "")) < 9:
                for some in (words, [word for word in words if len(word) > 3]):
                    found["".join(word[0] for word in some).upper()][concept] = None
        return {initials: list(concepts)[:_MOST_LONG_FORMS] for initials, concepts in found.items()}

    @cached_property
    def labelled(self) -> pd.Series:
        """How many examples give each `key` each `concept`, which may be NIL."""
        strings, concepts = labelled_strings(self.lexicon.tables), self.lexicon.tables.read("concepts", ["concept_id"])
        rows = pc.index_in(strings["concept_id"], concepts["concept_id"]).fill_null(NIL).to_numpy()
        return pd.DataFrame({"key": list(map(key_of, strings["text"].to_pylist())), "concept": rows}).value_counts()

    @cached_property
    def example_counts(self) -> np.ndarray:
        """For each concept, and last for NIL: how many different strings are labelled with it."""
        concepts = self.labelled.index.get_level_values("concept").to_numpy(int)
        return np.bincount(concepts % len(self.offsets), minlength=len(self.offsets))

    def propose(self, texts: Sequence[str], least: int) -> "NameFeatures":
        """A string that has no known piece and is no acronym has no candidates, and is left out."""
        strings, wanted = self._subwords.read(texts, self._typos.mended), max(least, _CANDIDATES)
        nearest = self._index.search(strings.vectors, min(wanted * _NAMES_EACH, self._index.ntotal))[1]
        row, column = np.nonzero((nearest >= 0) & np.any(strings.vectors, axis=1, keepdims=True))
        pairs = place(row, np.append(self._concepts, np.arange(len(self.centroids)))[nearest[row, column]])
        pairs = pairs[np.sort(np.unique(pairs, return_index=True)[1])]
        pairs = pairs[np.arange(len(pairs)) - np.searchsorted(pairs >> 32, pairs >> 32) < wanted]
        # In a string of capitals, only a single word is likely to be an acronym.
        abbreviated = [
            (row << 32) + concept
            for row, text in enumerate(texts)
            if not (text.isupper() and " " in text.strip())
            for acronym in _ACRONYM.findall(text)
            for concept in self._by_initials.get(acronym, ())
        ]
        pairs = np.union1d(pairs, np.array(abbreviated, np.int64))
        text, sizes = np.unique(pairs >> 32, return_counts=True)
        concepts, ends = pairs & 0xFFFFFFFF, np.array([len(texts[row]) for row in text.tolist()], np.int64)
        columns = {"concept": concepts, "sense": self.lexicon.preferred_senses[concepts]}
        found = Candidates.at(text, 0 * text, ends, term=text, long_start=0 * text - 1, long_end=0 * text - 1)
        found = found.with_pairs(offsets_of(sizes), **columns, abbreviated=np.isin(pairs, abbreviated))
        return NameFeatures(self, strings, found)

    def obeying(self, scored: Candidates, texts: Sequence[str]) -> Candidates:
        """A string that examples label has their answers, by their shares."""
        if self.labelled.empty:
            return scored
        keys = np.array([key_of(texts[row]) for row in scored.text.tolist()], object)
        counts = self.labelled.reindex([keys[scored.owners], scored["concept"]], fill_value=0).to_numpy()
        of_nil = self.labelled.reindex([keys, np.full(len(keys), NIL)], fill_value=0).to_numpy()
        weights = counts + _MODEL_IN_EXAMPLES * np.maximum(1 - scored["nil"], 1e-9)[scored.owners] * scored["chance"]
        meant, none = np.bincount(scored.owners, weights), of_nil + _MODEL_IN_EXAMPLES * scored["nil"]
        pairs = {**scored.pairs, "chance": weights / meant[scored.owners]}
        return scored.assign(nil=none / (none + meant)).with_pairs(scored.offsets, **pairs)


class NameFeatures:
    """What the `Scorer` weighs of a whole string, as `Features` are of a mention."""

    def __init__(self, names: Names, strings: Strings, found: Candidates) -> None:
        self.names, self.strings, self.found = names, strings, found
        self.rows, self.concepts, self.words = found.text[found.owners], found["concept"], names.words_of(strings)

    def _cosines(self, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return paired_products(self.strings.vectors, self.rows, vectors, rows)

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """(pairs, _COMPARED): each concept's nearest names, and their cosines. A short list repeats its last."""
        sizes = np.diff(self.names.offsets)[self.concepts]
        names, pair = spans(self.names.offsets[self.concepts], sizes), np.repeat(np.arange(len(sizes)), sizes)
        cosines = paired_products(self.strings.vectors, self.rows[pair], self.names.strings.vectors, names)
        ranks = offsets_of(sizes)[:-1, None] + np.minimum(np.arange(_COMPARED), sizes[:, None] - 1)
        best = np.argsort(4 * pair - cosines, kind="stable")[ranks]
        return names[best], cosines[best]

    name = property(lambda self: self._nearest[1][:, 0])
    all_names = property(lambda self: self._cosines(self.names.centroids, self.concepts))
    gloss = property(lambda self: self._cosines(self.names.strings.vectors, self.names.first_gloss + self.concepts))
    abbreviated = property(lambda self: self.found["abbreviated"] / self.strings.bags.getnnz(axis=1)[self.rows])
    frequent = property(lambda self: np.log1p(self.names.example_counts[self.concepts]))

    @cached_property
    def _covered(self) -> np.ndarray:
        return coverage(self.words, np.repeat(self.rows, _COMPARED), self.names.words, self._nearest[0].ravel())

    @cached_property
    def same_words(self) -> np.ndarray:
        """How far the string and one of the concept's names each say the other's words."""
        return self._covered.prod(axis=0).reshape(-1, _COMPARED).max(axis=1)

    exact = property(lambda self: self.name > 0.9999)

    @cached_property
    def says_label(self) -> np.ndarray:
        """How much of the preferred label the string says."""
        return coverage(self.words, self.rows, self.names.words, self.names.first_label + self.concepts)[1]
