"""Encoders beside each other: what each costs, and how well it tells senses apart."""

import os
import time
from collections import defaultdict

import numpy as np
import pandas as pd

from senselib.encoder import Encoder, fetch
from senselib.evaluation import datasets
from senselib.maths.contexts import use_vectors
from senselib.maths.vectors import offsets_of, unit
from senselib.storage import Location
from tests.benchmarks import inputs

_MENTIONS, _WORDS, _USES = 300, 20, 40  # few enough for the slowest encoder


def _load(name):
    files = fetch(name)
    return Encoder(files.model.read_bytes(), files.tokenizer.read_bytes(), threads=1)


def _cpu(function, *arguments):
    started = time.process_time()
    return function(*arguments), round(time.process_time() - started, 1)


def _texts(folder):
    return pd.read_json(folder / "corpus.jsonl", lines=True, dtype={"id": str}).set_index("id")["text"]


def _semcor():
    """Each document's text; and the tags that have one sense, with their places."""
    texts, tags = {}, []
    for name, instances in datasets.semcor(Location.of(inputs.DATA / "semcor")):
        tokens = instances[0].tokens
        texts[name], starts = " ".join(tokens), offsets_of([len(token) + 1 for token in tokens])
        single = (tag for tag in instances if len(tag.gold) == 1)
        tags += [(name, starts[tag.index], starts[tag.index + 1] - 1, tag.lemma, tag.pos, *tag.gold) for tag in single]
    return pd.Series(texts).sort_index(), pd.DataFrame(tags, columns=["id", "start", "end", "lemma", "pos", "sense_id"])


def _encoded(encoder, texts, mentions):
    rows = texts.index.get_indexer(mentions["id"])
    return np.array(encoder.encode(texts.tolist(), rows, mentions["start"], mentions["end"]))


def _nearest_gloss(encoder, name):
    """Accuracy on a sample of the test mentions, and how many were encoded in a CPU second."""
    folder = inputs.DATA / name
    glossary, texts = pd.read_csv(folder / "glossary.csv", dtype=str, keep_default_na=False), _texts(folder)
    words = glossary["synonyms"] if name.startswith("acronyms") else glossary["term"]
    glossary = glossary.assign(word=words, text=words + " : " + glossary.get("definition", glossary["term"]))
    mentions = pd.read_csv(folder / "test.csv", dtype={"id": str}).sample(_MENTIONS, random_state=0)
    mentions["word"] = mentions["concept_id"].map(glossary.set_index("id")["word"])
    glossary = glossary[glossary["word"].isin(mentions["word"])]
    rows = np.arange(len(glossary))
    glosses = encoder.encode(glossary["text"].tolist(), rows, 0 * rows, glossary["word"].str.len(), None)
    uses, seconds = _cpu(_encoded, encoder, texts, mentions)
    cosines = use_vectors(uses) @ use_vectors(np.array(glosses)).T
    cosines[mentions["word"].to_numpy()[:, None] != glossary["word"].to_numpy()] = -1
    right = glossary["id"].to_numpy()[cosines.argmax(axis=1)] == mentions["concept_id"]
    return round(100 * right.mean(), 1), round(len(mentions) / seconds)


def _nearest_examples(encoder):
    """Half of a word's tags give each sense a mean vector of the word, and the other half take the nearest."""
    texts, tags = _semcor()
    words = tags.sample(frac=1, random_state=0).groupby(["lemma", "pos"], sort=True)
    varied = [uses.head(_USES) for _, uses in words if len(uses) >= _USES and uses["sense_id"].nunique() > 2]
    right = []
    for uses in varied[:: len(varied) // _WORDS][:_WORDS]:
        vectors, senses, sums = _encoded(encoder, texts, uses)[0], uses["sense_id"].tolist(), defaultdict(float)
        for sense, vector in zip(senses[::2], vectors[::2], strict=True):
            sums[sense] = sums[sense] + vector
        nearest = (vectors[1::2] @ unit(np.array(list(sums.values()))).T).argmax(axis=1)
        right += list(np.array(list(sums))[nearest] == senses[1::2])
    return round(100 * np.mean(right), 1)


def side_by_side():
    """Each encoder by itself, with no model, on one thread.

    300 test mentions of a set take the nearest gloss. Of 20 words in SemCor, 20 tags each take the sense whose mean is
    nearest among 20 others. The speed is on CoarseWSD.
    """
    for name in [inputs.ENCODER, *os.environ.get("SENSELIB_EXPORTED", "").split()]:
        encoder, size = _load(name), fetch(name).model.info().size
        row = {"encoder": name.rpartition("/")[2], "width": encoder.width, "file_mb": round(size / 1e6)}
        row["coarsewsd"], row["mentions_a_second"] = _nearest_gloss(encoder, "coarsewsd")
        yield row | {"french": _nearest_gloss(encoder, "acronyms-french")[0], "semcor": _nearest_examples(encoder)}
