"""Opening a model folder: its manifest, and its tables on demand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.model.arrays import to_matrix
from senselib.model.checksums import COPY_BYTES, REMEDY, CheckedFile, crc
from senselib.model.manifest import file_sizes, plain_file_path, read_manifest
from senselib.model.schema import MANIFEST, NETWORK, TABLES, TOPICS
from senselib.storage import Location

if TYPE_CHECKING:
    from senselib.model.sharing import Scratch

_END_BYTES = 1 << 20  # checked on opening: all of a small file, and the footer of a large one

T = TypeVar("T")


class ModelFolder:
    """A finished model. Opening it checks the manifest, the sizes and each file's end; a read checks what it reads."""

    scratch: "Scratch | None" = None

    def __init__(self, location: Location, scratch: Path | None = None) -> None:
        """Processes that give the same `scratch` folder share one copy of the model's arrays."""
        self.location = location
        self.manifest = read_manifest(location)
        if scratch:
            from senselib.model import sharing  # needs POSIX

            # Two builds can have one id and yet differ by rounding.
            self.scratch = sharing.Scratch(scratch, f"{self.manifest['model_id']}-{crc(repr(self.manifest).encode())}")
        self._sizes = file_sizes(self.manifest)
        self._check_listing()
        if self.has_checksums:
            for path, size in self._sizes.items():
                with self.reading(path), self._open(path) as file:
                    file.seek(max(size - _END_BYTES, 0))
                    file.read()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scratch": None}

    def shared(self, name: str, make: Callable[[], T]) -> T:
        return self.scratch.value(name, make) if self.scratch else make()

    @property
    def has_checksums(self) -> bool:
        """Format 1 has none, so damage that leaves its files readable cannot be seen."""
        return "checksums" in self.manifest

    @property
    def space_id(self) -> str:
        """Vectors of two models can be compared only if this is equal."""
        return self.manifest.get("space_id") or self.manifest["model_id"]

    @property
    def dimensions(self) -> int:
        return self.manifest["dimensions"]

    @property
    def sources(self) -> list[str]:
        """The methods that the model was built by: `network`, `topics` or both."""
        return self.manifest["sources"]

    def choose_source(self, source: str | None) -> str:
        """The source asked for, or else the first that the model has."""
        if source not in (None, *self.sources):
            remedy = {NETWORK: "Build it with --network.", TOPICS: "Build it with --corpus."}.get(source or "", "")
            raise InputError(
                f"{self.location} has senses from {' and '.join(self.sources)}, not from {source}. {remedy}".strip()
            )
        return source or self.sources[0]

    def check_topic_column(self, column: str | None) -> None:
        if column and not self.manifest["topic_column"]:
            raise InputError(
                f"{self.location} was built without --topic-column, so it knows no values of {column!r}. Leave it out."
            )

    def has(self, table: str) -> bool:
        return bool(self.manifest["files"].get(table))

    def parquet(self, table: str) -> list[pq.ParquetFile]:
        """The table's files in the order of its rows, newly opened.

        Read them with `use_threads=False`: Arrow's threads can abort an exiting Python if they hold its objects.
        """
        files = []
        for name in self.manifest["files"].get(table, ()):
            with self.reading(path := f"{table}/{name}"):
                files.append(pq.ParquetFile(self._open(path), pre_buffer=False, page_checksum_verification=True))
        return files

    def read(self, table: str, columns: Sequence[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
        """Rows of a table, in the same order on every call. A table that the model lacks has none."""
        wanted = list(columns or TABLES[table].names)
        # An expression does not list its columns, but its text names them.
        tested = "" if where is None else str(where)
        schema = pa.schema(field for field in TABLES[table] if field.name in wanted or field.name in tested)
        parts = [schema.empty_table().select(wanted)]
        with self.reading(table):
            for file in self.parquet(table):
                for group in range(file.num_row_groups):
                    rows = _conformed(file.read_row_group(group, schema.names, use_threads=False), schema)
                    parts.append((rows if where is None else rows.filter(where)).select(wanted))
        return pa.concat_tables(parts[1:] or parts)

    def read_file(self, name: str) -> bytes:
        """A plain file that the model carries beside its tables."""
        if name not in self.manifest.get("plain_files", ()):
            raise InputError(f"{self.location} has no file {name}.")
        with self.reading(path := plain_file_path(name, self.manifest["model_id"])), self._open(path) as file:
            return file.read()

    def vectors(self, table: pa.Table, column: str = "vector") -> np.ndarray:
        return to_matrix(table[column], self.dimensions)

    def verify(self) -> None:
        """Check every byte against its checksum or, where there are none, that every row can be read."""
        if self.has_checksums:
            for path in self._sizes:
                with self.reading(path), self._open(path) as file:
                    while file.read(COPY_BYTES):
                        pass
            return
        for table in self.manifest["files"]:
            with self.reading(table):
                for file in self.parquet(table):
                    file.scan_contents()

    def _open(self, path: str) -> CheckedFile | pa.NativeFile:
        if self.has_checksums:
            return CheckedFile(self.location / path, self._sizes[path], self.manifest["checksums"][path])
        return (self.location / path).open()

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        """Turn a failure to read a table or file into a message that names it."""
        try:
            yield
        except FileNotFoundError as error:
            raise InputError(
                f"{self.location / path} is gone: the model was replaced or deleted while in use. Open it again."
            ) from error
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(f"{self.location / path} is damaged or unreadable ({error}). {REMEDY}") from error

    def _check_listing(self) -> None:
        found = {
            f"{table}/{name}": info.size
            for table in self.manifest["files"]
            if (self.location / table).is_folder()
            for name, info in (self.location / table).files().items()
        }
        for path, size in self._sizes.items():
            actual = found[path] if path in found else (self.location / path).info().size
            if actual != size:
                fault = "is missing" if actual is None else f"has {actual} bytes instead of {size}"
                raise InputError(f"{self.location / path} {fault}. {REMEDY}")
        if not self.has_checksums:
            for path in sorted(found.keys() - self._sizes.keys()):
                if path.endswith(f"-{self.manifest['model_id']}.parquet") and "/part-" in path:
                    raise InputError(f"{self.location / MANIFEST} is damaged: `files` lacks {path}. {REMEDY}")


def shared_property(method: Callable[[Any], T]) -> "cached_property[T]":
    """A cached property of an object with a `folder`. Its value must pickle, and must never be changed."""

    @wraps(method)
    def value(self: Any) -> T:
        return self.folder.shared(f"{type(self).__name__}.{method.__name__}", lambda: method(self))

    return cached_property(value)


def _conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that is newer than the model is null."""
    columns = [rows[f.name] if f.name in rows.column_names else pa.nulls(len(rows), f.type) for f in schema]
    return pa.table(columns, names=schema.names).cast(schema)
