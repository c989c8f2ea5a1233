"""Rotating each topic's vectors into the model's space: anchors, then orthogonal Procrustes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.errors import InputError
from senselib.maths.alignment import TopicWords, align_topic
from senselib.maths.neighbours import POOL_WORDS, drift_among, neighbours_of
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.vocabulary import read_counts, read_vocabulary
from senselib.pipeline.corpus.words import read_vectors, read_words
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import RESULTS, collect_results, grouped, read, result_row, run_tasks
from senselib.pipeline.topics.train import UNALIGNED
from senselib.plan.refusals import NO_TOPIC_ALIGNS
from senselib.storage import Location
from senselib.store.arrays import to_matrix, unpack
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_file, read_here, write_file, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage
from senselib.text.word_index import WordIndex

_WORDS_AT_ONCE = 512
_WORDS_A_TASK = 4096

ALIGNED = UNALIGNED.append(pa.field("noise", pa.float32()))
_ROWS = pa.schema({"row": pa.int64()})
_NEIGHBOURS = pa.schema({"word_id": pa.int32(), "rows": pa.binary()})  # uint16


def align_topics(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    words: Stage,
    warm_start: Stage | None,
    assigned: Stage,
    unaligned: Stage,
    anchors: int,
    anchor_choice: str,
    shrink: bool,
    seed: int,
) -> Summary:
    """`words` is the space to align to, and `warm_start` the words that the topics started from."""
    write_here(out / "rows", _ROWS, [{"row": _rows_in(words, read_vocabulary(vocabulary))}])
    vectors = read(spark, unaligned / "vectors", UNALIGNED)
    if shrink:
        _write_neighbours(out, vectors, words)

    def align(group: pd.DataFrame) -> pd.DataFrame:
        group = group.sort_values("word_id", ignore_index=True)
        topic, ids = int(group["topic"][0]), group["word_id"].to_numpy()
        own = TopicWords(
            vectors=unpack(group["vector"], words["dimensions"]),
            global_vectors=unit(read_vectors(words, read_rows(out)[ids])),
            starts=read_vectors(warm_start, ids) if warm_start else None,
            counts=group["count"].to_numpy(),
            shares=read_counts(vocabulary)[ids] / vocabulary["tokens"],
        )
        random = np.random.default_rng([seed, topic]) if anchor_choice == "random" else None
        aligned = align_topic(own, anchors, random, partial(_drifts_among, out, words, ids) if shrink else None)
        if aligned is None:
            return result_row(topic, 0)
        write_file(
            part(out / "vectors", topic), ALIGNED, [{**group, "vector": aligned.vectors, "noise": aligned.noise}]
        )
        alignment = {
            "topic": [topic],
            "anchors": [read_vocabulary(vocabulary).take(ids[aligned.anchors]).to_pylist()],
            "rotation": aligned.rotation.reshape(1, -1),
            "direction": aligned.direction[None],
            "shift": aligned.shift[None],
            "error": [aligned.error],
        }
        write_file(part(out / "by_topic", topic), TABLES["alignments"], [alignment])
        return result_row(topic, len(ids))

    topics = grouped(vectors, "topic", len(assigned["sizes"]))
    sizes = collect_results(topics.applyInPandas(align, from_arrow_schema(RESULTS)))
    kept = [topic for topic, size in sizes.items() if size]
    if not kept:
        raise InputError(NO_TOPIC_ALIGNS)
    write_here(out / "alignments", TABLES["alignments"], (read_file(part(out / "by_topic", topic)) for topic in kept))
    warnings = [
        f"Topic {topic} is dropped: too few of its words reach topics.min_count and have a global vector."
        for topic in assigned["kept"]
        if topic not in kept
    ]
    return {"kept": kept, "vectors": sum(sizes.values()), "warnings": warnings}


def read_by_topic(aligned: Stage, column: str, dimensions: int) -> np.ndarray:
    """A vector column of `alignments`, as a matrix indexed by topic."""
    table = read_here(aligned / "alignments", TABLES["alignments"], ["topic", column])
    matrix = np.zeros((max(aligned["kept"]) + 1, dimensions), np.float32)
    matrix[table["topic"].to_numpy()] = to_matrix(table[column], dimensions)
    return matrix


def _rows_in(words: Stage, names: pa.Array) -> np.ndarray:
    """Each name's row as it is spelt, else by its key, else -1."""
    listed = read_words(words)
    rows = pc.index_in(names, listed).fill_null(-1).to_numpy().copy()
    if len(missing := np.flatnonzero(rows < 0)):
        rows[missing] = list(map(WordIndex(listed).row_of_key, names.take(missing).to_pylist()))
    return rows


def read_pool(words: Stage) -> np.ndarray:
    return unit(read_vectors(words, np.arange(min(POOL_WORDS, words["words"]))))


def read_rows(aligned: Location) -> np.ndarray:
    """Of each of the corpus's words in `words`, or -1."""
    return read_here(aligned / "rows", _ROWS)["row"].to_numpy()


def neighbours_in(pool: np.ndarray, vectors: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """For each of the words `rows`, with unit `vectors`, its neighbours' rows."""
    for some in (slice(at, at + _WORDS_AT_ONCE) for at in range(0, len(rows), _WORDS_AT_ONCE)):
        yield from neighbours_of(vectors[some], rows[some], pool).astype(np.uint16)


def _write_neighbours(out: Location, topic_vectors: DataFrame, words: Stage) -> None:
    """The neighbours of every word that has vectors in several topics, found once for all of them."""
    shared = compat.to_arrow(topic_vectors.groupBy("word_id").count().where("count > 1"))
    wanted = np.sort(shared["word_id"].to_numpy())
    tasks = 1 + len(wanted) // _WORDS_A_TASK

    def find(task: int) -> None:
        ids = np.array_split(wanted, tasks)[task]
        rows = read_rows(out)[ids]
        found = [row.tobytes() for row in neighbours_in(read_pool(words), unit(read_vectors(words, rows)), rows)]
        write_file(part(out / "neighbours", task), _NEIGHBOURS, [{"word_id": ids, "rows": found}])

    run_tasks(topic_vectors.sparkSession, tasks, find)


def _drifts_among(out: Location, words: Stage, ids: np.ndarray, moved: np.ndarray, homes: np.ndarray) -> np.ndarray:
    """(n, d) for the words `ids`, with zeros for those of one topic."""
    table, drifts = read_here(out / "neighbours", _NEIGHBOURS), np.zeros_like(homes)
    _, here, there = np.intersect1d(ids, table["word_id"].to_numpy(), return_indices=True)
    if len(here):
        neighbours = np.frombuffer(bytearray().join(table["rows"].take(there).to_pylist()), np.uint16)
        drifts[here] = drift_among(moved[here], homes[here], neighbours.reshape(len(here), -1), read_pool(words))
    return drifts
