"""A CRC for each block of a file, so that a read verifies only the blocks that it touches."""

import io
import zlib
from collections.abc import Iterator

from senselib.errors import InputError
from senselib.storage import Location

BLOCK_BYTES = 64 << 10  # small, so that reading a text column does not touch the vectors between its row groups
COPY_BYTES = 16 << 20  # a whole number of blocks; each read from an object store is a request
_DIGITS = 8  # of one CRC; a file's checksums are one string of them
REMEDY = "Copy the model again, or build it again with --overwrite."


def crc(content: bytes | memoryview) -> str:
    return f"{zlib.crc32(content):0{_DIGITS}x}"


def blocks(file: Location) -> Iterator[bytes]:
    with file.open() as source:
        while chunk := source.read(COPY_BYTES):
            yield from (chunk[start : start + BLOCK_BYTES] for start in range(0, len(chunk), BLOCK_BYTES))


def checksums_of(file: Location) -> str:
    return "".join(map(crc, blocks(file)))


class CheckedFile(io.RawIOBase):
    """A seekable file that raises InputError rather than return a damaged byte."""

    def __init__(self, file: Location, size: int, checksums: str) -> None:
        self._file, self._size, self._checksums = file, size, checksums
        self._source, self._position = file.open(), 0
        self._verified: set[int] = set()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        return self._position

    def read(self, count: int = -1) -> bytes:
        start = self._position
        end = self._size if count < 0 else min(start + count, self._size)
        if end <= start:
            return b""
        content = self._source.read_at(end - start, start)
        for block in range(start // BLOCK_BYTES, (end - 1) // BLOCK_BYTES + 1):
            if block in self._verified:
                continue
            low, high = block * BLOCK_BYTES, min((block + 1) * BLOCK_BYTES, self._size)
            if start <= low and high <= end:
                found = crc(memoryview(content)[low - start : high - start])
            else:
                found = crc(self._source.read_at(high - low, low))
            if found != self._checksums[block * _DIGITS : (block + 1) * _DIGITS]:
                raise InputError(f"{self._file} is damaged: bytes {low:,} to {high:,} fail their checksum. {REMEDY}")
            self._verified.add(block)
        self._position = end
        return content
