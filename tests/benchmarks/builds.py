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
    """6M tokens and a quarter of them, with 20 topics: the paper preset, beside the same steps as a plain script."""
    for every in (4, 1):
        corpus = inputs.fresh("topics.parquet")
        pd.DataFrame({"text": list(inputs.texts("small"))[::every]}).to_parquet(corpus)
        inputs.fresh("small-paper")
        model, ours = inputs.kept("small-paper", "--corpus", corpus, *inputs.PAPER)
        rows = scws(model, Location.of(inputs.DATA / "scws"))["results"]
        score = next(row["score"] for row in rows if (row["senses"], row["measure"]) == ("topic vectors", "AvgSimC"))
        size = {"tokens": model.manifest.stages["sentences"]["tokens"]}
        yield size | {"side": "ours", "scws": score} | ours
        out = inputs.fresh("plain")
        plain = measure.python("-m", "tests.benchmarks.plain_topics", corpus, out)
        plain |= json.loads((out / "result.json").read_text())
        seconds = round(sum(plain["stages"].values()), 1)  # without its scoring
        yield size | {"side": "baseline"} | plain | {"seconds": seconds, "ratio": round(seconds / ours["seconds"], 1)}
