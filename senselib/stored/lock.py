"""One writer at a time for an output folder, on any storage."""

import json
import logging
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from senselib.errors import InputError, SenselibError
from senselib.storage import Location
from senselib.stored.background import every

_RENEW_SECONDS = 10
_EXPIRY_SECONDS = 90


@contextmanager
def locked(folder: Location, out: Location) -> Iterator[Callable[[], None]]:
    """Hold a lease in `folder`, and yield a check that it is still held.

    Each contender writes its own file and then looks for others, so of two that race at least one sees the other. This
    needs no atomic create, which object stores lack.
    """
    mine, process = folder / f"{uuid.uuid4().hex}.json", psutil.Process()
    owner = json.dumps({"host": socket.gethostname(), "pid": process.pid, "started": process.create_time()}).encode()
    lost = False

    def renew() -> None:
        nonlocal lost
        with suppress(OSError):  # a passing storage fault; the next renewal tries again
            lost = lost or not mine.exists()
            if not lost:
                mine.write_bytes(owner)

    def check() -> None:
        if lost or not mine.exists():
            raise SenselibError(f"Another job took over {out} while this one was stalled. Let that one finish.")

    mine.write_bytes(owner)
    try:
        with every(_RENEW_SECONDS, renew):
            for other in folder.children():
                if other != mine and other.name.endswith(".json"):
                    with suppress(FileNotFoundError):
                        _evict_or_refuse(other, out)
            yield check
    finally:
        mine.delete()


def _evict_or_refuse(lease: Location, out: Location) -> None:
    owner, renewed = json.loads(lease.read_bytes()), lease.info().mtime_ns
    if owner["host"] == socket.gethostname():
        alive = _is_running(owner["pid"], owner["started"])
    else:
        # Its host cannot be asked, so watch whether the lease is renewed.
        logging.getLogger("senselib").info("waiting to see whether the job on %s is still running", owner["host"])
        deadline = min(time.time(), (renewed or 0) / 1e9) + _EXPIRY_SECONDS
        while lease.info().mtime_ns == renewed and time.time() < deadline:
            time.sleep(1)
        alive = lease.info().mtime_ns not in (renewed, None)
    if alive:
        raise InputError(
            f"Another job (process {owner['pid']} on {owner['host']}) is writing to {out}. Wait, or use another --out."
        )
    lease.delete()


def _is_running(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
