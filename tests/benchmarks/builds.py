"""Whole builds."""

import json

from senselib.evaluation.similarity import scws
from senselib.storage import Location
from tests.benchmarks import inputs, measure


def full():
    """A tenth of Wikipedia's 64M tokens, then all of them with WordNet. Default settings."""
    for size in ("small", "full"):
        inputs.fresh(size)
        yield {"corpus": size} | inputs.kept(size, *inputs.arguments(size))[1]


def topics():
    """6M tokens and 20 topics: the paper preset, beside the same steps and settings as a plain script."""
    inputs.fresh("small-paper")
    parts, ours = inputs.kept("small-paper", *inputs.arguments("small"), *inputs.PAPER)
    rows = scws(parts, Location.of(inputs.DATA / "scws"))["results"]
    yield {"side": "ours", "scws": rows[0]["score"]} | ours
    out = inputs.fresh("plain")
    plain = measure.python("-m", "tests.benchmarks.plain_topics", "small", out)
    plain |= json.loads((out / "result.json").read_text())
    seconds = round(sum(plain["stages"].values()), 1)  # without its scoring
    yield {"side": "baseline"} | plain | {"seconds": seconds, "ratio": round(seconds / ours["seconds"], 1)}
