"""One writer at a time for an output folder, on any storage."""

import json
import logging
import os
import re
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from senselib.errors import InputError, SenselibError
from senselib.storage import Location
from senselib.store.background import every

_RENEW_SECONDS = 10
_EXPIRY_SECONDS = 90
_LOOK_SECONDS = 1
_LEASE = re.compile(r"[0-9a-f]{32}\.json")  # also inside the name of a renewal that is being written


@contextmanager
def locked(folder: Location, out: Location) -> Iterator[Callable[[], None]]:
    """Hold a lease in `folder`, and yield a check that it is still held.

    Each contender writes its own file and then looks for others, so of two that race at least one sees the other. This
    needs no atomic create, which object stores lack.
    """
    mine, process = folder / f"{uuid.uuid4().hex}.json", psutil.Process()
    owner = json.dumps(
        {"host": socket.gethostname(), "pids": _process_table(), "pid": process.pid, "started": process.create_time()}
    ).encode()
    lost = False

    def renew() -> None:
        nonlocal lost
        with suppress(OSError):  # a passing storage fault; the next renewal tries again
            lost = lost or _renewed(mine) is None
            if not lost:
                mine.write_bytes(owner)

    def check() -> None:
        if lost or _renewed(mine) is None:
            raise SenselibError(f"Another job took over {out} while this one was stalled. Let that one finish.")

    mine.write_bytes(owner)
    try:
        with every(_RENEW_SECONDS, renew):
            for name in {name for file in folder.children() for name in _LEASE.findall(file.name)} - {mine.name}:
                _evict_or_refuse(folder / name, mine, out)
            yield check
    finally:
        mine.delete()


def _evict_or_refuse(lease: Location, mine: Location, out: Location) -> None:
    if (renewed := _renewed(lease)) is None:
        return
    owner = {}
    with suppress(FileNotFoundError, ValueError):
        owner = json.loads(lease.read_bytes())
    alive = _is_running(owner["pid"], owner["started"]) if owner.get("pids") == _process_table() else None
    if alive is None:
        # Watch whether the lease is renewed. Its age is by the storage's clock alone, as ours may be off.
        logging.getLogger("senselib").info("waiting to see whether the job on %s is still running", owner.get("host"))
        age = max((_renewed(mine) or 0) - renewed, 0) / 1e9
        deadline = time.monotonic() + _EXPIRY_SECONDS - age
        while _renewed(lease) == renewed and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
        alive = _renewed(lease) not in (renewed, None)
    if alive:
        raise InputError(
            f"Another job (process {owner.get('pid')} on {owner.get('host')}) is writing to {out}. "
            "Wait, or use another --out."
        )
    lease.delete()


def _renewed(lease: Location) -> int | None:
    """When the lease was last written, or None if it is gone."""
    if not (info := lease.info()).is_file and lease.scheme:
        time.sleep(_LOOK_SECONDS)  # HDFS replaces a file by deleting and then renaming
        info = lease.info()
    return (info.mtime_ns or 0) if info.is_file else None


def _process_table() -> str:
    """Equal only where process ids mean the same. Containers may share a host name and yet not these."""
    try:
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{socket.gethostname()} {psutil.boot_time()}"


def _is_running(pid: int, started: float) -> bool | None:
    """None if the process seems to have another start: its id was reused, or else the clock was set."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return True if abs(process.create_time() - started) < 2 else None
    except psutil.NoSuchProcess:
        return False
