"""The words whose senses are induced from their uses: the commoner ones, each with a bounded sample."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.maths.induction import LEAST_USES
from senselib.maths.learning import sampling_chances
from senselib.pipeline.corpus.vocabulary import read_counts, read_vocabulary
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import USES, as_floats, draw_uses, whole_numbers
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import read
from senselib.pipeline.topics.gmm import INDUCED, may_split
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_MOST_WORDS, _ALL_USES = 10_000, 1_200_000
_BACKGROUND_USES = 20_000
_SENTENCE_TOKENS = 25


def gather_word_uses(
    spark: SparkSession,
    out: Location,
    sample: Stage,
    vocabulary: Stage,
    smoothed: Stage | None,
    staged: StagedLinker,
    most: int,
    sentences: int,
    store_text: bool,
    seed: int,
) -> Summary:
    """About `most` uses of a word at most. An encoder reads about that many `sentences`, and needs `smoothed`."""
    space, words, counts = staged.open().space, read_vocabulary(vocabulary), read_counts(vocabulary) * sample["share"]
    common = np.flatnonzero(counts >= 2 * LEAST_USES)  # words come by falling count
    names = words.take(common).to_pylist()
    rows = np.array([space.index.row_of_key(word) if may_split(word, space.language) else -1 for word in names], int)
    ids, rows = common[rows >= 0][:_MOST_WORDS], rows[rows >= 0][:_MOST_WORDS]
    chances, encoded = sampling_chances(counts[ids], np.ones(len(ids)), most, _ALL_USES), np.zeros(len(ids), bool)
    if smoothed:
        seen = vocabulary["tokens"] * sample["share"] / _SENTENCE_TOKENS
        encoded = _worth_encoding(counts[ids] * chances, _is_split(words, smoothed)[ids], seen, sentences)
    wanted = {"found": rows, "term": ids, "chance": chances, "encoded": encoded.astype(float), "worded": 0 * chances}
    order = np.argsort(rows, kind="stable")
    drawn = draw_uses(spark, out, sample, staged, {name: wanted[name][order] for name in wanted}, seed, store_text)
    _write_background(spark, out, staged, drawn)
    return {"words": len(ids), "uses": drawn["static"], "encoded_words": int(encoded.sum())}


def _is_split(words: pa.Array, smoothed: Stage) -> np.ndarray:
    senses = read_here(smoothed / "induced", INDUCED, ["word"])["word"]
    return np.bincount(pc.index_in(senses, words).to_numpy(), minlength=len(words)) > 1


def _worth_encoding(uses: np.ndarray, is_split: np.ndarray, sentences: float, budget: int) -> np.ndarray:
    """The words that the GMM split come first, then the commonest. A sentence is read once for all its words."""
    order, chosen = np.argsort(~is_split, kind="stable"), np.zeros(len(uses), bool)
    chosen[order] = sentences * -np.expm1(-np.cumsum(uses[order]) / sentences) <= budget
    return chosen & (budget > 0)


def _write_background(spark: SparkSession, out: Location, staged: StagedLinker, counts: Counter) -> None:
    """The mean of the `uses` at `out` in each space, from a bounded number of them."""
    means = {space: np.zeros((1, width), np.float32) for space, width in staged.widths.items()}
    for space in filter(counts.get, means):
        drawn = F.pmod(F.xxhash64("draw"), F.lit(1 + counts[space] // _BACKGROUND_USES)) == 0
        uses = read(spark, out / "uses", USES).where(drawn & (F.length(space) > 0)).select(space)
        rows = compat.to_arrow(uses)[space].to_numpy()
        means[space] = as_floats(whole_numbers(rows, staged.widths[space]).sum(axis=0, keepdims=True) / len(rows))
    write_here(out / "induced_background", TABLES["induced_background"], [means])
