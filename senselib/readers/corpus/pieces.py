"""A piece of a corpus: the unit that one task reads, as Arrow batches."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.corpus.records import read_records
from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import Span, bad_bytes_problem, decode, has_bad_bytes, open_bytes, open_parquet
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote
from senselib.storage import Location

BATCH_BYTES = 2 * 2**20
_ROW_BYTES = 50  # so that a run of empty texts also fills a batch
_SKIPPED = (None, None, None, True)


def folder_columns(file: DataFile) -> dict[str, str | None]:
    """The columns that a file's path gives to each of its records. The file's own columns win."""
    return {"folder": file.location.parent.name} | file.partition_values()


def choose_columns(file: DataFile, own: Collection[str], options: ReadOptions) -> list[str | None]:
    """The names of the id, text and topic columns; None for an id or topic that is neither asked for nor there."""
    chosen = []
    for role, name in (("id", options.id_column), ("text", options.text_column), ("topic", options.topic_column)):
        columns = [*own, *(column for column in folder_columns(file) if column not in own)]
        column = find_column(file.location, columns, name or "id") if name or role == "id" else None
        if name and column is None:
            shown = [column for column in columns if column != "folder" or column in own or role == "topic"]
            raise missing_column(file.location, name, shown, f"Name one with --{role}-column.")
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


@dataclass(frozen=True)
class Piece:
    file: DataFile
    name: str  # the path in made ids
    kind: str
    makes_ids: bool
    schema: pa.Schema
    options: ReadOptions
    size: int
    span: Span | None = None  # bytes of a line file, or row groups of a Parquet file
    before: int | None = 0  # lines or rows before the span; None if they are to be counted only for an error

    def read(self) -> Iterator[pa.RecordBatch]:
        """The piece's documents, in order."""
        return self._read_parquet() if self.kind == "parquet" else self._read_records()

    def _place(self, number: int) -> str:
        before = (
            count_lines(self.file.location, (0, self.span[0])) if self.before is None and self.span else self.before
        )
        unit = {"parquet": "row", "json-file": "record"}.get(self.kind, "line")
        return f"{self.file.location}, {unit} {number + (before or 0)}"

    def _needs_made_id(self, column: str | None) -> bool:
        """Also for a record that lacks the id that others have, where the id's type allows."""
        return self.makes_ids or (column is None and self.before is not None and self.schema[0].type == pa.string())

    def _made_id(self, number: int) -> str:
        return self.name if self.kind == "file" else f"{self.name}:{number + (self.before or 0)}"

    def _batch(self, columns: Any) -> pa.RecordBatch:
        return pa.record_batch(list(columns), schema=self.schema)

    def _read_records(self) -> Iterator[pa.RecordBatch]:
        rows: list[tuple] = []
        size = 0
        for row in self._rows():
            rows.append(row)
            size += _ROW_BYTES + len(row[1] or "") * (8 if isinstance(row[1], list) else 1)
            if size >= BATCH_BYTES:
                yield self._batch(zip(*rows, strict=True))
                rows, size = [], 0
        if rows:
            yield self._batch(zip(*rows, strict=True))

    def _rows(self) -> Iterator[tuple]:
        options, constants = self.options, folder_columns(self.file)
        wanted = (options.id_column or "id", options.text_column, options.topic_column)
        whole_ids, tokens = pa.types.is_integer(self.schema[0].type), pa.types.is_list(self.schema[1].type)
        seen: dict[str, None] = {}
        keys: Collection[str] = ()
        names: list[Any] = [None] * 3
        with Problems() as problems:
            for number, fields in read_records(self.file.location, self.kind, options, self.span):
                try:
                    if isinstance(fields, str):
                        raise ValueError(fields)
                    if fields.keys() != keys:
                        names = [name and find_column(self.file.location, constants | fields, name) for name in wanted]
                        keys = fields.keys()
                        seen |= dict.fromkeys(keys)
                    given_id, text, topic = (fields.get(name, constants.get(name)) for name in names)
                    row_id = self._made_id(number) if self._needs_made_id(names[0]) else self._id(given_id, whole_ids)
                    yield row_id, self._text(text, tokens), self._label(topic), False
                except ValueError as error:
                    if options.skip_malformed:
                        yield _SKIPPED
                    else:
                        problems.add(f"{self._place(number)}: {error} --skip-malformed skips such records.")
        # Spark leaves null fields out of JSON, so a field counts as missing only if no record has it.
        if seen:
            choose_columns(self.file, seen, options)

    def _id(self, value: Any, whole: bool) -> int | str | None:
        if not whole or value is None:
            return self._label(value)
        if type(value) is not int or not -(2**63) <= value < 2**63:
            raise ValueError(f"the id {quote(value)} is not an integer like the first ids. Write all ids as strings.")
        return value

    def _label(self, value: Any) -> str | None:
        if isinstance(value, list | dict):
            raise ValueError(f"{quote(value)} cannot be an id or a topic. Use a column of single values.")
        return None if value is None else self._whole_characters(str(value)) or None

    def _text(self, value: Any, tokens: bool) -> Any:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        if not tokens and isinstance(value, str):
            return self._whole_characters(value)
        if tokens and isinstance(value, list) and all(token is None or isinstance(token, str) for token in value):
            return [token and self._whole_characters(token) for token in value]
        raise ValueError(f"the text {quote(value)} is not {'a list of strings' if tokens else 'a string'}.")

    def _whole_characters(self, text: str) -> str:
        """JSON can spell half of a surrogate pair, which Arrow cannot hold."""
        if text.isascii():
            return text
        try:
            encoded = text.encode("utf-8", self.options.bad_bytes)
        except UnicodeEncodeError as error:
            raise ValueError(f"{text[error.start]!r} is half a character. --bad-bytes replace keeps it.") from None
        return encoded.decode() if self.options.bad_bytes == "replace" else text

    def _read_parquet(self) -> Iterator[pa.RecordBatch]:
        with open_parquet(self.file.location) as parquet, Problems() as problems:
            own, metadata = parquet.schema_arrow.names, parquet.metadata
            names = choose_columns(self.file, own, self.options)
            groups = range(*self.span or (0, metadata.num_row_groups))
            stored = sum(metadata.row_group(group).total_byte_size for group in groups)
            rows = sum(metadata.row_group(group).num_rows for group in groups)
            # Dictionary encoding hides the size of repeated texts, hence the cap on rows.
            batch_rows = min(max(rows * BATCH_BYTES // max(stored, 1), 1), 4096)
            done = 0
            for batch in parquet.iter_batches(batch_rows, groups, [name for name in own if name in names], False):
                numbers = range(done + 1, done + len(batch) + 1)
                done += len(batch)
                ids, texts, topics = (self._column(batch, name, at) for at, name in enumerate(names))
                if self._needs_made_id(names[0]):
                    ids = pa.array(map(self._made_id, numbers), pa.string())
                texts, skipped = self._decoded(texts, numbers, problems)
                columns = [ids, texts, topics]
                if skipped.true_count:
                    columns = [pc.if_else(skipped, pa.scalar(None, column.type), column) for column in columns]
                yield self._batch([*columns, skipped])

    def _column(self, batch: pa.RecordBatch, name: str | None, at: int) -> pa.Array:
        kind = self.schema[at].type
        if name not in batch.schema.names:
            return pa.repeat(pa.scalar(folder_columns(self.file).get(name or ""), pa.string()), len(batch)).cast(kind)
        column = batch[name]
        if at == 1 and text_type(self.file.location, name, column.type) == kind == pa.string():
            kind = pa.large_binary()  # checked by _decoded, since Parquet writers do not check it
        try:
            column = column.cast(kind)
            column.validate(full=True)
        except pa.ArrowException as error:
            raise InputError(
                f"{self.file.location}: column {name!r} is {column.type} and cannot be read as {kind} ({error}). "
                "Give it one plain type in all files."
            ) from None
        return column

    def _decoded(self, texts: pa.Array, numbers: range, problems: Problems) -> tuple[pa.Array, pa.Array]:
        """The texts as strings, and which of them are skipped."""
        try:
            return texts.cast(self.schema[1].type), pa.repeat(False, len(texts))
        except pa.ArrowInvalid:
            utf8 = self.options.in_utf8()
            values = [value and decode(value, utf8) for value in texts.to_pylist()]
        skipped = [bool(value) and has_bad_bytes(value) for value in values]
        for at in (at for at, bad in enumerate(skipped) if bad):
            if not self.options.skip_malformed:
                problems.add(f"{self._place(numbers[at])}: {bad_bytes_problem(values[at], utf8)}")
            values[at] = None
        return pa.array([None if value is None else value or "" for value in values], pa.string()), pa.array(skipped)


def text_type(file: Location, name: str | None, kind: pa.DataType) -> pa.DataType | None:
    """What a Parquet text column is read as; None if it holds only nulls."""
    if pa.types.is_null(kind):
        return None
    inner = getattr(kind, "value_type", kind)
    if ("string" not in str(inner) and "binary" not in str(inner)) or inner.num_fields:
        raise InputError(f"{file}: column {name!r} is {kind}, not text or tokens. Name another with --text-column.")
    return pa.string() if inner is kind or pa.types.is_dictionary(kind) else pa.list_(pa.string())
