"""Rotating each topic's vectors into the model's space: anchors, then orthogonal Procrustes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.errors import InputError
from senselib.maths.anchors import anchor_scores, procrustes, typical_drift
from senselib.maths.vectors import unit
from senselib.model.arrays import pack, to_lists, unpack
from senselib.model.schema import TABLES
from senselib.pipeline.sentences import read_vocabulary
from senselib.pipeline.tables import read, read_here, write, write_here
from senselib.pipeline.topic_word2vec import UNALIGNED
from senselib.pipeline.words import origin_of, read_vectors, read_words
from senselib.pipeline.work import Facts, Stage
from senselib.storage import Location
from senselib.text.matching import WordIndex

_LEAST_ANCHORS = 2

ALIGNED = pa.schema(
    {
        "topic": pa.int32(),
        "word_id": pa.int32(),
        "count": pa.int64(),
        "vector": pa.binary(),
        "drift": pa.float32(),  # squared distance from the global vector
        "noise": pa.float32(),  # the drift of a typical word with that count
        "anchor": pa.int32(),  # its rank, if the word is one
        "rotation": pa.binary(),  # on the first anchor's row
    }
)
_ROWS = pa.schema({"row": pa.int64()})


def align_topics(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    words: Stage,
    assigned: Stage,
    unaligned: Stage,
    anchors: int,
    choice: str,
    centre: bool,
    seed: int,
) -> Facts:
    names, index = read_vocabulary(vocabulary).to_pylist(), WordIndex(read_words(words))
    write_here(out / "rows", _ROWS, [{"row": [index.row_of_key(name) for name in names]}])

    def align(group: pd.DataFrame) -> pd.DataFrame:
        group = group.sort_values("word_id", ignore_index=True)
        rows = read_here(out / "rows", _ROWS)["row"].to_numpy()[group["word_id"]]
        world = unit(read_vectors(words, rows))
        shared = np.flatnonzero(world.any(axis=1))
        if len(shared) < 2 * _LEAST_ANCHORS:
            return pd.DataFrame()
        vectors = unpack(group["vector"], words["dimensions"])
        vectors = unit(unit(vectors) - origin_of(vectors, centre))
        random = np.random.default_rng([seed, group["topic"][0]])
        scores = random.random(len(shared)) if choice == "random" else anchor_scores(vectors[shared], world[shared])
        chosen = shared[np.argsort(scores, kind="stable")[: min(anchors, len(shared) // 2)]]
        rotation = procrustes(vectors[chosen], world[chosen]).astype(np.float32)
        vectors = vectors @ rotation

        drift, counts = np.square(vectors - world).sum(axis=1) * world.any(axis=1), group["count"].to_numpy()
        noise = np.full(len(group), np.median(drift[shared]))
        noise[shared] = typical_drift(drift[shared], counts[shared])
        return group.assign(
            vector=pack(vectors),
            drift=drift,
            noise=noise,
            anchor=pd.Series(range(len(chosen)), chosen, "Int32"),
            rotation=[rotation.tobytes() if row == chosen[0] else None for row in range(len(group))],
        )

    topics = read(spark, unaligned / "vectors", UNALIGNED).repartitionById(len(assigned["sizes"]), "topic")
    write(topics.groupBy("topic").applyInPandas(align, from_arrow_schema(ALIGNED)), out / "vectors")
    return _describe(spark, out, names, assigned["kept"], words["dimensions"])


def _describe(spark: SparkSession, out: Location, names: list[str], topics: list[int], dimensions: int) -> Facts:
    summary = (
        read(spark, out / "vectors", ALIGNED)
        .groupBy("topic")
        .agg(
            F.count("*").alias("words"),
            F.sort_array(F.collect_list(F.when(F.col("anchor") >= 0, F.struct("anchor", "word_id", "drift")))).alias("anchors"),
            F.max("rotation").alias("rotation"),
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
            yield {
                "topic": [row["topic"]],
                "anchors": [[names[anchor["word_id"]] for anchor in row["anchors"]]],
                "rotation": to_lists(unpack([row["rotation"]], dimensions**2)),
                "error": [np.mean([anchor["drift"] for anchor in row["anchors"]])],
            }

    write_here(out / "alignments", TABLES["alignments"], alignments())
    kept = [row["topic"] for row in rows]
    warnings = [
        f"Topic {topic} is dropped: too few of its words reach topics.min_count and have a global vector."
        for topic in topics
        if topic not in kept
    ]
    return {"kept": kept, "vectors": sum(row["words"] for row in rows), "warnings": warnings}
