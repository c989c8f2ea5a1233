"""Tables of labelled mentions: what `build --examples` learns from and `evaluate links` scores against."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.guarding import unguarded
from senselib.readers.files.listing import DataFile, list_files
from senselib.readers.files.sheets import Sheet
from senselib.readers.files.streams import is_parquet, open_parquet
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote
from senselib.storage import Location

EXAMPLES = pa.schema(
    {
        "id": pa.string(),  # null if the example has its own text
        "text": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "concept_id": pa.string(),  # null for none of the concepts
        "token": pa.string(),
        "place": pa.string(),
    }
)
_REQUIRED = ("start", "end", "concept_id")
_LAYOUT = "Examples have the columns id (or text), start, end and concept_id."
# pandas writes 12.0, and R 1e+05. 12.000 could as well be twelve thousand.
_OFFSET = re.compile(r"([0-9]{1,9}|[0-9][eE]\+0[0-8])(?:[.,]00?)?")

Example = dict[str, Any]  # a row of EXAMPLES


@dataclass
class Examples:
    files: list[Location]
    warnings: list[str]
    table: pa.Table


def read_examples(path: Location, options: ReadOptions) -> Examples:
    """Other columns are passed over, so that the output of `link` and a sheet from `review` are examples too."""
    warnings: list[str] = []
    files, options, rows = list_files(path, warnings), options.for_input("examples"), []
    with Problems() as problems:
        for file in files:
            for place, cells in _rows(file, options, problems, warnings):
                try:
                    rows.append(_example(cells) | {"place": place})
                except ValueError as error:
                    problems.add(f"{place}: {error}")
    if not rows:
        raise InputError(f"{path}: holds no examples. {_LAYOUT}")
    return Examples([file.location for file in files], warnings, pa.Table.from_pylist(rows, EXAMPLES))


def as_ids(column: pa.Array | pa.ChunkedArray) -> list[str | None]:
    """Ids of any type as text, which is how examples name documents."""
    if pa.types.is_binary(column.type):
        return [None if value is None else value.hex() for value in column.to_pylist()]
    return column.cast(pa.string()).to_pylist()


def _choose(file: Location, columns: list[str], options: ReadOptions) -> dict[str, str]:
    """The column of each role that the file has."""
    chosen = {role: find_column(file, columns, role) for role in (*_REQUIRED, "token")}
    chosen["id"] = find_column(file, columns, options.id_column or "id", "id")
    chosen["text"] = find_column(file, columns, "text", options.text_column)
    for role in _REQUIRED if chosen["text"] else ("id", *_REQUIRED):
        if not chosen[role]:
            raise missing_column(file, role, columns, _LAYOUT)
    return {role: column for role, column in chosen.items() if column}


def _rows(
    file: DataFile, options: ReadOptions, problems: Problems, warnings: list[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place, and its cells by role."""
    location = file.location
    if is_parquet(location):
        with open_parquet(location) as parquet:
            constants = file.partition_values()
            chosen = _choose(location, list(dict.fromkeys([*parquet.schema_arrow.names, *constants])), options)
            table = parquet.read([name for name in parquet.schema_arrow.names if name in chosen.values()])
            columns = {name: [value] * len(table) for name, value in constants.items()}
            columns |= {name: as_ids(table[name]) for name in table.column_names}
        for row in range(len(table)):
            yield f"{location}, row {row + 1}", {role: columns[name][row] for role, name in chosen.items()}
    elif file.size:
        sheet = Sheet(location, options, [*_REQUIRED, "id", "text"], required=[[name] for name in _REQUIRED])
        at = {role: sheet.columns.index(name) for role, name in _choose(location, sheet.columns, options).items()}
        for number, cells in sheet.rows(pad=True):
            place = f"{location}, line {number}"
            if isinstance(cells, str):
                problems.add(f"{place}: {cells}")
            else:
                yield place, {role: _as_meant(cells[column], role) for role, column in at.items()}
        warnings += sheet.warnings


def _as_meant(cell: str, role: str) -> str:
    """Without padding, or the apostrophe that kept a spreadsheet from running it. Offsets count all of a text."""
    return cell if role == "text" else unguarded(cell.strip())


def _example(cells: dict[str, Any]) -> Example:
    example: Example = {role: cell or None for role, cell in cells.items()}
    if example.get("id"):
        example["text"] = None
    elif not example.get("text"):
        raise ValueError("has neither an id nor a text. Fill one in, or remove the row.")
    for role in ("start", "end"):
        if not (offset := _OFFSET.fullmatch(example[role] or "")):
            raise ValueError(f"{role} {quote(example[role] or '')} is not an offset. Write a plain number, as in 1250.")
        example[role] = int(float(offset[1]))
    if example["start"] >= example["end"]:
        raise ValueError(f"end {example['end']} is not after start {example['start']}. The end is exclusive.")
    return example


def example_problem(example: Example, document: str | None, concepts: Container[str] | None) -> str | None:
    """What is wrong with an example, given the text that its id names, if any. None for `concepts` allows all."""
    text = example["text"] or document
    start, end, concept, token = (example[name] for name in ("start", "end", "concept_id", "token"))
    if text is None:
        problem = f"the corpus has no document {quote(example['id'])}. Check --corpus and --id-column"
        problem += ", or remove the id column if the rows hold their own text."
    elif concepts is not None and concept is not None and concept not in concepts:
        problem = f"the taxonomy has no concept {quote(concept)}. Give one of its ids, or no id for none."
    elif end > len(text):
        problem = f"end {end} is past the {len(text):,} characters of the text. Offsets count code points, not bytes."
    elif not text[start:end].strip():
        problem = f"the text from {start} to {end} is blank. Offsets count code points from 0."
    elif token is not None and _squeezed(token) != _squeezed(text[start:end]):
        problem = f"the text from {start} to {end} is {quote(text[start:end])}, not {quote(token)}."
        problem += " Offsets count code points from 0; correct them, or empty the token's cell."
    else:
        return None
    return f"{example['place']}: {problem}"


def _squeezed(token: str) -> str:
    """Spreadsheets change line ends, and write true as TRUE."""
    return "".join(token.split()).casefold()


def contradictions(examples: Examples) -> Iterator[str]:
    """A problem for each example that gives a mention another concept than an earlier one did."""
    first: dict[tuple, Example] = {}
    for example in examples.table.to_pylist():
        other = first.setdefault((example["id"], example["text"], example["start"], example["end"]), example)
        if other["concept_id"] != example["concept_id"]:
            this, that = (quote(row["concept_id"]) if row["concept_id"] else "none" for row in (example, other))
            yield f"{example['place']}: labels as {this} the mention that {other['place']} labels as {that}. Keep one."


def check_examples(examples: Examples, documents: Mapping[str, str], concepts: Container[str] | None) -> None:
    """Raise the problems of all the examples together. `documents` has the text of each id."""
    with Problems() as problems:
        for example in examples.table.to_pylist():
            if problem := example_problem(example, documents.get(example["id"]), concepts):
                problems.add(problem)
        for problem in contradictions(examples):
            problems.add(problem)
