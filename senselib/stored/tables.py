"""Parquet tables and raw arrays, read and written by one process."""

import re
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from senselib.storage import Location

FILE_BYTES = 256 << 20


def parquet_files(location: Location) -> dict[str, int]:
    """The size of each data file of a table. Markers and leftovers start with `_` or `.`."""
    files = location.files().items()
    return {name: info.size for name, info in files if name.endswith(".parquet") and not re.search("(^|/)[_.]", name)}


def read_here(location: Location, schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
    """A small table, or one block of a large one, read by this process."""
    paths = [(location / name).path for name in parquet_files(location)]
    return ds.dataset(paths, schema=schema, format="parquet", filesystem=location.fs).to_table(columns=columns)


def write_here(location: Location, schema: pa.Schema, parts: Iterable[dict]) -> None:
    """Stream a table out of this process."""
    with ExitStack() as open_file:
        writer, files, size = None, 0, 0
        for columns in parts:
            if writer is None or size > FILE_BYTES:
                open_file.close()
                sink = open_file.enter_context((location / f"part-{files:05}.parquet").create())
                writer = open_file.enter_context(pq.ParquetWriter(sink, schema, use_dictionary=False))
                files, size = files + 1, 0
            table = pa.table(columns).select(schema.names).cast(schema)
            writer.write_table(table, row_group_size=1 << 18)
            size += table.nbytes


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
