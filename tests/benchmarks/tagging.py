"""The `tag` command, from its start to its table on disk."""

from tests.benchmarks import inputs, measure


def command():
    """Compressed JSON lines of Wikipedia, and the model of Wikipedia and WordNet, in two tasks at a time.

    Tokens are counted between spaces.
    """
    tokens = sum(len(text.split()) for text in inputs.texts("small"))
    for checkout in inputs.CHECKOUTS:
        arguments = inputs.full_model_of(checkout), "--corpus", inputs.corpus("small"), "--out", inputs.fresh("tags")
        run = measure.senselib("tag", *arguments, "--master", "local[2]", checkout=checkout)
        speed = round(tokens / run["seconds"], -3)
        yield {"tokens": tokens, "release": measure.release(checkout), "tokens_a_second": int(speed)} | run
    inputs.fresh("tags")
