"""Induced senses against labelled ones."""

import zlib

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from sklearn.metrics import adjusted_rand_score

from senselib.evaluation import evaluate
from senselib.evaluation.induction import answer_of, k_means
from senselib.evaluation.scoring import percent
from senselib.storage import Location
from senselib.store.schema import NETWORK, TOPICS
from tests.benchmarks import inputs, next_week

COARSEWSD = inputs.DATA / "coarsewsd"
_FREQUENT = 1000  # uses in Wikipedia


def coarsewsd_model(encoder=None):
    """An encoder reads all of its sentences."""
    flags = ["--encoder", encoder, "--set", "encoder.uses=30000"] if encoder else []
    name = f"induced-{encoder.rpartition('/')[2]}" if encoder else "induced"
    return inputs.kept(name, "--corpus", COARSEWSD / "corpus.jsonl", *flags)[0]


def labelled_uses(split):
    """By word: `text`, `start`, `end` and `concept_id`."""
    uses = pd.read_csv(COARSEWSD / f"{split}.csv").merge(pd.read_json(COARSEWSD / "corpus.jsonl", lines=True))
    return uses.groupby(uses["id"].str.partition(".")[0])


def coarsewsd(encoder=None):
    """The set's own text, train and test, without labels or a glossary. Adjusted Rand index on the test labels.

    The baseline is k-means over the same model's contexts of the test sentences, told the true number of senses.
    """
    model, rows = coarsewsd_model(encoder), []
    for word, uses in labelled_uses("test"):
        answers = [answer_of(model, *use, word) for use in uses[["text", "start", "end"]].to_numpy().tolist()]
        gold, found = uses["concept_id"], [max(each.senses, key=each.senses.get, default="") for each in answers]
        clusters = k_means(np.array([each.context for each in answers]), gold.nunique())
        scores = {"score": adjusted_rand_score(gold, found), "baseline": adjusted_rand_score(gold, clusters)}
        rows.append({"word": word, "true": gold.nunique(), "induced": len(answers[0].senses)} | scores)
    table = pd.DataFrame(rows)
    yield from table.round(2).to_dict("records")
    yield {"word": "mean"} | table.drop(columns="word").mean().round(2).to_dict()


def semeval():
    """Senses induced from Wikipedia; then from the instances' own text, with Wikipedia's word vectors.

    Each instance's lemma and span are given, and no label. Nothing was tuned on this set.
    """
    full, data = inputs.model("full"), inputs.DATA / "semeval2013-wsi/instances.jsonl"
    own, _ = inputs.kept("semeval", "--corpus", data, "--vectors", (full.folder.location / "words").uri)
    for corpus, model in (("Wikipedia", full), ("instances", own)):
        yield from ({"corpus": corpus} | row for row in evaluate("wsi", model, Location.of(data))["results"])


def frequent_words(model, tuning):
    """Of half of the frequent single words, names and function words aside: the number of `network` senses."""
    senses = model.senses.select(["source", "key", "written"]).filter(pc.field("source") == NETWORK).to_pandas()
    senses["name"] = senses["written"] != senses["written"].str.lower()
    words = senses.groupby("key").agg(network=("key", "size"), name=("name", "any"))
    counts = model.tables.read("words", ["word", "count"]).to_pandas().set_index("word")["count"]
    chosen = [
        word
        for word in words.index[~words["name"]].intersection(counts.index[counts >= _FREQUENT])
        if word.isalpha() and word not in model.space.analyzer.function_words
        if (zlib.crc32(word.encode()) % 2 == 0) == tuning
    ]
    return words.loc[chosen, "network"]


def splits():
    """Words with 1,000 uses in all of Wikipedia, names aside: the half of them that was not tuned on.

    Induction does not see WordNet's senses. In the model of the first 2M words, only those with 100 uses count.
    """
    listed = frequent_words(inputs.model("full"), tuning=False)
    bands = pd.cut(listed, [0, 1, 4, 9, np.inf], labels=["1", "2 to 4", "5 to 9", "more"])
    for corpus, model in (("64M", inputs.model("full")), ("2M", next_week.first_model())):
        senses = model.senses.filter(pc.field("source") == TOPICS).select(["key", "count"]).to_pandas().groupby("key")
        induced = senses.size()[senses["count"].sum() >= 100]
        for name, counts in induced.groupby(bands, observed=True):
            yield {
                "corpus": corpus,
                "wordnet_senses": name,
                "words": len(counts),
                "split": percent((counts > 1).mean()),
            }
