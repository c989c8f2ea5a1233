"""Lines of CSV or TSV as rows of cells. The `csv` module splits them; a broken row costs no other."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

SEPARATORS = ",;\t|"
ONE_COLUMN = "\x1f"  # under a header of one name, a comma is part of the value

Row = tuple[int, list[str] | str]  # the line it starts on, and its cells or what is wrong with it

_LONE_QUOTE = re.compile(r'[^\t"\\]"[^\t"\r\n]')  # a program that quotes would have escaped it
_AMBIGUOUS = "a quote opens here and closes on line {}, yet each line between is a whole row. Save the file as CSV."


def first_rows(lines: list[str], separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first and last line, and its cells, to look for the header in."""
    reader = csv.reader((line[:100_000] for line in lines), delimiter=separator, skipinitialspace=True)
    done = 0
    for cells in reader:
        yield done + 1, reader.line_num, cells
        done = reader.line_num


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int
    spaced: bool  # a space follows each separator
    backslashes: bool = False  # Spark writes \" inside quotes where others write ""
    bare_quotes: bool = False  # many programs write TSV with no quoting, so a quotation mark may be only text
    unquoted: bool = False  # the first lines show that this is such a file

    @classmethod
    def of(cls, lines: list[str], separator: str, width: int) -> "Dialect":
        """From the header's line and those below it."""
        best = cls(separator, width, bool(lines) and f"{separator} " in lines[0])
        if any('\\"' in line for line in lines):
            best = min(best, replace(best, backslashes=True), key=lambda dialect: dialect._misfits(lines))
        if separator != "\t":
            return best
        return replace(best, bare_quotes=True, unquoted=any(map(_LONE_QUOTE.search, lines)))

    def _misfits(self, lines: list[str]) -> int:
        rows = (cells for _, cells in self.split(lines, 1) if any(cells))
        return sum(isinstance(cells, str) or len(cells) != self.width for cells in rows)

    def split(self, lines: Iterable[str], number: int) -> Iterator[Row]:
        """`number` is that of the first line."""
        unread, taken, again = iter(lines), list[str](), deque[str]()

        def take() -> str:
            taken.append(line := again.popleft() if again else next(unread, ""))
            if self.backslashes and "\\" in line:
                line = self._doubled(line, inside_quotes=len(taken) > 1)
            # Spaces after the last closing quote of a row are no error.
            padded = line.endswith((" \n", " \r\n")) and len(taken) == 1 and line.count('"') % 2 == 0
            return line.rstrip() if padded and line.rstrip().endswith('"') else line

        while True:
            try:
                for cells in csv.reader(
                    iter(take, ""), delimiter=self.separator, skipinitialspace=self.spaced, strict=True
                ):
                    ambiguous = self.bare_quotes and len(taken) > 1 and self._are_rows(taken)
                    misfit = self.bare_quotes and len(cells) != self.width and self._are_rows(taken[:1])
                    if misfit or (ambiguous and self.unquoted):
                        break
                    yield number, _AMBIGUOUS.format(number + len(taken) - 1) if ambiguous else cells
                    number += len(taken)
                    taken.clear()
                else:
                    return
            except csv.Error as error:
                problem = f'the quoting is broken ({error}). Close each quoted value, and write " inside it as "".'
            yield number, taken[0].rstrip("\r\n").split("\t") if self.bare_quotes else problem
            # An open quote swallows the rows below it, which are good and must be read.
            again.extendleft(line for line in reversed(taken[1:]) if line)
            number += 1
            taken.clear()

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether each line is a whole row if quotation marks are only text."""
        return all(line.count(self.separator) == self.width - 1 for line in lines if line.strip())

    def _doubled(self, line: str, inside_quotes: bool) -> str:
        """Spark's escapes as the usual ones. The `csv` module's own `escapechar` would also act outside quotes."""
        if inside_quotes:
            return self._doubled(f'"{line}', inside_quotes=False)[1:]
        quoted = rf'(?:^|{re.escape(self.separator)} ?)"(?:[^"\\]++|\\.|"")*+"?'
        escapes = {'\\"': '""', "\\\\": "\\"}
        return re.sub(quoted, lambda value: re.sub(r'\\["\\]', lambda at: escapes[at[0]], value[0]), line, flags=re.S)
