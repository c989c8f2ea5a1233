"""The documents of a Parquet file."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.readers.corpus.extent import ROW_BYTES, Extent, choose_columns, folder_columns
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import bad_bytes_problem, decode, has_bad_bytes, open_parquet
from senselib.readers.problems import Problems
from senselib.storage import Location

_STEP_ROWS = 32  # decoded at a time
_DICTIONARY_BYTES_A_ROW = 2**14


def stored_columns(file: DataFile, parquet: pq.ParquetFile) -> dict[str, pa.Field]:
    """By the name that the user knows, which in a Delta table may not be the stored one."""
    if not file.delta:
        return {field.name: field for field in parquet.schema_arrow}
    names = {stored.lower(): name for stored, name in file.delta.names.items()}  # Spark matches them in any case
    return {names[field.name.lower()]: field for field in parquet.schema_arrow if field.name.lower() in names}


def parquet_batches(piece: Extent, batch_bytes: int) -> Iterator[pa.RecordBatch]:
    file, constants = piece.file, folder_columns(piece.file)
    with open_parquet(file.location) as parquet, Problems() as problems:
        own, metadata = stored_columns(file, parquet), parquet.metadata
        names = choose_columns(file, own, piece.options)
        groups = range(*piece.span or (0, metadata.num_row_groups))
        done = 0
        for batch in _bounded_batches(parquet, groups, [own[n].name for n in own if n in names], batch_bytes):
            numbers = np.arange(len(batch)) + done + 1
            done += len(batch)
            if file.delta and file.delta.deleted is not None:
                live = ~np.isin(numbers + (piece.before or 0) - 1, file.delta.deleted)
                batch, numbers = batch.filter(live), numbers[live]
            ids, texts, topics, *kept = (
                batch[own[name].name] if name in own else pa.repeat(constants.get(name or ""), len(batch))
                for name in names
            )
            if names[0] is None and piece.can_make_ids:
                ids = pa.array(map(piece.made_id, numbers.tolist()), pa.string())
            texts, skipped = _texts(piece, names[1], texts, numbers, problems)
            topics = _cast(file.location, names[2], topics, pa.string())
            topics = pc.if_else(pc.equal(pc.utf8_trim_whitespace(topics), ""), None, topics)
            columns = [_ids(piece, names[0], ids), texts, topics]
            if skipped.true_count:
                columns = [pc.if_else(skipped, pa.scalar(None, column.type), column) for column in columns]
            kept = list(map(partial(_cast, file.location), names[3:], kept, piece.schema.types[4:]))
            if len(batch):
                yield pa.record_batch([*columns, skipped, *kept], schema=piece.schema)


def _bounded_batches(
    parquet: pq.ParquetFile, groups: range, columns: list[str], batch_bytes: int
) -> Iterator[pa.RecordBatch]:
    """Parquet stores a repeated text once, so only decoding shows a row's size. A few are decoded at a time."""
    held, size = list[pa.RecordBatch](), 0
    for step in parquet.iter_batches(1, groups, columns, use_threads=False):
        # Each step copies the dictionary of a categorical column, so a large one needs longer steps.
        most = max(_STEP_ROWS, step.get_total_buffer_size() // _DICTIONARY_BYTES_A_ROW)
        for at, kind in enumerate(step.schema.types):
            if pa.types.is_dictionary(kind):
                step = step.set_column(at, step.schema.names[at], step[at].dictionary_decode())
        step_bytes = step.get_total_buffer_size() + ROW_BYTES * len(step)
        parquet.reader.set_batch_size(min(max(batch_bytes * len(step) // step_bytes, 1), most))
        if held and size + step_bytes > batch_bytes:
            yield from pa.Table.from_batches(held).combine_chunks().to_batches()
            held, size = [], 0
        held.append(step)
        size += step_bytes
    if held:
        yield from pa.Table.from_batches(held).combine_chunks().to_batches()


def _cast(file: Location, name: str | None, column: pa.Array, kind: pa.DataType) -> pa.Array:
    try:
        column = column.cast(kind)
        column.validate(full=True)
    except pa.ArrowException as error:
        raise InputError(
            f"{file}: column {name!r} is {column.type} and cannot be read as {kind} ({error}). "
            "Give it one plain type in all files."
        ) from None
    return column


def _ids(piece: Extent, name: str | None, ids: pa.Array) -> pa.Array:
    """Any id can be spelt as a string, but "007" is not the integer 7."""
    kind, own = piece.schema[0].type, id_type(ids.type)
    same = own == kind or (pa.types.is_integer(own) and pa.types.is_integer(kind))
    if not same and kind != pa.string() and ids.null_count < len(ids):
        raise InputError(
            f"{piece.file.location}: the ids in {name!r} are {ids.type}, but those of the first files are {kind}. "
            "Give them one type in all files."
        )
    return _cast(piece.file.location, name, ids, kind)


def _texts(
    piece: Extent, name: str | None, texts: pa.Array, numbers: np.ndarray, problems: Problems
) -> tuple[pa.Array, pa.Array]:
    """The texts, and which of them are skipped. Parquet writers do not check that a string is UTF-8."""
    kind, file = piece.schema[1].type, piece.file.location
    strings = text_type(file, name, texts.type) == kind == pa.string()
    texts = _cast(file, name, texts, pa.large_binary() if strings else kind)
    try:
        return texts.cast(kind), pa.repeat(False, len(texts))
    except pa.ArrowInvalid:
        utf8 = piece.options.in_utf8()
        values = [None if value is None else decode(value, utf8) for value in texts.to_pylist()]
    bad = {at: value for at, value in enumerate(values) if value and has_bad_bytes(value)}
    for at, value in bad.items():
        if not piece.options.skip_malformed:
            problems.add(f"{piece.place(numbers[at])}: {bad_bytes_problem(value, utf8)}")
        values[at] = None
    return pa.array(values, pa.string()), pa.array([at in bad for at in range(len(values))])


def id_type(kind: pa.DataType) -> pa.DataType:
    """The source's type, or the nearest that Spark has."""
    if pa.types.is_dictionary(kind):
        return id_type(kind.value_type)
    if pa.types.is_unsigned_integer(kind):
        return pa.decimal128(20, 0) if kind == pa.uint64() else pa.int64()
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    if kind in (pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    return pa.binary() if kind in (pa.large_binary(), pa.uuid()) or pa.types.is_fixed_size_binary(kind) else kind


def text_type(file: Location, name: str | None, kind: pa.DataType) -> pa.DataType | None:
    """What a Parquet text column is read as; None if it holds only nulls."""
    if pa.types.is_null(kind):
        return None
    inner = getattr(kind, "value_type", kind)
    if ("string" not in str(inner) and "binary" not in str(inner)) or inner.num_fields:
        raise InputError(f"{file}: column {name!r} is {kind}, not text or tokens. Name another with --text-column.")
    return pa.string() if inner is kind or pa.types.is_dictionary(kind) else pa.list_(pa.string())
