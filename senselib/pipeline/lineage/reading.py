"""The previous model's induced senses."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.network.neutral import INDUCED_ID
from senselib.store.folder import ModelFolder
from senselib.store.schema import TOPICS


def stream_induced(folder: ModelFolder, columns: list[str], file: int | None = None) -> Iterator[pa.Table]:
    """The induced rows of `senses`."""
    for rows in folder.stream("senses", [*columns, "source"], file):
        if len(induced := rows.filter(pc.equal(rows["source"], TOPICS))):
            yield induced


def words_of(senses: pa.Table) -> pa.ChunkedArray:
    """Of induced senses, from their ids."""
    return pc.replace_substring_regex(senses["sense_id"], INDUCED_ID.pattern, "")
