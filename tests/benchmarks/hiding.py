"""Networks with something taken out, for `discover` and `suggest` to find again. Each choice has a tuning part."""

import gzip
import json
import re
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from senselib.readers import ReadOptions, read_network
from senselib.storage import Location
from senselib.text import english
from senselib.text.phrases import stem
from senselib.text.tokens import key_of
from tests.benchmarks import inputs

CRAFT = inputs.DATA / "craft"
LABEL_FOLDS = 4  # the first is reported
HIDDEN_SENSES = 300  # in each part
CLASSES, HIDDEN_MEMBERS = 120, 8
WIKI_PART = inputs.DATA / "wiki" / "part-0[08]*"  # 11M tokens


def stems(text):
    return "_".join(stem(word, "en") for word in key_of(text).split("_"))


def craft_texts():
    return [json.loads(line)["text"] for line in (CRAFT / "corpus.jsonl").read_text().splitlines()]


@cache
def frequent_labels(ontology):
    """For each concept that has any, one label that is its alone and that CRAFT has five times, singular or plural."""
    network = read_network(Location.of(CRAFT / f"{ontology}.obo.gz"), ReadOptions())
    labels = network.senses.select(["sense_id", "lemma", "concept_id"]).to_pandas()
    labels["key"] = labels["lemma"].map(stems)
    labels["preferred"] = labels["key"] == labels.groupby("concept_id")["key"].transform("first")
    labels = labels[labels.groupby("key")["concept_id"].transform("nunique") == 1].drop_duplicates("key")
    keys, words, uses = set(labels["key"]), stems(" ".join(craft_texts())).split("_"), Counter()
    openings = {key.partition("_")[0] for key in keys}
    for at in (at for at, word in enumerate(words) if word in openings):
        uses.update(keys.intersection("_".join(words[at : at + length]) for length in range(1, 8)))
    labels = labels[(labels["key"].map(uses) >= 5) & ~labels["key"].isin(english.FUNCTION_WORDS)]
    chosen = labels.sort_values("sense_id").sample(frac=1, random_state=0).drop_duplicates("concept_id")
    parents = network.concepts.to_pandas().set_index("concept_id")["parents"]
    fold = np.arange(len(chosen)) % LABEL_FOLDS
    return chosen.assign(fold=fold, uses=chosen["key"].map(uses), parents=chosen["concept_id"].map(parents))


def uberon_without(hidden, file):
    """A preferred label takes its whole concept with it, and the concept's children move up. A synonym goes alone."""
    rows, stanzas = hidden.set_index("concept_id"), []
    for stanza in gzip.decompress((CRAFT / "UBERON.obo.gz").read_bytes()).decode().split("\n\n"):
        if (named := re.match(r"\[Term\]\nid: (\S+)", stanza)) and named[1] in rows.index:
            label = rows.loc[named[1]]
            lines = [line for line in stanza.splitlines() if not _is_synonym(line, label["key"])]
            stanza = "\n".join(lines + ["is_obsolete: true"] * int(label["preferred"]))
        stanzas.append(stanza)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n\n".join(stanzas))
    return file


def _is_synonym(line, key):
    return line.startswith("synonym:") and stems(re.sub(r" \([^()]*\)$", "", line.split('"')[1])) == key


def hidden_uberon():
    hidden = frequent_labels("UBERON").query("fold == 0")
    network = uberon_without(hidden, inputs.KEPT / "hidden-uberon.obo")
    flags = "--corpus", CRAFT / "corpus.jsonl", "--network", network, "--set", "topics.count=0"
    return inputs.kept("hidden-uberon", *flags)[0], hidden


def common_senses(senses):
    """One sense each of some ambiguous nouns: any with 5 SemCor tags and a quarter of its lemma's."""
    uses = senses.groupby("key")["count"]
    chosen = senses[
        (senses["pos"] == "n")
        & (senses["count"] >= 5)
        & (4 * senses["count"] >= uses.transform("sum"))
        & (uses.transform("size") > 1)
    ]
    chosen = chosen.sort_values("sense_id").sample(frac=1, random_state=0).drop_duplicates("key")
    place, half = np.arange(len(chosen)), len(chosen) // 2
    return chosen[["sense_id", "key"]].assign(tuning=place >= half, hidden=place % half < HIDDEN_SENSES)


def class_members(senses, concepts, words):
    """Classes of 30 to 300 nouns that share none, and of each some leaves to hide, which have a word vector."""
    nouns = senses[senses["pos"] == "n"]
    worded, inner = set(nouns["concept_id"][nouns["key"].isin(words)]), set(concepts["parents"].explode())
    below = concepts[concepts["concept_id"].isin(nouns["concept_id"])].explode("ancestors")
    classes = below.groupby("ancestors")["concept_id"].agg(sorted)
    classes = classes[classes.map(len).between(30, 300)].sample(frac=1, random_state=0)
    random, taken, rows = np.random.default_rng(0), set(), []
    for name, members in classes.items():
        leaves = [member for member in members if member in worded and member not in inner]
        if len(rows) < CLASSES and len(leaves) >= 3 * HIDDEN_MEMBERS and taken.isdisjoint([name, *members]):
            taken.update([name, *members])
            hidden = random.choice(leaves, HIDDEN_MEMBERS, replace=False)
            facts = {"hidden": np.isin(members, hidden), "unglossed": np.isin(members, hidden[::2])}
            rows.append(pd.DataFrame({"class": name, "concept_id": members, "tuning": len(rows) % 3 == 0} | facts))
    return pd.concat(rows, ignore_index=True)


def write_wordnet(folder, words):
    """WordNet without some senses, and with no edge between a hidden member and the rest of its class."""
    network = read_network(Location.of(inputs.WORDNET), ReadOptions())
    senses = network.senses.to_pandas().assign(key=lambda table: table["lemma"].map(network.lemma_keys))
    common = common_senses(senses)
    kept = ~senses["sense_id"].isin(common.query("hidden")["sense_id"]).to_numpy()
    members = class_members(senses[kept], network.concepts.to_pandas(), words)

    concepts, of_member = senses["concept_id"], members.set_index("concept_id")
    classes = concepts.map(of_member["class"]).fillna(concepts).factorize()[0]
    is_hidden, numbers = concepts.isin(of_member.query("hidden").index).to_numpy(), concepts.factorize()[0]
    edges = pa.Table.from_batches(network.edges())
    a, b = edges["source"].to_numpy(), edges["target"].to_numpy()
    is_cut = (is_hidden[a] | is_hidden[b]) & (classes[a] == classes[b]) & (numbers[a] != numbers[b])
    edges = edges.filter(kept[a] & kept[b] & ~is_cut)
    ends = {end: network.senses["sense_id"].take(edges[end]) for end in ("source", "target")}
    senses["gloss"] = senses["gloss"].mask(concepts.isin(of_member.query("unglossed").index))

    (folder / "network").mkdir(parents=True)
    senses.loc[kept, "sense_id":"count"].to_parquet(folder / "network/senses.parquet", index=False)
    pq.write_table(pa.table(ends | {"relation": edges["relation"]}), folder / "network/edges.parquet")
    common.to_parquet(folder / "senses.parquet")
    members.to_parquet(folder / "members.parquet")


def hidden_wordnet():
    """The model, the nouns that may have lost a sense, and the members of the classes."""
    folder, whole = inputs.KEPT / "hidden-wordnet-inputs", inputs.model("full")
    if not (folder / "members.parquet").exists():
        write_wordnet(inputs.fresh(folder.name), whole.space.words)
    flags = "--corpus", WIKI_PART, "--network", folder / "network", "--vectors", whole.folder.location / "words"
    parts, _ = inputs.kept("hidden-wordnet", *flags, "--set", "topics.count=0")
    return parts, pd.read_parquet(folder / "senses.parquet"), pd.read_parquet(folder / "members.parquet")
