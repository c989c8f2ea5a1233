"""What the first records of a corpus file show of its columns and their types."""

from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.corpus.extent import choose_columns
from senselib.readers.corpus.parquet import id_type, stored_columns, text_type
from senselib.readers.corpus.records import format_of, open_sheet, read_records
from senselib.readers.corpus.text import is_int64
from senselib.readers.files.columns import find_column
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import open_parquet
from senselib.readers.options import ReadOptions

_PROBED_RECORDS = 200
_JSON_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


@dataclass(frozen=True)
class Probe:
    file: DataFile
    kind: str
    id_column: str | None
    id_type: pa.DataType
    text_type: pa.DataType | None
    kept_types: list[set[pa.DataType]]  # those that each kept column was seen to have


def probe(file: DataFile, options: ReadOptions, warnings: list[str]) -> Probe | None:
    """None if the file has no records to judge by."""
    kind = format_of(file.location, options)
    if kind == "parquet":
        with open_parquet(file.location) as parquet:
            types = {name: field.type for name, field in stored_columns(file, parquet).items()}
        id_column, text, _, *kept = choose_columns(file, types, options)
        id_stored, text_stored = (types.get(name or "", pa.string()) for name in (id_column, text))
        kept_types = [{id_type(types.get(name or "", pa.string()))} for name in kept]
        return Probe(file, kind, id_column, id_type(id_stored), text_type(file.location, text, text_stored), kept_types)
    if kind in ("sheet", "line", "file"):
        columns = [options.text_column]
        if kind == "sheet":
            sheet = open_sheet(file.location, options)
            columns = sheet.columns
            warnings += sheet.warnings
        if not columns:
            return None
        id_column, _, _, *kept = choose_columns(file, columns, options)
        return Probe(file, kind, id_column, pa.string(), pa.string(), [{pa.string()} for _ in kept])
    first = list(islice(read_records(file.location, kind, options, warnings), _PROBED_RECORDS))
    if not (records := [fields for _, fields in first if isinstance(fields, dict)]):
        if first and not options.skip_malformed:
            raise InputError(f"{file.location}, line {first[0][0]}: {first[0][1]}")
        return None
    # A record may leave out an empty field, so a kept one can be missing from all of these.
    names = dict.fromkeys(name for record in records for name in record)
    id_column, text, _ = choose_columns(file, names, replace(options, keep=()))
    kept = [find_column(file.location, names, name) for name in options.keep]
    values = ([value for record in records if (value := record.get(name or "")) is not None] for name in kept)
    kept_types = [{_JSON_TYPES.get(type(value), pa.string()) for value in each} for each in values]
    ids = [value for record in records if (value := record.get(id_column or "")) is not None]
    whole = id_column and ids and all(map(is_int64, ids))
    texts = (value for record in records if isinstance(value := record.get(text or ""), str | list))
    shapes = (pa.string() if isinstance(value, str) else pa.list_(pa.string()) for value in texts)
    return Probe(file, kind, id_column, pa.int64() if whole else pa.string(), next(shapes, None), kept_types)


def has_ids(file: DataFile, options: ReadOptions) -> bool:
    found = probe(file, options, [])
    return found is not None and found.id_column is not None
