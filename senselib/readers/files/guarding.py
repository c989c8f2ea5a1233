"""The apostrophe that keeps a spreadsheet from reading an id as a number, a date or a formula."""

import re

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
# 007, 1.10, 2E5, 3-4, MARCH1, 5pm and true all come back changed.
_VALUE = re.compile(
    rf"true|false|(?=\D*\d)(?:[\d .,:/%$€£()+-]|(?<=\d)[et](?=[+-]?\d)|(?<=[\d ])[ap]m|{_MONTH})++", re.I
)
_KEPT = re.compile("0|[1-9][0-9]{0,10}")  # a longer number is saved as 1.23457E+11
_FORMULA_SIGNS = tuple("-=+@\t\r")


def guarded(cell: str) -> str:
    """With an apostrophe if a spreadsheet would take it for a value and change it. Writers guard formulas anyway."""
    return f"'{cell}" if _is_value(cell.lstrip("'")) else cell


def unguarded(cell: str) -> str:
    """Without the apostrophe that was put before a value or a formula."""
    bare = cell.lstrip("'")
    return cell.removeprefix("'") if bare != cell and (bare.startswith(_FORMULA_SIGNS) or _is_value(bare)) else cell


def _is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text)) and not (_KEPT.fullmatch(text) or text.startswith(_FORMULA_SIGNS))
