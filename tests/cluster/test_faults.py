import json
import sys

from tests.cluster.conftest import PATIENCE, ROOT, running


def test_after_a_sigkill_a_reader_sees_the_old_or_the_new_and_a_rerun_gives_the_new(tmp_path):
    """A build that is killed in a Spark stage is in test_lake.py."""
    command = [sys.executable, "-m", "tests.faults", tmp_path, 14, 0]
    with running(command, log := tmp_path / "printed", PYTHONPATH=str(ROOT)) as job:
        assert job.wait(PATIENCE) == 0, log.read_text()[-6000:]
    trials = json.loads(log.read_text().splitlines()[-1])
    assert [trial["rerun_is_same"] for trial in trials] == [True] * 14
    seen = {(trial["job"], trial["reader_sees"]) for trial in trials}
    assert seen == {(trial["job"], whole) for trial in trials for whole in ("old", "new")}
