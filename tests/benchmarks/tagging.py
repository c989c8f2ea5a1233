"""The `tag` command, from its start to its table on disk."""

from tests.benchmarks import inputs, measure
from tests.benchmarks.records import ROOT


def command():
    """Compressed JSON lines of Wikipedia, and the model of Wikipedia and WordNet, on all cores.

    Tokens are counted between spaces. An earlier release tags only the smaller corpus.
    """
    for size, checkout in [*(("small", checkout) for checkout in inputs.CHECKOUTS), ("full", ROOT)]:
        arguments = inputs.full_model_of(checkout), "--corpus", inputs.corpus(size), "--out", inputs.fresh("tags")
        run = measure.senselib("tag", *arguments, checkout=checkout)
        tokens = sum(len(text.split()) for text in inputs.texts(size))
        speed = round(tokens / run["seconds"], -3)
        yield {"tokens": tokens, "release": measure.release(checkout), "tokens_a_second": int(speed)} | run
    inputs.fresh("tags")
