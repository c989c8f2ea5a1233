"""Vectors as a Parquet table of words and arrays."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.streams import open_parquet
from senselib.readers.limits import MAX_DIMENSIONS
from senselib.readers.problems import quote
from senselib.readers.vectors.word2vec import Block, Report
from senselib.storage import Location


class ParquetVectors:
    unit = "row"

    def __init__(self, file: Location) -> None:
        self.file = file
        with open_parquet(file) as parquet:
            schema = parquet.schema_arrow
        self._columns = [self._find(schema, "word", _is_word), self._find(schema, "vector", _is_vector)]
        lengths = (pc.mode(pc.list_value_length(vectors)) for _, vectors in self._batches(100))
        self.dimensions = next((mode[0]["mode"].as_py() for mode in lengths if len(mode)), 0)

    def _find(self, schema: pa.Schema, name: str, fits: Callable[[pa.DataType], bool]) -> str:
        """The column of that name, else the only one of the right type."""
        fitting = [field.name for field in schema if fits(field.type)]
        if column := find_column(self.file, fitting, name) or (fitting[0] if len(fitting) == 1 else None):
            return column
        described = [f"{field.name}: {field.type}" for field in schema]
        raise missing_column(self.file, name, described, "It needs strings in `word` and number arrays in `vector`.")

    def _batches(self, rows: int) -> Iterator[tuple[pa.Array, pa.Array]]:
        with open_parquet(self.file) as parquet:
            for batch in parquet.iter_batches(rows, columns=self._columns):
                words, vectors = (batch[name] for name in self._columns)
                yield words, self._dense(words, vectors) if pa.types.is_struct(vectors.type) else vectors

    def _dense(self, words: pa.Array, vectors: pa.StructArray) -> pa.Array:
        """Spark ML's vectors as arrays. A sparse one has a `size`, and its `values` belong at its `indices`."""
        fields = dict(zip((field.name for field in vectors.type), vectors.flatten(), strict=True))
        if "indices" not in fields or fields["indices"].null_count == len(vectors):
            return fields["values"]
        rows = fields["values"].to_pylist()
        for at in np.flatnonzero(fields["indices"].is_valid()).tolist():
            size, indices = vectors[at].as_py().get("size") or 0, fields["indices"][at].as_py()
            sound = 0 < size <= MAX_DIMENSIONS and len(set(indices)) == len(indices) == len(rows[at] or ())
            if not sound or not all(index in range(size) for index in indices):
                raise InputError(
                    f"{self.file}: the sparse vector of {quote(words[at].as_py())} has size {size}. It needs a size "
                    f"up to the limit of {MAX_DIMENSIONS}, and one index below it for each value."
                )
            dense = np.zeros(size)
            dense[indices] = rows[at] or []
            rows[at] = dense
        return pa.array([row if row is None else np.array(row, float) for row in rows], pa.list_(pa.float64()))

    def blocks(self, rows: int, report: Report) -> Iterator[Block]:
        done = 0
        for words, vectors in self._batches(rows):
            lengths = pc.list_value_length(vectors).fill_null(0).to_numpy()
            fits = lengths == self.dimensions
            for at in np.flatnonzero(~fits).tolist():
                problem = f"{quote(words[at].as_py())} has {lengths[at]} values, not {self.dimensions}."
                report(done + at + 1, f"{problem} Correct or remove the row.")
            values = vectors.filter(fits).flatten().cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
            kept = [word or "" for word in words.filter(fits).to_pylist()]
            yield (np.flatnonzero(fits) + done + 1).tolist(), kept, values.reshape(-1, self.dimensions)
            done += len(words)


def _is_word(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string())


def _is_vector(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):  # Spark ML's vector type
        return any(field.name == "values" and _is_vector(field.type) for field in kind)
    return kind.num_fields == 1 and (pa.types.is_floating(item := kind.field(0).type) or pa.types.is_integer(item))
