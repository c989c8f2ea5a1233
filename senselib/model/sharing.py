"""One copy of a model's arrays for several processes, mapped from the files of a scratch folder."""

import fcntl
import mmap
import os
import pickle
import shutil
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from senselib.errors import SenselibError

_ALIGNMENT = 64  # as Arrow's own buffers have it
_SIZE_BYTES = 8

T = TypeVar("T")


class Scratch:
    """A model's folder below `root`. The copies of other models there are deleted once no process uses them."""

    def __init__(self, root: Path, name: str) -> None:
        root.mkdir(0o700, exist_ok=True)
        # Its files are unpickled, so nobody else may be able to write them.
        if root.lstat().st_uid != os.getuid() or root.lstat().st_mode & 0o077:
            raise SenselibError(f"{root} must be a folder that only this user can enter. Delete it.")
        self._folder = root / name
        with _exclusive(root / ".lock"):
            self._folder.mkdir(exist_ok=True)
            in_use = os.open(self._folder / ".users", os.O_RDWR | os.O_CREAT)
            weakref.finalize(self, os.close, in_use)
            fcntl.flock(in_use, fcntl.LOCK_SH)
            for users in root.glob("*/.users"):
                _discard_unless_used(users)

    def value(self, name: str, make: Callable[[], T]) -> T:
        """What `make` gave to the first process that asked, with its NumPy and Arrow arrays mapped."""
        file = self._folder / name
        with _exclusive(self._folder / f"{name}.lock"):
            if not file.exists():
                _dump(make(), draft := self._folder / f"{name}.draft")
                draft.rename(file)
                pa.default_memory_pool().release_unused()
        return _load(file)

    def zeros(self, name: str, shape: tuple[int, ...], kind: type) -> "FileArray":
        return FileArray(self._folder / name, shape, kind)


class FileArray:
    """An array that starts as zeros, and takes disk and memory only where it has been filled."""

    def __init__(self, file: Path, shape: tuple[int, ...], kind: type) -> None:
        self._descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
        weakref.finalize(self, os.close, self._descriptor)
        size = max(1, int(np.prod(shape)) * np.dtype(kind).itemsize)  # an empty file cannot be mapped
        os.ftruncate(self._descriptor, size)
        self.array: np.ndarray = np.ndarray(shape, kind, mmap.mmap(self._descriptor, size))

    def fill(self, rows: slice, values: np.ndarray) -> None:
        # Through the map, a full disk would kill the process rather than raise.
        content = memoryview(np.ascontiguousarray(values, self.array.dtype).tobytes())
        at = rows.start * self.array.strides[0]
        while content:
            written = os.pwrite(self._descriptor, content, at)
            content, at = content[written:], at + written


@contextmanager
def _exclusive(file: Path) -> Iterator[None]:
    """The system releases the lock of a process that is killed."""
    with open(file, "ab") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        yield


def _discard_unless_used(users: Path) -> None:
    with open(users, "ab") as held:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        shutil.rmtree(users.parent)


def _dump(value: Any, file: Path) -> None:
    """The arrays' buffers, then the rest of the value with their places, then the size of that."""
    buffers: list[pickle.PickleBuffer] = []
    rest, places = pickle.dumps(value, 5, buffer_callback=buffers.append), []
    with open(file, "wb") as sink:
        for buffer in buffers:
            sink.write(bytes(-sink.tell() % _ALIGNMENT))
            places.append((sink.tell(), sink.write(buffer.raw())))
        sink.write(sink.write(pickle.dumps((rest, places))).to_bytes(_SIZE_BYTES))


def _load(file: Path) -> Any:
    with open(file, "rb") as source:
        # Writable, or Numba would compile each kernel again for read-only arrays.
        content = memoryview(mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_COPY))
    rest, places = pickle.loads(content[-_SIZE_BYTES - int.from_bytes(content[-_SIZE_BYTES:]) : -_SIZE_BYTES])
    return pickle.loads(rest, buffers=[content[start : start + size] for start, size in places])
