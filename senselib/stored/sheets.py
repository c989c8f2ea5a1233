"""Writing a table that a person will open in a spreadsheet, edit, and give back."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from senselib.errors import InputError
from senselib.storage import Location

Cell = str | int | float | None

# Text that starts with apostrophes before such a sign gets one more too, so that a reader can always take one off.
_FORMULA = re.compile(r"'*[-=+@\t\r]")


def check_sheet(out: Location, overwrite: bool, inputs: Iterable[Location] = ()) -> None:
    """Refuse an `out` before any work is done. `inputs` are files and folders that must stay as they are."""
    if not out.name.lower().endswith(".csv"):
        raise InputError(f"{out}: the sheet is written as CSV. Give an --out that ends in .csv.")
    for given in inputs:
        if given.contains(out):
            raise InputError(f"{out} would replace or alter {given}, which this command reads. Give another --out.")
    if out.is_folder():
        raise InputError(f"{out} is a folder. Give another --out.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists, and may hold your edits. Give another --out, or add --overwrite.")


def write_sheet(out: Location, header: Sequence[str], rows: Iterable[Sequence[Cell]], overwrite: bool) -> None:
    """The file appears whole or not at all. Text is never run as a formula; numbers stay numbers."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)
    check_sheet(out, overwrite)
    try:
        out.write_bytes(text.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark to read UTF-8
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error}). Give an --out that you may write to.") from None


def _as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
