"""A made-up corpus and lexicon in which "rock" has two senses, one for each of two domains."""

import csv
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from senselib.storage import Location
from senselib.store.folder import read_manifest

MODEL = Path(__file__).parent / "planted_model"
DOMAINS = {
    "music": ["jazz", "guitar", "band", "song", "drum", "rock"],
    "geology": ["stone", "granite", "cliff", "mineral", "quarry", "rock"],
    "cooking": ["oven", "flour", "butter", "sugar", "ice cream", "café"],
    "money": ["loan", "credit", "bank", "interest", "coin", "price"],
}
SETTINGS = {"topics.count": 4, "word2vec.dimensions": 16, "word2vec.sample": 0, "word2vec.epochs": 3}
SENSES = [  # sense_id, lemma, pos, concept_id, gloss, count, neighbours
    ("rock.music", "rock", "n", "rock-music", "song played by a band", 0, ["jazz.1", "guitar.1"]),
    ("rock.stone", "rock", "n", "stone", "hard mineral from a quarry", 14, ["stone.1", "granite.1"]),
    ("rock.sway", "rock", "v", "sway", "move back and forth", 2, ["drum.1", "oven.1"]),
    ("bank.money", "bank", "n", "bank", "a firm that gives credit", 5, ["loan.1", "coin.1"]),
    ("bank.slope", "bank", "n", "slope", "a low cliff", 5, ["granite.1"]),
    ("ice cream.food", "ice cream", "n", "dessert", "frozen butter and sugar", 1, ["oven.1"]),
    ("ice cream.band", "Ice Cream", "n", "the-band", "a jazz band", 0, ["jazz.1"]),
    ("café.place", "café", "n", "eatery", "a place with an oven", 1, ["oven.1"]),
    ("café.music", "café", "n", "café-music", "light jazz", 0, ["guitar.1"]),
    ("stone.1", "stone", "n", "stone", "hard mineral", 1, ["rock.stone"]),
    *(
        (f"{word}.1", word, "n", word, "", 1, [])
        for word in ["jazz", "guitar", "granite", "drum", "oven", "loan", "coin"]
    ),
]


def documents(count=240, seed=0):
    return map(json.loads, _lines(count, seed))


@cache
def _lines(count, seed):
    return [json.dumps(document) + "\n" for document in _draw(count, seed)]


def _draw(count, seed):
    """Each sentence draws on one theme of its domain, and on neutral words that keep the same company everywhere."""
    random = np.random.default_rng(seed)
    for number in range(count):
        domain = list(DOMAINS)[number % len(DOMAINS)]
        sentences = []
        for _ in range(30):
            theme, neutral = random.integers(5), random.integers(12)
            own = [*DOMAINS[domain], *(f"{domain}{theme}x{word}" for word in range(6))]
            words = [*random.choice(own, 6), *(f"plain{neutral}x{word}" for word in random.integers(8, size=5))]
            sentences.append(" ".join(words) + ".")
        yield {"id": number, "text": " ".join(sentences), "domain": domain}


def write_corpus(file, count=240):
    file.write_text("".join(_lines(count, 0)))
    return file


def write_tables(folder, **tables):
    folder.mkdir(parents=True)
    for name, rows in tables.items():
        with open(folder / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return folder


def write_lexicon(folder, senses=SENSES):
    return write_tables(
        folder,
        senses=[("sense_id", "lemma", "pos", "concept_id", "gloss", "count"), *(sense[:-1] for sense in senses)],
        edges=[("source", "target"), *((sense[0], target) for sense in senses for target in sense[-1])],
    )


def copy_with(model, out, **changed):
    """A copy of a model whose manifest says otherwise, and is sealed again."""
    shutil.copytree(model, out)
    manifest = read_manifest(Location.of(model)).model_copy(update=changed)
    (out / "manifest.json").write_text(json.dumps(manifest.sealed()))
    return out


def set_flags(settings=SETTINGS):
    return [flag for key, value in settings.items() for flag in ("--set", f"{key}={value}")]


if __name__ == "__main__":
    # The model that most tests share. Build it again when the tables or the weights change.
    from senselib.cli import main

    with tempfile.TemporaryDirectory() as folder:
        inputs = (
            "--corpus",
            write_corpus(Path(folder, "corpus.jsonl")),
            "--network",
            write_lexicon(Path(folder, "lexicon")),
        )
        main(list(map(str, ["build", *inputs, *set_flags(), "--out", MODEL, "--overwrite"])))
