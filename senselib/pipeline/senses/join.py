"""Joining the two methods: each lemma's mix per topic, and a network label for each induced sense."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.joining import LEAST_COSINE, match, topic_mixes
from senselib.maths.vectors import unit
from senselib.model.arrays import unpack
from senselib.model.schema import TABLES
from senselib.pipeline.corpus.words import read_vectors
from senselib.pipeline.network.load import LEMMAS
from senselib.pipeline.network.sweeps import STATE
from senselib.pipeline.runtime.tables import read, write
from senselib.pipeline.topics.align import read_by_topic
from senselib.pipeline.topics.gmm import LABELS, SMOOTHED
from senselib.pipeline.work import Facts, Stage
from senselib.storage import Location

_BUCKET_BYTES = 64 << 20

# Rows of `topic_mixes`, and rows with a null `topic` that label an induced sense.
_JOINED = pa.unify_schemas([TABLES["topic_mixes"], LABELS])


def join_methods(
    spark: SparkSession,
    out: Location,
    words: Stage,
    lemmas: Stage,
    swept: Stage,
    aligned: Stage,
    smoothed: Stage,
) -> Facts:
    width = words["dimensions"]
    buckets = 1 + aligned["vectors"] * 4 * width // _BUCKET_BYTES

    def bucketed(frame: DataFrame) -> DataFrame:
        return frame.withColumn("bucket", F.pmod(F.hash("key"), F.lit(buckets))).repartitionById(buckets, "bucket")

    def join(senses: pd.DataFrame, uses: pd.DataFrame) -> pd.DataFrame:
        senses = senses.sort_values("sense_id", ignore_index=True)
        world = unit(read_vectors(words, senses["word_id"].to_numpy()))
        uses = uses.sort_values("topic", ignore_index=True)
        return _join(senses, world, uses, read_by_topic(aligned, "direction", width))

    lexicon = read(spark, lemmas / "lemmas", LEMMAS).where("word_id >= 0")
    senses = read(spark, swept / "senses", STATE).join(lexicon, "index")
    senses = senses.select("key", "lemma", "word_id", "sense_id", "pos", "concept_id", "gloss", "prior", "profile")
    uses = read(spark, smoothed / "smoothed", SMOOTHED).where("topic is not null")
    uses = uses.select(F.col("word").alias("key"), "sense_id", "topic", "count", "vector")
    both = bucketed(senses).groupBy("bucket").cogroup(bucketed(uses).groupBy("bucket"))
    write(both.applyInPandas(join, from_arrow_schema(_JOINED)), out / "joined")

    joined = read(spark, out / "joined", _JOINED)
    write(
        joined.where("topic is not null").select(*TABLES["topic_mixes"].names).coalesce(1 + buckets // 64),
        out / "topic_mixes",
    )
    labels = joined.where("topic is null").select(*LABELS.names)
    write(labels, out / "labels")
    compared, labelled = labels.agg(F.count("*"), F.count(F.coalesce("concept_id", "gloss"))).collect()[0]
    return {"induced_senses_of_lemmas": compared, "labelled": labelled}


def _join(senses: pd.DataFrame, world: np.ndarray, uses: pd.DataFrame, directions: np.ndarray) -> pd.DataFrame:
    profiles, vectors = unpack(senses["profile"], world.shape[1]), unpack(uses["vector"], world.shape[1])
    priors, lemmas, sense_ids = (senses[name].to_numpy() for name in ("prior", "lemma", "sense_id"))
    topics, counts, induced = (uses[name].to_numpy() for name in ("topic", "count", "sense_id"))
    # Without concepts, a sense is its own.
    names = senses.assign(concept_id=senses["concept_id"].fillna(senses["sense_id"]))[
        ["pos", "concept_id", "gloss"]
    ].to_numpy()
    uses_of, mix_rows, label_rows = uses.groupby("key").indices, [], []
    for key, own in senses.groupby("key").indices.items():
        if (at := uses_of.get(key)) is None:
            continue
        mixes = topic_mixes(profiles[own], priors[own], directions[topics[at]], vectors[at] - world[own[0]])
        for lemma in set(lemmas[own]):  # cased vectors make two lemmas of Turkey and turkey
            shares = mixes[:, lemmas[own] == lemma]
            shares = shares / shares.sum(axis=1, keepdims=True)
            mix_rows += [
                (sense_id, topic, share, share * count)
                for topic, count, row in zip(topics[at].tolist(), counts[at].tolist(), shares.tolist(), strict=True)
                for sense_id, share in zip(sense_ids[own][lemmas[own] == lemma], row, strict=True)
            ]
        for sense_id in sorted(set(induced[at])):
            part = induced[at] == sense_id
            best, cosine, novelty = match(
                profiles[own], mixes[part], vectors[at[part]], directions[topics[at[part]]], counts[at[part]]
            )
            label_rows.append((sense_id, *(names[own[best]] if cosine >= LEAST_COSINE else [None] * 3), novelty))
    rows = [pd.DataFrame(mix_rows, columns=TABLES["topic_mixes"].names), pd.DataFrame(label_rows, columns=LABELS.names)]
    return pd.concat([frame.astype(object) for frame in rows], ignore_index=True).replace({np.nan: None})
