"""Looking strings up among millions, in arrays that several processes can map."""

from collections.abc import Iterator, Mapping
from zlib import crc32

import numpy as np
import pyarrow as pa

from senselib.maths.vectors import offsets_of

_MOST_IN_A_DICT = 250_000  # a dict is far faster, and costs each process some 130 bytes a string
_STRINGS_AT_ONCE = 65_536


def numbered(strings: pa.Array) -> Mapping[str, int]:
    """The place of each of some distinct strings."""
    if len(strings) > _MOST_IN_A_DICT:
        return _Hashed(strings)
    return dict(zip(strings.to_numpy(zero_copy_only=False), range(len(strings)), strict=True))


class _Hashed(Mapping[str, int]):
    def __init__(self, strings: pa.Array) -> None:
        self._strings, count = strings, len(strings)
        parts = (strings[at : at + _STRINGS_AT_ONCE].cast(pa.binary()) for at in range(0, count, _STRINGS_AT_ONCE))
        buckets = np.fromiter((crc32(text) % count for part in parts for text in part.to_pylist()), np.int64, count)
        self._offsets = offsets_of(np.bincount(buckets, minlength=count)).astype(np.int32)
        self._places = np.argsort(buckets).astype(np.int32)

    def __getitem__(self, string: str) -> int:
        bucket = crc32(string.encode(errors="surrogatepass")) % len(self._places)
        for place in self._places[self._offsets[bucket] : self._offsets[bucket + 1]].tolist():
            if self._strings[place].as_py() == string:
                return place
        raise KeyError(string)

    def __iter__(self) -> Iterator[str]:
        return (string.as_py() for string in self._strings)

    def __len__(self) -> int:
        return len(self._places)
