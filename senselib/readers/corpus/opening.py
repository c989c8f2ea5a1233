"""Opening a corpus: its files, and its columns and types."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.corpus.pieces import Piece, divide
from senselib.readers.corpus.probe import Probe, probe
from senselib.readers.corpus.records import TABLE_SUFFIXES
from senselib.readers.files.listing import DataFile, list_files
from senselib.readers.files.streams import suffix_of
from senselib.readers.options import ReadOptions, kept_names
from senselib.readers.problems import Problems, some
from senselib.storage import Location

_PROBED_FILES = 4  # of each table suffix, and of the rest, under each path, as there may be millions


@dataclass
class Corpus:
    files: list[Location]
    warnings: list[str]
    id_column: str  # the id's name in outputs
    schema: pa.Schema  # id, text, topic, skipped, and the kept columns
    versions: list[str]  # of its Delta tables, whose rows can change while their files do not
    _whole_files: list[Piece]

    def pieces(self, numbered: bool = True) -> list[Piece]:
        """Units of work, in order.

        A big file whose ids are made from line numbers is scanned once here. A caller with no use for those ids saves
        that with `numbered=False`, and gets nulls; line numbers in errors are exact either way.
        """
        return [piece for whole in self._whole_files for piece in divide(whole, numbered)]


def open_corpus(paths: Sequence[Location], options: ReadOptions) -> Corpus:
    warnings: list[str] = []
    named: list[DataFile] = []
    probes: list[Probe] = []
    with Problems() as problems:
        for path in paths:
            try:
                for group in _by_suffix(list_files(path, warnings, applies_delta=True), options):
                    named += group
                    probes += islice(filter(None, (probe(file, options, warnings) for file in group)), _PROBED_FILES)
            except InputError as error:
                problems.add(str(error))
    if not named:
        raise InputError(f"{', '.join(map(str, paths)) or 'The corpus'}: is empty. Give files that hold text.")
    files = {file.location: file for file in named}
    if len(files) < len(named):
        warnings.append(f"{len(named) - len(files):,} corpus files are named more than once, and are read once.")
    schema = _schema(paths, probes)
    for at, name in enumerate(kept_names(options.keep)):
        schema = schema.append(pa.field(name, _common_type({kind for one in probes for kind in one.kept_types[at]})))
    warnings += _mixtures(probes, schema)
    root = _common_folder({file.root for file in named})
    pieces = [
        Piece(file, at.uri.removeprefix(root).lstrip("/"), schema, options, file.size) for at, file in files.items()
    ]
    id_column = next((found.id_column for found in probes if found.id_column), "id")
    versions = sorted({file.delta.version for file in named if file.delta})
    return Corpus(list(files), warnings, id_column, schema, versions, pieces)


def _common_folder(roots: set[Location]) -> str:
    levels = zip(*(root.uri.split("/") for root in roots), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _by_suffix(files: list[DataFile], options: ReadOptions) -> list[list[DataFile]]:
    """The files that are not empty."""
    groups = defaultdict(list)
    for file in files:
        if file.size or options.documents == "file":
            suffix = suffix_of(file.location)
            groups[suffix if suffix in TABLE_SUFFIXES else ""].append(file)
    return list(groups.values())


def _schema(paths: Sequence[Location], probes: list[Probe]) -> pa.Schema:
    id_types = {found.id_type for found in probes}
    if len(id_types) != 1:
        id_types = {pa.int64() if id_types and all(map(pa.types.is_integer, id_types)) else pa.string()}
    text_types = {found.text_type for found in probes if found.text_type} or {pa.string()}
    if len(text_types) > 1:
        raise InputError(f"{', '.join(map(str, paths))}: some files hold text and others tokens. Use one form for all.")
    return pa.schema({"id": id_types.pop(), "text": text_types.pop(), "topic": pa.string(), "skipped": pa.bool_()})


def _common_type(kinds: set[pa.DataType]) -> pa.DataType:
    if len(kinds) == 1:
        return kinds.pop()
    if kinds and all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds):
        return pa.int64() if all(map(pa.types.is_integer, kinds)) else pa.float64()
    return pa.string()


def _mixtures(probes: list[Probe], schema: pa.Schema) -> Iterator[str]:
    plain = [found.file.name for found in probes if found.kind in ("line", "file")]
    if 0 < len(plain) < len(probes):
        yield f"Beside its tables, the corpus has files read as plain text, such as {some(plain)}."
    spelt = [found.file.name for found in probes if found.id_type != pa.string()]
    if spelt and schema[0].type == pa.string():
        yield f"The corpus's files differ in their ids, so those of {some(spelt)} are written as strings."
