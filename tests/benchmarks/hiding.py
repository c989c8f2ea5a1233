"""Networks with something taken out, for `discover` and `suggest` to find again. Each choice has a tuning part."""

import gzip
import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from senselib.match.wordings import stem
from senselib.maths.learning import WORDNET
from senselib.maths.mix import soft_mix
from senselib.maths.sweep import Block, introduce, settle
from senselib.maths.vectors import offsets_of
from senselib.pipeline.learning.bucket import CorpusFacts, learn_bucket
from senselib.pipeline.learning.learn import distinct_uses
from senselib.pipeline.learning.relatives import write_means
from senselib.pipeline.learning.uses import USES, packed_runs, unpacked_runs
from senselib.pipeline.network.blocks import load_block, load_links
from senselib.readers import ReadOptions, read_network
from senselib.settings import NetworkSettings
from senselib.storage import Location
from senselib.store.parquet import part, read_here
from senselib.text import english
from senselib.text.tokens import key_of
from tests.benchmarks import inputs

CRAFT = inputs.DATA / "craft"
LABEL_FOLDS = 4  # the first is reported
HIDDEN_SENSES = 300  # in each part
CLASSES, HIDDEN_MEMBERS = 120, 8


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
    flags = "--corpus", CRAFT / "corpus.jsonl", "--network", network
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


def wordnet():
    """The Wikipedia model's senses, and its network as one block with its edges: as they were before any solving."""
    model, stage = inputs.model("full"), inputs.stage("full", "blocks")
    senses = model.tables.read("profiles", ["sense_id", "concept_id", "key", "pos", "count"]).to_pandas()
    blocks = [load_block(stage, number) for number in range(stage["blocks"])]
    offsets = np.concatenate([[0], *(block.start + block.offsets[1:] for block in blocks)])
    arrays = {n: np.concatenate([getattr(block, n) for block in blocks]) for n in ("lemmas", "glosses", "counts")}
    edges = [
        (source + np.int32(block.start), target, weight)
        for number, block in enumerate(blocks)
        for source, target, weight in load_links(stage, number).values()
    ]
    return senses, Block(offsets, start=0, **arrays), edges


def _without(edges, is_cut):
    return [tuple(column[~is_cut(*links[:2])] for column in links) for links in edges]


def _profiles(block, edges):
    introductions = block.introductions()
    return introduce(block, [(*links, introductions) for links in edges])


def without_senses(senses, block, edges):
    """The nouns that may lose a sense, which rows are hidden, and the profiles that the other senses then have."""
    nouns = common_senses(senses)
    is_hidden = senses["sense_id"].isin(nouns.query("hidden")["sense_id"]).to_numpy()
    return nouns, is_hidden, _profiles(block, _without(edges, lambda a, b: is_hidden[a] | is_hidden[b])).vectors


def without_members(senses, block, edges):
    """The classes, and sense vectors that are solved anew with no edge between a hidden member and its class."""
    model, concepts = inputs.model("full"), senses["concept_id"]
    tree = model.tables.read("concepts", ["concept_id", "parents", "ancestors"]).to_pandas()
    members = class_members(senses, tree, model.space.words)
    of_member = members.set_index("concept_id")
    classes, numbers = concepts.map(of_member["class"]).fillna(concepts).factorize()[0], concepts.factorize()[0]
    is_hidden, unglossed = (concepts.isin(of_member.query(name).index).to_numpy() for name in ("hidden", "unglossed"))

    def is_cut(a, b):
        return (is_hidden[a] | is_hidden[b]) & (classes[a] == classes[b]) & (numbers[a] != numbers[b])

    block, edges = replace(block, glosses=block.glosses * ~unglossed[:, None]), _without(edges, is_cut)
    mix, settings = soft_mix(block.offsets, block.lemmas, *_profiles(block, edges)), NetworkSettings()
    return members, settle(block, edges, settings.gloss_weight, mix, settings.max_sweeps, settings.tolerance)[0].senses


def clusters_without(model, is_hidden, profiles, terms):
    """The clusters and senses that the Wikipedia model learns for `terms` if the hidden senses are no candidates.

    `model` is left with the `profiles` in place of its own.
    """
    means = Location.of(inputs.fresh("means"))
    evidence = model.scorer().evidence
    network, background, field = model.lexicon, evidence.background("static"), float(evidence.background("field"))
    uses = distinct_uses(read_here(inputs.stage("full", "uses") / "uses", USES).to_pandas())
    write_means(part(means, 0), uses, network, "static", len(background))

    corpus = CorpusFacts({"static": means}, {"static": background}, field, len(uses))
    uses = uses[uses["term"].isin(terms)].copy()
    senses, offsets = unpacked_runs(uses["senses"].to_numpy(), np.int32)
    cues, kept = unpacked_runs(uses["cues"].to_numpy(), np.float32)[0], ~is_hidden[senses]
    offsets = offsets_of(kept)[offsets]
    uses["senses"], uses["cues"] = (packed_runs(values[kept], offsets).to_pylist() for values in (senses, cues))
    uses = uses[np.diff(offsets) > 0].reset_index(drop=True)
    network.profiles.whole()[:] = profiles
    tables = learn_bucket(model, uses, corpus, inputs.company_of(model), WORDNET)
    return [pd.DataFrame(tables[name] | {"centroid": 0}) for name in ("clusters", "learnt")]
