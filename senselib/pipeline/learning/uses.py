"""A seeded sample of each term's uses, with their contexts. It is bounded however frequent a term is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.maths.contexts import use_vectors
from senselib.maths.learning import UNLABELLED, sampling_chances
from senselib.maths.refusing import field_of
from senselib.model.features import NetworkFeatures
from senselib.model.mentions import Mentions
from senselib.model.parts import Parts
from senselib.model.pins import digest
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.learning.sample import read_texts
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches, write_rows
from senselib.storage import Location
from senselib.stored.tables import read_here, write_here
from senselib.stored.work import Stage, Summary
from senselib.text.analyzer import in_slices
from senselib.text.finding import Matches, longest

_ALL_USES = 1_000_000  # each is some 700 bytes to shuffle
_SCALE = 2**14  # vectors travel as int16, whose sums are the same in any order
CUES = ("recased", "inflected", "name_in_lower_case", "common_word_capitalised", "verb_cue", "preferred")

USES = pa.schema(
    {
        "term": pa.int32(),
        "draw": pa.float64(),  # in [0, 1), fixed by the text, the place and the seed
        "weight": pa.float64(),  # how many uses of the corpus it stands for
        "label": pa.int32(),  # a concept, NONE or UNLABELLED
        "document": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "topic": pa.string(),
        "short": pa.float32(),
        "senses": pa.binary(),  # int32, the candidates
        "cues": pa.binary(),  # float32, their log odds from spelling and grammar
        "static": pa.binary(),
        "encoded": pa.binary(),  # empty unless the encoder read it
    }
)
_MATCHED = pa.schema({"term": pa.int32(), "count": pa.int64(), "candidates": pa.int32(), "phrase": pa.bool_()})
_CHANCES = pa.schema({"term": pa.int32(), "chance": pa.float64(), "encoded": pa.float64()})


def gather_uses(
    spark: SparkSession, out: Location, sample: Stage, draft: Draft, most: int, encoded: int, seed: int
) -> Summary:
    """About `most` uses of a term at most. Of those that have several candidates, `encoded` in all are encoded."""

    def count(batches: Batches) -> Iterator[dict]:
        parts = draft.open()
        for texts in in_groups(batches):
            matches = _longest_matches(parts, texts)
            terms, counts = np.unique(parts.terms.of(matches), return_counts=True)
            candidates = np.bincount(parts.network.lemma_numbers)[terms]
            yield {"term": terms, "count": counts, "candidates": candidates, "phrase": parts.network.is_phrase[terms]}

    def gather(batches: Batches, counts: Counter) -> Iterator[dict]:
        parts = draft.open()
        terms, chances, encoding = (column.to_numpy() for column in read_here(out / "chances", _CHANCES).columns)
        for texts in in_groups(batches):
            matches = _longest_matches(parts, texts)
            at, draws = np.searchsorted(terms, parts.terms.of(matches)), draws_of(texts, matches, seed)
            kept = np.flatnonzero(draws < chances[at])
            at, draws = at[kept], draws[kept]
            counts["uses"] += len(kept)
            facts = {
                "draw": draws,
                "weight": 1 / (chances[at] * sample["share"]),
                "label": np.full(len(at), UNLABELLED),
            }
            yield from use_rows(parts, texts, matches.take(kept), facts, draws < encoding[at])

    matched = map_batches(read_texts(spark, sample), count, _MATCHED).groupBy("term")
    totals = matched.agg(F.sum("count").alias("count"), *(F.max(name).alias(name) for name in _MATCHED.names[2:]))
    terms, counts, candidates, is_phrase = map(np.asarray, compat.to_arrow(totals).sort_by("term").columns)
    chances = sampling_chances(counts, candidates, most, _ALL_USES)
    encoding = np.minimum(chances, sampling_chances(counts * (candidates > 1), candidates, most, encoded))
    write_here(out / "chances", _CHANCES, [{"term": terms, "chance": chances, "encoded": encoding * (candidates > 1)}])
    uses = write_rows(read_texts(spark, sample), gather, out / "uses", USES)["uses"]
    field = field_of(counts, is_phrase.astype(bool))
    return {"terms": len(terms), "matches": int(counts.sum()), "uses": uses, "field": field}


def in_groups(batches: Batches) -> Iterator[dict[str, list]]:
    for batch in batches:
        columns = batch.to_pydict()
        for rows in in_slices(columns["text"]):
            yield {name: values[rows] for name, values in columns.items()}


def _longest_matches(parts: Parts, texts: dict[str, list]) -> Matches:
    matches = parts.terms.find(texts["text"])
    return matches.take(np.flatnonzero(longest(matches.text, matches.start, matches.end)))


def draws_of(texts: dict[str, list], matches: Matches, seed: int) -> np.ndarray:
    return draws_at(texts, matches.text, matches.start, seed)


def draws_at(texts: dict[str, list], text: np.ndarray, start: np.ndarray, seed: int) -> np.ndarray:
    return draws_from(np.array(list(map(digest, texts["text"])), np.int64)[text], start, seed)


def draws_from(digests: np.ndarray, start: np.ndarray, seed: int) -> np.ndarray:
    """The finaliser of SplitMix64, on each document and place."""
    state = digests.view(np.uint64) + (start.astype(np.uint64) + (seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        state = (state ^ (state >> shift)) * np.uint64(factor)
    return (state >> 11) / 2.0**53


def use_rows(
    parts: Parts, texts: dict[str, list], matches: Matches, facts: dict[str, np.ndarray], to_encode: np.ndarray
) -> Iterator[dict]:
    """Rows of USES. `facts` and `to_encode` have an entry for each match."""
    documents, topics = (pa.array(texts[name], pa.string()).take(matches.text) for name in ("id", "topic"))
    facts = facts | {"document": documents, "topic": topics, "start": matches.start, "end": matches.end}
    for own, mentions in mentions_of(parts, texts, matches):
        yield {name: values[own] for name, values in facts.items()} | _contexts(parts, mentions, to_encode[own])


def mentions_of(parts: Parts, texts: dict[str, list], matches: Matches) -> Iterator[tuple[slice, Mentions]]:
    remembered = np.zeros((len(texts["text"]), parts.folder.dimensions), np.float32)
    for row, context in enumerate(texts.get("remembered", ())):
        remembered[row] = context or 0
    for own, mentions in parts.terms.batches(matches, texts["text"], texts["topic"]):
        yield own, replace(mentions, remembered=remembered[matches.text[own]])


def _contexts(parts: Parts, mentions: Mentions, to_encode: np.ndarray) -> dict:
    features, weights = NetworkFeatures(parts.network, mentions), parts.folder.manifest["scoring"]["network"]
    cues = sum(weights[name] * getattr(features, name) for name in CUES if name in weights)
    encoded = np.zeros((len(mentions), 0))
    if to_encode.any():
        encoded = use_vectors(parts.network.encoding.contexts(mentions.targets, to_encode))
    return {
        "term": mentions.terms,
        "short": features.shortness.astype(np.float32),
        "senses": packed_runs(mentions.senses.astype(np.int32), mentions.offsets),
        "cues": packed_runs(np.asarray(cues, np.float32), mentions.offsets),
        "static": quantised(use_vectors(features.contexts), np.ones(len(mentions), bool)),
        "encoded": quantised(encoded, to_encode),
    }


def packed_runs(values: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """values[offsets[i]:offsets[i + 1]] as the bytes of row i."""
    buffers = [None, pa.py_buffer((offsets * values.itemsize).astype(np.int32)), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def quantised(vectors: np.ndarray, present: np.ndarray) -> pa.Array:
    whole = np.rint(vectors[present] * _SCALE).astype(np.int16)
    return packed_runs(whole.ravel(), np.append(0, np.cumsum(present)) * vectors.shape[1])


def unpacked_runs(rows: np.ndarray, kind: type) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `packed_runs`."""
    sizes = np.fromiter(map(len, rows), np.int64, len(rows)) // np.dtype(kind).itemsize
    return np.frombuffer(b"".join(rows), kind), np.append(0, np.cumsum(sizes))


def whole_numbers(rows: np.ndarray, width: int) -> np.ndarray:
    """Quantised vectors (n, width) as they are stored, with zeros for those that are absent."""
    values, offsets = unpacked_runs(rows, np.int16)
    vectors = np.zeros((len(rows), width), np.int16)
    vectors[np.diff(offsets) > 0] = values.reshape(-1, width)
    return vectors


def as_floats(whole: np.ndarray) -> np.ndarray:
    return whole.astype(np.float32) / _SCALE
