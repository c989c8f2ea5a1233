"""What calamine does not tell of a workbook: the cells that it gives as empty but are not, and merges in ODS."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from zipfile import ZipFile

import fastexcel
from lxml import etree

from senselib.readers.files.xml_stream import Element, tag_of

Cell = tuple[int, int]  # row and column, from 0
Area = tuple[Cell, Cell]  # the first cell and the last

_ERROR = "holds an error such as #N/A. Correct it, or empty it."
_UNSAVED = "is a formula with no saved result. Open the workbook in a spreadsheet and save it, or write the value."
_XLSB_MERGE = re.compile(rb"\xb1\x01\x04....\xb0\x01\x10", re.S)  # the records BrtBeginMergeCells and BrtMergeCell


@dataclass
class Marks:
    faults: list[tuple[Area, str]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)


def read_marks(content: bytes, starts: dict[str, Cell]) -> dict[str, Marks]:
    """Those of the sheets whose first cells are given. Like calamine, this goes by content and not by suffix."""
    if content.startswith(b"PK"):
        archive = ZipFile(io.BytesIO(content))
        parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "content.xml" in parts:
            return _ods_marks(archive.open("content.xml"))
        if book := next((name for name in parts if posixpath.basename(name) == "workbook.xml"), None):
            paths = _xlsx_paths(archive, parts, book)
            return {name: _xlsx_marks(archive.open(paths[name])) for name in starts}
        if any(_XLSB_MERGE.search(archive.read(parts[name])) for name in parts if name.startswith("xl/worksheets/")):
            raise ValueError("merged cells cannot be read from .xlsb")
    reader = fastexcel.read_excel(content)
    return {name: _binary_marks(reader, name, left) for name, (_, left) in starts.items()}


def _binary_marks(reader: fastexcel.ExcelReader, name: str, left: int) -> Marks:
    """fastexcel counts columns from `left`, the first that holds anything."""
    _, errors = reader.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_arrow_with_errors()
    cells = [error.position for error in errors.errors if "Error(" in error.detail] if errors else []
    return Marks([(((row, left + column),) * 2, _ERROR) for row, column in cells])


def _elements(stream: IO[bytes], *tags: str) -> Iterator[Element]:
    """Each once it is whole. It is emptied when the next is asked for."""
    for _, element in etree.iterparse(stream, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False):
        yield element
        element.clear()


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _xlsx_paths(archive: ZipFile, parts: dict[str, str], book: str) -> dict[str, str]:
    folder = posixpath.dirname(book)
    links = _elements(archive.open(parts[posixpath.join(folder, "_rels/workbook.xml.rels")]), "Relationship")
    targets = {link.get("Id"): posixpath.join(folder, link.get("Target")).lstrip("/").lower() for link in links}
    sheets = map(_attributes, _elements(archive.open(parts[book]), "sheet"))
    return {sheet["name"]: parts.get(targets.get(sheet["id"], ""), "") for sheet in sheets}


def _xlsx_marks(stream: IO[bytes]) -> Marks:
    marks, row = Marks(), -1
    for element in _elements(stream, "row"):
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            column = _column_number(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
            held = {tag_of(part): part.text for part in cell}
            # A formula whose result is "" has the type "str" and an empty value.
            has_result = held.get("v") or "is" in held or ("v" in held and cell.get("t") == "str")
            if cell.get("t") == "e" or ("f" in held and not has_result):
                marks.faults.append((((row, column), (row, column)), _ERROR if has_result else _UNSAVED))
    return marks


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters.upper()[::-1])) - 1


def _ods_marks(stream: IO[bytes]) -> dict[str, Marks]:
    marks, next_row = defaultdict[str, Marks](Marks), defaultdict[str, int](int)
    for element in _elements(stream, "table-row"):
        name = _attributes(next(element.iterancestors("{*}table"))).get("name", "")
        row, column = next_row[name], 0
        next_row[name] += int(_attributes(element).get("number-rows-repeated", 1))
        for cell in element:
            given = _attributes(cell)
            after = column + int(given.get("number-columns-repeated", 1))
            area = (row, column), (next_row[name] - 1, after - 1)
            if cell.xpath("@*[local-name()='value-type']='error'"):
                marks[name].faults.append((area, _ERROR))
            elif "formula" in given and "value-type" not in given and not len(cell):
                marks[name].faults.append((area, _UNSAVED))
            height, width = (int(given.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
            if height * width > 1:
                marks[name].merged.append(((row, column), (row + height - 1, column + width - 1)))
            column = after
    return marks
