"""Users' text, made fit for one line of a terminal or one cell of a sheet."""

import re
import textwrap

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With control characters spelt out, so that users' text cannot steer the terminal or break a table."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def short(text: str, width: int = 80) -> str:
    """Cut at a word or, in a script without spaces, anywhere."""
    words = " ".join(text.split())
    return words if len(words) <= width else f"{textwrap.wrap(words, width - 4)[0]} ..."
