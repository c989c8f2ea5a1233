"""The documents of a Parquet file."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.readers.corpus.extent import Extent, choose_columns, folder_columns
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import bad_bytes_problem, decode, has_bad_bytes, open_parquet
from senselib.readers.problems import Problems
from senselib.storage import Location

_MOST_ROWS = 4096  # in a batch, since dictionary encoding hides the size of repeated texts


def stored_columns(file: DataFile, parquet: pq.ParquetFile) -> dict[str, pa.Field]:
    """By the name that the user knows, which in a Delta table may not be the stored one."""
    names = file.delta.names if file.delta else {name: name for name in parquet.schema_arrow.names}
    return {names[field.name]: field for field in parquet.schema_arrow if field.name in names}


def parquet_batches(piece: Extent, batch_bytes: int) -> Iterator[pa.RecordBatch]:
    file, constants = piece.file, folder_columns(piece.file)
    with open_parquet(file.location) as parquet, Problems() as problems:
        own, metadata = stored_columns(file, parquet), parquet.metadata
        names = choose_columns(file, own, piece.options)
        groups = range(*piece.span or (0, metadata.num_row_groups))
        stored = sum(metadata.row_group(group).total_byte_size for group in groups)
        rows = sum(metadata.row_group(group).num_rows for group in groups)
        batch_rows = min(max(rows * batch_bytes // max(stored, 1), 1), _MOST_ROWS)
        done = 0
        for batch in parquet.iter_batches(batch_rows, groups, [own[n].name for n in own if n in names], False):
            numbers = np.arange(len(batch)) + done + 1
            done += len(batch)
            if file.delta and file.delta.deleted is not None:
                live = ~np.isin(numbers + (piece.before or 0) - 1, file.delta.deleted)
                batch, numbers = batch.filter(live), numbers[live]
            ids, texts, topics = (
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
            if len(batch):
                yield pa.record_batch([*columns, skipped], schema=piece.schema)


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
