"""A file's bytes and text, decompressed as its suffix says."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.readers.limits import MAX_RECORD_CHARACTERS
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

PARQUET_SUFFIXES = ("parquet", "parq", "pq")

_ZSTD = partial(pa.CompressedInputStream, compression="zstd")
_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    "gz": gzip.open,
    "gzip": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": _ZSTD,
    "zstd": _ZSTD,
}
_REMEDIES = {
    "is an archive. Unpack it and give the folder": "zip tar tgz tbz2 7z rar",
    "is an Apple Numbers file. Save it as .xlsx or as CSV": "numbers",
    "is not a format that senselib reads. Convert it to text or Parquet": "pdf doc docx odt rtf avro orc arrow feather",
    "has a compression that senselib does not read. Use gz, bz2, xz or zst": "lz4 snappy br lzo deflate",
}
_UNREADABLE = {suffix: remedy for remedy, suffixes in _REMEDIES.items() for suffix in suffixes.split()}

# Decoding leaves these where bytes were invalid, so that the one record can be named or skipped.
_BAD_BYTES = re.compile("[\ud800-\udfff]")

Span = tuple[int, int]


def is_compressed(file: Location) -> bool:
    return file.name.lower().rpartition(".")[2] in _DECOMPRESSORS


def plain_name(file: Location) -> str:
    """The file's name in lower case, without a compression suffix."""
    return file.name.lower().rpartition(".")[0] if is_compressed(file) else file.name.lower()


def suffix_of(file: Location) -> str:
    """The suffix that names the format, or "". Formats that no reader takes are refused here."""
    _, dot, suffix = plain_name(file).rpartition(".")
    if dot and suffix in _UNREADABLE:
        raise InputError(f"{file}: {_UNREADABLE[suffix]}.")
    return suffix if dot else ""


@contextmanager
def _reading(file: Location) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pa.ArrowException, UnicodeError) as error:
        raise InputError(
            f"{file}: cannot be read ({str(error).strip()}). "
            "Check that it is whole, and that its suffix and encoding are right."
        ) from error


@contextmanager
def open_bytes(file: Location, span: Span | None = None, buffer: int = 2**20) -> Iterator[io.BufferedReader]:
    """The decompressed bytes, or the bytes from `span[0]` to `span[1]` of an uncompressed file."""
    with _reading(file), file.open() as stored:
        stream = stored.get_stream(span[0], span[1] - span[0]) if span else stored
        if is_compressed(file):
            stream = _DECOMPRESSORS[file.name.lower().rpartition(".")[2]](io.BufferedReader(stream, buffer))
        yield io.BufferedReader(stream, buffer)


def first_bytes(file: Location, count: int) -> bytes:
    with open_bytes(file, buffer=2**12) as stream:
        return stream.read(count)


def is_parquet(file: Location) -> bool:
    return suffix_of(file) in PARQUET_SUFFIXES or first_bytes(file, 5) == b"PAR1\x15"


@contextmanager
def open_parquet(file: Location) -> Iterator[pq.ParquetFile]:
    with _reading(file), file.open() as stored:
        # pandas users name a file `x.parquet.gz` when only its pages are compressed.
        wrapped = is_compressed(file) and stored.read(4) != b"PAR1"
        source = pa.BufferReader(whole_bytes(file)) if wrapped else stored
        yield pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)


def whole_bytes(file: Location) -> bytes:
    if len(content := first_bytes(file, MAX_RECORD_CHARACTERS + 1)) > MAX_RECORD_CHARACTERS:
        raise InputError(f"{file}: is read whole and has over {MAX_RECORD_CHARACTERS:,} bytes. Unpack or split it.")
    return content


def _errors(options: ReadOptions) -> str:
    return "replace" if options.bad_bytes == "replace" else "surrogateescape"


def decode(content: bytes, options: ReadOptions) -> str:
    return content.decode(options.encoding, _errors(options))


def has_bad_bytes(text: str) -> bool:
    try:
        return not text.isascii() and not text.encode()  # several times as fast as a search
    except UnicodeEncodeError:
        return True


def readable(text: str) -> str:
    return _BAD_BYTES.sub("\ufffd", text)


def bad_bytes_problem(text: str, options: ReadOptions) -> str:
    at = next(_BAD_BYTES.finditer(text)).start()
    remedy = f"Save the file as UTF-8, give its {options.encoding_option}, or use --bad-bytes replace."
    return f"{quote(readable(text[max(at - 20, 0) : at + 20]).strip())} is not valid {options.encoding}. {remedy}"


def refuse_garbling(file: Location, chunks: Iterable[bytes], options: ReadOptions) -> None:
    """Stop if an encoding that may be meant for the corpus would misread a file whose text is UTF-8."""
    if not options.encoding_is_borrowed:
        return
    chunk = next((chunk for chunk in chunks if not chunk.isascii()), b"")
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(chunk)
    if not text.isascii() and not has_bad_bytes(text):
        word = next((word for word in text.split() if not word.isascii()), text)
        raise InputError(
            f"{file}: is valid UTF-8, and --encoding {options.encoding} would garble {quote(word)}. "
            f"Add {options.encoding_option} utf-8."
        )


def _chunks(file: Location) -> Iterator[bytes]:
    with open_bytes(file) as stream:
        while chunk := stream.read(2**22):
            yield chunk + stream.readline(2**10)  # so that no character is cut in two


def marked_lines(file: Location, options: ReadOptions, span: Span | None = None) -> Iterator[str]:
    """Each line with its line end. Invalid bytes are left for the caller to find with `has_bad_bytes`."""
    refuse_garbling(file, _chunks(file), options)
    with open_bytes(file, span) as stream:
        text = io.TextIOWrapper(stream, options.encoding, _errors(options), newline="")
        for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_RECORD_CHARACTERS:
                place = f"after byte {span[0]}" if span else f"line {number}"
                raise InputError(f"{file}, {place}: a line has over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
            if number <= 2 and not (span and span[0]):
                # One stray NUL is a character like any other. UTF-16 has one in each line end, binary data many.
                start = line[:100].rstrip("\0\r\n")
                if start.count("\0") > 1 or start.startswith("\0") or (number == 1 and "\0" in start[:4]):
                    raise InputError(
                        f"{file}, line {number}: holds NUL characters. If it is not {options.encoding} text, give its "
                        f"{options.encoding_option} (utf-16, perhaps) or the suffix of its compression. "
                        "Else remove them."
                    )
                line = line.removeprefix("\ufeff")
            yield line


def read_lines(file: Location, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, without its line end, and its number."""
    for number, line in enumerate(marked_lines(file, options), 1):
        if has_bad_bytes(line):
            raise InputError(f"{file}, line {number}: {bad_bytes_problem(line, options)}")
        if line.strip():
            yield number, line.rstrip("\r\n")


def read_text(file: Location, options: ReadOptions) -> str:
    """The whole file as one record, with its own line ends."""
    text = io.StringIO(newline="")
    for number, line in enumerate(marked_lines(file, options), 1):
        if has_bad_bytes(line):
            raise InputError(f"{file}, line {number}: {bad_bytes_problem(line, options)}")
        text.write(line)
        if text.tell() > MAX_RECORD_CHARACTERS:
            raise InputError(f"{file}: is read whole and has over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    return text.getvalue()
