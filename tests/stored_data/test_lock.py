import json
import os
import shutil
import socket
import subprocess
import time

import pytest

from senselib import InputError, SenselibError
from senselib.storage import Location
from senselib.store import lock
from senselib.store.background import every


def lease(folder, **owner):
    file = folder / f"{'0' * 32}.json"
    with subprocess.Popen(["true"]) as ended:
        file.write_text(json.dumps({"host": socket.gethostname(), "pid": ended.pid, "started": 0} | owner))
    return file


def test_one_writer_at_a_time_and_a_dead_one_is_evicted(tmp_path):
    folder, dead = Location.of(tmp_path), lease(tmp_path, pids=lock._process_table())
    with lock.locked(folder, folder) as check:
        assert not dead.exists()
        with pytest.raises(InputError, match="Another job"), lock.locked(folder, folder):
            pass
        check()
        shutil.rmtree(tmp_path)
        with pytest.raises(SenselibError, match="took over"):
            check()


def test_a_live_job_in_another_container_survives_our_clock_being_ahead(tmp_path, monkeypatch):
    folder, live, ahead = Location.of(tmp_path), lease(tmp_path, pids="another"), time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: ahead)
    monkeypatch.setattr(lock, "_LOOK_SECONDS", 0.01)
    with every(0.05, live.touch), pytest.raises(InputError, match="Another job"), lock.locked(folder, folder):
        pass


def test_a_lease_that_is_not_renewed_lapses(tmp_path):
    folder, stale = Location.of(tmp_path), lease(tmp_path)
    os.utime(stale, (time.time() - 95,) * 2)
    with lock.locked(folder, folder):
        assert not stale.exists()
