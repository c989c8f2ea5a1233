"""A piece of a corpus: the unit that one task reads, as Arrow batches."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa

from senselib.readers.corpus.extent import Extent, count_lines
from senselib.readers.corpus.parquet import parquet_batches
from senselib.readers.corpus.probe import has_ids
from senselib.readers.corpus.text import text_batches
from senselib.readers.files.streams import is_compressed, open_bytes, open_parquet
from senselib.readers.limits import MAX_RECORD_CHARACTERS
from senselib.storage import Location

PIECE_BYTES = 64 * 2**20
BATCH_BYTES = 2 * 2**20


class Piece(Extent):
    def read(self, warnings: list[str] | None = None) -> Iterator[pa.RecordBatch]:
        """The piece's documents, in order."""
        if self.kind == "parquet":
            return parquet_batches(self, BATCH_BYTES)
        return text_batches(self, BATCH_BYTES, [] if warnings is None else warnings)


def divide(whole: Piece, numbered: bool) -> Iterator[Piece]:
    file = whole.file.location
    if whole.size <= PIECE_BYTES or is_compressed(file):
        yield whole
    elif whole.kind == "parquet":
        yield from _row_group_pieces(whole)
    elif whole.kind in ("line", "json") and "a\n".encode(whole.options.encoding).endswith(b"a\n"):
        counted = numbered and not has_ids(whole.file, whole.options)
        before = 0
        for start, end in pairwise(_line_starts(file, whole.size)):
            yield replace(whole, size=end - start, span=(start, end), before=before if counted else None)
            if counted and end < whole.size:
                before += count_lines(file, (start, end))
    else:
        yield whole


def _line_starts(file: Location, size: int) -> Iterator[int]:
    start = 0
    while start < size:
        yield start
        if (start := start + PIECE_BYTES) < size:
            with open_bytes(file, (start, size)) as stream:
                rest = stream.readline(MAX_RECORD_CHARACTERS)
            start = start + len(rest) if rest.endswith(b"\n") else size
    yield size


def _row_group_pieces(whole: Piece) -> Iterator[Piece]:
    with open_parquet(whole.file.location) as parquet:
        groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    first = before = size = rows = 0
    for end, group in enumerate(groups, 1):
        size += sum(group.column(at).total_compressed_size for at in range(group.num_columns))
        rows += group.num_rows
        if size >= PIECE_BYTES or end == len(groups):
            yield replace(whole, size=size, span=(first, end), before=before)
            first, before, size = end, rows, 0
