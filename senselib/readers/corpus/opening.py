"""Opening a corpus: its files, its columns and types, and how it divides into pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile

import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.corpus.pieces import Piece, choose_columns, count_lines, text_type
from senselib.readers.corpus.records import format_of, open_sheet, read_records
from senselib.readers.files.listing import DataFile, list_files
from senselib.readers.files.streams import is_compressed, open_bytes, open_parquet, suffix_of
from senselib.readers.limits import MAX_RECORD_CHARACTERS
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, some
from senselib.storage import Location

PIECE_BYTES = 64 * 2**20
_PROBED_FILES = 4  # of each format under each path
_PROBED_RECORDS = 200


@dataclass
class Corpus:
    files: list[Location]
    warnings: list[str]
    id_column: str  # the id's name in outputs
    schema: pa.Schema  # id, text, topic, skipped
    _whole_files: list[Piece]

    def pieces(self, numbered: bool = True) -> list[Piece]:
        """Units of work, in order.

        A big file whose ids are made from line numbers is scanned once here. A caller with no use for the ids saves
        that with `numbered=False`; line numbers in errors are exact either way.
        """
        return [piece for whole in self._whole_files for piece in _divide(whole, numbered and whole.makes_ids)]


@dataclass(frozen=True)
class _Probe:
    """What the first records of a file show."""

    id_column: str | None
    id_type: pa.DataType
    text_type: pa.DataType | None


def open_corpus(paths: Sequence[Location], options: ReadOptions) -> Corpus:
    warnings: list[str] = []
    files: dict[DataFile, tuple[Location, str]] = {}
    probes: dict[tuple[Location, str], list[_Probe]] = {}
    named = 0
    with Problems() as problems:
        for path in paths:
            try:
                for kind, group in _by_format(list_files(path, warnings), options).items():
                    files |= dict.fromkeys(group, (path, kind))
                    named += len(group)
                    found = (_probe(file, kind, options) for file in group)
                    probes[path, kind] = list(islice(filter(None, found), _PROBED_FILES))
            except InputError as error:
                problems.add(str(error))
    everything = [probe for group in probes.values() for probe in group]
    if not files:
        raise InputError(f"{', '.join(map(str, paths)) or 'The corpus'}: is empty. Give files that hold text.")
    with_ids = {key for key, group in probes.items() if any(probe.id_column for probe in group)}
    id_column = next((probe.id_column for probe in everything if probe.id_column), "id")
    schema = _schema(paths, everything)
    unique = {file.location: file for file in files}
    if len(unique) < named:
        warnings.append(f"{named - len(unique):,} corpus files are named more than once, and are read once.")
    if len(kinds := {kind for _, kind in probes}) > 1 and kinds & {"line", "file"}:
        plain = [file.location.name for file, (_, kind) in files.items() if kind in ("line", "file")]
        warnings.append(f"Beside its tables, the corpus has files read as plain text: {some(plain)}.")
    root = _common_folder({file.root for file in files})
    whole_files = [
        Piece(
            file,
            place.uri[len(root) :].lstrip("/"),
            files[file][1],
            files[file] not in with_ids,
            schema,
            options,
            file.size,
        )
        for place, file in unique.items()
    ]
    return Corpus(list(unique), warnings, id_column, schema, whole_files)


def _common_folder(roots: set[Location]) -> str:
    levels = zip(*(root.uri.split("/") for root in roots), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _by_format(files: list[DataFile], options: ReadOptions) -> dict[str, list[DataFile]]:
    """The files that are not empty. Only the first of each suffix is opened, as there may be millions."""
    kinds: dict[str, str] = {}
    groups: dict[str, list[DataFile]] = {}
    for file in (file for file in files if file.size or options.documents == "file"):
        suffix = suffix_of(file.location).lstrip("0123456789")
        if suffix not in kinds:
            kinds[suffix] = format_of(file.location, options)
        groups.setdefault(kinds[suffix], []).append(file)
    return groups


def _probe(file: DataFile, kind: str, options: ReadOptions) -> _Probe | None:
    """None if the file has no records to judge by."""
    if kind == "parquet":
        with open_parquet(file.location) as parquet:
            types = {field.name: field.type for field in parquet.schema_arrow}
        id_column, text, _ = choose_columns(file, types, options)
        id_type = _id_type(types.get(id_column, pa.string()))
        return _Probe(id_column, id_type, text_type(file.location, text, types.get(text, pa.string())))
    if kind in ("sheet", "line", "file"):
        columns = open_sheet(file.location, options).columns if kind == "sheet" else [options.text_column]
        return _Probe(choose_columns(file, columns, options)[0], pa.string(), pa.string()) if columns else None
    first = list(islice(read_records(file.location, kind, options), _PROBED_RECORDS))
    if not (records := [fields for _, fields in first if isinstance(fields, dict)]):
        if first and not options.skip_malformed:
            raise InputError(f"{file.location}, line {first[0][0]}: {first[0][1]}")
        return None
    id_column, text, _ = choose_columns(file, {name: None for record in records for name in record}, options)
    ids = [value for record in records if (value := record.get(id_column or "")) is not None]
    whole = id_column and ids and all(type(value) is int and -(2**63) <= value < 2**63 for value in ids)
    texts = (value for record in records if isinstance(value := record.get(text or ""), str | list))
    shapes = (pa.string() if isinstance(value, str) else pa.list_(pa.string()) for value in texts)
    return _Probe(id_column, pa.int64() if whole else pa.string(), next(shapes, None))


def _id_type(kind: pa.DataType) -> pa.DataType:
    """The source's type, or the nearest that Spark has."""
    if pa.types.is_dictionary(kind):
        return _id_type(kind.value_type)
    if pa.types.is_unsigned_integer(kind):
        return pa.decimal128(20, 0) if kind == pa.uint64() else pa.int64()
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    if kind in (pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    return pa.binary() if kind in (pa.large_binary(), pa.uuid()) or pa.types.is_fixed_size_binary(kind) else kind


def _schema(paths: Sequence[Location], probes: list[_Probe]) -> pa.Schema:
    id_types = {probe.id_type for probe in probes}
    if len(id_types) != 1:
        id_types = {pa.int64() if id_types and all(map(pa.types.is_integer, id_types)) else pa.string()}
    text_types = {probe.text_type for probe in probes if probe.text_type} or {pa.string()}
    if len(text_types) > 1:
        raise InputError(f"{', '.join(map(str, paths))}: some files hold text and others tokens. Use one form for all.")
    return pa.schema({"id": id_types.pop(), "text": text_types.pop(), "topic": pa.string(), "skipped": pa.bool_()})


def _divide(whole: Piece, numbered: bool) -> Iterator[Piece]:
    file = whole.file.location
    if whole.size <= PIECE_BYTES or is_compressed(file):
        yield whole
    elif whole.kind == "parquet":
        yield from _row_group_pieces(whole)
    elif whole.kind in ("line", "json") and "a\n".encode(whole.options.encoding).endswith(b"a\n"):
        before = 0
        for start, end in pairwise(_line_starts(file, whole.size)):
            yield replace(whole, size=end - start, span=(start, end), before=before if numbered else None)
            if numbered and end < whole.size:
                before += count_lines(file, (start, end))
    else:
        yield whole


def _line_starts(file: Location, size: int) -> Iterator[int]:
    start = 0
    while start < size:
        yield start
        if (start := start + PIECE_BYTES) < size:
            with open_bytes(file, (start, size)) as stream:
                rest = stream.readline(MAX_RECORD_CHARACTERS)
            start = start + len(rest) if rest.endswith(b"\n") else size
    yield size


def _row_group_pieces(whole: Piece) -> Iterator[Piece]:
    with open_parquet(whole.file.location) as parquet:
        groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    first = before = size = rows = 0
    for end, group in enumerate(groups, 1):
        size += sum(group.column(at).total_compressed_size for at in range(group.num_columns))
        rows += group.num_rows
        if size >= PIECE_BYTES or end == len(groups):
            yield replace(whole, size=size, span=(first, end), before=before)
            first, before, size = end, rows, 0
