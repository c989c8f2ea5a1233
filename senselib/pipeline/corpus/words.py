"""The `words` table: the model's one vector space, from word2vec or from the user's vectors."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from senselib.maths.vectors import unit
from senselib.pipeline.corpus.vocabulary import read_counts, read_vocabulary
from senselib.pipeline.corpus.word2vec import trained_weights
from senselib.readers import Vectors
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, read_floats, read_here, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_ROWS_AT_ONCE = 16_384
_MEAN_OF_WORDS = 20_000

WordRows = tuple[Any, Any, np.ndarray]  # words, their counts or None, and their vectors


def import_vectors(out: Location, vectors: Vectors, normalise: bool) -> Summary:
    parts = ((words, None, unit(matrix) if normalise else matrix) for words, matrix in vectors.batches())
    return write_words(out, parts, vectors.dimensions) | {"warnings": list(vectors.warnings)}


def words_of_corpus(out: Location, vocabulary: Stage, word2vec: Stage, centre: bool) -> Summary:
    words, counts = read_vocabulary(vocabulary), read_counts(vocabulary)
    vectors = trained_weights(word2vec).load()[0, :, : word2vec["dimensions"]]
    origin = origin_of(vectors, centre)
    pieces = (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(words), _ROWS_AT_ONCE))
    parts = ((words[piece], counts[piece], unit(unit(vectors[piece]) - origin)) for piece in pieces)
    return write_words(out, parts, word2vec["dimensions"])


def origin_of(vectors: np.ndarray, centre: bool) -> np.ndarray:
    """The direction that all trained vectors share, which says nothing about meaning; or zeros."""
    return unit(vectors[:_MEAN_OF_WORDS]).mean(axis=0) if centre else np.zeros_like(vectors[0])


def write_words(out: Location, parts: Iterable[WordRows], width: int) -> Summary:
    written = 0
    # A raw copy lets a task fetch some rows without decoding the table.
    with (out / "vectors").create() as raw:

        def columns() -> Iterator[dict]:
            nonlocal written
            for words, counts, matrix in parts:
                raw.write(np.ascontiguousarray(matrix, np.float32).data)
                ids = np.arange(written, written := written + len(words))
                yield {"word": words, "count": counts, "vector": matrix, "word_id": ids}

        write_here(out / "words", TABLES["words"], columns(), QUERIED_ROWS)
    return {"table": "words", "words": written, "dimensions": width}


def read_words(listed: Stage) -> pa.Array:
    """The words of a `words` or a `vocabulary` stage, in the order of their ids."""
    return read_here(listed / listed["table"], TABLES["words"], ["word"])["word"].combine_chunks()


def stream_words(words: Stage) -> Iterator[WordRows]:
    table = read_here(words / "words", TABLES["words"], ["word", "count"])
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = table.slice(start, _ROWS_AT_ONCE)
        yield rows["word"], rows["count"], read_vectors(words, np.arange(start, start + len(rows)))


def read_vectors(words: Stage, rows: np.ndarray) -> np.ndarray:
    """The vectors (n, d) of the given word ids, with zeros for -1."""
    width = words["dimensions"]
    vectors = np.zeros((len(rows), width), np.float32)
    pieces = rows // _ROWS_AT_ONCE
    for piece in np.unique(pieces[rows >= 0]).tolist():
        first, wanted = piece * _ROWS_AT_ONCE, np.flatnonzero(pieces == piece)
        block = np.empty((rows[wanted].max() + 1 - first, width), np.float32)
        vectors[wanted] = read_floats(words / "vectors", block, first * width)[rows[wanted] - first]
    return vectors
