"""The sheets of an Excel or OpenDocument workbook, as text."""

import datetime
import io

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from senselib.errors import InputError
from senselib.readers.files.streams import whole_bytes
from senselib.readers.limits import MAX_SHEET_CELLS
from senselib.readers.problems import quote
from senselib.storage import Location

WORKBOOK_SUFFIXES = ("xlsx", "xlsm", "xls", "xlsb", "ods")


def read_workbook(file: Location) -> dict[str, list[list[str]]]:
    """The rows of each sheet that is visible and not empty, from cell A1."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(whole_bytes(file))) as workbook:
            sheets = {
                sheet.name: workbook.get_sheet_by_name(sheet.name)
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise InputError(
            f"{file}: cannot be read as a workbook ({error}). Save it again without a password, or as CSV."
        ) from None
    return {name: _rows(file, sheet) for name, sheet in sheets.items() if sheet.end}


def _rows(file: Location, sheet: CalamineSheet) -> list[list[str]]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"{file}: sheet {quote(sheet.name)} spans {height:,} rows and {width:,} columns, and the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
        )
    return [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]


def _text(value: object) -> str:
    """A workbook stores the id 1 as 1.0, and shows 15 digits of any number."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
