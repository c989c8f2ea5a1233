"""How F1 grows with the number of documents that are labelled in full."""

import time

import pandas as pd

from senselib import SenseModel
from tests.benchmarks import inputs, linking, sets
from tests.fitting.labelled import read_labels


def taught(one, count=None):
    labels = read_labels(one.path(""), one.tuning[0])
    documents = pd.Series(labels["id"].unique()).sample(frac=1, random_state=0)[:count]
    labels[labels["id"].isin(documents)].to_csv(sheet := inputs.fresh(f"complete-{one.name}.csv"), index=False)
    given = {"corpus": one.path("corpus.jsonl"), "settings": {"examples.complete": True}}
    return SenseModel(one.model()).teach(examples=sheet, **given)._model, len(documents)


def f1(one, model, test=None):
    unused = one.unused and one.path(one.unused)
    return linking.evaluate(model, one.path(""), test or one.test_labels(), unused, one.name == "bb-norm")[0]["F1"][
        "score"
    ]


def learning():
    """Each set's taxonomy and text, and some of its training documents as complete examples. BB-norm is `--nested`."""
    for one in sets.FIELDS[:5]:
        yield {"set": one.title, "documents": 0, "score": f1(one, one.model())}
        for count in (10, 50, None):
            started = time.monotonic()
            model, documents = taught(one, count)
            seconds = round(time.monotonic() - started)
            yield {"set": one.title, "documents": documents, "teach_s": seconds, "score": f1(one, model)}
