"""Tagging in batches beside one call for each token, and how the job's time grows."""

import re

from threadpoolctl import threadpool_limits

from senselib import SenseModel
from senselib.model.tagging import tag
from tests.benchmarks import inputs, measure


@threadpool_limits.wrap(1)
def speed():
    """Seconds for a million tokens on one core, with the model loaded."""
    parts, texts = inputs.model("full"), inputs.texts("small", 600)
    model, documents = SenseModel(parts), [re.findall(r"\S+", text) for text in texts]
    list(tag(parts.network, texts[:1]))
    _, ours = measure.call(list, tag(parts.network, texts))
    _, each = measure.call(
        list, (model.disambiguate(tokens, at) for tokens in documents[:5] for at in range(len(tokens)))
    )
    ours, each = 1e6 * ours / sum(map(len, documents)), 1e6 * each / sum(map(len, documents[:5]))
    return [{"tokens_a_second": round(1e6 / ours)} | measure.versus(ours, each)]


def scaling():
    for size in ("small", "full"):
        model = inputs.model("full").folder.location
        yield {"corpus": size} | measure.senselib(
            "tag", model, "--corpus", inputs.corpus(size), "--out", inputs.fresh("tags")
        )
    inputs.fresh("tags")
