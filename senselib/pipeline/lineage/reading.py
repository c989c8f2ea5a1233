"""The previous model's tables, a row group at a time."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.network.neutral import INDUCED_ID
from senselib.store.folder import ModelFolder
from senselib.store.schema import TOPICS


def stream(folder: ModelFolder, table: str, columns: list[str], file: int | None = None) -> Iterator[pa.Table]:
    """Of all the table's files, or of one."""
    files = folder.parquet(table)
    with folder.reading(table):
        for parquet in files if file is None else [files[file]]:
            for group in range(parquet.num_row_groups):
                yield parquet.read_row_group(group, columns, use_threads=False)


def stream_induced(folder: ModelFolder, columns: list[str], file: int | None = None) -> Iterator[pa.Table]:
    """The induced rows of `senses`."""
    for rows in stream(folder, "senses", [*columns, "source"], file):
        if len(induced := rows.filter(pc.equal(rows["source"], TOPICS))):
            yield induced


def words_of(senses: pa.Table) -> pa.ChunkedArray:
    """Of induced senses, from their ids."""
    return pc.replace_substring_regex(senses["sense_id"], INDUCED_ID.pattern, "")
