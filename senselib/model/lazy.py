"""A column of vectors that is read a row group at a time, as calls need its rows."""

import threading
from collections.abc import Callable

import numpy as np

from senselib.maths.vectors import offsets_of, unit
from senselib.model.arrays import to_matrix
from senselib.model.folder import ModelFolder


class LazyMatrix:
    """Rows that nobody asked for are never read, and their pages take no memory.

    Processes that share it need no lock: two that fill a group at once write the same bytes, and mark it afterwards.
    """

    def __init__(self, folder: ModelFolder, table: str, column: str, width: int, unit_rows: bool = False) -> None:
        self._folder, self._table, self._column, self._unit_rows = folder, table, column, unit_rows
        self._groups = [(file, group) for file in folder.parquet(table) for group in range(file.num_row_groups)]
        self._starts = offsets_of([file.metadata.row_group(group).num_rows for file, group in self._groups])
        name = f"{table}.{column}.{'unit' if unit_rows else 'rows'}"
        self._matrix, self._fill = _zeros(folder, name, (self._starts[-1], width), np.float32)
        self._loaded, self._mark = _zeros(folder, f"{name}.loaded", (len(self._groups),), bool)
        self._lock = threading.Lock()

    def holding(self, rows: np.ndarray) -> np.ndarray:
        """The whole matrix, in which at least `rows` are filled in. Negative rows are passed over."""
        if not self._loaded.all():
            wanted = np.zeros(len(self._matrix), bool)
            wanted[rows[rows >= 0]] = True
            self._load(np.unique(np.searchsorted(self._starts, np.flatnonzero(wanted), "right") - 1))
        return self._matrix

    def whole(self) -> np.ndarray:
        self._load(np.arange(len(self._groups)))
        return self._matrix

    def __getitem__(self, rows: int | np.ndarray) -> np.ndarray:
        return self.holding(np.asarray(rows, np.int64).ravel())[rows]

    def _load(self, groups: np.ndarray) -> None:
        with self._lock, self._folder.reading(self._table):
            for number in groups[~self._loaded[groups]].tolist():
                file, group = self._groups[number]
                column = file.read_row_group(group, [self._column], use_threads=False)[self._column]
                vectors = to_matrix(column, self._matrix.shape[1])
                self._fill(slice(*self._starts[number : number + 2]), unit(vectors) if self._unit_rows else vectors)
                self._mark(slice(number, number + 1), np.ones(1, bool))


def _zeros(folder: ModelFolder, name: str, shape: tuple[int, ...], kind: type) -> tuple[np.ndarray, Callable]:
    """An array, and the function that sets a slice of its rows."""
    if folder.scratch:
        shared = folder.scratch.zeros(name, shape, kind)
        return shared.array, shared.fill
    array: np.ndarray = np.zeros(shape, kind)
    return array, array.__setitem__
