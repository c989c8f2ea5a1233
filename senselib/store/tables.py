"""A model's tables, wherever they are: in memory, in a build's stages or in a model's folder."""

import copy
import os
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.maths.vectors import offsets_of, unit
from senselib.storage import Location
from senselib.store.arrays import to_matrix
from senselib.store.checksums import REMEDY
from senselib.store.schema import TABLES

T = TypeVar("T", pa.Table, np.ndarray)


class Tables:
    """Each table is read when it is asked for. One that is absent has no rows, and a column that is absent is null.

    `files` has the Parquet files of each table, and `plain` other files by name. `held` has tables in memory, or
    functions that make them; their columns take the place of those in the files.
    """

    scratch: Path | None = None  # processes that have the same folder here share one copy of the arrays

    def __init__(
        self,
        dimensions: int,
        files: Mapping[str, Sequence[Location]] | None = None,
        plain: Mapping[str, Location] | None = None,
        held: Mapping[str, pa.Table | Callable[[], pa.Table]] | None = None,
    ) -> None:
        self.dimensions, self.files, self.plain, self.held = (
            dimensions,
            dict(files or {}),
            plain or {},
            dict(held or {}),
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scratch": None}

    def replaced(self, **tables: pa.Table) -> Self:
        """A copy with these tables in place of its own. One without rows is then absent."""
        changed = copy.copy(self)
        changed.files = {name: files for name, files in self.files.items() if name not in tables}
        changed.held = {name: rows for name, rows in (self.held | tables).items() if name not in tables or rows}
        return changed

    def has(self, table: str) -> bool:
        return bool(self.files.get(table)) or table in self.held

    def read(self, table: str, columns: Sequence[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
        """Rows of a table, in the same order on every call."""
        wanted = list(columns or TABLES[table].names)
        # An expression does not list its columns, but its text names them.
        tested = "" if where is None else str(where)
        schema = pa.schema(field for field in TABLES[table] if field.name in wanted or field.name in tested)
        if table not in self.held:
            return self.read_files(table, schema, where).select(wanted)
        if callable(held := self.held[table]):
            held = self.held[table] = held()
        for name in schema.names if self.files.get(table) else ():
            if name not in held.column_names:
                held = held.append_column(name, self.read_files(table, pa.schema([schema.field(name)]))[name])
        rows = _conformed(held, schema)
        return (rows if where is None else rows.filter(where)).select(wanted)

    def stream(self, table: str, columns: Sequence[str] | None = None, only: int | None = None) -> Iterator[pa.Table]:
        """The same rows, a row group at a time; or `only` those of one file."""
        if table in self.held:
            yield self.read(table, columns)
            return
        schema = pa.schema(map(TABLES[table].field, columns or TABLES[table].names))
        for file in self.parquet(table)[only : None if only is None else only + 1]:
            for group in range(file.num_row_groups):
                with self.reading(table):
                    yield _conformed(file.read_row_group(group, schema.names, use_threads=False), schema)

    def read_files(self, table: str, schema: pa.Schema, where: pc.Expression | None = None) -> pa.Table:
        parts = [schema.empty_table()]
        with self.reading(table):
            for file in self.parquet(table):
                groups = [range(file.num_row_groups)] if where is None else [[at] for at in range(file.num_row_groups)]
                for some in groups:
                    rows = _conformed(file.read_row_groups(some, schema.names, use_threads=False), schema)
                    parts.append(rows if where is None else rows.filter(where))
        return pa.concat_tables(parts[1:] or parts)

    def parquet(self, table: str) -> list[pq.ParquetFile]:
        """The table's files in the order of its rows, newly opened.

        Read them with `use_threads=False`: Arrow's threads can abort an exiting Python if they hold its objects.
        """
        files = []
        for file in self.files.get(table, ()):
            with self.reading(file):
                files.append(pq.ParquetFile(self._open(file), pre_buffer=False, page_checksum_verification=True))
        return files

    def read_file(self, name: str) -> bytes:
        with self.reading(self.plain[name]), self._open(self.plain[name]) as file:
            return file.read()

    def vectors(self, table: pa.Table, column: str = "vector") -> np.ndarray:
        return to_matrix(table[column], self.dimensions)

    def shared(self, name: str, make: Callable[[], T]) -> T:
        """A table or an array that `make` gave to some process with this scratch folder, mapped from its file."""
        if not self.scratch:
            return make()
        file = self.scratch / name
        if not file.exists():
            value = make()
            with self._placed(file) as draft, open(draft, "wb") as sink:
                _save(value, sink)
            del value
            pa.default_memory_pool().release_unused()
        source = pa.memory_map(str(file))
        # Arrays are writable copies, or Numba would compile each kernel again for read-only ones.
        return pa.ipc.open_file(source).read_all() if source.read(5) == b"ARROW" else np.asarray(np.load(file, "c"))

    def zeros(self, name: str, shape: tuple[int, ...], kind: type) -> np.ndarray:
        """An array that takes memory only where it is filled in, by any process with this scratch folder."""
        if not (self.scratch and all(shape)):
            return np.zeros(shape, kind)
        if not (file := self.scratch / name).exists():
            with self._placed(file) as draft:
                np.lib.format.open_memmap(draft, "w+", kind, shape)
                # Through the map, a full disk would kill the process rather than raise.
                with open(draft, "r+b") as opened:
                    getattr(os, "posix_fallocate", lambda *_: None)(opened.fileno(), 0, draft.stat().st_size)
        return np.asarray(np.load(file, "r+"))

    @contextmanager
    def _placed(self, file: Path) -> Iterator[Path]:
        """Of several processes that make a file at once, the first to finish puts it in place."""
        draft = file.with_name(uuid.uuid4().hex)
        try:
            yield draft
            os.link(draft, file)
        except FileExistsError:
            pass
        finally:
            draft.unlink(missing_ok=True)

    def _open(self, file: Location) -> Any:
        return file.open()

    @contextmanager
    def reading(self, what: str | Location) -> Iterator[None]:
        """Turn a failure to read a table or file into a message that names it."""
        name = self.files[what][0].parent if isinstance(what, str) and self.files.get(what) else what
        try:
            yield
        except FileNotFoundError as error:
            raise InputError(
                f"{name} is gone: the model was replaced or deleted while in use. Open it again."
            ) from error
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(f"{name} is damaged or unreadable ({error}). {REMEDY}") from error


class LazyMatrix:
    """A column of vectors that is read a row group at a time, as calls need its rows.

    Processes that share it need no lock: two that fill a group at once write the same bytes, and mark it afterwards.
    """

    def __init__(self, tables: Tables, table: str, column: str, width: int = 0, unit_rows: bool = False) -> None:
        self._tables, self._table, self._column, self._unit_rows = tables, table, column, unit_rows
        self._groups = [(file, group) for file in tables.parquet(table) for group in range(file.num_row_groups)]
        sizes = [file.metadata.row_group(group).num_rows for file, group in self._groups]
        self._starts = offsets_of(sizes or [len(tables.read(table, [column]))])
        name = f"{table}.{column}.{unit_rows}"
        self._matrix = tables.zeros(name, (int(self._starts[-1]), width or tables.dimensions), np.float32)
        self._loaded = tables.zeros(f"{name}.loaded", (len(self._starts) - 1,), bool)
        self._unseen = np.append(np.ones(len(self._matrix), bool), False)  # by this process; -1 falls on the last
        self._lock = threading.Lock()

    def with_rows(self, rows: np.ndarray) -> np.ndarray:
        """The whole matrix, in which at least `rows` are filled in. Negative rows are passed over."""
        if len(missing := rows[self._unseen[rows]]):
            self._load(np.unique(np.searchsorted(self._starts, missing, "right") - 1))
        return self._matrix

    def whole(self) -> np.ndarray:
        if self._unseen.any():
            self._load(np.arange(len(self._loaded)))
        return self._matrix

    def __getitem__(self, rows: int | np.ndarray) -> np.ndarray:
        return self.with_rows(np.asarray(rows, np.int64).ravel())[rows]

    def _load(self, groups: np.ndarray) -> None:
        with self._lock, self._tables.reading(self._table):
            for number in groups[~self._loaded[groups]].tolist():
                if self._groups:
                    file, group = self._groups[number]
                    rows = file.read_row_group(group, [self._column], use_threads=False)
                else:
                    rows = self._tables.read(self._table, [self._column])
                vectors = to_matrix(rows[self._column], self._matrix.shape[1])
                self._matrix[slice(*self._starts[number : number + 2])] = unit(vectors) if self._unit_rows else vectors
                self._loaded[number] = True
            for number in groups.tolist():
                self._unseen[slice(*self._starts[number : number + 2])] = False


def shared_property(method: Callable[[Any], T]) -> "cached_property[T]":
    """A cached property of an object with `tables`. Its value must never be changed."""

    @wraps(method)
    def value(self: Any) -> T:
        return self.tables.shared(f"{type(self).__name__}.{method.__name__}", lambda: method(self))

    return cached_property(value)


def _save(value: pa.Table | np.ndarray, sink: BinaryIO) -> None:
    if isinstance(value, np.ndarray):
        np.save(sink, value)
        return
    with pa.ipc.new_file(sink, value.schema) as writer:
        writer.write_table(value.combine_chunks())


def _conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    columns = [rows[f.name] if f.name in rows.column_names else pa.nulls(len(rows), f.type) for f in schema]
    return pa.table(columns, names=schema.names).cast(schema)
