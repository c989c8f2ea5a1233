"""A stretch of one corpus file, and what its readers share: columns, made ids and places for messages."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from senselib.readers.corpus.records import format_of
from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import Span, open_bytes
from senselib.readers.options import ReadOptions
from senselib.storage import Location

ROW_BYTES = 50  # counted for each row, so that a run of empty texts also fills a batch


@dataclass(frozen=True)
class Extent:
    file: DataFile
    name: str  # the path in made ids
    schema: pa.Schema
    options: ReadOptions
    size: int
    span: Span | None = None  # bytes of a line file, or row groups of a Parquet file
    before: int | None = 0  # lines or rows before the span; None if they are to be counted only for an error

    @cached_property
    def kind(self) -> str:
        """Found by the task that reads the file, as there may be millions."""
        return format_of(self.file.location, self.options)

    @property
    def can_make_ids(self) -> bool:
        return self.before is not None and self.schema[0].type == pa.string()

    def made_id(self, number: int) -> str:
        return self.name if self.kind == "file" else f"{self.name}:{number + (self.before or 0)}"

    def place(self, number: int) -> str:
        before = self.before or 0
        if self.before is None and self.span:
            before = count_lines(self.file.location, (0, self.span[0]))
        unit = {"parquet": "row", "json-file": "record"}.get(self.kind, "line")
        return f"{self.file.location}, {unit} {number + before}"


def folder_columns(file: DataFile) -> dict[str, str | None]:
    """The columns that a file's path gives to each of its records. The file's own columns win."""
    added_later = dict.fromkeys(file.delta.names.values()) if file.delta else {}
    return {"folder": file.location.parent.name} | added_later | file.partition_values()


def choose_columns(file: DataFile, own: Collection[str], options: ReadOptions) -> list[str | None]:
    """The names of the id, text, topic and kept columns; None for an id or topic that is neither wanted nor there."""
    chosen = []
    roles = ("id", options.id_column), ("text", options.text_column), ("topic", options.topic_column)
    for role, name in (*roles, *(("keep", name) for name in options.keep)):
        columns = [*own, *(column for column in folder_columns(file) if column not in own)]
        column = find_column(file.location, columns, name or "id") if name or role == "id" else None
        if name and column is None:
            shown = [column for column in columns if column != "folder" or column in own or role == "topic"]
            option = "--keep" if role == "keep" else f"--{role}-column"
            raise missing_column(file.location, name, shown, f"Name one with {option}.")
        chosen.append(column)
    return chosen


def count_lines(file: Location, span: Span) -> int:
    """The line ends in a span of bytes."""
    count, last = 0, b""
    with open_bytes(file, span) as stream:
        while block := stream.read(2**22):
            count += block.count(b"\n") - (last == b"\r" and block[:1] == b"\n")
            if b"\r" in block:
                count += block.count(b"\r") - block.count(b"\r\n")
            last = block[-1:]
    return count
