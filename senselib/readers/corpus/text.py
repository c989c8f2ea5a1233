"""The documents of a file that is read a record at a time: text, JSON, CSV or a workbook."""

import json
import math
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa

from senselib.readers.corpus.extent import ROW_BYTES, Extent, choose_columns, folder_columns
from senselib.readers.corpus.records import read_records
from senselib.readers.files.columns import find_column
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote

_SKIPPED = (None, None, None, True)


def text_batches(piece: Extent, batch_bytes: int, warnings: list[str]) -> Iterator[pa.RecordBatch]:
    rows: list[tuple] = []
    size = 0
    for row in _rows(piece, warnings):
        rows.append(row)
        size += ROW_BYTES + len(row[1] or "") * (8 if isinstance(row[1], list) else 1)
        if size >= batch_bytes:
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=piece.schema)
            rows, size = [], 0
    if rows:
        yield pa.record_batch(list(zip(*rows, strict=True)), schema=piece.schema)


def _rows(piece: Extent, warnings: list[str]) -> Iterator[tuple]:
    file, options, constants = piece.file.location, piece.options, folder_columns(piece.file)
    wanted = (options.id_column or "id", options.text_column, options.topic_column, *options.keep)
    id_type, tokens = piece.schema[0].type, pa.types.is_list(piece.schema[1].type)
    string_ids, makes_ids, made = id_type == pa.string(), piece.can_make_ids, 0
    kept_types = piece.schema.types[4:]
    seen: dict[str, None] = {}
    keys: Collection[str] = ()
    names: list[Any] = [None] * len(wanted)
    with Problems() as problems:
        for number, fields in read_records(file, piece.kind, options, warnings, piece.span):
            try:
                if isinstance(fields, str):
                    raise ValueError(fields)
                if fields.keys() != keys:
                    names = [name and find_column(file, constants | fields, name) for name in wanted]
                    keys = fields.keys()
                    seen |= dict.fromkeys(keys)
                row_id, text, topic, *kept = (fields.get(name, constants.get(name)) for name in names)
                if names[0] is None and makes_ids:
                    row_id, made = piece.made_id(number), made + 1
                elif row_id is not None:
                    row_id = _label(row_id, options) if string_ids else _integer(row_id, id_type)
                topic = None if topic is None else _label(topic, options)
                kept = [_kept(*each, options) for each in zip(kept, kept_types, strict=True)] if kept else kept
                yield row_id, _text(text, tokens, options), topic if topic and topic.strip() else None, False, *kept
            except ValueError as error:
                if options.skip_malformed:
                    yield *_SKIPPED, *[None] * len(kept_types)
                else:
                    problems.add(f"{piece.place(number)}: {error} --skip-malformed skips such records.")
    # Spark leaves null fields out of JSON, so a field counts as missing only if no record has it.
    if seen and choose_columns(piece.file, seen, options)[0] and made:
        warnings.append(f"{file}: {made:,} records lack the id that others have, and are named by file and line.")


def is_int64(value: Any) -> bool:
    return type(value) is int and -(2**63) <= value < 2**63


def _integer(value: Any, kind: pa.DataType) -> int:
    if kind != pa.int64() or not is_int64(value):
        raise ValueError(f"the id {quote(value)} is not {kind} like the first ids. Write all ids as strings.")
    return value


def _label(value: Any, options: ReadOptions) -> str | None:
    if isinstance(value, list | dict):
        raise ValueError(f"{quote(value)} cannot be an id or a topic. Use a column of single values.")
    return None if _is_nan(value) else _whole_characters(str(value), options) or None


def _kept(value: Any, kind: pa.DataType, options: ReadOptions) -> Any:
    if value is None or value == "" or _is_nan(value):
        return None
    if kind == pa.string():
        return _whole_characters(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), options)
    try:
        return pa.scalar(value).cast(kind).as_py()
    except (pa.ArrowException, OverflowError):
        raise ValueError(f"{quote(value)} is not {kind} like the first of its column. Write all as strings.") from None


def _is_nan(value: Any) -> bool:
    """How pandas leaves a missing value."""
    return isinstance(value, float) and math.isnan(value)


def _text(value: Any, tokens: bool, options: ReadOptions) -> Any:
    if not tokens and isinstance(value, str):
        return _whole_characters(value, options)
    if value is None or _is_nan(value):
        return None
    if tokens and isinstance(value, list) and all(token is None or isinstance(token, str) for token in value):
        return [token and _whole_characters(token, options) for token in value]
    raise ValueError(f"the text {quote(value)} is not {'a list of strings' if tokens else 'a string'}.")


def _whole_characters(text: str, options: ReadOptions) -> str:
    """JSON can spell half of a surrogate pair, which Arrow cannot hold."""
    if text.isascii():
        return text
    try:
        encoded = text.encode("utf-8", options.bad_bytes)
    except UnicodeEncodeError as error:
        raise ValueError(f"{text[error.start]!r} is half a character. --bad-bytes replace keeps it.") from None
    return encoded.decode() if options.bad_bytes == "replace" else text
