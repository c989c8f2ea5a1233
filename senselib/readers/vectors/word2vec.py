"""Vectors as word2vec text or binary. GloVe and fastText `.vec` files are the same text, with or without a header."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile

import numpy as np

from senselib.errors import InputError
from senselib.readers.files.streams import (
    bad_bytes_problem,
    decode,
    first_bytes,
    has_bad_bytes,
    marked_lines,
    open_bytes,
    refuse_garbling,
)
from senselib.readers.limits import MAX_WORD_BYTES
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

Block = tuple[Sequence[int], list[str], np.ndarray]  # places in the file, words, float32 (words, dimensions)
Report = Callable[[int, str], None]  # takes the place and the problem of a row that is left out

_HEADER = re.compile(r"(\d{1,18})[ \t]+(\d{1,18})", re.ASCII)
_BINARY_HEADER = re.compile(rb"(\d{1,18}) +(\d{1,18})[ \r]*\n")
_TEXT_ROW_END = re.compile(rb"[ \t][-+.\deE]+[ \t][-+.\deE]+[ \t\r]*$")
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.ASCII | re.IGNORECASE)
_SPACE = " \t\r\n"  # other spaces, such as the no-break space, occur in words


def is_binary(head: bytes) -> bool:
    """Whether a header is followed by something other than rows that end in written numbers."""
    rows = head.split(b"\n", 4)[1:4]
    return bool(_BINARY_HEADER.match(head)) and not any(map(_TEXT_ROW_END.search, rows))


def joined(words: Iterable[bytes]) -> Iterator[bytes]:
    """Enough words at a time to judge their encoding by."""
    unread = iter(words)
    while block := list(islice(unread, 100_000)):
        yield b" ".join(block)


def _check_count(file: Location, promised: int | None, found: int) -> None:
    if promised is not None and promised != found:
        raise InputError(
            f"{file}, line 1: the header promises {promised} vectors, but the file has {found}. "
            "If the file is whole, correct the header."
        )


class TextVectors:
    unit = "line"

    def __init__(self, file: Location, options: ReadOptions) -> None:
        self.file, self._options = file, options
        first = list(islice(self._lines(), 20))
        header = _HEADER.fullmatch(first[0][1].strip(_SPACE)) if first else None
        self._promised = int(header[1]) if header else None
        widths = Counter(_trailing_numbers(_fields(line)[1:]) for _, line in first)
        self.dimensions = int(header[2]) if header else max(widths, key=widths.__getitem__, default=0)
        if first and not self.dimensions:
            number, line = first[0]
            problem = f"{quote(line)} is not a word and its numbers, with spaces between and points for decimals."
            raise InputError(
                f"{file}, line {number}: {bad_bytes_problem(line, options) if has_bad_bytes(line) else problem}"
            )

    def _lines(self) -> Iterator[tuple[int, str]]:
        numbered = enumerate(marked_lines(self.file, self._options), 1)
        return ((number, trimmed) for number, line in numbered if (trimmed := line.rstrip(_SPACE)))

    def blocks(self, rows: int, report: Report) -> Iterator[Block]:
        lines = islice(self._lines(), self._promised is not None, None)
        found = 0
        while block := list(islice(lines, rows)):
            found += len(block)
            yield self._plain_block(block) or self._careful_block(block, report)
        _check_count(self.file, self._promised, found)

    def _plain_block(self, block: list[tuple[int, str]]) -> Block | None:
        """The fast way, for rows of one word and the right count of numbers."""
        separator = "\t" if "\t" in block[0][1] else " "
        words, _, values = zip(*(line.partition(separator) for _, line in block), strict=True)
        if not all(value.strip() for value in values) or any("\t" in word or word != word.strip(" ") for word in words):
            return None
        try:
            matrix = np.loadtxt(values, np.float32, comments=None, ndmin=2)
        except ValueError:
            return None
        fits = matrix.shape == (len(block), self.dimensions)
        return ([number for number, _ in block], list(words), matrix) if fits else None

    def _careful_block(self, block: list[tuple[int, str]], report: Report) -> Block:
        places, words, rows = [], [], []
        for number, line in block:
            fields = _fields(line)
            if line.startswith(" ") and len(fields) == self.dimensions == _trailing_numbers(fields):
                fields.insert(0, "")
            cut = max(len(fields) - self.dimensions, 1)
            word, values = " ".join(fields[:cut]), fields[cut:]
            extra = _trailing_numbers(fields[1:cut])
            try:
                row = np.array(values, np.float64)
            except ValueError:
                bad = next(value for value in values if not _NUMBER.fullmatch(value))
                report(number, f"{quote(word)} has {quote(bad)} among its last {self.dimensions} values. Correct it.")
                continue
            if extra or len(values) < self.dimensions:
                remedy = "If a number is part of the word, join it with _." if extra else "Correct or remove the row."
                name = quote(" ".join(fields[: cut - extra]))
                report(number, f"{name} has {len(values) + extra} values, not {self.dimensions}. {remedy}")
                continue
            places.append(number)
            words.append(word)
            rows.append(row)
        with np.errstate(over="ignore"):
            return places, words, np.array(rows, np.float32).reshape(-1, self.dimensions)


def _fields(line: str) -> list[str]:
    """A tab ends the word if there is one, so that the word can hold spaces and numbers."""
    word, tab, rest = line.partition("\t")
    fields = [word.strip(" "), *rest.replace("\t", " ").split(" ")] if tab else line.split(" ")
    return list(filter(None, fields))


def _trailing_numbers(fields: list[str]) -> int:
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields)))


class BinaryVectors:
    unit = "entry"

    def __init__(self, file: Location, options: ReadOptions) -> None:
        self.file, self._options = file, options
        self._promised, self.dimensions = map(int, first_bytes(file, 2**17).partition(b"\n")[0].split())

    def blocks(self, rows: int, report: Report) -> Iterator[Block]:
        refuse_garbling(self.file, joined(word for word, _ in self._entries()), self._options)
        entries = self._entries()
        found = 0
        while block := list(islice(entries, rows)):
            words = [decode(word, self._options) for word, _ in block]
            matrix = np.frombuffer(b"".join(values for _, values in block), "<f4").reshape(-1, self.dimensions)
            yield range(found + 1, found + len(block) + 1), words, matrix
            found += len(block)
        _check_count(self.file, self._promised, found)

    def _entries(self) -> Iterator[tuple[bytes, bytes]]:
        width, reach = 4 * self.dimensions, MAX_WORD_BYTES + len(b"\r\n ")
        buffer, at, number = b"", 0, 0
        with open_bytes(self.file) as stream:
            stream.readline()
            while True:
                if len(buffer) - at <= reach + width:
                    buffer, at = buffer[at:] + stream.read(2**22), 0
                space = buffer.find(b" ", at, at + reach)
                word = buffer[at : space if space >= 0 else at + reach].lstrip(b"\r\n")
                # A wrong width puts the bytes of numbers into the next word.
                if b"\0" in word or b"\n" in word:
                    break
                if len(word) > MAX_WORD_BYTES:
                    raise InputError(
                        f"{self.file}, entry {number + 1}: the word {quote(word[:20])} is longer than the limit of "
                        f"{MAX_WORD_BYTES:,} bytes. Remove it."
                    )
                if space < 0 or space + width >= len(buffer):
                    break
                number += 1
                at = space + 1 + width
                yield word, buffer[space + 1 : at]
        if buffer[at:].strip():
            raise InputError(
                f"{self.file}, entry {number + 1} of {self._promised}: {quote(buffer[at : at + 20].lstrip())} does not "
                f"start a word and {self.dimensions} floats. The file is cut short, or its header is wrong."
            )
