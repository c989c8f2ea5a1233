"""The data and the models that the benchmarks share."""

import json
import os
import shutil
from pathlib import Path

import numpy as np

from senselib.evaluation import datasets
from senselib.evaluation.scoring import spearman
from senselib.link.model import Model
from senselib.maths.vectors import cosine
from senselib.pipeline.learning.company import CONCEPT_WORDS, Company
from senselib.readers import ReadOptions, open_corpus
from senselib.storage import Location
from senselib.store.parquet import read_here
from senselib.store.work import Stage
from tests.benchmarks import measure
from tests.benchmarks.records import ROOT

DATA, WORDNET = (Path(os.environ[name]).absolute() for name in ("SENSELIB_DATA", "SENSELIB_WORDNET"))
KEPT = Path(os.environ.get("SENSELIB_BENCH", "build/bench")).absolute()
PARTS = {"small": "part-08*", "medium": "part-0[0-3]*", "full": "part-*"}  # 6M, 20M and 64M tokens
PAPER = "--preset", "paper", "--set", "topics.count=20"
ENCODER = os.environ.get("SENSELIB_ENCODER", "Xenova/all-MiniLM-L6-v2")
CHECKOUTS = [ROOT, *(Path(place).absolute() for place in [os.environ.get("SENSELIB_EARLIER")] if place)]

builders = set()  # the releases that built the kept models which the running benchmark has used


def corpus(size):
    return DATA / "wiki" / PARTS[size]


def texts(size):
    pieces = open_corpus([Location.of(corpus(size))], ReadOptions()).pieces()
    return (text for piece in pieces for batch in piece.read() for text in batch["text"].to_pylist())


def fresh(name):
    """A place in KEPT with nothing at it."""
    KEPT.mkdir(parents=True, exist_ok=True)
    (KEPT / f"{name}.json").unlink(missing_ok=True)
    if (KEPT / name).is_symlink() or (KEPT / name).is_file():
        (KEPT / name).unlink()
    for folder in (KEPT / name, measure.work_of(KEPT / name)):
        shutil.rmtree(folder, ignore_errors=True)
    return KEPT / name


def built(name, flags, checkout=ROOT):
    """What was measured when the model in KEPT was built, which is now if it is not there."""
    record = KEPT / f"{name}.json"
    if not record.exists():
        measured = measure.build(fresh(name), *flags, checkout=checkout)
        record.write_text(json.dumps({"release": measure.release(checkout)} | measured))
    measured = json.loads(record.read_text())
    builders.add(measured.pop("release"))
    return measured


def kept(name, *flags):
    """A model that later benchmarks may use too, and what its build took."""
    measured = built(name, flags)
    return Model.open(KEPT / name), measured


def with_stages_of(name, other):
    """A fresh place for a model, whose build will reuse the stages of a kept one."""
    out = fresh(other)
    shutil.copytree(measure.work_of(KEPT / name), measure.work_of(out), copy_function=os.link)
    return out


def rebuilt(name, *flags):
    """A kept model built again with other flags, so that the stages which they do not touch are reused."""
    out = with_stages_of(name, f"{name}-rebuilt")
    measured = measure.build(out, *flags)
    return Model.open(out), measured


def arguments(size):
    """Both methods for the full corpus, and topics alone for the others."""
    flags = ["--corpus", corpus(size)]
    return [*flags, "--network", WORDNET, "--set", "topics.count=20"] if size == "full" else flags


def model(size):
    return kept(size, *arguments(size))[0]


def model_of(checkout, name, flags):
    """The folder of a kept model as that checkout builds it."""
    name = name if checkout == ROOT else f"{name}-{measure.release(checkout)}"
    built(name, flags, checkout)
    return KEPT / name


def full_model_of(checkout):
    return model_of(checkout, "full", arguments("full"))


def stage(size, name):
    return stage_of(model(size).folder.location, name)


def stage_of(model, name):
    (folder,) = measure.work_of(model).glob(f"stages/{name}-*")
    return Stage(Location.of(folder), json.loads((folder / "_done.json").read_text()))


def company_of(model):
    return Company(model, read_here(stage_of(model.folder.location, "concept_words") / "concept_words", CONCEPT_WORDS))


def word_similarity(words, vectors):
    """Spearman x 100, averaged over WordSim-353, SimLex-999 and MEN. A missing word scores 0."""
    rows, vectors = {word: row for row, word in enumerate(words)}, np.pad(vectors, ((0, 1), (0, 0)))
    scores = []
    for _, pairs in datasets.word_pairs(Location.of(DATA / "wordsim")):
        a, b = (vectors[[rows.get(pair[side].lower(), -1) for pair in pairs]] for side in (0, 1))
        scores.append(spearman(np.array([pair[2] for pair in pairs]), cosine(a, b)))
    return round(100 * float(np.mean(scores)), 1)
