"""Files that repeat another: their names say that they may, and their content that they do."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from senselib.errors import InputError
from senselib.readers.files.streams import is_compressed, open_bytes
from senselib.storage import Location

# What compressing a file, downloading it again or copying it on a desktop adds to its name.
_ADDED = re.compile(r"\.(gz|gzip|bz2|xz|zstd?)$|^copy of |( -)?[ _]copy( \d+)?(?=[ .]|$)| ?\((\d+|copy)\)", re.I)
_HEAD_BYTES = 2**16


def true_copies(sizes: Mapping[Location, int]) -> dict[Location, Location]:
    """Each copy, with the file beside it that is read in its place: the one with the shortest name."""
    originals: dict[Location, Location] = {}
    for named in _alike(sizes, lambda file: (file.uri.rpartition("/")[0], _ADDED.sub("", file.name))):
        # Cheap tests come first, so that different files are seldom read to their ends.
        for sized in [named] if any(map(is_compressed, named)) else _alike(named, sizes.__getitem__):
            for begun in _alike(sized, lambda file: _digest(file, whole=False)):
                for same in _alike(begun, lambda file: _digest(file, whole=True)):
                    original, *copies = sorted(same, key=lambda file: (len(file.name), file.name))
                    originals |= dict.fromkeys(copies, original)
    return originals


def _alike(files: Iterable[Location], key: Callable[[Location], Hashable]) -> list[list[Location]]:
    """The groups of two or more that share a key."""
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return [group for group in groups.values() if len(group) > 1]


def _digest(file: Location, whole: bool) -> Hashable:
    try:
        with open_bytes(file, buffer=_HEAD_BYTES) as stream:
            digest = hashlib.file_digest(stream, "sha256") if whole else hashlib.sha256(stream.read(_HEAD_BYTES))
    except InputError:  # it is like no other, and its reader will say what is wrong
        return file
    return digest.digest()
