"""Joining the two methods: each lemma's mix per topic, and a network label for each induced sense."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.joining import counted_mixes, match, topic_mixes
from senselib.maths.learning import Regularisation
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.vocabulary import read_vocabulary
from senselib.pipeline.corpus.words import read_vectors
from senselib.pipeline.network.lemmas import LEMMAS, read_lemmas
from senselib.pipeline.network.sweeps import SOLVED
from senselib.pipeline.runtime.tables import RESULTS, Frames, collect_results, grouped, map_numbers, result_row
from senselib.pipeline.topics.align import read_by_topic
from senselib.pipeline.topics.induce import centred_uses, read_background
from senselib.storage import Location
from senselib.store.arrays import to_matrix, unpack
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_file, write_file, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

LABELS = pa.schema([TABLES["senses"].field(name) for name in ("sense_id", "pos", "concept_id", "gloss", "novelty")])
_NAMES = ["key", "lemma", "word_id", "sense_id", "pos", "concept_id", "gloss"]
_DEALT = pa.schema([*map(LEMMAS.field, _NAMES), *map(SOLVED.field, ("prior", "profile")), ("bucket", pa.int32())])


class _Senses(NamedTuple):
    """Network senses (m,)."""

    ids: np.ndarray
    lemmas: np.ndarray
    labels: np.ndarray  # (m, 3): part of speech, concept and gloss
    priors: np.ndarray
    profiles: np.ndarray  # (m, d)
    words: np.ndarray  # (m, d)


class _Uses(NamedTuple):
    """Words in topics (k,)."""

    induced: np.ndarray  # the ids of their senses
    topics: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray  # (k, d)
    directions: np.ndarray  # (k, d), of the topics


_Counter = Callable[[str, _Senses, _Uses, np.ndarray], np.ndarray]  # a word's mixes, from its uses and the estimates


def join_methods(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    words: Stage,
    lemmas: Stage,
    swept: Stage,
    aligned: Stage,
    smoothed: Stage,
    counted: Stage | None,
    regularisation: Regularisation,
) -> Summary:
    """Each network sense goes to the bucket that holds its word's topic vectors and, if they were `counted`, uses."""

    def deal(block: int) -> Frames:
        senses = read_lemmas(lemmas, block, _NAMES)
        word = pc.index_in(senses["key"], read_vocabulary(vocabulary)).fill_null(-1).to_numpy()
        bucket = word % smoothed["buckets"]
        kept = (word >= 0) & (senses["word_id"].to_numpy() >= 0) & np.isin(bucket, smoothed["filled_buckets"])
        if kept.any():
            solved = read_file(part(swept / "solved", block), ["prior", "profile"]).filter(kept).to_pandas()
            yield pd.concat([senses.filter(kept).to_pandas(), solved], axis=1).assign(bucket=bucket[kept])

    def join(senses: pd.DataFrame) -> pd.DataFrame:
        bucket = int(senses["bucket"].iloc[0])
        uses = read_file(part(smoothed / "topic_vectors", bucket))
        learnt = _learnt_senses(smoothed, bucket)
        count = _counter(counted, bucket, regularisation) if counted else None
        mixes, labels = _join(senses.sort_values("sense_id"), uses, learnt, count, words, aligned)
        write_file(part(out / "topic_mixes", bucket), TABLES["topic_mixes"], [mixes])
        write_file(part(out / "labels", bucket), LABELS, [labels])
        return result_row(bucket, [len(labels), int(labels["concept_id"].count())])

    dealt = grouped(map_numbers(spark, len(lemmas["block_starts"]), deal, _DEALT), "bucket", smoothed["buckets"])
    counts = collect_results(dealt.applyInPandas(join, from_arrow_schema(RESULTS)))
    if not counts:
        write_here(out / "topic_mixes", TABLES["topic_mixes"], [])
    return {
        "induced_senses_of_lemmas": sum(compared for compared, _ in counts.values()),
        "labelled": sum(labelled for _, labelled in counts.values()),
        "filled_buckets": list(counts),
    }


def _learnt_senses(smoothed: Stage, bucket: int) -> dict[str, _Uses]:
    """By word, the senses that were induced from uses. Each stands as one topic, whose direction is its centroid."""
    table = read_file(part(smoothed / "induced", bucket), ["word", "sense_id", "vector", "centroid"]).drop_null()
    vectors, centroids = (unpack(table[name], smoothed["dimensions"]) for name in ("vector", "centroid"))
    ones = np.ones(len(table), np.int64)
    senses = _Uses(table["sense_id"].to_numpy(), -ones, ones, vectors, centroids)
    return {word: _Uses(*(column[rows] for column in senses)) for word, rows in _rows_by_word(table).items()}


def _counter(counted: Stage, bucket: int, regularisation: Regularisation) -> _Counter:
    table = read_file(part(counted / "uses", bucket))
    rows_of, topics, vectors = _rows_by_word(table), table["topic"].to_numpy(), table["static"].to_numpy()
    background = read_background(counted)["static"]

    def count(word: str, senses: _Senses, used: _Uses, guesses: np.ndarray) -> np.ndarray:
        if word not in rows_of or len(senses.ids) < 2:
            return guesses
        in_topic = used.topics[:, None] == topics[rows_of[word]]
        contexts = centred_uses(vectors[rows_of[word]], background)
        return counted_mixes(senses.profiles, senses.priors, contexts, in_topic, guesses, regularisation)

    return count


def _rows_by_word(table: pa.Table) -> dict[str, np.ndarray]:
    return table.select(["word"]).to_pandas().groupby("word").indices


def _join(
    senses: pd.DataFrame, uses: pa.Table, learnt: dict[str, _Uses], count: _Counter | None, words: Stage, aligned: Stage
) -> tuple[pd.DataFrame, pd.DataFrame]:
    width, topics = words["dimensions"], uses["topic"].to_numpy()
    concepts = senses["concept_id"].where(senses["concept_id"].notna(), senses["sense_id"])  # else a sense is its own
    all_senses = _Senses(
        ids=senses["sense_id"].to_numpy(),
        lemmas=senses["lemma"].to_numpy(),
        labels=np.column_stack([senses["pos"], concepts, senses["gloss"]]),
        priors=senses["prior"].to_numpy(),
        profiles=unpack(senses["profile"], width),
        words=unit(read_vectors(words, senses["word_id"].to_numpy())),
    )
    all_uses = _Uses(
        induced=uses["sense_id"].to_numpy(),
        topics=topics,
        counts=uses["count"].to_numpy(),
        vectors=to_matrix(uses["vector"], width),
        directions=read_by_topic(aligned, "direction", width)[topics],
    )
    senses_of, uses_of = senses.groupby("key").indices, _rows_by_word(uses)
    mix_rows: list[tuple] = []
    label_rows: list[tuple] = []
    for word in sorted(senses_of.keys() & (uses_of.keys() | learnt.keys())):
        own = _Senses(*(column[senses_of[word]] for column in all_senses))
        used = _Uses(*(column[uses_of.get(word, slice(0))] for column in all_uses))
        mixes = _estimated(own, used)
        mixes = count(word, own, used, mixes) if count else mixes
        mix_rows += _mix_rows(own, used, mixes)
        if word in learnt:
            used, mixes = learnt[word], _estimated(own, learnt[word])
        label_rows += _label_rows(own, used, mixes)
    return pd.DataFrame(mix_rows, columns=TABLES["topic_mixes"].names), pd.DataFrame(label_rows, columns=LABELS.names)


def _estimated(senses: _Senses, uses: _Uses) -> np.ndarray:
    return topic_mixes(senses.profiles, senses.priors, uses.directions, uses.vectors - senses.words[0])


def _mix_rows(senses: _Senses, uses: _Uses, mixes: np.ndarray) -> Iterator[tuple]:
    for lemma in sorted(set(senses.lemmas)):  # cased vectors make two lemmas of Turkey and turkey
        of_lemma = senses.lemmas == lemma
        shares = mixes[:, of_lemma] / mixes[:, of_lemma].sum(axis=1, keepdims=True)
        for topic, count, mix in zip(uses.topics.tolist(), uses.counts.tolist(), shares.tolist(), strict=True):
            for sense_id, share in zip(senses.ids[of_lemma], mix, strict=True):
                yield sense_id, topic, share, share * count


def _label_rows(senses: _Senses, uses: _Uses, mixes: np.ndarray) -> Iterator[tuple]:
    for induced in sorted(set(uses.induced)):
        own = uses.induced == induced
        best, novelty = match(senses.profiles, mixes[own], uses.vectors[own], uses.directions[own], uses.counts[own])
        pos, concept_id, gloss = (None, None, None) if best is None else senses.labels[best]
        yield induced, pos, concept_id, gloss, novelty
