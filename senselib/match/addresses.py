"""URLs and e-mail addresses, inside which nothing is matched."""

import re

import regex

# Starting with the punctuation lets the search skip over words.
_SIGN = re.compile(
    r"[.:@](?:(?<=[a-zA-Z]:)//|(?<=\w@)(?=[\w-]{1,63}\.\w)|(?<=\b[wW]{3}\.)(?=\w)"
    r"|(?<=\w\.)(?:com|org|net|edu|gov|io|info|co\.[a-z]{2}|ac\.[a-z]{2})\b)"
)
_LETTER = r"\p{Latin}\d_"  # not \w: Chinese text runs right up to an address
_BEFORE = regex.compile(rf"(?r)(?:[{_LETTER}][{_LETTER}.+%-]*)?")
_AFTER = regex.compile(rf"(?:[{_LETTER}.+%/:?#=&~@;,-]*[{_LETTER}/])?")


def find_addresses(text: str) -> list[tuple[int, int]]:
    found, end = [], 0
    while sign := _SIGN.search(text, end):
        start = _BEFORE.match(text, end, sign.start()).start()
        end = _AFTER.match(text, sign.end()).end()
        found.append((start, end))
    return found
