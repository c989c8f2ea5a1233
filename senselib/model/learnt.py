"""What a build learnt from the uses of terms and from examples. A model that learnt nothing has empty tables."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from senselib.maths.vectors import offsets_of, spans
from senselib.model.folder import ModelFolder
from senselib.model.lazy import LazyMatrix
from senselib.model.schema import TABLES, VECTOR


class ByTerm:
    """A table that has a row for a term, or for a term and a concept. Its vectors are read as they are needed."""

    def __init__(self, folder: ModelFolder, name: str) -> None:
        self._folder, self._name = folder, name
        self._matrices: dict[str, LazyMatrix] = {}
        numbers = [field.name for field in TABLES[name] if field.type != VECTOR and not _is_text(field.type)]
        self._table = folder.read(name, numbers).combine_chunks()
        keys = _key(self["term"], self["concept"] if "concept" in numbers else 0)
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def __getitem__(self, column: str) -> np.ndarray:
        return self._table[column].to_numpy()

    def rows(self, terms: np.ndarray, concepts: np.ndarray | int) -> np.ndarray:
        """The row of each term with each concept, or -1."""
        keys = _key(terms, concepts)
        if not len(self._keys):
            return np.full(len(keys), -1)
        at = np.searchsorted(self._keys, keys) % len(self._keys)
        return np.where(self._keys[at] == keys, self._order[at], -1)

    def all_rows(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Offsets, and the rows of each term end to end."""
        first, last = (np.searchsorted(self._keys, _key(terms + step, -1)) for step in (0, 1))
        return offsets_of(last - first), self._order[spans(first, last - first)]

    def values(self, column: str, rows: np.ndarray) -> np.ndarray:
        """0 for a row of -1."""
        return np.where(rows >= 0, self[column][rows], 0) if len(self._keys) else np.zeros(len(rows))

    def vectors(self, column: str, rows: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        """A matrix that holds the rows, and the rows."""
        if column not in self._matrices:
            self._matrices[column] = LazyMatrix(self._folder, self._name, column, width)
        return self._matrices[column].holding(rows), rows


def _is_text(kind: pa.DataType) -> bool:
    return kind == pa.string() or pa.types.is_list(kind)


def _key(terms: np.ndarray, concepts: np.ndarray | int) -> np.ndarray:
    return (terms.astype(np.int64) << 32) + concepts + 1


class Learnt:
    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder

    @cached_property
    def senses(self) -> ByTerm:
        return ByTerm(self.folder, "learnt")

    @cached_property
    def clusters(self) -> ByTerm:
        return ByTerm(self.folder, "clusters")

    @cached_property
    def taught(self) -> ByTerm:
        return ByTerm(self.folder, "taught")

    @cached_property
    def _corpus(self) -> dict:
        return next(iter(self.folder.read("background").to_pylist()), {})

    def background(self, column: str) -> np.ndarray:
        return np.array(self._corpus.get(column) or 0, np.float32)

    @property
    def field(self) -> float:
        return self._corpus.get("field", 0.0)

    @cached_property
    def _topic_tilts(self) -> dict[tuple[int, int, str], float]:
        terms, concepts, topics, tilts = self.folder.read("topic_tilts").to_pydict().values()
        return dict(zip(zip(terms, concepts, topics, strict=True), tilts, strict=True))

    def topic_tilts(self, terms: np.ndarray, concepts: np.ndarray, topics: np.ndarray) -> np.ndarray:
        if not any(topics):
            return np.zeros(len(terms))
        tilts = self._topic_tilts
        return np.array([tilts.get(key, 0.0) for key in zip(terms.tolist(), concepts.tolist(), topics, strict=True)])
