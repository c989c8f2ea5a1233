"""Tables of what a build learnt from the uses of terms and from examples. Without learning they are empty."""

from functools import cached_property

import numpy as np

from senselib.maths.compiled import kernel
from senselib.maths.vectors import offsets_of, spans
from senselib.store.schema import TABLES
from senselib.store.tables import LazyMatrix, Tables, shared_property


class ByTerm:
    """A table that has rows for a term, or a row for a term and a concept. Columns are read as they are needed."""

    def __init__(self, tables: Tables, name: str, terms: np.ndarray, concepts: np.ndarray | int) -> None:
        self._tables, self._name = tables, name
        self._matrices: dict[str, LazyMatrix] = {}
        self._columns: dict[str, np.ndarray] = {}
        concepts = np.zeros(len(terms), np.int64) + concepts
        self._order = np.lexsort((concepts, terms))
        self._concepts = concepts[self._order]
        self._offsets = offsets_of(np.append(np.bincount(terms), 0))  # later terms share the last, which is empty

    @classmethod
    def of(cls, tables: Tables, name: str) -> "ByTerm":
        keys = tables.read(name, [column for column in ("term", "concept") if column in TABLES[name].names])
        return cls(tables, name, keys["term"].to_numpy(), keys["concept"].to_numpy() if len(keys.columns) > 1 else 0)

    def rows(self, terms: np.ndarray, concepts: np.ndarray | int) -> np.ndarray:
        """The row of each term with each concept, or -1."""
        wanted = np.zeros(len(terms), np.int64) + concepts
        return _rows_with(*self._bounds(terms), wanted, self._concepts, self._order)

    def all_rows(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Offsets, and the rows of each term end to end."""
        first, last = self._bounds(terms)
        return offsets_of(last - first), self._order[spans(first, last - first)]

    def _bounds(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        terms = np.minimum(terms, len(self._offsets) - 2)
        return self._offsets[terms], self._offsets[terms + 1]

    def values(self, column: str, rows: np.ndarray) -> np.ndarray:
        """0 for a row of -1."""
        if column not in self._columns:
            values = self._tables.read(self._name, [column])[column].fill_null(0)
            self._columns[column] = np.append(values.to_numpy(), 0)
        return self._columns[column][rows]

    def vectors(self, column: str, rows: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        """A matrix that holds the rows, and the rows."""
        if column not in self._matrices:
            self._matrices[column] = LazyMatrix(self._tables, self._name, column, width)
        return self._matrices[column].with_rows(rows), rows


@kernel
def _rows_with(
    first: np.ndarray, last: np.ndarray, wanted: np.ndarray, concepts: np.ndarray, order: np.ndarray
) -> np.ndarray:
    rows = np.full(len(first), -1)
    for pair in range(len(first)):
        at = first[pair] + np.searchsorted(concepts[first[pair] : last[pair]], wanted[pair])
        if at < last[pair] and concepts[at] == wanted[pair]:
            rows[pair] = order[at]
    return rows


class Learnt:
    """What is known of the network's terms beside their senses' centroids."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._backgrounds: dict[str, dict] = {}

    @cached_property
    def clusters(self) -> ByTerm:
        return ByTerm.of(self.tables, "clusters")

    @cached_property
    def taught(self) -> ByTerm:
        return ByTerm.of(self.tables, "taught")

    @shared_property
    def _signs(self) -> np.ndarray:
        """(columns, senses + 1)"""
        return np.array([np.append(column, np.float32(0)) for column in self.tables.read("signs").columns])

    def sign(self, column: str, senses: np.ndarray) -> np.ndarray:
        return self._signs[TABLES["signs"].get_field_index(column)].take(senses, mode="clip")

    def background(self, column: str, table: str = "background") -> np.ndarray:
        """The mean of all uses in a space, or their `field`; or 0."""
        if table not in self._backgrounds:
            row: dict = next(iter(self.tables.read(table).to_pylist()), {})
            self._backgrounds[table] = {name: np.array(value or 0, np.float32) for name, value in row.items()}
        return self._backgrounds[table].get(column, np.zeros((), np.float32))

    @cached_property
    def _topic_ratios(self) -> dict[tuple[int, int, str], float]:
        terms, concepts, topics, ratios = self.tables.read("topic_ratios").to_pydict().values()
        return dict(zip(zip(terms, concepts, topics, strict=True), ratios, strict=True))

    def topic_ratios(self, terms: np.ndarray, concepts: np.ndarray, topics: np.ndarray) -> np.ndarray:
        keys = zip(terms.tolist(), concepts.tolist(), topics, strict=True)
        return np.array([self._topic_ratios.get(key, 0.0) for key in keys])

    @shared_property
    def _illustrated(self) -> np.ndarray:
        concepts = self.tables.read("illustrations", ["concept"])["concept"].to_numpy()
        rows = np.full(concepts.max(initial=-1) + 2, -1)
        rows[concepts] = np.arange(len(concepts))
        return rows

    def illustration_rows(self, concepts: np.ndarray) -> np.ndarray:
        """Each concept's row among the sentences in which a wordnet shows its concepts in use, or -1."""
        return self._illustrated.take(concepts, mode="clip")

    @cached_property
    def illustrations(self) -> LazyMatrix:
        return LazyMatrix(self.tables, "illustrations", "context")
