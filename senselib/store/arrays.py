"""Between Arrow columns and NumPy matrices."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def whole(column: pa.ChunkedArray) -> pa.Array:
    """`combine_chunks` would copy even a single chunk, which may be shared."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_matrix(column: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    """A column of equal lists as float32 (rows, width). A null gives zeros."""
    matrix, row = np.zeros((len(column), width), np.float32), 0
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        filled = np.asarray(chunk.is_valid()) if chunk.null_count else slice(None)
        matrix[row : row + len(chunk)][filled] = (
            chunk.flatten().to_numpy().reshape(len(chunk) - chunk.null_count, width)
        )
        row += len(chunk)
    return matrix


def to_lists(matrix: np.ndarray) -> pa.ListArray:
    rows, width = matrix.shape
    offsets = np.arange(rows + 1, dtype=np.int32) * width
    return pa.ListArray.from_arrays(offsets, np.ascontiguousarray(matrix, np.float32).ravel())


def pack(matrix: np.ndarray) -> list[bytes]:
    """Each row as float32 bytes, which pandas UDFs move many times faster than lists."""
    return [row.tobytes() for row in np.asarray(matrix, np.float32)]


def unpack(rows: Iterable[bytes | None] | pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    """The inverse of `pack`, as a new (rows, width) matrix. A null or empty row gives zeros."""
    column = rows if isinstance(rows, pa.Array | pa.ChunkedArray) else pa.array(rows, pa.large_binary())
    matrix, row = np.zeros((len(column), width), np.float32), 0
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        filled = pc.binary_length(chunk).fill_null(0).to_numpy() > 0
        if filled.any():
            packed = chunk.filter(filled).cast(pa.binary(4 * width))
            values = np.frombuffer(packed.buffers()[1], np.float32, len(packed) * width, packed.offset * 4 * width)
            matrix[row : row + len(chunk)][filled] = values.reshape(-1, width)
        row += len(chunk)
    return matrix


def columns_of(table: pa.Table) -> dict:
    return dict(zip(table.column_names, table.columns, strict=True))
