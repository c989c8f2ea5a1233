"""Whole builds."""

import json

import pandas as pd

from senselib.evaluation.similarity import scws
from senselib.storage import Location
from tests.benchmarks import inputs, measure


def full():
    """Wikipedia's 64M tokens with WordNet, and twenty topics."""
    inputs.fresh("full")
    yield {"corpus": "full"} | inputs.kept("full", *inputs.arguments("full"))[1]


def topics():
    """A quarter of the 6M tokens, and 20 topics: the paper preset, beside the same steps as a plain script."""
    corpus = inputs.fresh("quarter.parquet")
    pd.DataFrame({"text": list(inputs.texts("small"))[::4]}).to_parquet(corpus)
    inputs.fresh("quarter-paper")
    model, ours = inputs.kept("quarter-paper", "--corpus", corpus, *inputs.PAPER)
    rows = scws(model, Location.of(inputs.DATA / "scws"))["results"]
    score = next(row["score"] for row in rows if (row["senses"], row["measure"]) == ("topic vectors", "AvgSimC"))
    yield {"side": "ours", "scws": score} | ours
    out = inputs.fresh("plain")
    plain = measure.python("-m", "tests.benchmarks.plain_topics", corpus, out)
    plain |= json.loads((out / "result.json").read_text())
    seconds = round(sum(plain["stages"].values()), 1)  # without its scoring
    yield {"side": "baseline"} | plain | {"seconds": seconds, "ratio": round(seconds / ours["seconds"], 1)}
