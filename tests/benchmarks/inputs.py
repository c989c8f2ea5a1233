"""The data and the models that the benchmarks share."""

import json
import os
import shutil
from itertools import islice
from pathlib import Path

import numpy as np

from senselib.evaluation import datasets
from senselib.evaluation.scoring import spearman
from senselib.maths.vectors import cosine
from senselib.model.parts import Parts
from senselib.pipeline.work import Stage
from senselib.readers import ReadOptions, open_corpus
from senselib.storage import Location
from tests.benchmarks import measure

DATA, WORDNET = Path(os.environ["SENSELIB_DATA"]), Path(os.environ["SENSELIB_WORDNET"])
KEPT = Path(os.environ.get("SENSELIB_BENCH", "build/bench")).absolute()
PARTS = {"small": "part-08*", "medium": "part-0[0-3]*", "full": "part-*"}  # 6M, 20M and 64M tokens


def corpus(size):
    return DATA / "wiki" / PARTS[size]


def texts(size, most=None):
    pieces = open_corpus([Location.of(corpus(size))], ReadOptions()).pieces()
    return list(
        islice((text for piece in pieces for batch in piece.read() for text in batch["text"].to_pylist()), most)
    )


def fresh(name):
    shutil.rmtree(KEPT / name, ignore_errors=True)
    KEPT.mkdir(parents=True, exist_ok=True)
    return KEPT / name


def build(size):
    """The default model: of both methods for the full corpus, of topics alone for the others."""
    return measure.build(fresh(size), "--corpus", corpus(size), *(["--network", WORDNET] if size == "full" else []))


def model(size):
    if not (KEPT / size / "manifest.json").exists():
        build(size)
    return Parts.open(KEPT / size)


def stage(size, name):
    (folder,) = Path(model(size).folder.location.uri, "_work/stages").glob(f"{name}-*")
    return Stage(Location.of(folder), json.loads((folder / "_done.json").read_text()))


def word_similarity(words, vectors):
    """Spearman x 100, averaged over WordSim-353, SimLex-999 and MEN. A missing word scores 0."""
    rows, vectors = {word: row for row, word in enumerate(words)}, np.pad(vectors, ((0, 1), (0, 0)))
    scores = []
    for _, pairs in datasets.word_pairs(Location.of(DATA / "wordsim")):
        a, b = (vectors[[rows.get(pair[side].lower(), -1) for pair in pairs]] for side in (0, 1))
        scores.append(spearman(np.array([pair[2] for pair in pairs]), cosine(a, b)))
    return round(100 * float(np.mean(scores)), 1)
