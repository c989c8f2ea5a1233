"""A Gaussian mixture over each word's topic vectors. Its components are the word's induced senses."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from scipy import sparse

from senselib.maths.gmm import components
from senselib.maths.vectors import offsets_of
from senselib.pipeline.corpus.vocabulary import read_vocabulary
from senselib.pipeline.runtime.tables import RESULTS, collect_results, grouped, read, result_row
from senselib.pipeline.topics.align import ALIGNED, read_by_topic
from senselib.settings import GmmSettings
from senselib.storage import Location
from senselib.store.arrays import unpack
from senselib.store.manifest import Summary
from senselib.store.parquet import part, write_file
from senselib.store.schema import TABLES
from senselib.store.work import Stage
from senselib.text.languages import language_of

_BUCKET_BYTES = 64 << 20

INDUCED = pa.schema(
    {
        "word": pa.string(),
        "sense_id": pa.string(),
        "count": pa.int64(),
        "vector": pa.binary(),
        "weight": pa.float64(),
        "topics": pa.list_(pa.int32()),
        "centroid": pa.binary(),  # of its uses, if they were sampled
    }
)


def smooth_words(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    aligned: Stage,
    dimensions: int,
    settings: GmmSettings,
    partitions: int,
    language: str | None,
) -> Summary:
    """Writes `topic_vectors` and `induced`, a file for each bucket. Word i is in bucket i modulo their number.

    Given a `language`, its function words and numbers keep one sense. The paper makes no such exception.
    """

    def smooth(uses: pd.DataFrame) -> pd.DataFrame:
        uses["word"] = read_vocabulary(vocabulary).take(uses["word_id"].to_numpy()).to_pylist()
        uses = uses.sort_values(["word", "topic"], ignore_index=True)
        uses["may_split"] = language is None or [may_split(word, language) for word in uses["word"]]
        bucket, points = int(uses["bucket"][0]), unpack(uses["vector"], dimensions)
        senses, vectors, sense = _induce(uses, points, read_by_topic(aligned, "shift", dimensions), settings)
        write_file(part(out / "induced", bucket), INDUCED, [{**senses, "vector": vectors, "centroid": None}])
        topic_vectors = {**uses, "sense_id": senses["sense_id"].to_numpy()[sense], "vector": points}
        write_file(part(out / "topic_vectors", bucket), TABLES["topic_vectors"], [topic_vectors])
        return result_row(bucket, counted(senses["word"]))

    buckets = partitions or 1 + aligned["vectors"] * 4 * dimensions // _BUCKET_BYTES
    vectors = read(spark, aligned / "vectors", ALIGNED).withColumn("bucket", F.col("word_id") % buckets)
    results = collect_results(grouped(vectors, "bucket", buckets).applyInPandas(smooth, from_arrow_schema(RESULTS)))
    return totals_of(results) | {"dimensions": dimensions, "buckets": buckets}


def may_split(word: str, language: str) -> bool:
    """Function words and numbers take on the colour of every topic, and mean the same in all."""
    return any(map(str.isalpha, word)) and word not in language_of(language).function_words


def counted(words: pd.Series) -> dict[str, int]:
    """Of a bucket, from the word of each of its senses."""
    sizes = words.value_counts()
    return {"words": len(sizes), "senses": len(words), "ambiguous_words": int(sum(sizes > 1))}


def totals_of(buckets: dict[int, dict[str, int]]) -> Summary:
    totals = {name: sum(each[name] for each in buckets.values()) for name in ("words", "senses", "ambiguous_words")}
    return totals | {"filled_buckets": sorted(bucket for bucket, each in buckets.items() if each["senses"])}


def _induce(
    uses: pd.DataFrame, points: np.ndarray, shifts: np.ndarray, settings: GmmSettings
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The senses of a bucket's words, their vectors, and the sense of each of the `uses`: a word in a topic."""
    words = uses.groupby("word")
    spreads = np.maximum(settings.noise * words["noise"].mean().to_numpy(np.float64), 1e-9)
    own = points - shifts[uses["topic"]]  # what a topic does to all its words is no sense of any
    component = components(own, offsets_of(words.size().to_numpy()), spreads, settings.max_components)
    component *= uses["may_split"].to_numpy()

    groups = uses.assign(component=component).groupby(["word", "component"])
    senses = groups.agg(count=("count", "sum"), size=("topic", "size")).reset_index()
    sense = groups.ngroup().to_numpy()
    masses = uses["count"].to_numpy() if settings.by_use else np.ones(len(uses))
    senses["mass"] = np.bincount(sense, masses)
    members = sparse.csr_matrix((masses / senses["mass"].to_numpy()[sense], (sense, np.arange(len(sense)))))
    most_used_first = uses["topic"].to_numpy()[np.lexsort((-uses["count"], sense))]
    of_word = senses.groupby("word")
    number = of_word["count"].rank(method="first", ascending=False).astype(int)
    senses = senses.assign(
        sense_id=senses["word"] + "#t" + number.astype(str),
        weight=senses["mass"] / of_word["mass"].transform("sum"),
        topics=[topics.tolist() for topics in np.split(most_used_first, offsets_of(senses["size"].to_numpy())[1:-1])],
    )
    return senses, members @ points, sense
