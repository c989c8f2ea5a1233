"""What `evaluate` says of the models of Wikipedia and WordNet."""

from senselib.evaluation import evaluate
from senselib.storage import Location
from tests.benchmarks import inputs

_SENSES = {"wsd": "wsd-eval", "scws": "scws", "wic": "wic", "wordsim": "wordsim", "mix": "semcor"}
_TEXTS = {"newsgroups": "20newsgroups", "paraphrase": "msrp"}


def rows_of(model, tasks):
    for task in tasks:
        tables = evaluate(task, model, Location.of(inputs.DATA / (_SENSES | _TEXTS)[task]))
        del tables["notes"]
        yield from ({"task": task, "table": name} | row for name, rows in tables.items() for row in rows)


def encoder_model(encoder):
    """WordNet and the full model's word vectors, with no corpus to learn from."""
    words = inputs.model("full").folder.location / "words"
    flags = "--network", inputs.WORDNET, "--vectors", words, "--encoder", encoder
    return inputs.kept(f"wordnet-{encoder.rpartition('/')[2]}", *flags)[0]


def senses():
    """64M tokens of Wikipedia, and WordNet with its counts, which are SemCor's.

    `wsd` is given each lemma, part of speech and span, except in the table `raw_text`.
    """
    return rows_of(inputs.model("full"), _SENSES)


def classification():
    """The model of Wikipedia and WordNet, and each task's training labels for a linear SVM."""
    return rows_of(inputs.model("full"), _TEXTS)


def no_counts():
    """Wikipedia, and WordNet without counts or sense order. `wsd` is given each lemma, part of speech and span."""
    inputs.model("full")
    model, _ = inputs.rebuilt("full", *inputs.arguments("full"), "--set", "network.use_counts=false")
    return rows_of(model, ["wsd", "mix"])


def paper():
    """Wikipedia and WordNet under the paper preset with 20 topics. `wsd` is given lemma, part of speech and span."""
    model, _ = inputs.kept("paper", *inputs.arguments("full"), *inputs.PAPER)
    return rows_of(model, _SENSES | _TEXTS)
