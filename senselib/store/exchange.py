"""Replacing a folder's files so that even a plain Parquet reader never takes a mix of old and new for the table."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from senselib.storage import Location

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
UNFINISHED = "unfinished-run-senselib-again.parquet"  # readers' errors show this name


def exchange(draft: Location, target: Location, old: Collection[str], kept: str) -> bool:
    """Give `target` the files of `draft` in place of the `old` ones, keeping its subfolder `kept`. The draft stays.

    Returns False, with nothing changed, where the storage cannot do it or the folder holds anything else.
    """
    if target.scheme or sys.platform != "linux" or target.contains(Location.of(".")):
        return False
    real = Path(target.uri).resolve()
    staged = _aside(target) / "folder"  # a level down, where a glob such as table/*/*.parquet does not reach
    try:
        shutil.copytree(draft.uri, staged, copy_function=os.link)
        if not real.exists():
            staged.rename(real)
            return True
        if (real / kept).exists():
            unfinished = shutil.ignore_patterns(".*.tmp")
            shutil.copytree(real / kept, staged / kept, symlinks=True, ignore=unfinished, copy_function=os.link)
        shutil.copystat(real, staged)
        os.chown(staged, real.stat().st_uid, real.stat().st_gid)
        os.utime(staged)
        return _holds_only(real, old, kept) and _rename_exchange(staged, real)
    except OSError:  # a mount point, no hard links, or no right to write beside the folder
        return False
    finally:
        discard_leftovers(target)


@contextmanager
def unreadable(tables: Collection[Location]) -> Iterator[None]:
    """While files are changed one by one, and after a failure, a file that is not Parquet stops the tables' readers."""
    for table in tables:
        table.make_folder()
        # Not by way of a temporary file, which a kill would leave in the table.
        with table.fs.open_output_stream((table / UNFINISHED).path) as file:
            file.write(b"senselib is replacing these files. If it was stopped, run it again.\n")
    yield
    for table in tables:
        (table / UNFINISHED).delete()


def discard_leftovers(target: Location) -> None:
    """Remove what a killed exchange left beside `target`."""
    if not target.scheme:
        shutil.rmtree(_aside(target), ignore_errors=True)


def _aside(target: Location) -> Path:
    real = Path(target.uri).resolve()
    return real.parent / f".{real.name.replace('=', '-')}.senselib-exchange"


def _holds_only(folder: Path, files: Collection[str], kept: str) -> bool:
    ours = {folder / name for name in files}
    ours |= {parent for file in ours for parent in file.parents}
    return all(
        not path.is_symlink() and (path in ours or path.is_relative_to(folder / kept)) for path in folder.rglob("*")
    )


def _rename_exchange(first: Path, second: Path) -> bool:
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None)  # Python has no binding for it
    return renameat2 is not None and renameat2(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE) == 0
