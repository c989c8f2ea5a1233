"""Rotating each topic's vectors into the model's space: anchors, then orthogonal Procrustes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.errors import InputError
from senselib.maths.anchors import anchor_scores, procrustes
from senselib.maths.drift import shrink, topic_direction, typical_drift
from senselib.maths.vectors import unit
from senselib.model.arrays import pack, to_lists, to_matrix, unpack
from senselib.model.schema import TABLES
from senselib.pipeline.corpus.sentences import read_counts, read_vocabulary
from senselib.pipeline.corpus.words import read_vectors, read_words
from senselib.pipeline.runtime.tables import read, write
from senselib.pipeline.topics.neighbours import ROWS, drifts_among_neighbours, write_neighbours
from senselib.pipeline.topics.train import UNALIGNED
from senselib.pipeline.work import Facts, Stage
from senselib.storage import Location
from senselib.stored.tables import read_here, write_here
from senselib.text.matching import WordIndex

_LEAST_ANCHORS = 2

_RESULTS = {
    "topic": pa.int32(),
    "word_id": pa.int32(),
    "count": pa.int64(),
    "vector": pa.binary(),
    "noise": pa.float32(),  # the squared distance of a typical word with that count from its global vector
    "anchor": pa.int32(),  # its rank, if the word is one
    "error": pa.float32(),  # an anchor's squared distance from its global vector
}
_OF_TOPIC = ("rotation", "direction", "shift")  # packed, on the topic's first row
ALIGNED = pa.schema(_RESULTS | dict.fromkeys(_OF_TOPIC, pa.binary()))


def align_topics(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    words: Stage,
    start: Stage | None,
    assigned: Stage,
    unaligned: Stage,
    anchors: int,
    choice: str,
    shrunk: bool,
    seed: int,
) -> Facts:
    """`words` is the space to align to, and `start` the words that the topics were warm-started from."""
    names, index = read_vocabulary(vocabulary).to_pylist(), WordIndex(read_words(words))
    write_here(out / "rows", ROWS, [{"row": [index.row_of_key(name) for name in names]}])
    topics = read(spark, unaligned / "vectors", UNALIGNED)
    if shrunk:
        write_neighbours(topics, words, out / "rows", out / "neighbours")

    def align(group: pd.DataFrame) -> pd.DataFrame:
        group = group.sort_values("word_id", ignore_index=True)
        ids, counts = group["word_id"].to_numpy(), group["count"].to_numpy()
        world = unit(read_vectors(words, read_here(out / "rows", ROWS)["row"].to_numpy()[ids]))
        shared = np.flatnonzero(world.any(axis=1))
        if len(shared) < 2 * _LEAST_ANCHORS:
            return pd.DataFrame()
        vectors, random = unpack(group["vector"], words["dimensions"]), np.random.default_rng([seed, group["topic"][0]])
        scores = random.random(len(shared)) if choice == "random" else anchor_scores(vectors[shared], world[shared])
        chosen = shared[np.argsort(scores, kind="stable")[: min(anchors, len(shared) // 2)]]
        rotation = procrustes(vectors[chosen], world[chosen]).astype(np.float32)
        vectors = vectors @ rotation
        errors = pd.Series(np.square(vectors[chosen] - world[chosen]).sum(axis=1), chosen)

        # Given vectors differ from the corpus's in ways that have nothing to do with the topic.
        before = (world if start == words else read_vectors(start, ids)) @ rotation if start else world
        world = np.where(world.any(axis=1, keepdims=True), world, before if start else vectors)
        direction = topic_direction(world, counts, read_counts(vocabulary)[ids] / vocabulary["tokens"])
        if shrunk:
            drifts = vectors - (before if start else world)
            among = drifts_among_neighbours(out / "neighbours", words, ids, unit(world + drifts), world)
            vectors = shrink(world, drifts, counts, direction, among)
        shift = (vectors - world).mean(axis=0)
        of_topic = zip(_OF_TOPIC, (rotation, direction, shift), strict=True)
        return group.assign(
            vector=pack(vectors),
            noise=typical_drift(vectors - world - shift, counts),
            anchor=pd.Series(range(len(chosen)), chosen, "Int32"),
            error=errors,
            **{name: [value.astype(np.float32).tobytes()] + [None] * (len(group) - 1) for name, value in of_topic},
        )

    grouped = topics.repartitionById(len(assigned["sizes"]), "topic").groupBy("topic")
    write(grouped.applyInPandas(align, from_arrow_schema(ALIGNED)), out / "vectors")
    return _describe(spark, out, names, assigned["kept"])


def _describe(spark: SparkSession, out: Location, names: list[str], topics: list[int]) -> Facts:
    anchors = F.collect_list(F.when(F.col("anchor") >= 0, F.struct("anchor", "word_id")))
    summary = (
        read(spark, out / "vectors", ALIGNED)
        .groupBy("topic")
        .agg(
            F.count("*").alias("words"),
            F.sort_array(anchors)["word_id"].alias("anchors"),
            F.mean("error").alias("error"),
            *(F.max(name).alias(name) for name in _OF_TOPIC),
        )
    )
    rows = sorted(summary.toArrow().to_pylist(), key=lambda row: row["topic"])
    if not rows:
        raise InputError(
            "No topic has enough words with a global vector to be aligned. Give more text, lower topics.min_count or "
            "topics.count, or check that --vectors are in the corpus's language."
        )

    def alignments() -> Iterator[dict]:
        for row in rows:
            arrays = {name: to_lists(np.frombuffer(row[name], np.float32)[None]) for name in _OF_TOPIC}
            yield arrays | {
                "topic": [row["topic"]],
                "anchors": [[names[at] for at in row["anchors"]]],
                "error": [row["error"]],
            }

    write_here(out / "alignments", TABLES["alignments"], alignments())
    kept = [row["topic"] for row in rows]
    warnings = [
        f"Topic {topic} is dropped: too few of its words reach topics.min_count and have a global vector."
        for topic in topics
        if topic not in kept
    ]
    return {"kept": kept, "vectors": sum(row["words"] for row in rows), "warnings": warnings}


def read_by_topic(aligned: Stage, column: str, dimensions: int) -> np.ndarray:
    """A vector column of `alignments`, as a matrix indexed by topic."""
    table = read_here(aligned / "alignments", TABLES["alignments"], ["topic", column])
    matrix = np.zeros((max(aligned["kept"]) + 1, dimensions), np.float32)
    matrix[table["topic"].to_numpy()] = to_matrix(table[column], dimensions)
    return matrix
