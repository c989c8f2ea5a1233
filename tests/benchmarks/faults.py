"""Jobs that are killed at a hundred points."""

import json
import subprocess
import sys

from tests.benchmarks import inputs
from tests.benchmarks.records import ROOT


def kills():
    """The planted corpus and lexicon on a local disk, without topics.

    SIGKILL just before a storage step drawn with seed 0, when the stages that need Spark are done, or in a Spark task.
    """
    (folder := inputs.fresh("faults")).mkdir()
    printed = subprocess.check_output([sys.executable, "-m", "tests.faults", folder, "100", "3"], cwd=ROOT)
    trials = json.loads(printed.splitlines()[-1])
    for job in dict.fromkeys(trial["job"] for trial in trials):
        own = [trial for trial in trials if trial["job"] == job]
        yield {
            "job": job,
            "kills": len(own),
            "in_a_task": sum(trial["killed"] == "task" for trial in own),
            **{
                f"sees_{seen}": sum(trial["reader_sees"] == seen for trial in own) for seen in ("old", "new", "neither")
            },
            "same_after_rerun": sum(trial["rerun_is_same"] for trial in own),
        }
    inputs.fresh("faults")
