"""CSV and TSV as spreadsheets save them: any usual separator, a title above the header, empty rows."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from senselib.readers.files.columns import column_key
from senselib.readers.files.streams import BAD_BYTES, bad_bytes_problem, marked_lines
from senselib.readers.limits import MAX_RECORD_CHARACTERS, MAX_TITLE_LINES
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

SHEET_SUFFIXES = ("csv", "tsv", "tab", "psv")

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # under a header of one name, a comma is part of the value
_SAMPLE_LINES = 500
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')

Row = tuple[int, list[str] | str]  # the line it starts on, and its cells or what is wrong with it


class Sheet:
    """A delimited file. Its header is the line that holds most of the `expected` column names."""

    def __init__(self, file: Location, options: ReadOptions, expected: Iterable[str]) -> None:
        csv.field_size_limit(MAX_RECORD_CHARACTERS)
        self.file, self._options = file, options
        lines = list(islice(marked_lines(file, options), _SAMPLE_LINES))
        keys = set(map(column_key, expected))
        self.separator, self._header_line = ",", 0
        header: list[str] = []
        best = (0, 0)
        for number, line in enumerate(lines[: MAX_TITLE_LINES + 1], 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
                named = keys.intersection(column_key(cell) for cell in cells if len(cell) < 200)
                # With no expected name in sight, the first line of several cells is the one to show in the error.
                score = len(named), min(sum(1 for cell in cells if cell.strip()), 2)
                if score > best:
                    best, header, self.separator, self._header_line = score, cells, separator, number
        self.columns = [cell.strip().replace(BAD_BYTES, "\ufffd") for cell in header]
        if len(header) == 1:
            self.separator = _ONE_COLUMN
        self._spaced = bool(header) and f"{self.separator} " in lines[self._header_line - 1]
        # Many programs write TSV with no quoting, where a leading quotation mark is only text. Spark escapes with \.
        styles = ["none"] * (self.separator == "\t") + ["doubled", "backslash"]
        self._quoting = min(styles, key=lambda style: self._misfits(lines[self._header_line :], style))

    def rows(self, pad: bool = False) -> Iterator[Row]:
        """The rows below the header that hold anything. With `pad`, cells may be missing at the end of a row."""
        width = len(self.columns)
        named = max((at + 1 for at, column in enumerate(self.columns) if column), default=0)
        lines = islice(marked_lines(self.file, self._options), self._header_line, None)
        for number, cells in self._split(lines, self._quoting):
            if isinstance(cells, str):
                yield number, cells
            elif not (joined := "".join(cells)).strip() or (width > 1 and cells == self.columns):
                continue
            elif BAD_BYTES in joined:
                yield number, bad_bytes_problem(" ".join(cells), self._options)
            elif len(cells) == width:
                yield number, cells
            elif "".join(cells[width:]).strip() or (len(cells) < named and not pad):
                problem = f"{quote(self.separator.join(cells))} has {len(cells)} cells, but the header has {width}."
                yield number, f"{problem} Put double quotes around a value that holds {self.separator!r} or a new line."
            else:
                yield number, (cells + [""] * width)[:width]

    def _split(self, lines: Iterable[str], quoting: str) -> Iterator[Row]:
        number = self._header_line + 1
        if quoting == "none":
            for at, line in enumerate(lines, number):
                yield at, [_unquote(cell) for cell in line.rstrip("\r\n").split("\t")]
            return
        unread, taken, again = iter(lines), list[str](), deque[str]()

        def take() -> str:
            taken.append(line := again.popleft() if again else next(unread, ""))
            # Spaces after the last closing quote of a row are no error.
            padded = line.endswith((" \n", " \r\n")) and len(taken) == 1 and line.count('"') % 2 == 0
            return line.rstrip() if padded and line.rstrip().endswith('"') else line

        escape = "\\" if quoting == "backslash" else None
        while True:
            reader = csv.reader(
                iter(take, ""), delimiter=self.separator, skipinitialspace=self._spaced, escapechar=escape, strict=True
            )
            try:
                for cells in reader:
                    yield number, cells
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                yield number, f'the quoting is broken ({error}). Close each quoted value, and write " inside it as "".'
            # An open quote swallows the rows below it, which are good and must be read.
            again.extendleft(line for line in reversed(taken[1:]) if line)
            number += 1
            taken.clear()

    def _misfits(self, lines: list[str], quoting: str) -> int:
        rows = (cells for _, cells in self._split(lines, quoting) if any(cells))
        return sum(isinstance(cells, str) or len(cells) != len(self.columns) for cells in rows)


def _unquote(cell: str) -> str:
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
