"""Reading named columns from CSV, TSV and Parquet files alike, each row with its place."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.guarding import unguarded
from senselib.readers.files.listing import DataFile
from senselib.readers.files.sheets import Row, Sheet, has_columns
from senselib.readers.files.streams import is_parquet, open_parquet
from senselib.readers.limits import MAX_LISTED_PROBLEMS
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.storage import Location

_BATCH_ROWS = 2**16
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_MARKDOWN_RULE = re.compile(r"\s*(:?-{3,}+:?\s*)+")


def check_roles(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [role for role in given if role not in known]:
        raise InputError(f"--network-column: {some(unknown)} is no role in this network. Use {', '.join(known)}.")


@dataclass
class TableReader:
    """Gives tables with a string column for each role, null where blank, plus `file` and `place` for messages."""

    files: Sequence[DataFile]
    options: ReadOptions
    roles: Mapping[str, Sequence[str]]  # each with the other names that its column may have
    required: Sequence[str]
    warnings: list[str]
    numeric: Sequence[str] = ()  # roles given as float64 instead, each finite and not negative
    whole: bool = False  # whether those numbers must be whole
    named: Mapping[str, str] = field(default_factory=dict)  # the headers that the user gave for some roles
    lists: set[str] = field(default_factory=set)  # roles found to be Parquet lists, which are joined with "|"
    unused: list[str] = field(default_factory=list)  # columns of the file last opened
    _units: dict[int, str] = field(default_factory=dict)

    def tables(self, rows: int, problems: Problems) -> Iterator[pa.Table]:
        """Tables of about `rows` rows, which may span files."""
        held: list[pa.Table] = []
        for index in range(len(self.files)):
            for table in self._read(index, problems):
                held.append(table)
                if sum(map(len, held)) >= rows:
                    yield pa.concat_tables(held, promote_options="default")
                    held = []
        if held:
            yield pa.concat_tables(held, promote_options="default")

    def where(self, table: pa.Table, row: int) -> str:
        index = table["file"][row].as_py()
        return f"{self.files[index].location}, {self._units[index]} {table['place'][row].as_py()}"

    def report(self, table: pa.Table, faulty: pa.Array, role: str, problem: str, problems: Problems) -> None:
        """Add a problem for each faulty row. `{}` in it stands for the value."""
        for row in np.flatnonzero(faulty.fill_null(False))[: MAX_LISTED_PROBLEMS + 1].tolist():
            problems.add(f"{self.where(table, row)}: {role} {problem.format(quote(table[role][row].as_py()))}")

    def known_names(self) -> list[str]:
        return [name for role in self.roles for name in self._names(role)]

    def is_header(self, cells: list[str]) -> bool:
        return has_columns(*map(self._names, self.required))(cells)

    def find_columns(self, file: Location, columns: list[str]) -> dict[str, str | None]:
        """The column of each role."""
        chosen = self.named_columns(file, columns)
        free = [name for name in columns if name not in chosen.values()]
        chosen = {role: chosen.get(role) or find_column(file, free, *self._names(role)) for role in self.roles}
        for role in self.required:
            if chosen[role] is None:
                raise missing_column(file, role, columns, f"It needs {' and '.join(self.required)}.")
        self.warn_of_unused(file, columns, chosen)
        return chosen

    def named_columns(self, file: Location, columns: list[str]) -> dict[str, str | None]:
        chosen = {role: find_column(file, columns, header) for role, header in self.named.items()}
        for role, header in self.named.items():
            if chosen[role] is None:
                raise missing_column(file, header, columns, f"Correct --network-column {role}={header}.")
        return chosen

    def warn_of_unused(self, file: Location, columns: list[str], chosen: dict[str, str | None]) -> None:
        self.unused = [name for name in columns if name not in chosen.values()]
        if self.unused:
            warning = f"ignored columns {some(self.unused)}. Known are {', '.join(self.roles)}."
            # Of a table's many parts, only the first is named.
            if not any(earlier.endswith(warning) for earlier in self.warnings):
                self.warnings.append(f"{file}: {warning}")

    def _names(self, role: str) -> Sequence[str]:
        return [self.named[role]] if role in self.named else [role, *self.roles[role]]

    def _choose(self, file: DataFile, own: list[str]) -> dict[str, str | None]:
        columns = [name for name in own if name] + [name for name in file.partition_values() if name not in own]
        return self.find_columns(file.location, columns)

    def _read(self, index: int, problems: Problems) -> Iterator[pa.Table]:
        file = self.files[index]
        if is_parquet(file.location):
            self._units[index] = "row"
            with open_parquet(file.location) as parquet:
                chosen = self._choose(file, own := parquet.schema_arrow.names)
                done = 0
                for batch in parquet.iter_batches(_BATCH_ROWS, columns=[n for n in own if n in chosen.values()]):
                    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                    yield self._table(index, chosen, columns, np.arange(len(batch)) + done + 1, ",", problems)
                    done += len(batch)
        elif file.size or len(self.files) == 1:
            self._units[index] = "line"
            sheet = Sheet(file.location, self.options, self.known_names(), self.is_header)
            chosen = self._choose(file, sheet.columns)
            rows = _without_markdown(sheet.rows(pad=True, used=chosen.values()))
            while block := list(islice(rows, _BATCH_ROWS)):
                for number, problem in (row for row in block if isinstance(row[1], str)):
                    problems.add(f"{file.location}, line {number}: {problem}")
                if good := [row for row in block if not isinstance(row[1], str)]:
                    places, cells = zip(*good, strict=True)
                    columns = dict(zip(sheet.columns, map(_as_meant, zip(*cells, strict=True)), strict=True))
                    yield self._table(index, chosen, columns, np.array(places), sheet.separator, problems)
            self.warnings += [warning for warning in sheet.warnings if warning not in self.warnings]

    def _table(
        self, index: int, chosen: dict, columns: dict, places: np.ndarray, separator: str, problems: Problems
    ) -> pa.Table:
        file = self.files[index]
        table = pa.table({"file": np.full(len(places), index, np.int32), "place": places})
        for role, name in chosen.items():
            column = columns.get(name)
            if column is None:
                column = pa.repeat(pa.scalar(file.partition_values().get(name), pa.string()), len(places))
            if role not in self.numeric or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
                try:
                    column = pc.utf8_trim_whitespace(column.cast(pa.string()))
                except pa.ArrowException:
                    if not pa.types.is_list(column.type):
                        raise InputError(f"{file.location}: column {name!r} is {column.type}. Make it text.") from None
                    self.lists.add(role)
                    column = pc.binary_join(column.cast(pa.list_(pa.string())), "|")
                column = pc.if_else(pc.equal(column, ""), pa.scalar(None, pa.string()), column)
            table = table.append_column(role, column)
            if role in self.required:
                self.report(table, column.is_null(), role, "is empty. Fill it in, or remove the row.", problems)
            if role in self.numeric:
                table = table.set_column(table.num_columns - 1, role, self._numbers(table, role, separator, problems))
        return table

    def _numbers(self, table: pa.Table, role: str, separator: str, problems: Problems) -> pa.ChunkedArray:
        column = table[role]
        if column.type == pa.string():
            # Semicolons between cells mean that the comma is the decimal mark.
            marks = "[.,]" if self.whole else "," if separator != ";" else None
            if marks:
                unclear = pc.match_substring_regex(column, rf"^[1-9]\d?\d?{marks}\d\d\d$")
                self.report(table, unclear, role, "{} could be thousands or a fraction. Write it plainly.", problems)
                column = pc.if_else(unclear, None, column)
            column = pc.replace_substring(column, ",", ".")
            valid = pc.match_substring_regex(column, _NUMBER)
            self.report(table, pc.invert(valid), role, "{} is not a plain number such as 1250.5.", problems)
            column = pc.if_else(valid, column, None)
        column = column.cast(pa.float64(), safe=False)
        valid = pc.and_(pc.greater_equal(column, 0), pc.less(column, 2.0**63))
        if self.whole:
            column = pc.if_else(pc.is_nan(column), None, column)  # how pandas stores a missing integer
            valid = pc.and_(valid, pc.equal(pc.floor(column), column))
        kind = "a whole" if self.whole else "a finite"
        self.report(table, pc.invert(valid), role, f"{{}} must be {kind} number, 0 or more.", problems)
        return pc.if_else(valid, column, None)


def _without_markdown(rows: Iterator[Row]) -> Iterator[Row]:
    """A table pasted from a page may have a rule under its header, and end with the fence around it."""
    for at, (number, cells) in enumerate(rows):
        if isinstance(cells, list) and cells[0].startswith(("```", "~~~")) and not "".join(cells).strip("`~ "):
            if after := next(rows, None):
                yield after[0], f"follows the Markdown fence on line {number}. Remove the fence and all but the table."
            return
        if at or isinstance(cells, str) or not _MARKDOWN_RULE.fullmatch(" ".join(cells)):
            yield number, cells


def _as_meant(cells: Sequence[str]) -> pa.Array:
    """Without the apostrophes that kept a spreadsheet from running or changing cells."""
    return pa.array(list(map(unguarded, cells)) if "'" in "".join(cells) else cells)
