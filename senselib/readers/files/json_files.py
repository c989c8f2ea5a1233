"""The objects of a JSON file, or of one with an object a line."""

import json
from collections.abc import Iterator
from typing import Any

from senselib.errors import InputError
from senselib.readers.files.streams import read_text
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

JSON_SUFFIXES = ("json", "jsonl", "ndjson")
DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string is not worth refusing


def json_records(file: Location, options: ReadOptions) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its place. The file is read whole."""
    text, done, values = read_text(file, options.in_utf8()), 0, []
    while (done := json.decoder.WHITESPACE.match(text, done).end()) < len(text):  # type: ignore[attr-defined]
        try:
            value, done = DECODER.raw_decode(text, done)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file}: is not valid JSON ({error}). Check that it is whole.") from None
        values += value if isinstance(value, list) else [value]
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise InputError(f"{file}, record {number}: {quote(value)} is not a JSON object.")
        yield f"{file}, record {number}", value
