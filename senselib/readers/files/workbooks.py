"""The sheets of an Excel or OpenDocument workbook, as text."""

import datetime
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from zipfile import BadZipFile

from fastexcel import FastExcelError
from lxml import etree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from senselib.errors import InputError
from senselib.readers.files.delimited import Row
from senselib.readers.files.streams import whole_bytes
from senselib.readers.files.workbook_marks import Area, Cell, Marks, read_marks
from senselib.readers.limits import MAX_SHEET_CELLS
from senselib.readers.problems import quote
from senselib.storage import Location

WORKBOOK_SUFFIXES = ("xlsx", "xlsm", "xls", "xlsb", "ods")

_ROUNDED = "is a number of over 15 digits, and a workbook keeps only 15. Format the cell as text and type it again."


@dataclass
class Worksheet:
    name: str
    grid: list[list[str]]  # from cell A1
    faults: dict[Cell, str]  # why a cell, which is empty in the grid, has no value
    merged: list[Area]

    def rows_below(self, header_line: int, used: Collection[int]) -> Iterator[Row]:
        """A row with a fault in one of the `used` columns is a problem."""
        # A merged title or header is not data, and a row that is only the lower half of another is no row.
        firsts = {cell: area[0] for area in self.merged if area[0][0] >= header_line for cell in _cells(area)}
        for row, cells in enumerate(self.grid[header_line:], header_line):
            sources = [(row, column) for column in range(len(cells))]
            if firsts and any(cells):
                sources = [firsts.get(cell, cell) for cell in sources]
            if faulty := next((sources[column] for column in used if sources[column] in self.faults), None):
                yield row + 1, f"cell {_letters(faulty[1])}{faulty[0] + 1} {self.faults[faulty]}"
            else:
                yield row + 1, [self.grid[at][column] for at, column in sources]


def read_workbook(file: Location) -> list[Worksheet]:
    """The sheets that are visible and not empty."""
    content = whole_bytes(file)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            sheets = {
                sheet.name: workbook.get_sheet_by_name(sheet.name)
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
        marks = read_marks(content, {name: sheet.start for name, sheet in sheets.items() if sheet.start})
    except (CalamineError, FastExcelError, BadZipFile, etree.XMLSyntaxError, KeyError, ValueError) as error:
        if "Cell limit exceeded" in str(error):  # calamine's own limit, which is higher
            raise _too_large(file, "a sheet spans too many rows and columns") from None
        raise InputError(
            f"{file}: cannot be read as a workbook ({error}). Save it again as .xlsx without a password, or as CSV."
        ) from None
    return [_worksheet(file, sheet, marks[name]) for name, sheet in sheets.items() if sheet.start]


def _too_large(file: Location, problem: str) -> InputError:
    return InputError(
        f"{file}: {problem}, and the limit is {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
    )


def _worksheet(file: Location, sheet: CalamineSheet, marks: Marks) -> Worksheet:
    # To calamine, a sheet ends before formulas that have no result.
    ends = [sheet.end or (0, 0), *(last for (_, last), _ in marks.faults)]
    height, width = (max(numbers) + 1 for numbers in zip(*ends, strict=True))
    if height * width > MAX_SHEET_CELLS:
        raise _too_large(file, f"sheet {quote(sheet.name)} spans {height:,} rows and {width:,} columns")
    merged = [
        (first, (min(row, height - 1), min(column, width - 1)))
        for first, (row, column) in sheet.merged_cell_ranges or marks.merged
        if first[0] < height and first[1] < width
    ]
    if sum((bottom - top + 1) * (right - left + 1) for (top, left), (bottom, right) in merged) > height * width:
        raise InputError(f"{file}: sheet {quote(sheet.name)} has merged ranges that overlap. Unmerge them.")
    faults = {cell: problem for area, problem in marks.faults for cell in _cells(area)}
    grid = [[""] * width for _ in range(height)]
    for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
        for column, value in enumerate(values):
            if isinstance(value, float) and abs(value) >= 1e15:
                faults[row, column] = _ROUNDED
            elif (row, column) not in faults:
                grid[row][column] = _text(value)
    return Worksheet(sheet.name, grid, faults, merged)


def _cells(area: Area) -> Iterator[Cell]:
    (top, left), (bottom, right) = area
    return product(range(top, bottom + 1), range(left, right + 1))


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _text(value: object) -> str:
    """A workbook stores the id 1 as 1.0, and shows 15 digits of any number."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
