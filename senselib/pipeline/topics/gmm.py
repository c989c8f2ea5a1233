"""A Gaussian mixture over each word's topic vectors. Its components are the word's induced senses."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type
from scipy import sparse

from senselib.maths.gmm import components
from senselib.maths.vectors import offsets_of
from senselib.model.arrays import pack, unpack
from senselib.model.schema import TABLES, TOPICS
from senselib.pipeline.corpus.sentences import read_vocabulary
from senselib.pipeline.runtime.tables import read, write, write_published
from senselib.pipeline.topics.align import ALIGNED, read_by_topic
from senselib.pipeline.work import Facts, Stage
from senselib.settings import GmmSettings
from senselib.storage import Location

_BUCKET_BYTES = 64 << 20

# A row for each topic vector, and one with a null `topic` for each sense.
SMOOTHED = pa.schema(
    {
        "word": pa.string(),
        "sense_id": pa.string(),
        "topic": pa.int32(),
        "count": pa.int64(),
        "vector": pa.binary(),
        "weight": pa.float64(),
        "topics": pa.list_(pa.int32()),
    }
)
LABELS = pa.schema([TABLES["senses"].field(name) for name in ("sense_id", "pos", "concept_id", "gloss", "novelty")])


def smooth_words(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    aligned: Stage,
    dimensions: int,
    settings: GmmSettings,
    partitions: int,
) -> Facts:
    def smooth(bucket: pd.DataFrame) -> pd.DataFrame:
        bucket = bucket.sort_values(["word_id", "topic"], ignore_index=True)
        bucket["word"] = read_vocabulary(vocabulary).take(bucket["word_id"].to_numpy()).to_pylist()
        return _smooth(bucket, read_by_topic(aligned, "shift", dimensions), settings)

    buckets = partitions or 1 + aligned["vectors"] * 4 * dimensions // _BUCKET_BYTES
    vectors = read(spark, aligned / "vectors", ALIGNED).select("word_id", "topic", "count", "vector", "noise")
    grouped = (
        vectors.withColumn("bucket", F.col("word_id") % buckets).repartitionById(buckets, "bucket").groupBy("bucket")
    )
    write(grouped.applyInPandas(smooth, from_arrow_schema(SMOOTHED)), out / "smoothed")

    smoothed = read(spark, out / "smoothed", SMOOTHED)
    write_published(
        smoothed.where("topic is not null"), "topic_vectors", out / "topic_vectors", aligned["vectors"], dimensions
    )
    sizes = smoothed.where("topic is null").groupBy("word").agg(F.count("*").alias("senses"))
    words, senses, ambiguous = sizes.agg(F.count("*"), F.sum("senses"), F.count_if(F.col("senses") > 1)).collect()[0]
    return {"words": words, "senses": senses, "ambiguous_words": ambiguous, "dimensions": dimensions}


def _smooth(bucket: pd.DataFrame, shifts: np.ndarray, settings: GmmSettings) -> pd.DataFrame:
    points, words = unpack(bucket["vector"], shifts.shape[1]), bucket.groupby("word_id")
    spreads = np.maximum(settings.noise * words["noise"].mean().to_numpy(np.float64), 1e-9)
    own = points - shifts[bucket["topic"]]  # what a topic does to all its words is no sense of any
    bucket["component"] = components(own, offsets_of(words.size().to_numpy()), spreads, settings.max_components)

    groups = bucket.groupby(["word_id", "component"])
    senses = groups.agg(word=("word", "first"), count=("count", "sum"), size=("topic", "size")).reset_index()
    sense = groups.ngroup().to_numpy()
    masses = bucket["count"].to_numpy() if settings.by_use else np.ones(len(bucket))
    senses["mass"] = np.bincount(sense, masses)
    members = sparse.csr_matrix((masses / senses["mass"].to_numpy()[sense], (sense, np.arange(len(sense)))))
    by_use = bucket["topic"].to_numpy()[np.lexsort((-bucket["count"], sense))]
    of_word = senses.groupby("word_id")
    number = of_word["count"].rank(method="first", ascending=False).astype(int)
    senses = senses.assign(
        sense_id=senses["word"] + "#t" + number.astype(str),
        vector=pack(members @ points),
        weight=senses["mass"] / of_word["mass"].transform("sum"),
        topics=np.split(by_use, offsets_of(senses["size"].to_numpy())[1:-1]),
    )
    bucket["sense_id"] = senses["sense_id"].to_numpy()[sense]
    rows = [bucket.assign(topics=None), senses]
    return pd.concat(rows, ignore_index=True).astype({"topic": "Int32"})[SMOOTHED.names]


def publish_senses(spark: SparkSession, out: Location, smoothed: Stage, joined: Stage | None) -> Facts:
    """The induced senses as rows of `senses`, with their labels from the network if there is one."""
    senses = read(spark, smoothed / "smoothed", SMOOTHED).where("topic is null")
    if joined:
        senses = senses.join(read(spark, joined / "labels", LABELS), "sense_id", "left")
    else:
        senses = senses.withColumns(
            {name: F.lit(None).cast(from_arrow_type(LABELS.field(name).type)) for name in LABELS.names[1:]}
        )
    senses = senses.withColumns(dict.fromkeys(("lemma", "written", "key"), F.col("word")) | {"source": F.lit(TOPICS)})
    write_published(senses, "senses", out / "senses", smoothed["senses"], smoothed["dimensions"])
    return {}
