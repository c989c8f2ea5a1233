"""Keeping the previous model's space: its words as they are, or new ones turned to face them and pooled with them."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from senselib.maths.anchors import procrustes
from senselib.maths.lineage import pooled
from senselib.maths.vectors import cosine, unit
from senselib.pipeline.corpus.words import WordRows, read_vectors, read_words, stream_words, write_words
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_ANCHORS = 10_000
_LEAST_AGREEMENT = 0.4  # two trainings on two million tokens reach 0.7, and unrelated spaces about 0


def import_words(out: Location, previous: ModelFolder) -> Summary:
    groups = previous.stream("words", ["word", "count", "vector"])
    parts = ((rows["word"], rows["count"], previous.vectors(rows)) for rows in groups)
    return write_words(out, parts, previous.dimensions)


def extend_words(out: Location, words: Stage, labels: Stage) -> Summary:
    """New labels come last, so that every other word keeps its id."""
    added = read_here(labels / "words", TABLES["words"])
    last = added["word"], added["count"], read_vectors(labels, np.arange(len(added)))
    return write_words(out, chain(stream_words(words), [last]), words["dimensions"])


def rotate_words(out: Location, words: Stage, previous: Stage) -> Summary:
    """Orthogonal Procrustes on the previous model's commonest words. Writes nothing if the spaces do not agree."""
    count = min(_ANCHORS, words["words"], previous["words"])
    rows = pc.index_in(read_words(previous)[:count], read_words(words)).fill_null(-1).to_numpy()
    own, target = unit(read_vectors(words, rows)), unit(read_vectors(previous, np.arange(count)))
    # Judged on words that it was not fitted to, of which one that is gone counts as 0.
    agreement = float(np.median(cosine(own[::2] @ procrustes(own[1::2], target[1::2]), target[::2])))
    if agreement < _LEAST_AGREEMENT:
        warning = (
            f"The words have too little in common with those of --previous (median cosine {agreement:.2f}), so this "
            "model has a space of its own, and all induced senses get new ids."
        )
        return {"agrees": False, "agreement": agreement, "warnings": [warning]}
    rotation = procrustes(own, target).astype(np.float32)
    followed = _followed(words, previous, rotation)
    return write_words(out, followed, words["dimensions"]) | {"agrees": True, "agreement": agreement}


def _followed(words: Stage, previous: Stage, rotation: np.ndarray) -> Iterator[WordRows]:
    """Given vectors have no counts, and are only rotated."""
    old = read_here(previous / "words", TABLES["words"], ["word", "count"])
    for names, counts, vectors in stream_words(words):
        if counts.null_count:
            yield names, counts, vectors @ rotation
            continue
        rows = pc.index_in(names, old["word"])
        old_counts = old["count"].take(rows).fill_null(0).to_numpy()
        old_vectors = read_vectors(previous, rows.fill_null(-1).to_numpy())
        yield names, counts, pooled(vectors @ rotation, counts.to_numpy(), old_vectors, old_counts)
