"""Wording and collecting what is wrong with an input."""

from collections.abc import Collection
from itertools import islice

from senselib.errors import InputError
from senselib.readers.limits import MAX_LISTED_PROBLEMS


class Problems:
    """Faults to report together, one a line. Use it in a `with` block, which raises them at its end."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    def add(self, message: str) -> None:
        if len(self._messages) == MAX_LISTED_PROBLEMS:
            raise InputError(f"Stopped looking after {MAX_LISTED_PROBLEMS} problems; there are more.")
        self._messages.append(message)

    def __enter__(self) -> "Problems":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._messages and (error is None or isinstance(error, InputError)):
            raise InputError("\n".join([*self._messages, *([str(error)] if error else [])])) from None


def quote(value: object) -> str:
    """A value as it appears in a message, cut short."""
    text = repr(value[:200] if isinstance(value, str | bytes) else value)
    return text if len(text) <= 100 else f"{text[:97]}..."


def some(values: Collection[object], shown: int = 5) -> str:
    """The first few values, and how many more there are."""
    listed = ", ".join(map(quote, islice(values, shown)))
    return f"{listed} and {len(values) - shown:,} more" if len(values) > shown else listed
