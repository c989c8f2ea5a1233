"""Parquet tables and raw arrays, read and written by one process.

Rows are given as a dict of columns. A matrix stands for a column of vectors, and None for a column of nulls. Between
stages, vectors are packed as binary, which Spark and pandas move many times faster than lists.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from senselib.storage import Location
from senselib.store.arrays import to_lists, unpack

FILE_BYTES = 256 << 20
QUERIED_ROWS = 512  # a row group of the tables in which a query reads only the groups that it needs
_GROUP_BYTES = 16 << 20

Columns = Mapping[str, Any]


def parquet_files(location: Location) -> dict[str, int]:
    """The size of each data file of a table. Markers and leftovers start with `_` or `.`."""
    files = location.files().items()
    return {name: info.size for name, info in files if name.endswith(".parquet") and not re.search("(^|/)[_.]", name)}


def part(table: Location, number: int) -> Location:
    """The file of one block, bucket or topic."""
    return table / f"part-{number:05}.parquet"


def read_file(file: Location, columns: Sequence[str] | None = None) -> pa.Table:
    with file.open() as source:
        return pq.ParquetFile(source, page_checksum_verification=True).read(columns)


def read_batches(file: Location, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    with file.open() as source:
        parquet = pq.ParquetFile(source, page_checksum_verification=True)
        for group in range(parquet.num_row_groups):
            yield parquet.read_row_group(group, columns)


def read_matrix(file: Location, column: str, width: int) -> np.ndarray:
    """A column of packed vectors, read without a second copy of it."""
    with file.open() as source:
        matrix, row = np.empty((pq.read_metadata(source).num_rows, width), np.float32), 0
    for batch in read_batches(file, [column]):
        matrix[row : row + len(batch)] = unpack(batch[column], width)
        row += len(batch)
    return matrix


def read_here(location: Location, schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
    """All the files of a table that fits in memory."""
    wanted = pa.schema(map(schema.field, columns or schema.names))
    tables = [read_file(location / name, wanted.names).cast(wanted) for name in parquet_files(location)]
    return pa.concat_tables(tables or [wanted.empty_table()])


def to_table(rows: Columns | pa.Table | pa.RecordBatch, schema: pa.Schema) -> pa.Table:
    given = {name: rows[name] for name in schema.names}
    length = next(len(values) for values in given.values() if values is not None)
    return pa.table([_column(given[field.name], field.type, length) for field in schema], schema=schema)


def _column(values: Any, kind: pa.DataType, length: int) -> pa.Array | pa.ChunkedArray:
    if values is None:
        return pa.nulls(length, kind)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.cast(kind)
    if getattr(values, "ndim", 1) == 1:
        return pa.array(values, kind)
    if kind != pa.binary():
        return to_lists(values)
    floats = pa.py_buffer(np.ascontiguousarray(values, np.float32).ravel())
    return pa.Array.from_buffers(pa.binary(4 * values.shape[1]), length, [None, floats]).cast(kind)


def write_file(file: Location, schema: pa.Schema, parts: Iterable[Columns], group_rows: int | None = None) -> None:
    # Vectors have no repeated values, so a dictionary is wasted work.
    options = {"use_dictionary": False, "write_page_checksum": True}
    with file.create() as sink, pq.ParquetWriter(sink, schema, **options) as writer:
        for rows in parts:
            if len(table := to_table(rows, schema)):
                writer.write_table(table, group_rows or 1 + len(table) * _GROUP_BYTES // max(table.nbytes, 1))


def write_here(location: Location, schema: pa.Schema, parts: Iterable[Columns], group_rows: int | None = None) -> None:
    """Stream a whole table out of this process, in files of good size. A table without rows gets one file."""
    tables = (to_table(rows, schema) for rows in parts)

    def until_full(first: pa.Table) -> Iterator[pa.Table]:
        size = 0
        for table in chain([first], tables):
            yield table
            if (size := size + table.nbytes) > FILE_BYTES:
                return

    for number, first in enumerate(chain([schema.empty_table()], tables)):
        write_file(part(location, number), schema, until_full(first), group_rows)


def read_floats(file: Location, into: np.ndarray, skip: int = 0) -> np.ndarray:
    """Fill a contiguous array from a file of raw float32, passing over the first `skip` floats."""
    with file.open() as source:
        source.seek(4 * skip)
        if into.size and source.readinto(into.data.cast("B")) != into.nbytes:
            raise OSError(f"{file} is cut short")
    return into


def write_floats(file: Location, array: np.ndarray) -> None:
    with file.create() as sink:
        sink.write(np.ascontiguousarray(array, np.float32).data)
