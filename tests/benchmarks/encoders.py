"""What an encoder costs and gains: in `link`, with SemCor as examples, and beside other encoders."""

import os
import re
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from senselib.encoder import Encoder, fetch
from senselib.evaluation import datasets
from senselib.maths.contexts import use_vectors
from senselib.maths.vectors import offsets_of, unit
from senselib.storage import Location
from tests.benchmarks import inputs, linking, scores

_CRAFT = inputs.DATA / "craft"
_MENTIONS, _WORDS, _USES = 300, 20, 40  # few enough for the slowest encoder


def _load(name):
    files = fetch(name)
    return Encoder(files.model.read_bytes(), files.tokenizer.read_bytes(), threads=1)


def _cpu(function, *arguments):
    started = time.process_time()
    return function(*arguments), round(time.process_time() - started, 1)


def _texts(folder):
    return pd.read_json(folder / "corpus.jsonl", lines=True, dtype={"id": str}).set_index("id")["text"]


def link_speed(encoder):
    """CRAFT's 30 test articles and UBERON, with no examples, on one thread.

    The time of `link` is that of `evaluate links`, from opening the model, with the glosses that it encodes. Hours are
    extrapolated from it.
    """
    articles = _texts(_CRAFT)[pd.read_csv(_CRAFT / "UBERON.test.csv", dtype=str)["id"].unique()]
    words = sum(len(text.split()) for text in articles)

    def cost(reads, seconds):
        return {
            "reads": reads,
            "words": words,
            "cpu_s": seconds,
            "hours_a_billion": round(seconds / words * 1e9 / 3600),
        }

    for reads, name in (("nothing", None), ("doubtful mentions", encoder), ("all mentions", encoder)):
        model = linking.craft_model("UBERON", name)[2]
        if reads == "all mentions":
            model.settings = replace(model.settings, encoder_doubt=-1)
        (measures, _), seconds = _cpu(linking.craft_scores, model, "UBERON")
        yield cost(reads, seconds) | {"F1": measures["F1"]["score"]}
    sentences = [part for text in articles for part in re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n+", text) if part]
    rows = np.arange(len(sentences))
    yield cost("all text", _cpu(_load(encoder).encode, sentences, rows, 0 * rows, 0 * rows + 1, None)[1])


def _semcor():
    """Each document's text; and the tags that have one sense, with their places."""
    texts, tags = {}, []
    for name, instances in datasets.semcor(Location.of(inputs.DATA / "semcor")):
        tokens = instances[0].tokens
        texts[name], starts = " ".join(tokens), offsets_of([len(token) + 1 for token in tokens])
        single = (tag for tag in instances if len(tag.gold) == 1)
        tags += [(name, starts[tag.index], starts[tag.index + 1] - 1, tag.lemma, tag.pos, *tag.gold) for tag in single]
    return pd.Series(texts).sort_index(), pd.DataFrame(tags, columns=["id", "start", "end", "lemma", "pos", "sense_id"])


def semcor_examples(encoder):
    """As `scores-encoder`, with SemCor's tags as `--examples` and `learning.uses=0`.

    Only the tags of the test sets' ambiguous lemmas are given, and 100 of each at most, since terms are taught apart.
    """
    untaught, (texts, tags) = scores.encoder_model(encoder), _semcor()
    network = untaught.lexicon
    tested = (each for _, instances in datasets.wsd_sets(Location.of(inputs.DATA / "wsd-eval")) for each in instances)
    lemmas = {(each.lemma, each.pos) for each in tested if len(network.senses_of(each.lemma, each.pos)) > 1}
    tags = tags[pd.MultiIndex.from_frame(tags[["lemma", "pos"]]).isin(lemmas)]
    tags = tags.sample(frac=1, random_state=0).groupby(["lemma", "pos"]).head(100)
    concepts = pd.Series(network.concept_ids.to_pylist(), network.sense_ids.to_pylist())
    examples = tags.assign(concept_id=tags["sense_id"].map(concepts))[["id", "start", "end", "concept_id"]].dropna()

    (folder := inputs.fresh("semcor")).mkdir()
    texts.rename_axis("id").reset_index(name="text").to_parquet(folder / "corpus.parquet")
    examples.to_parquet(folder / "examples.parquet", index=False)
    flags = "--corpus", folder / "corpus.parquet", "--examples", folder / "examples.parquet"
    flags += "--set", "learning.uses=0"
    model, _ = inputs.rebuilt(untaught.folder.location.name, *scores.encoder_arguments(encoder), *flags)
    return (row | {"examples": len(examples)} for row in scores.rows_of(model, ["wsd"]))


def semcor_examples_exported():
    """As `semcor-encoder`, with an exported encoder and the weights that were fitted for the default one."""
    folder = os.environ["SENSELIB_EXPORTED"].split()[0]
    return (row | {"encoder": folder.rpartition("/")[2]} for row in semcor_examples(folder))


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
