"""Finding a column by name, whatever its case and spacing."""

import re
from collections.abc import Collection, Iterable

from senselib.errors import InputError
from senselib.readers.problems import some
from senselib.storage import Location


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def find_column(file: Location, columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of the names to be found. An exact spelling wins."""
    columns = list(columns)
    for name in names:
        alike = [column for column in columns if column_key(column) == column_key(name)]
        found = [column for column in alike if column == name] or alike
        if len(found) > 1:
            raise InputError(f"{file}: columns {some(found)} could each be {name!r}. Rename all but one.")
        if found:
            return found[0]
    return None


def missing_column(file: Location, name: str, columns: Collection[str], remedy: str) -> InputError:
    return InputError(f"{file}: has no column {name!r}. Its columns are {some(columns, 40) or 'none'}. {remedy}")
