"""A network's concepts by the words of their labels and glosses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from senselib.link.linker import Linker
from senselib.match.wordings import Wordings, ones
from senselib.maths.vectors import unit


@dataclass
class Taxonomy:
    """Concepts are numbered by their rows."""

    linker: Linker
    senses: pd.DataFrame  # written and concept_id, indexed by row of `profiles`
    concepts: pd.DataFrame  # gloss and parents, indexed by concept_id

    @classmethod
    def of(cls, linker: Linker) -> "Taxonomy":
        senses = {"written": linker.lexicon.written.to_pandas(), "concept_id": linker.lexicon.concept_ids.to_pandas()}
        concepts = linker.tables.read("concepts", ["concept_id", "gloss", "parents"]).to_pandas()
        return cls(linker, pd.DataFrame(senses), concepts.set_index("concept_id"))

    def read(self, texts: Sequence[str]) -> Wordings:
        return Wordings.of(texts, self.linker.space.language)

    @cached_property
    def labels(self) -> Wordings:
        return self.read(self.senses["written"].tolist())

    @cached_property
    def label_concepts(self) -> np.ndarray:
        return self.concepts.index.get_indexer(self.senses["concept_id"])

    @cached_property
    def parents(self) -> sparse.csr_matrix:
        """1 at (child, parent)."""
        links = self.concepts["parents"].reset_index(drop=True).explode().dropna()
        return ones(links.index, self.concepts.index.get_indexer(links), (len(self.concepts),) * 2)

    def concepts_named(self, terms: Sequence[str]) -> np.ndarray:
        """For each term a concept that has it as a label, in any case or any spelling that `link` finds; or -1."""
        named, matches = np.full(len(terms), -1), self.linker.lexicon.find(terms)
        labels = self.senses.index.get_indexer(matches["sense"][matches.offsets[:-1]])
        found = matches.are_whole(terms) & (labels >= 0)
        named[matches.text[found]] = self.label_concepts[labels[found]]
        term, concept = self.in_labels(self.read(terms).keys(), opens=True, closes=True).nonzero()
        named[term] = concept
        return named

    def in_labels(self, keys: np.ndarray, opens: bool | None = None, closes: bool | None = None) -> sparse.csr_matrix:
        """(keys, concepts): 1 where a label of the concept has the phrase, as `Wordings.holding` asks."""
        return (self.labels.holding(keys, opens, closes) @ self._owners).sign()

    def in_glosses(self, keys: np.ndarray) -> sparse.csr_matrix:
        return self._glosses.holding(keys)

    @cached_property
    def _glosses(self) -> Wordings:
        return self.read(self.concepts["gloss"].fillna("").tolist())

    @cached_property
    def _owners(self) -> sparse.csr_matrix:
        """1 at (label, concept)."""
        return ones(np.arange(len(self.senses)), self.label_concepts, (len(self.senses), len(self.concepts)))

    def vectors_of(self, phrases: Wordings) -> np.ndarray:
        """From their words, since only a phrase that is a label already has a vector of its own."""
        return unit(self._bags(phrases) @ self.linker.space.vectors.whole())

    def concept_vectors(self) -> np.ndarray:
        return unit((self._owners.T @ self._bags(self.labels)).tocsr() @ self.linker.space.vectors.whole())

    def _bags(self, phrases: Wordings) -> sparse.csr_matrix:
        space = self.linker.space
        rows = np.array([space.index.row_of_key(word) for word in phrases.stems], np.int64)
        lacking = np.flatnonzero(rows < 0)
        rows[lacking] = [space.index.row_of_key(space.analyzer.word(word)) for word in phrases.stems[lacking]]
        known = np.flatnonzero(rows >= 0)
        words = ones(known, rows[known], (len(rows), len(space.rarities)))
        return phrases.bags() @ words @ sparse.diags(space.rarities)
