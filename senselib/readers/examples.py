"""Tables of labelled mentions: what `build --examples` learns from and `evaluate links` scores against."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.annotations import Annotated, belongs_to_brat, read_annotated
from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.delimited import Row
from senselib.readers.files.guarding import unguarded
from senselib.readers.files.listing import DataFile, list_files
from senselib.readers.files.sheets import Sheet
from senselib.readers.files.streams import is_parquet, open_parquet
from senselib.readers.offsets import Span, miscounted, span_problem
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote
from senselib.readers.verdicts import SAID, concept_meant, has_verdicts, judged, look_up, verdict_meant, word_of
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
        "verdict": pa.string(),  # as it was written; null if the sheet has no verdicts
        "reviewed": pa.bool_(),  # its sheet holds chosen mentions, so it is never complete
        "exported": pa.bool_(),  # by a labelling tool
    }
)
STRINGS = pa.schema(dict.fromkeys(("text", "concept_id", "place"), pa.string()))
SUBJECTS = pa.schema(dict.fromkeys(("id", "concept_id", "place"), pa.string()))
AUDIT = "audit"  # the column that marks a sheet of `review` as drawn at random
_REQUIRED = ("start", "end", "concept_id")
_LAYOUT = (
    "Examples have the columns id (or text), start, end and concept_id; for whole strings, text and concept_id; "
    "and for a document's subjects, id and concept_id."
)
# A table with any of these is of mentions, so it must have offsets.
_OF_MENTIONS = ("start", "end", "begin", "stop", "offset", "span", "token", "mention", "start_char", "start_offset")
_LONGEST_STRING = 1_000
_STRAYS = 0.003  # with a larger share of unknown concepts, the labels are likely of another taxonomy
# pandas writes 12.0, and R 1e+05. 12.000 could as well be twelve thousand.
_OFFSET = re.compile(r"([0-9]{1,9}|[0-9][eE]\+0[0-8])(?:[.,]00?)?")
# What programs write for a value that they lack, or could not compute.
_MISSING = re.compile(r"#.*|n/?a|<na>|nan|null|none|\\N", re.IGNORECASE)

Example = dict[str, Any]  # a row of EXAMPLES


@dataclass
class Examples:
    files: list[Location]
    warnings: list[str]
    table: pa.Table  # of mentions
    strings: pa.Table = field(default_factory=STRINGS.empty_table)  # those that are labelled whole
    subjects: pa.Table = field(default_factory=SUBJECTS.empty_table)
    picked: bool = False  # some rows were chosen for their doubt, so they are no random sample

    @property
    def named(self) -> pa.Table:
        """The id and place of each row that names a document."""
        rows = pa.concat_tables(table.select(["id", "place"]) for table in (self.table, self.subjects))
        return rows.filter(rows["id"].is_valid())


def read_examples(path: Location, options: ReadOptions) -> Examples:
    """Other columns are passed over, so that the output of `link` and a sheet from `review` are examples too."""
    warnings: list[str] = []
    examples: list[Example] = []
    files, options, is_empty = list_files(path, warnings), options.for_input("examples"), True
    locations, picked = {file.location for file in files}, False
    with Problems() as problems:
        for file in (file for file in files if not belongs_to_brat(file.location, locations)):
            if (annotated := read_annotated(file.location, options)) is not None:
                examples += _exported(file.location, annotated, problems, warnings)
            elif rows := list(_rows(file, options, problems, warnings)):
                examples += _examples_of(file.location, rows, problems, warnings)
                is_empty, picked = False, picked or ("candidates" in rows[0][1] and AUDIT not in rows[0][1])
    if is_empty and not examples:
        raise InputError(" ".join([f"{path}: holds no examples.", *warnings[-1:], _LAYOUT]))
    mentions = pa.Table.from_pylist([row for row in examples if "start" in row], EXAMPLES)
    strings = pa.Table.from_pylist([row for row in examples if "start" not in row and "text" in row], STRINGS)
    subjects = pa.Table.from_pylist([row for row in examples if "text" not in row], SUBJECTS)
    return Examples([file.location for file in files], warnings, mentions, strings, subjects, picked)


def _exported(file: Location, annotated: list[Annotated], problems: Problems, warnings: list[str]) -> Iterator[Example]:
    for place, text, labels in annotated:
        for label in filter(None, labels):
            row = label._asdict() | {"text": text, "place": f"{place}, offset {label.start}"}
            if 0 <= label.start < label.end <= len(text):
                yield row | {"reviewed": False, "exported": True}
            else:
                problems.add(f"{row['place']}: the span ends at {label.end}, in a text of {len(text):,} characters.")
    if unread := sum(one.labels.count(None) for one in annotated):
        warnings.append(f"{file}: {unread:,} spans are left out, as they are in parts, unconfirmed or of no concept.")


def _examples_of(
    file: Location, rows: list[tuple[str, dict[str, Any]]], problems: Problems, warnings: list[str]
) -> Iterator[Example]:
    """Of a sheet with verdicts, only the rows that a person answered."""
    roles, is_judged, unanswered = rows[0][1].keys(), has_verdicts([cells for _, cells in rows]), 0
    for place, cells in rows:
        try:
            if answered := judged(cells) if is_judged else cells:
                verdict, reviewed = answered["verdict"] if is_judged else None, is_judged or "candidates" in roles
                yield _example(answered) | {"place": place, "verdict": verdict, "reviewed": reviewed}
            else:
                unanswered += 1
        except ValueError as error:
            problems.add(f"{place}: {error}")
    if unanswered == len(rows) or (unanswered and SAID not in roles):
        warnings.append(f"{file}: rows with no verdict teach nothing, which is {unanswered:,} of its {len(rows):,}.")
    if "verdict" in roles and not is_judged:
        warnings.append(f"{file}: `review` wrote it without verdicts, so every row counts, whatever its verdict.")


def as_ids(column: pa.Array | pa.ChunkedArray) -> list[str | None]:
    """Ids of any type as text, which is how examples name documents."""
    if pa.types.is_binary(column.type):
        return [None if value is None else value.hex() for value in column.to_pylist()]
    return column.cast(pa.string()).to_pylist()


def _choose(file: Location, columns: list[str], options: ReadOptions) -> dict[str, str]:
    """The column of each role that the file has."""
    roles = [*_REQUIRED, "token", SAID, "verdict", "candidates", AUDIT]
    chosen = {role: find_column(file, columns, role) for role in roles}
    chosen["label"] = chosen[SAID] and find_column(file, columns, "label")
    chosen["id"] = find_column(file, columns, options.id_column or "id", "id")
    chosen["text"] = find_column(file, columns, "text", options.text_column)
    if chosen["verdict"] and not chosen["start"] and find_column(file, columns, "term"):
        raise InputError(f"{file}: has verdicts on terms, which are rules. Give it as --rules.")
    is_whole = (chosen["text"] or chosen["id"]) and not any(find_column(file, columns, name) for name in _OF_MENTIONS)
    for role in ["concept_id"] if is_whole else _REQUIRED if chosen["text"] else ("id", *_REQUIRED):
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
            names = [field.name for field in parquet.schema_arrow if not pa.types.is_nested(field.type)]
            chosen = _choose(location, list(dict.fromkeys([*names, *constants])), options)
            table = parquet.read([name for name in names if name in chosen.values()])
            columns = {name: [value] * len(table) for name, value in constants.items()}
            columns |= {name: as_ids(table[name]) for name in table.column_names}
        for row in range(len(table)):
            yield f"{location}, row {row + 1}", {role: columns[name][row] for role, name in chosen.items()}
    elif file.size:
        sheet = _SheetOfAnswers(
            location,
            options,
            [*_REQUIRED, "id", "text"],
            required=[["concept_id"], ["start", "text", options.id_column or "id"]],
        )
        at = {role: sheet.columns.index(name) for role, name in _choose(location, sheet.columns, options).items()}
        used = [sheet.columns[column] for role, column in at.items() if role not in ("label", "candidates")]
        for number, cells in sheet.rows(pad=True, used=used):
            place = f"{location}, line {number}"
            if isinstance(cells, str):
                problems.add(f"{place}: {cells}")
            else:
                yield place, {role: _as_meant(cells[column], role) for role, column in at.items()}
        warnings += sheet.warnings


class _SheetOfAnswers(Sheet):
    """Cells may be missing at the end of a row, but not that of `concept_id`, where an empty one is an answer."""

    def _body(self, used: Collection[str | None]) -> Iterator[Row]:
        answer = self.columns.index(str(find_column(self.file, self.columns, "concept_id")))
        for number, cells in super()._body(used):
            if not isinstance(cells, str) and len(cells) <= answer and "".join(cells).strip():
                yield number, f"ends before concept_id. Add an id or, for none, an empty cell after {self.separator!r}."
            else:
                yield number, cells


def _as_meant(cell: str, role: str) -> str:
    """Without padding, or the apostrophe that kept a spreadsheet from running it. Offsets count all of a text."""
    return cell if role == "text" else unguarded(cell.strip())


def _example(cells: Mapping[str, Any]) -> Example:
    if "start" not in cells and "text" not in cells:
        if not (cells["id"] and cells["concept_id"]):
            raise ValueError("a document's subject needs both an id and a concept_id.")
        return {"id": cells["id"], "concept_id": cells["concept_id"]}
    if "start" not in cells:
        if not 0 < len(text := (cells["text"] or "").strip()) <= _LONGEST_STRING:
            raise ValueError(f"with no offsets, the text must be a name of 1 to {_LONGEST_STRING:,} characters.")
        return {"text": text, "concept_id": cells["concept_id"] or None}
    example: Example = {role: cells.get(role) or None for role in ("id", "text", "token", *_REQUIRED)}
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


def with_concept_ids(
    examples: Examples, labels: Iterable[tuple[str, str]], obsolete: Collection[str] = frozenset()
) -> Examples:
    """With an id in place of each label that stands for one. `labels` pairs each label with its concept."""
    tables = [table.to_pylist() for table in (examples.table, examples.strings, examples.subjects)]
    names = {row.get("verdict") or row["concept_id"] for rows in tables for row in rows} - {None}
    ids, by_label = look_up(names, labels)
    prefixed = defaultdict(list)
    for concept in ids if any(row["exported"] for row in tables[0]) else ():
        prefixed[concept.partition(":")[2]].append(concept)

    def meant(row: Example) -> list[str | None]:
        if (concept := row["concept_id"]) not in ids and concept in obsolete:
            raise ValueError(f"the concept {quote(concept)} is obsolete. Give its successor, or delete the row.")
        if row.get("verdict"):
            concept = verdict_meant(row["verdict"], concept, ids, by_label)
        if not concept or concept in ids:
            return [concept]
        if _MISSING.fullmatch(concept):
            raise ValueError(
                f"concept_id {quote(concept)} looks like a missing value. Give an id, empty the cell if no "
                "concept is meant, or delete the row."
            )
        listed = [one.strip() for one in concept.split("|")]
        if row.get("exported"):  # its labels may be kinds of entity, such as DISEASE, which are no concept's name
            return [_as_listed(one, ids, prefixed) for one in listed]
        return [concept_meant(concept, ids, by_label)] if by_label.get(word_of(concept)) else [*listed]

    resolved: list[list[Example]] = [[], [], []]
    with Problems() as problems:
        for rows, kept in zip(tables, resolved, strict=True):
            for row in rows:
                try:
                    kept += [row | {"concept_id": concept} for concept in meant(row)]
                except ValueError as error:
                    problems.add(f"{row['place']}: {error}")
    table, strings, subjects = map(pa.Table.from_pylist, resolved, (EXAMPLES, STRINGS, SUBJECTS))
    return replace(examples, table=table, strings=strings, subjects=subjects)


def _as_listed(concept: str, ids: Container[str], prefixed: Mapping[str, list[str]]) -> str:
    """Tools add a vocabulary's name before an id, or leave it off: D003920 and MESH:D003920 are one."""
    with_prefix = prefixed.get(concept, [])
    forms = concept, concept.partition(":")[2], *(with_prefix if len(with_prefix) == 1 else ())
    return next((form for form in forms if form in ids), concept)


def without_strays(examples: Examples, ids: pa.ChunkedArray) -> Examples:
    """A large set that was labelled by another version of the taxonomy has a few concepts that this one lacks."""
    is_known = pc.field("concept_id").is_null() | pc.field("concept_id").isin(ids)
    tables = examples.table, examples.strings, examples.subjects
    strays = [place for table in tables for place in table.filter(~is_known)["place"].to_pylist()]
    if not 0 < len(strays) <= _STRAYS * sum(map(len, tables)):
        return examples
    warning = (
        f"{len(strays):,} examples are left out, since the taxonomy lacks their concepts: {'; '.join(strays[:5])}."
    )
    table, strings, subjects = (table.filter(is_known) for table in tables)
    return replace(examples, warnings=[*examples.warnings, warning], table=table, strings=strings, subjects=subjects)


def _problem(example: Example, document: str | None, concepts: Container[str] | None) -> str | None:
    """What is wrong with an example, given the text that its id names, if any. None for `concepts` allows all."""
    if (text := example["text"] or document) is None:
        problem = f"the corpus has no document {quote(example['id'])}. Check --corpus and --id-column"
        return f"{example['place']}: {problem}, or remove the id column if the rows hold their own text."
    if misplaced := span_problem(_span(example, text)):
        return f"{example['place']}: {misplaced}"
    return _unknown_concept(example, concepts)


def _unknown_concept(example: Example, concepts: Container[str] | None) -> str | None:
    if concepts is None or (concept := example["concept_id"]) is None or concept in concepts:
        return None
    return f"{example['place']}: the taxonomy has no concept {quote(concept)}. Give one of its ids, or delete the row."


def _span(example: Example, text: str) -> Span:
    return Span(text, example["start"], example["end"], example["token"])


def _contradictions(examples: Examples, documents: Mapping[str, str] | None = None) -> Iterator[str]:
    """A problem for each example that gives a mention another concept than an earlier one did.

    A model knows a document by its text, so copies of one are one document.
    """
    first: dict[tuple, Example] = {}
    for example in examples.table.to_pylist():
        text = example["text"] or (documents or {}).get(example["id"])
        other = first.setdefault((text, None if text else example["id"], example["start"], example["end"]), example)
        # One file may give one document's mention several concepts, unless it holds verdicts.
        sources = {(row["place"].rpartition(", ")[0], row["id"], bool(row["concept_id"])) for row in (example, other)}
        is_listing = len(sources) == 1 and (not example["reviewed"] or example["place"] == other["place"])
        if other["concept_id"] != example["concept_id"] and not is_listing:
            this, that = (quote(row["concept_id"]) if row["concept_id"] else "none" for row in (example, other))
            copy = "" if other["id"] == example["id"] else ", in a copy of the same text"
            problem = f"labels as {this} the mention that {other['place']} labels as {that}{copy}. Keep one."
            yield f"{example['place']}: {problem}"


def check_examples(examples: Examples, documents: Mapping[str, str] | None, concepts: Container[str] | None) -> None:
    """Raise the problems of all the examples together. `documents` has the text of each id, once the corpus is read."""
    by_file = defaultdict(list)
    with Problems() as problems:
        for example in examples.table.to_pylist():
            if text := example["text"] or (documents or {}).get(example["id"]):
                by_file[example["place"].rpartition(", ")[0]].append((example, _span(example, text)))
            elif documents is not None:
                problems.add(str(_problem(example, text, concepts)))
            elif problem := _unknown_concept(example, concepts):
                problems.add(problem)
        for rows in by_file.values():
            causes = miscounted([span for _, span in rows])
            for at, (example, span) in enumerate(rows):
                if at in causes:
                    problems.add(f"{example['place']}: {causes[at]}")
                elif problem := _problem(example, span.text, concepts):
                    problems.add(problem)
        for problem in _contradictions(examples, documents):
            problems.add(problem)
        for row in [*examples.strings.to_pylist(), *examples.subjects.to_pylist()]:
            if "id" in row and documents is not None and row["id"] not in documents:
                problems.add(str(_problem(row | {"text": None}, None, concepts)))
            elif problem := _unknown_concept(row, concepts):
                problems.add(problem)


def check_named_documents(examples: Examples, found: Iterable[tuple[str, str]]) -> None:
    """Refuse examples that do not fit the id and text of each document `found` for them."""
    documents: dict[str, str] = {}
    with Problems() as problems:
        for name, text in found:
            if documents.setdefault(name, text) != text:
                place = examples.named["place"][pc.index(examples.named["id"], name).as_py()]
                problems.add(f"{place}: several documents have the id {quote(name)}. Name a unique --id-column.")
    check_examples(examples, documents, None)
