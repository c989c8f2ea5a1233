"""What `evaluate` says of the models of Wikipedia and WordNet."""

from senselib.evaluation import evaluate
from senselib.storage import Location
from tests.benchmarks import inputs

_SENSES = {"wsd": "wsd-eval", "scws": "scws", "wic": "wic", "wordsim": "wordsim", "mix": "semcor"}
_TEXTS = {"newsgroups": "20newsgroups", "paraphrase": "msrp"}
_NO_COUNTS = "network.use_counts=false"


def rows_of(model, tasks):
    for task in tasks:
        tables = evaluate(task, model, Location.of(inputs.DATA / (_SENSES | _TEXTS)[task]))
        del tables["notes"]
        yield from ({"task": task, "table": name} | row for name, rows in tables.items() for row in rows)


def _changed(*settings):
    """The full model built again with these settings."""
    inputs.model("full")
    flags = [flag for setting in settings for flag in ("--set", setting)]
    return inputs.rebuilt("full", *inputs.arguments("full"), *flags)[0]


def encoder_arguments(encoder):
    """WordNet and the full model's word vectors, with no corpus to learn from."""
    return (
        "--network",
        inputs.WORDNET,
        "--vectors",
        inputs.model("full").folder.location / "words",
        "--encoder",
        encoder,
    )


def encoder_model(encoder):
    return inputs.kept(f"wordnet-{encoder.rpartition('/')[2]}", *encoder_arguments(encoder))[0]


def senses(encoder=None):
    """64M tokens of Wikipedia, and WordNet with its counts, which are SemCor's.

    `wsd` is given each lemma, part of speech and span, except in the table `raw_text`. With an encoder, the build has
    that corpus's word vectors and not its text.
    """
    return rows_of(encoder_model(encoder), ["wsd", "wic"]) if encoder else rows_of(inputs.model("full"), _SENSES)


def classification():
    """The model of Wikipedia and WordNet, and each task's training labels for a linear SVM."""
    return rows_of(inputs.model("full"), _TEXTS)


def no_counts():
    """Wikipedia, and WordNet without counts or sense order. `wsd` is given each lemma, part of speech and span."""
    return rows_of(_changed(_NO_COUNTS), ["wsd", "mix"])


def ablations():
    """Wikipedia and WordNet, with the settings named. `wsd` is given each lemma, part of speech and span."""
    network = [_NO_COUNTS], [_NO_COUNTS, "network.gloss_weight=0"], [_NO_COUNTS, "network.mix=exact"]
    for settings in ([], *network, ["topics.shrink=false"]):
        model = _changed(*settings) if settings else inputs.model("full")
        rows = [row for row in rows_of(model, ["wsd", "mix", "scws"]) if row["table"] == "results"]
        row = {"settings": settings}
        for name, where in {
            "wsd": {"task": "wsd"},
            "mix": {"task": "mix"},
            "similarity": {"measure": "similarity"},
            "network": {"senses": "network senses", "measure": "AvgSimC"},
            "topics": {"senses": "topic vectors", "measure": "AvgSimC"},
            "topics_max": {"senses": "topic vectors", "measure": "MaxSimC"},
        }.items():
            row[name] = next(found["score"] for found in rows if where.items() <= found.items())
        yield row


def paper():
    """Wikipedia and WordNet under the paper preset with 20 topics. `wsd` is given lemma, part of speech and span."""
    model, _ = inputs.kept("paper", *inputs.arguments("full"), *inputs.PAPER)
    return rows_of(model, _SENSES | _TEXTS)
