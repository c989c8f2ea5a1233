"""The records of a corpus file that is not Parquet."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from senselib.errors import InputError
from senselib.readers.files.columns import find_column
from senselib.readers.files.json_files import DECODER, JSON_SUFFIXES
from senselib.readers.files.sheets import SHEET_SUFFIXES, Sheet
from senselib.readers.files.streams import (
    PARQUET_SUFFIXES,
    Span,
    bad_bytes_problem,
    has_bad_bytes,
    is_parquet,
    marked_lines,
    read_text,
    suffix_of,
)
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

Record = tuple[int, dict[str, Any] | str]  # its line, and its fields or what is wrong with it

TABLE_SUFFIXES = (*SHEET_SUFFIXES, *JSON_SUFFIXES, *PARQUET_SUFFIXES)
_OBJECT = re.compile(r'\{\s*["}]')
_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*\{")


def format_of(file: Location, options: ReadOptions) -> str:
    """One of parquet, sheet, json (a record a line), json-file, line and file: by suffix, else by structure."""
    suffix = suffix_of(file)
    if suffix in SHEET_SUFFIXES:
        return "sheet"
    if suffix not in JSON_SUFFIXES and is_parquet(file):
        return "parquet"
    if suffix not in JSON_SUFFIXES and options.documents == "file":
        return "file"
    opening = list(islice(filter(str.strip, marked_lines(file, options)), 2))
    if suffix in JSON_SUFFIXES:
        first = opening[0].strip() if opening else ""
        one_value = suffix == "json" and (first in ("[", "{") or (first.startswith("[") and len(opening) == 1))
        return "json-file" if one_value or _ARRAY_OF_OBJECTS.match("".join(opening)) else "json"
    return "json" if opening and all(map(_OBJECT.match, opening)) else "line"


def open_sheet(file: Location, options: ReadOptions) -> Sheet:
    return Sheet(file, options, _wanted(options), required=[[options.text_column]])


def _wanted(options: ReadOptions) -> list[str]:
    return list(filter(None, (options.text_column, options.id_column or "id", options.topic_column, *options.keep)))


def read_records(
    file: Location, kind: str, options: ReadOptions, warnings: list[str], span: Span | None = None
) -> Iterator[Record]:
    """Lines are numbered from the start of `span`. The items of a JSON array are numbered in place of lines."""
    if kind == "sheet":
        sheet = open_sheet(file, options)
        used = [find_column(file, sheet.columns, name) for name in _wanted(options)]
        for number, cells in sheet.rows(used=used):
            yield number, cells if isinstance(cells, str) else dict(zip(sheet.columns, cells, strict=True))
        warnings += sheet.warnings
    elif kind == "file":
        try:
            yield 1, {options.text_column: read_text(file, options)}
        except InputError as error:
            if not options.skip_malformed:
                raise
            yield 1, str(error)
    elif kind == "json-file":
        try:
            items = DECODER.decode(read_text(file, options))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{file}: is not valid JSON ({error}). Write one JSON object a line.") from None
        for number, item in enumerate(items if isinstance(items, list) else [items], 1):
            yield number, _fields(item, options)
    else:
        for number, line in enumerate(marked_lines(file, options, span), 1):
            if has_bad_bytes(line):
                yield number, bad_bytes_problem(line, options)
            elif kind == "line":
                yield number, {options.text_column: line.rstrip("\r\n")}
            elif not line.isspace():
                yield number, _parse(line, options)


def _parse(line: str, options: ReadOptions) -> dict[str, Any] | str:
    try:
        return _fields(DECODER.decode(line.removeprefix("\ufeff")), options)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}: character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        return f"{quote(line.strip())} is not valid JSON ({cause}). Write one JSON object a line."


def _fields(value: Any, options: ReadOptions) -> dict[str, Any] | str:
    if isinstance(value, list):
        return {options.text_column: value}
    return value if isinstance(value, dict) else f"{quote(value)} is not a JSON object. Write one object a line."
