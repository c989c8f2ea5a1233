"""The previous model's topics: as a start for LDA and for induction, or whole, with their senses."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.pipeline.corpus.vocabulary import VOCABULARY, read_vocabulary
from senselib.pipeline.learning.uses import USES
from senselib.pipeline.lineage.reading import stream_induced, words_of
from senselib.pipeline.runtime.tables import RESULTS, collect_results, grouped, read, result_row
from senselib.pipeline.topics.gmm import INDUCED
from senselib.pipeline.topics.induce import COUNTED_USES, EARLIER, read_background, usable
from senselib.storage import Location
from senselib.store.arrays import pack
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, Columns, part, to_table, write_file, write_here
from senselib.store.schema import INDUCED_TABLES, TABLES, TOPICS
from senselib.store.work import Stage

_BUCKET_BYTES = 64 << 20
# Those of the topic method that nothing of the network bears on.
COPIED_TABLES = ("topics", "topic_model", "alignments", *INDUCED_TABLES)


def import_topics(out: Location, previous: ModelFolder) -> Summary:
    write_here(out / "topic_model", TABLES["topic_model"], [previous.read("topic_model")])
    centroids = previous.stream("induced_centroids", ["sense_id", "centroid"])
    write_here(
        out / "centroids", EARLIER, ({"word": words_of(rows), "centroid": rows["centroid"]} for rows in centroids)
    )
    topics = previous.read("topics", ["topic", "tokens"]).to_pydict()
    return {"kept": topics["topic"], "tokens": topics["tokens"], "labels": previous.manifest.stages["lda"]["labels"]}


def import_induced(out: Location, previous: ModelFolder) -> Summary:
    """One stage that stands for all of the topic method, laid out as its own are when they meet the network."""
    copied = list(filter(previous.has, COPIED_TABLES))
    for table in copied:
        write_here(out / table, TABLES[table], previous.stream(table), QUERIED_ROWS)
    uses = previous.read("senses", ["lemma", "count"], pc.field("source") == TOPICS).group_by("lemma")
    vocabulary = uses.aggregate([("count", "sum")]).sort_by([("count_sum", "descending"), ("lemma", "ascending")])
    words = vocabulary["lemma"].combine_chunks()
    write_here(out / "vocabulary", VOCABULARY, [{"word": words, "count": vocabulary["count_sum"]}])

    buckets = min(len(words), 1 + sum(previous.manifest.files["topic_vectors"].values()) // _BUCKET_BYTES)
    topic_vectors = previous.stream("topic_vectors")
    _deal(out / "topic_vectors", TABLES["topic_vectors"], topic_vectors, words, buckets)
    _deal(out / "induced", INDUCED, _induced_senses(previous), words, buckets)
    return {
        "copied": copied,
        "kept": previous.read("topics", ["topic"])["topic"].to_pylist(),
        "dimensions": previous.dimensions,
        "buckets": buckets,
        "filled_buckets": list(range(buckets)),
    }


def deal_uses(spark: SparkSession, out: Location, kept: Stage, uses: Stage) -> Summary:
    """The words' uses in the buckets of their kept senses."""

    def write(sampled: pd.DataFrame) -> pd.DataFrame:
        bucket, sampled = int(sampled["bucket"][0]), usable(sampled)
        sampled["word"] = read_vocabulary(kept).take(sampled["term"].to_numpy()).to_pylist()
        write_file(part(out / "uses", bucket), COUNTED_USES, [sampled])
        return result_row(bucket, len(sampled))

    rows = read(spark, uses / "uses", USES).withColumn("bucket", F.col("term") % kept["buckets"])
    filled = collect_results(grouped(rows, "bucket", kept["buckets"]).applyInPandas(write, from_arrow_schema(RESULTS)))
    for bucket in set(kept["filled_buckets"]) - filled.keys():
        write_file(part(out / "uses", bucket), COUNTED_USES, [])
    write_here(out / "induced_background", TABLES["induced_background"], [read_background(uses)])
    return {"uses": sum(filled.values())}


def _induced_senses(previous: ModelFolder) -> Iterator[Columns]:
    learnt = previous.read("induced_centroids", ["sense_id", "centroid"])
    centroids = dict(zip(learnt["sense_id"].to_pylist(), pack(previous.vectors(learnt, "centroid")), strict=True))
    same = ["sense_id", "count", "weight", "topics"]
    for rows in stream_induced(previous, [*same, "lemma", "vector"]):
        yield {name: rows[name] for name in same} | {
            "word": rows["lemma"],
            "vector": previous.vectors(rows),
            "centroid": list(map(centroids.get, rows["sense_id"].to_pylist())),
        }


def _deal(table: Location, schema: pa.Schema, parts: Iterable[Columns], words: pa.Array, buckets: int) -> None:
    """In one pass, the rows of word i go to the file of bucket i modulo their number."""
    bucket_of = {word: number % buckets for number, word in enumerate(words.to_pylist())}
    with ExitStack() as files:
        sinks = [files.enter_context(part(table, bucket).create()) for bucket in range(buckets)]
        writers = [
            files.enter_context(pq.ParquetWriter(sink, schema, use_dictionary=False, write_page_checksum=True))
            for sink in sinks
        ]
        for rows in (to_table(columns, schema) for columns in parts):
            bucket = np.array(list(map(bucket_of.get, rows["word"].to_pylist())))
            for number in np.unique(bucket).tolist():
                writers[number].write_table(rows.filter(bucket == number))
