"""Between Arrow columns and NumPy matrices."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa


def to_matrix(column: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    """A column of equal lists as float32 (rows, width)."""
    matrix = np.empty((len(column), width), np.float32)
    row = 0
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        matrix[row : row + len(chunk)] = chunk.flatten().to_numpy().reshape(len(chunk), width)
        row += len(chunk)
    return matrix


def to_lists(matrix: np.ndarray) -> pa.ListArray:
    rows, width = matrix.shape
    offsets = np.arange(rows + 1, dtype=np.int32) * width
    return pa.ListArray.from_arrays(offsets, np.ascontiguousarray(matrix, np.float32).ravel())


def pack(matrix: np.ndarray) -> list[bytes]:
    """Each row as float32 bytes, which pandas UDFs move many times faster than lists."""
    return [row.tobytes() for row in np.asarray(matrix, np.float32)]


def unpack(rows: Iterable[bytes | None], width: int) -> np.ndarray:
    """The inverse of `pack`. A null gives zeros."""
    zeros = bytes(4 * width)
    return np.frombuffer(bytearray().join(row or zeros for row in rows), np.float32).reshape(-1, width)
