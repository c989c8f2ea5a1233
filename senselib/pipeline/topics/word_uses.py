"""A seeded sample of the uses of the corpus's commoner words, each with its context and its topic."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.encoder import WINDOW
from senselib.encoder.passages import passage_of
from senselib.maths.contexts import use_vectors
from senselib.maths.induction import LEAST_USES
from senselib.maths.learning import sampling_chances
from senselib.model.encoding import MentionEncoding
from senselib.model.induced_senses import spellings_of
from senselib.model.parts import Parts
from senselib.model.space import Targets, WordSpace
from senselib.model.tables.induced import TABLES
from senselib.pipeline.corpus.vocabulary import read_counts, read_vocabulary
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.learning.sample import read_texts
from senselib.pipeline.learning.uses import as_floats, draws_at, in_groups, quantised, whole_numbers
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, read, write_rows
from senselib.pipeline.topics.gmm import INDUCED, may_split
from senselib.storage import Location
from senselib.stored.tables import read_here, write_here
from senselib.stored.work import Stage, Summary
from senselib.text.analyzer import in_parts

_MOST_WORDS, _ALL_USES = 10_000, 1_200_000  # a use is some 650 bytes to shuffle
_USES_AT_ONCE = 20_000
_BACKGROUND_USES = 20_000
_SENTENCE_TOKENS = 25

WORD_USES = pa.schema(
    {
        "word_id": pa.int32(),  # in the vocabulary
        "draw": pa.float64(),  # in [0, 1), fixed by the text, the place and the seed
        "topic": pa.int32(),
        "document": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "sentence": pa.string(),
        "sentence_start": pa.int32(),
        "static": pa.binary(),
        "encoded": pa.binary(),  # the encoder reads all the uses of a word, or none
    }
)
_CHANCES = pa.schema({"word": pa.string(), "word_id": pa.int32(), "chance": pa.float64(), "encoded": pa.bool_()})


def gather_word_uses(
    spark: SparkSession,
    out: Location,
    sample: Stage,
    vocabulary: Stage,
    smoothed: Stage | None,
    draft: Draft,
    most: int,
    sentences: int,
    store_text: bool,
    seed: int,
) -> Summary:
    """About `most` uses of a word at most. An encoder reads about that many `sentences`, and needs `smoothed`."""
    words = read_vocabulary(vocabulary)
    counts = _expected_counts(draft.open().space, words, read_counts(vocabulary) * sample["share"])
    chances, encoded = sampling_chances(counts, np.ones_like(counts), most, _ALL_USES), np.zeros(len(words), bool)
    if smoothed:
        tokens = vocabulary["tokens"] * sample["share"]
        encoded = _worth_encoding(counts * chances, _is_split(words, smoothed), tokens / _SENTENCE_TOKENS, sentences)
    ids = np.flatnonzero(chances)
    table = {"word": words.take(ids), "word_id": ids, "chance": chances[ids], "encoded": encoded[ids]}
    write_here(out / "chances", _CHANCES, [table])

    def gather(batches: Batches, totals: Counter) -> Iterator[dict]:
        parts, wanted = draft.open(), read_here(out / "chances", _CHANCES)
        sampler = _Sampler(parts, wanted, MentionEncoding(parts.folder) if draft.encoder else None, store_text, seed)
        for texts in in_groups(batches):
            for rows in sampler.rows(texts):
                totals.update(static=len(rows["draw"]), encoded=pc.not_equal(rows["encoded"], b"").true_count)
                yield rows

    totals = write_rows(read_texts(spark, sample), gather, out / "uses", WORD_USES)
    widths = {"static": draft.tables["words"]["dimensions"], "encoded": draft.encoder["width"] if draft.encoder else 0}
    uses = read(spark, out / "uses", WORD_USES)
    means = {space: _mean(uses, space, totals[space], width) for space, width in widths.items()}
    write_here(out / "induced_background", TABLES["induced_background"], [means])
    return {"words": len(ids), "uses": totals["static"], "encoded_words": int(encoded[ids].sum())}


def _expected_counts(space: WordSpace, words: pa.Array, counts: np.ndarray) -> np.ndarray:
    """In the sample, of the words whose uses are wanted; 0 for the others. Words come by falling count."""
    common = np.flatnonzero(counts >= 2 * LEAST_USES)
    wanted = [
        at
        for at, word in zip(common.tolist(), words.take(common).to_pylist(), strict=True)
        if may_split(word, space.language) and space.index.row_of_key(word) >= 0
    ]
    return counts * np.isin(np.arange(len(counts)), wanted[:_MOST_WORDS])


def _is_split(words: pa.Array, smoothed: Stage) -> np.ndarray:
    senses = read_here(smoothed / "induced", INDUCED, ["word"])["word"]
    return np.bincount(pc.index_in(senses, words).to_numpy(), minlength=len(words)) > 1


def _worth_encoding(uses: np.ndarray, is_split: np.ndarray, sentences: float, budget: int) -> np.ndarray:
    """The words that the GMM split come first, then the commonest. A sentence is read once for all its words."""
    order, chosen = np.argsort(~is_split, kind="stable"), np.zeros(len(uses), bool)
    chosen[order] = sentences * -np.expm1(-np.cumsum(uses[order]) / sentences) <= budget
    return chosen & (budget > 0)


def _mean(uses: DataFrame, space: str, count: int, width: int) -> np.ndarray:
    """(1, width), from a bounded number of the `count` uses that have a vector in this space."""
    if not count:
        return np.zeros((1, width), np.float32)
    drawn = F.pmod(F.xxhash64("draw"), F.lit(1 + count // _BACKGROUND_USES)) == 0
    rows = compat.to_arrow(uses.where(drawn & (F.length(space) > 0)).select(space))[space].to_numpy()
    return as_floats(whole_numbers(rows, width).sum(axis=0, keepdims=True) / len(rows))


class _Sampler:
    def __init__(
        self, parts: Parts, wanted: pa.Table, encoding: MentionEncoding | None, store_text: bool, seed: int
    ) -> None:
        self._parts, self._encoding, self._store_text, self._seed = parts, encoding, store_text, seed
        self._rows = {word: row for row, word in enumerate(wanted["word"].to_pylist())}
        self._ids, self._chances, self._encoded = (wanted[name].to_numpy() for name in _CHANCES.names[1:])
        self._row_of = cache(self._find)

    def _find(self, key: str) -> int:
        """The word whose senses `tag` would offer, if it is wanted; else -1."""
        space = self._parts.space
        known = (word for word in spellings_of(space.analyzer, key) if space.index.row_of_key(word) >= 0)
        return self._rows.get(next(known, ""), -1)

    def rows(self, texts: dict[str, list]) -> Iterator[dict]:
        space = self._parts.space
        for group in in_parts(texts["text"]):
            owners, shifts = np.array([(part.row, part.start) for part in group]).T
            reading = space.read([part.text for part in group], [texts["topic"][row] for row in owners])
            targets = space.every_word(reading)
            words = np.array(list(map(self._row_of, targets.keys)), np.int64)[targets.key]
            text, places = owners[targets.text], targets.spans + shifts[targets.text, None]
            draws = draws_at(texts, text, places[:, 0], self._seed)
            kept = np.flatnonzero(draws < np.append(self._chances, 0)[words])
            for some in (kept[at : at + _USES_AT_ONCE] for at in range(0, len(kept), _USES_AT_ONCE)):
                facts = {"word_id": self._ids[words[some]], "draw": draws[some]}
                contexts = self._contexts(targets.select(some), self._encoded[words[some]])
                yield facts | contexts | self._places(texts, text[some], places[some])

    def _contexts(self, targets: Targets, to_encode: np.ndarray) -> dict:
        topics, encoded = self._parts.topics, np.zeros((len(to_encode), 0))
        if self._encoding:
            encoded = use_vectors(self._encoding.contexts(targets, to_encode))
        return {
            "topic": topics.topics[topics.of_stretches(targets).argmax(axis=1)],
            "static": quantised(use_vectors(self._parts.space.contexts(targets)), np.ones_like(to_encode)),
            "encoded": quantised(encoded, to_encode),
        }

    def _places(self, texts: dict[str, list], text: np.ndarray, spans: np.ndarray) -> dict:
        places = {"document": pa.array(texts["id"], pa.string()).take(text), "start": spans[:, 0], "end": spans[:, 1]}
        if not self._store_text:
            return places | {"sentence": None, "sentence_start": None}
        documents = [texts["text"][row] for row in text.tolist()]
        bounds = [passage_of(whole, a, b, WINDOW) for whole, (a, b) in zip(documents, spans.tolist(), strict=True)]
        # Arrow cannot hold half a character. Its stand-in has the same length.
        cut = [whole[a:b].encode(errors="replace").decode() for whole, (a, b) in zip(documents, bounds, strict=True)]
        return places | {"sentence": cut, "sentence_start": [first for first, _ in bounds]}
