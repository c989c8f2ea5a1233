"""A table as spreadsheets save it: CSV, TSV or a workbook, perhaps with a title above the header and empty rows."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from senselib.errors import InputError
from senselib.readers.files.columns import column_key
from senselib.readers.files.delimited import ONE_COLUMN, SEPARATORS, Dialect, Row, first_rows
from senselib.readers.files.streams import bad_bytes_problem, has_bad_bytes, marked_lines, readable, suffix_of
from senselib.readers.files.workbooks import WORKBOOK_SUFFIXES, Worksheet, read_workbook
from senselib.readers.limits import MAX_RECORD_CHARACTERS, MAX_TITLE_LINES
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

SHEET_SUFFIXES = ("csv", "tsv", "tab", "psv", *WORKBOOK_SUFFIXES)

IsHeader = Callable[[list[str]], bool]  # takes a row's cells, stripped

_SAMPLE_LINES = 500
_LONGEST_NAME = 200  # a longer cell is not worth comparing with the names of columns


def has_columns(*groups: Iterable[str]) -> IsHeader:
    """Whether a row holds a name from each group."""
    keys = [set(map(column_key, group)) for group in groups]
    return lambda cells: all(not group.isdisjoint(map(column_key, cells)) for group in keys)


@dataclass(frozen=True)
class _Candidate:
    """One of the first rows, as one separator splits it."""

    first_line: int
    last_line: int
    cells: list[str]
    separator: str

    @property
    def names(self) -> list[str]:
        return [cell.strip()[:_LONGEST_NAME] for cell in self.cells if cell.strip()]


class Sheet:
    """The header is the first row that is `required`: by default, one that holds any of the `known` names.

    `required` is a test of a row's cells, or groups of alternative names of which a header holds one each. If no row
    passes, `found` is false and `columns` is the likeliest header, for the caller's message.
    """

    def __init__(
        self,
        file: Location,
        options: ReadOptions,
        known: Iterable[str] = (),
        required: IsHeader | Sequence[Iterable[str]] | None = None,
    ) -> None:
        csv.field_size_limit(MAX_RECORD_CHARACTERS)
        self.file, self._options, self._known = file, options, set(map(column_key, known))
        self._is_header = required if callable(required) else has_columns(*required or [self._known])
        self.warnings: list[str] = []  # complete once `rows` has been read to its end
        self._worksheet = self._choose_worksheet() if suffix_of(file) in WORKBOOK_SUFFIXES else None
        if self._worksheet is None:
            lines = list(islice(marked_lines(file, options), _SAMPLE_LINES))
            rows = [_Candidate(*row, separator) for separator in SEPARATORS for row in first_rows(lines, separator)]
        else:
            lines, rows = [], _grid_rows(self._worksheet.grid)
        early = [row for row in rows if row.first_line <= MAX_TITLE_LINES + 1]
        header = self._find_header(early) or self._find_header(rows)  # a later one is found only to be refused
        self.found = header is not None
        if header:
            self._check_title(header, rows)
        else:
            header = min(rows, key=_likeliest_first, default=_Candidate(0, 0, [], ","))
        self.columns = [readable(cell.strip()) for cell in header.cells]
        self.separator = ONE_COLUMN if len(header.cells) == 1 else header.separator
        self._header_line = header.last_line
        self._dialect = Dialect.of(lines[header.first_line - 1 :], self.separator, len(self.columns))

    def rows(self, pad: bool = False, used: Collection[str | None] | None = None) -> Iterator[Row]:
        """The rows below the header that hold anything. With `pad`, cells may be missing at the end of a row.

        A workbook's cell that has no value, such as #N/A, is a problem in the `used` columns: by default, in all.
        """
        width = len(self.columns)
        named = max((at + 1 for at, column in enumerate(self.columns) if column), default=0)
        for number, cells in self._body(self.columns if used is None else used):
            if isinstance(cells, str):
                yield number, cells
            elif not (joined := "".join(cells)).strip():
                continue
            elif width > 1 and cells == self.columns:
                self._warn(f"{self.file}: rows that repeat the header are passed over.")
            elif has_bad_bytes(joined):
                yield number, bad_bytes_problem(" ".join(cells), self._options)
            elif len(cells) == width:
                yield number, cells
            elif "".join(cells[width:]).strip() or (len(cells) < named and not pad):
                problem = f"{quote(self.separator.join(cells))} has {len(cells)} cells, but the header has {width}."
                yield number, f"{problem} Put double quotes around a value that holds {self.separator!r} or a new line."
            else:
                yield number, (cells + [""] * width)[:width]

    def _body(self, used: Collection[str | None]) -> Iterator[Row]:
        if self._worksheet is not None:
            columns = [at for at, name in enumerate(self.columns) if name in used]
            return self._worksheet.rows_below(self._header_line, columns)
        lines = islice(marked_lines(self.file, self._options), self._header_line, None)
        return self._dialect.split(lines, self._header_line + 1)

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _choose_worksheet(self) -> Worksheet:
        sheets = {sheet.name: sheet for sheet in read_workbook(self.file)}
        fitting = [name for name, sheet in sheets.items() if self._find_header(_grid_rows(sheet.grid))]
        if len(fitting) > 1:
            raise InputError(f"{self.file}: sheets {some(fitting)} all have the columns. Keep one, or hide the others.")
        if fitting and (others := [name for name in sheets if name not in fitting]):
            self._warn(f"{self.file}: read sheet {quote(fitting[0])}, and passed over {some(others)}.")
        return sheets[fitting[0]] if fitting else next(iter(sheets.values()), Worksheet("", [], {}, []))

    def _known_names(self, row: _Candidate) -> int:
        return len(self._known.intersection(map(column_key, row.names)))

    def _find_header(self, rows: list[_Candidate]) -> _Candidate | None:
        fitting = [row for row in rows if row.names and self._is_header([c.strip()[:_LONGEST_NAME] for c in row.cells])]
        fitting.sort(key=lambda row: (row.first_line, -self._known_names(row), -len(row.cells)))
        if fitting and len(fitting[0].names) == 1:
            # A title of one word may be a column's name: "Text" above "id,text".
            title = fitting[0]
            for row in (row for row in fitting if self._known_names(row) > 1):
                between = (other for other in rows if title.last_line < other.first_line < row.first_line)
                if not any(other.names for other in between if other.separator == row.separator):
                    return row
        return fitting[0] if fitting else None

    def _check_title(self, header: _Candidate, rows: list[_Candidate]) -> None:
        """Refuse a header that may be a data row under another header, and name the lines above a true one."""
        above = [row for row in rows if row.first_line < header.first_line]
        for separator in SEPARATORS if len(header.cells) == 1 else header.separator:
            adjoining = takewhile(lambda row: row.names, (row for row in above[::-1] if row.separator == separator))
            as_wide = [row for row in adjoining if len(row.names) >= max(len(header.names), 2)]
            if as_wide and self._known_names(header) < 2:
                raise InputError(
                    f"{self.file}, line {as_wide[-1].first_line}: the columns {some(as_wide[-1].names, 40)} are not "
                    f"those needed, and line {header.first_line}, which has them, looks like data. Rename or name "
                    "the columns or, if that line is the header, leave an empty line above it."
                )
        if header.first_line > MAX_TITLE_LINES + 1:
            raise InputError(
                f"{self.file}, line {header.first_line}: this looks like the header, but at most {MAX_TITLE_LINES} "
                "lines may stand above one. Remove them."
            )
        if titles := [" ".join(row.names) for row in above if row.names and row.separator == header.separator]:
            self._warn(f"{self.file}: passed over {some(titles)}, above the header on line {header.first_line}.")


def _grid_rows(grid: list[list[str]]) -> list[_Candidate]:
    return [_Candidate(number, number, cells, ",") for number, cells in enumerate(grid[:_SAMPLE_LINES], 1)]


def _likeliest_first(row: _Candidate) -> tuple[bool, int, int, int]:
    """The first row of several cells."""
    return not row.names, -min(len(row.names), 2), row.first_line, -len(row.names)
