"""Writing a table that a person will open in a spreadsheet, edit, and give back."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Sequence

from senselib.errors import InputError
from senselib.storage import Location

Cell = str | int | float | None

# Text that starts with apostrophes before such a sign gets one more too, so that a reader can always take one off.
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_SEAL, _END = "checksum", b"\r\n"
_MOST_SEALED_BYTES = 1 << 28  # a larger file is not read, to learn that it is someone else's


def check_sheet(out: Location, overwrite: bool, inputs: Iterable[Location] = ()) -> None:
    """Refuse an `out` before any work is done. `inputs` are files and folders that must stay as they are."""
    if not out.name.lower().endswith(".csv"):
        raise InputError(f"{out}: the sheet is written as CSV. Give an --out that ends in .csv.")
    for given in inputs:
        if given.contains(out):
            raise InputError(f"{out} would replace or alter {given}, which this command reads. Give another --out.")
    if out.is_folder():
        raise InputError(f"{out} is a folder. Give another --out.")
    if out.exists() and not _is_as_sealed(out):
        raise InputError(
            f"{out} exists, and may hold your work: it is not a sheet just as senselib left it. "
            "Give another --out, or delete it yourself."
        )
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Give another --out, or add --overwrite.")


def write_sheet(
    out: Location, header: Sequence[str], rows: Iterable[Sequence[Cell]], overwrite: bool, sealed: bool = False
) -> None:
    """The file appears whole or not at all. Text is never run as a formula; numbers stay numbers.

    A `sealed` sheet has one more column, whose last cell is a checksum. Only such a sheet is ever replaced.
    """
    if sealed:
        header, rows = [*header, _SEAL], ([*row, None] for row in rows)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)
    content = text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark to read UTF-8
    check_sheet(out, overwrite)
    try:
        out.write_bytes(_seal(content.removesuffix(_END)) if sealed else content)
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error}). Give an --out that you may write to.") from None


def _seal(content: bytes) -> bytes:
    """In a sheet with no rows, the checksum ends the header."""
    return content + f"#{zlib.crc32(content):08x}".encode() + _END


def _is_as_sealed(file: Location) -> bool:
    if file.info().size > _MOST_SEALED_BYTES:
        return False
    content = file.read_bytes()
    return _seal(content.rpartition(b"#")[0]) == content


def _as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
