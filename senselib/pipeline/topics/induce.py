"""Splitting and merging the GMM's components by each word's uses, as a pandas UDF over buckets of words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.contexts import centred
from senselib.maths.induction import LEAST_USES, Senses, Splitting, Word, induce
from senselib.maths.learning import share_of
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.vocabulary import read_counts, read_vocabulary
from senselib.pipeline.corpus.words import read_vectors
from senselib.pipeline.learning.uses import USES, as_floats, whole_numbers
from senselib.pipeline.runtime.tables import RESULTS, collect_results, grouped, read, result_row, run_tasks
from senselib.pipeline.topics.align import neighbours_in, read_pool, read_rows
from senselib.pipeline.topics.gmm import INDUCED, counted, totals_of
from senselib.storage import Location
from senselib.store.arrays import pack, to_matrix
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, part, read_file, read_here, write_file, write_here
from senselib.store.schema import TABLES, VECTOR
from senselib.store.work import Stage

_USES_A_BUCKET = 100_000
_EXAMPLES = 3
_TOPIC_PRIOR = 3  # uses that follow the word's overall shares, in each topic
_LISTED_TOPIC = 0.25  # a sense lists the topics that have this many of its uses for each in its first

COUNTED_USES = pa.schema({"word": pa.string(), "topic": pa.int32(), "static": pa.binary()})
EARLIER = pa.schema({"word": pa.string(), "centroid": VECTOR})  # of the previous model's senses


class Sampled(NamedTuple):
    word_id: int
    name: str
    first: int  # the row of its first use, among those of the bucket
    topics: np.ndarray  # of each use
    word: Word


class _Learnt(NamedTuple):
    """Rows of a bucket's tables."""

    senses: list[dict]  # of INDUCED and of `induced_centroids`
    commonest: list[tuple[str, int, str]]  # word, topic, and the sense with most uses there
    examples: list[tuple[str, int]]  # sense, and row of the bucket's uses


def induce_senses(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    words: Stage,
    aligned: Stage,
    smoothed: Stage,
    uses: Stage,
    earlier: Stage | None,
    most: int,
    splitting: Splitting,
) -> Summary:
    """Writes what `smooth_words` does, in buckets that divide its own; what was learnt; and the `uses`."""
    buckets = smoothed["buckets"] * (1 + uses["uses"] // (_USES_A_BUCKET * smoothed["buckets"]))

    def learn(bucket: int, sampled: pd.DataFrame) -> dict[str, int]:
        names, counts = read_vocabulary(vocabulary), read_counts(vocabulary)
        own_words = names.take(np.arange(bucket, len(names), buckets))
        gmm, vectors = (_rows_of(own_words, smoothed, table, bucket) for table in ("induced", "topic_vectors"))
        sampled = usable(sampled)
        sampled["word"] = names.take(sampled["term"].to_numpy()).to_pylist()
        learnt, known = _Learnt([], [], []), _centroids_of(own_words, earlier, words["dimensions"]) if earlier else {}
        for word in words_of(sampled, vectors, words, aligned, uses):
            senses = induce(word.word._replace(earlier=known.get(word.name)), most, splitting)
            _add_senses(learnt, word, senses, counts[word.word_id], np.array(aligned["kept"]))
        tables = _tables(learnt, sampled, gmm, vectors)
        for name, table in tables.items():
            write_file(part(out / name, bucket), table.schema, [table], QUERIED_ROWS)
        write_file(part(out / "uses", bucket), COUNTED_USES, [sampled])
        return counted(tables["induced"]["word"].to_pandas())

    def learn_group(sampled: pd.DataFrame) -> pd.DataFrame:
        bucket = int(sampled["bucket"][0])
        return result_row(bucket, learn(bucket, sampled))

    rows = read(spark, uses / "uses", USES).withColumn("bucket", F.col("term") % buckets)
    results = collect_results(grouped(rows, "bucket", buckets).applyInPandas(learn_group, from_arrow_schema(RESULTS)))
    if unused := [bucket for bucket in range(buckets) if bucket not in results]:
        rest = run_tasks(spark, len(unused), lambda at: learn(unused[at], USES.empty_table().to_pandas()))
        results |= zip(unused, rest, strict=True)
    write_here(out / "induced_background", TABLES["induced_background"], [read_background(uses)])
    return totals_of(results) | {"dimensions": smoothed["dimensions"], "buckets": buckets, "learnt": True}


def read_background(uses: Stage) -> pa.Table:
    return read_here(uses / "induced_background", TABLES["induced_background"])


def centred_uses(rows: np.ndarray, background: pa.ChunkedArray) -> np.ndarray:
    """Unit vectors from a column of USES, and the same column of the background."""
    mean = np.array(background[0].as_py(), np.float32)
    return centred(as_floats(whole_numbers(rows, len(mean))), mean)


def _rows_of(words: pa.Array, smoothed: Stage, table: str, bucket: int) -> pa.Table:
    if (source := bucket % smoothed["buckets"]) not in smoothed["filled_buckets"]:
        return (INDUCED if table == "induced" else TABLES[table]).empty_table()
    rows = read_file(part(smoothed / table, source))
    return rows.filter(pc.is_in(rows["word"], words))


def _centroids_of(words: pa.Array, earlier: Stage, width: int) -> dict[str, np.ndarray]:
    table = read_here(earlier / "centroids", EARLIER)
    table = table.filter(pc.is_in(table["word"], words))
    centroids, rows = to_matrix(table["centroid"], width), table.select(["word"]).to_pandas().groupby("word").indices
    return {word: centroids[own] for word, own in rows.items()}


def usable(uses: pd.DataFrame) -> pd.DataFrame:
    """By word, in random order. Copies of a document count once, and a use with no known word around it not at all."""
    uses = uses.sort_values(["term", "draw", "document", "topic"]).drop_duplicates(["term", "draw"])
    uses = uses.loc[[bool(vector.strip(b"\0")) for vector in uses["static"]]]
    return uses[uses.groupby("term")["draw"].transform("size") >= 2 * LEAST_USES].reset_index(drop=True)


def words_of(sampled: pd.DataFrame, vectors: pa.Table, words: Stage, aligned: Stage, uses: Stage) -> Iterator[Sampled]:
    """From `usable` uses with their `word`, and those words' topic `vectors`."""
    ids, firsts, sizes = np.unique(sampled["term"].to_numpy(), return_index=True, return_counts=True)
    rows, pool, background = read_rows(aligned.location)[ids], read_pool(words), read_background(uses)
    homes, in_topics = unit(read_vectors(words, rows)), vectors.select(["word", "topic", "sense_id"]).to_pandas()
    components = pd.factorize(sampled[["word", "topic"]].merge(in_topics, how="left")["sense_id"], sort=True)[0]
    names, topics, static, encoded = (sampled[name].to_numpy() for name in ("word", "topic", "static", "encoded"))
    for at, neighbours in enumerate(neighbours_in(pool, homes, rows)):
        first, own = firsts[at], slice(firsts[at], firsts[at] + sizes[at])
        contexts = centred_uses(static[own], background["static"])
        as_encoded = centred_uses(encoded[own], background["encoded"]) if encoded[first] else None
        word = Word(homes[at], pool[neighbours], contexts, as_encoded, components[own])
        yield Sampled(ids[at], names[first], first, topics[own], word)


def _add_senses(learnt: _Learnt, word: Sampled, senses: Senses, count: int, topics: np.ndarray) -> None:
    """`count` is of the word in the whole corpus."""
    weights = np.bincount(senses.members) / len(senses.members)
    ids = [f"{word.name}#t{number + 1}" for number in range(len(weights))]
    uses = np.zeros((len(weights), len(topics)))
    np.add.at(uses, (senses.members, np.searchsorted(topics, word.topics)), 1)
    shares = share_of(uses.T, weights, _TOPIC_PRIOR).T
    learnt.commonest.extend(
        (word.name, topic, ids[at]) for topic, at in zip(topics, shares.argmax(axis=0), strict=True)
    )
    typical_first = np.argsort(-senses.typicality, kind="stable")
    for at, sense_id in enumerate(ids):
        order = np.argsort(-uses[at], kind="stable")
        row = {"word": word.name, "sense_id": sense_id, "count": round(count * weights[at]), "weight": weights[at]}
        row["topics"] = topics[order[uses[at, order] >= _LISTED_TOPIC * uses[at].max()]].tolist()
        row["vector"], row["centroid"] = pack(np.stack([senses.vectors[at], senses.centroids[at]]))
        row["by_topic"], row["encoded"] = shares[at], None if senses.encoded is None else senses.encoded[at]
        learnt.senses.append(row)
        own = typical_first[senses.members[typical_first] == at][:_EXAMPLES]
        learnt.examples.extend((sense_id, word.first + use) for use in own.tolist())


def _tables(learnt: _Learnt, sampled: pd.DataFrame, gmm: pa.Table, vectors: pa.Table) -> dict[str, pa.Table]:
    """A word whose uses are too few to speak keeps the GMM's components."""
    senses = pa.Table.from_pylist(learnt.senses, INDUCED)
    kept = gmm.filter(pc.invert(pc.is_in(gmm["word"], senses["word"].combine_chunks())))
    centroids = [row | {"centroid": np.frombuffer(row["centroid"], np.float32)} for row in learnt.senses]
    commonest = {(word, topic): sense_id for word, topic, sense_id in learnt.commonest}
    places = zip(*(vectors[name].to_pylist() for name in ("word", "topic", "sense_id")), strict=True)
    owners = pa.array([commonest.get((word, topic), component) for word, topic, component in places], pa.string())
    examples = sampled.iloc[[row for _, row in learnt.examples]].assign(sense_id=[each for each, _ in learnt.examples])
    return {
        "induced": pa.concat_tables([senses, kept.cast(INDUCED)]).sort_by("word"),
        "topic_vectors": vectors.set_column(vectors.column_names.index("sense_id"), "sense_id", owners),
        "induced_centroids": pa.Table.from_pylist(centroids, TABLES["induced_centroids"]),
        "induced_examples": pa.Table.from_pandas(examples, TABLES["induced_examples"], preserve_index=False),
    }
