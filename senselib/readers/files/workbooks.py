"""The sheets of an Excel or OpenDocument workbook, as text."""

import datetime
import io

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from senselib.errors import InputError
from senselib.readers.files.streams import whole_bytes
from senselib.storage import Location

WORKBOOK_SUFFIXES = ("xlsx", "xlsm", "xls", "xlsb", "ods")


def read_workbook(file: Location) -> dict[str, list[list[str]]]:
    """The rows of each sheet that is visible and not empty, from cell A1."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(whole_bytes(file))) as workbook:
            sheets = {
                sheet.name: workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise InputError(
            f"{file}: cannot be read as a workbook ({error}). Save it again without a password, or as CSV."
        ) from None
    return {name: [list(map(_text, row)) for row in rows] for name, rows in sheets.items() if rows}


def _text(value: object) -> str:
    """A workbook stores the id 1 as 1.0, and shows 15 digits of any number."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
