"""Whole builds."""

import json
import sys

from senselib.evaluation.similarity import scws
from senselib.storage import Location
from tests.benchmarks import inputs, measure


def full():
    """A tenth of the corpus, then all of it with WordNet. Their topic stages show how time grows."""
    for size in ("small", "full"):
        yield {"corpus": size} | inputs.build(size)


def topics():
    """The default topic build beside the paper's pipeline as a plain script, by AvgSimC and by time."""
    ours = inputs.build("medium")
    rows, _ = scws(inputs.model("medium"), Location.of(inputs.DATA / "scws"))
    yield {"side": "ours", "scws": rows[0]["score"]} | ours
    out = inputs.fresh("plain")
    plain = measure.command(sys.executable, "-m", "tests.benchmarks.plain_topics", "medium", out)
    plain |= json.loads((out / "result.json").read_text())
    seconds = round(sum(plain["stages"].values()), 1)  # without its scoring
    yield {"side": "baseline"} | plain | {"seconds": seconds, "ratio": round(seconds / ours["seconds"], 1)}
