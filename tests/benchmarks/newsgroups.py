"""Whether a specialised corpus overrules WordNet's counts, which come from general prose."""

from functools import cache

import pandas as pd
import pyarrow as pa

from senselib.evaluation import datasets
from senselib.evaluation.scoring import percent
from senselib.link.rows import Job, answers
from senselib.storage import Location
from tests.benchmarks import inputs

# WordNet's keys of the senses that these words have in computing.
REPORTED = {"window": ["06:03"], "drive": ["06:03"], "driver": ["10:00"], "mouse": ["06:00"]}


def keys_of(words):
    return [f"{word}%1:{sense}::" for word, senses in words.items() for sense in senses]


@cache
def messages(split):
    table = pd.DataFrame(
        datasets.newsgroups(Location.of(inputs.DATA / "20newsgroups")), columns=["split", "group", "text"]
    )
    return table[table["split"] == split]


def computing(split):
    return messages(split)[messages(split)["group"].str.startswith("comp.")]


def model():
    messages("train").to_parquet(corpus := inputs.KEPT / "newsgroups.parquet", index=False)
    flags = "--corpus", corpus, "--network", inputs.WORDNET, "--topic-column", "group"
    return inputs.kept("newsgroups", *flags)[0]


def computer_senses():
    """WordNet with its counts, and the training messages of all twenty groups, with the group as the topic column.

    The share of a word's tags, in the test messages of the five comp.* groups, that are its sense in computing. No use
    was labelled, so this is no accuracy: a few of them mean something else.
    """
    news, test = model(), computing("test")
    shares = {}
    for name, groups in (("with_group", test["group"].tolist()), ("without_group", None)):
        tags = pa.concat_tables(map(pa.table, answers(Job("tag"), news, test["text"].tolist(), groups))).to_pandas()
        tags = tags[tags["lemma"].isin(REPORTED)]
        shares[name] = tags["sense_id"].isin(keys_of(REPORTED)).groupby(tags["lemma"]).mean().map(percent)
    for word in REPORTED:
        uses = int((tags["lemma"] == word).sum())
        yield {"word": word, "uses": uses} | {name: float(share[word]) for name, share in shares.items()}
