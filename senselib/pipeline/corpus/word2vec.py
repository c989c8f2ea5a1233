"""The global word2vec model: shards train from a shared start, and their changes are merged each round.

Weights travel as raw float32 files in the work folder. Sending them through the JVM and back would cost as much as a
round of training.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.errors import SenselibError
from senselib.maths.lanes import padded_zeros
from senselib.maths.word2vec import Sampling, curvatures, initial_weights, merge_changes
from senselib.pipeline.corpus.sentences import drawn, read_counts, read_passages
from senselib.pipeline.corpus.trainers import Spool, spooled, train_gensim, train_kernel
from senselib.pipeline.runtime.progress import log
from senselib.pipeline.runtime.tables import Batches, one_task_each, run_tasks, task_number
from senselib.pipeline.work import Facts, Stage, read_progress, write_progress
from senselib.settings import Word2VecSettings
from senselib.storage import Location
from senselib.stored.tables import read_floats, write_floats

_ONE_SHARD_TOKENS = 3_000_000  # below this, merging costs more than a second task saves
_TOKENS_A_SHARD = 40_000_000
_MOST_SHARDS = 32
_WARM_UP_TOKENS = 2_000_000
_SLICE_WORDS = 49_152


@dataclass(frozen=True)
class Weights:
    """Input and output vectors (2, V, d), stored in slices of words so that many tasks can merge them."""

    location: Location
    words: int
    dimensions: int

    @property
    def slices(self) -> list[slice]:
        return [slice(start, min(self.words, start + _SLICE_WORDS)) for start in range(0, self.words, _SLICE_WORDS)]

    def file(self, layer: int, words: slice) -> Location:
        return self.location / f"{layer}-{words.start}"

    def load(self) -> np.ndarray:
        weights = padded_zeros(2, self.words, self.dimensions)
        for layer, words in product(range(2), self.slices):
            read_floats(self.file(layer, words), weights[layer, words])
        return weights

    def load_slice(self, layer: int, words: slice) -> np.ndarray:
        return read_floats(self.file(layer, words), padded_zeros(words.stop - words.start, self.dimensions))

    def save(self, weights: np.ndarray) -> None:
        for layer, words in product(range(2), self.slices):
            _save_finite(self.file(layer, words), weights[layer, words])


@dataclass(frozen=True)
class _Round:
    out: Location
    vocabulary: Stage
    settings: Word2VecSettings
    seed: int
    shards: int
    rounds: int
    number: int

    def weights(self, name: str) -> Weights:
        return Weights(self.out / name, self.vocabulary["words"], self.settings.dimensions)

    def sampling(self) -> tuple[Sampling, np.ndarray]:
        """The draws, and how often each word is trained on in an epoch."""
        counts = read_counts(self.vocabulary)
        sampling = Sampling.from_counts(counts, self.settings.sample)
        return sampling, counts * np.minimum(sampling.keep, 1)


def trained_weights(stage: Stage) -> Weights:
    return Weights(stage / f"round-{stage['rounds']}", stage["words"], stage["dimensions"])


def train_global(spark: SparkSession, out: Location, vocabulary: Stage, settings: Word2VecSettings, seed: int) -> Facts:
    tokens, passages = vocabulary["tokens"], read_passages(spark, vocabulary)
    # Chosen from the corpus and not from the cluster, so that the result does not depend on where it is built.
    by_size = 1 if tokens < _ONE_SHARD_TOKENS else min(_MOST_SHARDS, 2 * -(-tokens // (2 * _TOKENS_A_SHARD)))
    shards = 1 if settings.trainer == "gensim" else settings.shards or by_size
    rounds_an_epoch = max(-(-tokens // (shards * _TOKENS_A_SHARD)), 1 if shards <= 2 else 2)
    rounds = settings.epochs * rounds_an_epoch if shards > 1 else 0

    for number in range((read_progress(out) or {"round": -1})["round"] + 1, rounds + 1):
        this = _Round(out, vocabulary, settings, seed, shards, rounds, number)
        if number == 0:
            # Shards that start from noise settle on different axes, and their changes would cancel.
            share = min(0.25, _WARM_UP_TOKENS / tokens) if rounds else 1
            ordered = passages.where(drawn(seed, "start") < share).repartition(1)
            _run(ordered.sortWithinPartitions(drawn(seed, "order")), _train_alone, this)
        else:
            log.info("word2vec: round %d of %d on %d shards", number, rounds, shards)
            epoch, turn = divmod(number - 1, rounds_an_epoch)
            place = drawn(seed, f"epoch {epoch}") * rounds_an_epoch - turn
            dealt = passages.withColumns({"place": place, "shard": F.floor(place * shards).cast("int")})
            _run(one_task_each(dealt.where("place >= 0 and place < 1"), shards, "shard", "place"), _train_shard, this)
            run_tasks(spark, 2 * len(this.weights("").slices), partial(_merge, this))
        write_progress(out, {"round": number})
        (out / f"round-{number - 1}").delete()
    (out / "shards").delete()
    return {"words": vocabulary["words"], "dimensions": settings.dimensions, "shards": shards, "rounds": rounds}


def _run(passages: DataFrame, train: Callable[[_Round, Spool], None], this: _Round) -> None:
    def task(batches: Batches) -> Batches:
        with spooled(batches, this.vocabulary["words"]) as spool:
            train(this, spool)
        yield from ()

    passages.select("tokens", "lengths").mapInArrow(task, "done int").collect()


def _train_alone(this: _Round, spool: Spool) -> None:
    """All of the training if there is one shard, else the warm-up."""
    settings, seed = this.settings, this.seed
    weights = initial_weights(len(spool.counts), settings.dimensions, seed)
    if settings.trainer == "gensim":
        weights[0, :, : settings.dimensions] = train_gensim(spool, 1, settings, seed)
    elif this.rounds:
        train_kernel(weights, spool, this.sampling()[0], settings, (seed,), progress=(0, 0))
    else:
        train_kernel(weights, spool, this.sampling()[0], settings, (seed,), settings.epochs)
    this.weights("round-0").save(weights)


def _train_shard(this: _Round, spool: Spool) -> None:
    shard, weights, (sampling, uses) = task_number(), this.weights(f"round-{this.number - 1}").load(), this.sampling()
    if shard == 0:
        write_floats(this.out / "shards/curvatures", curvatures(weights, uses))
    progress = (this.number - 1) / this.rounds, this.number / this.rounds
    train_kernel(weights, spool, sampling, this.settings, (this.seed, this.number, shard), progress=progress)
    this.weights(f"shards/{shard}").save(weights)


def _merge(this: _Round, task: int) -> None:
    settings, start = this.settings, this.weights(f"round-{this.number - 1}")
    layer, words = task % 2, start.slices[task // 2]
    weights = start.load_slice(layer, words)
    summed = -this.shards * weights
    for shard in range(this.shards):
        summed += this.weights(f"shards/{shard}").load_slice(layer, words)
    curvature = read_floats(this.out / "shards/curvatures", np.empty((2, *weights.shape[1:] * 2), np.float32))[layer]

    rate = settings.learning_rate * (1 - (this.number - 0.5) / this.rounds)
    uses = this.sampling()[1][words] * settings.epochs / this.rounds / this.shards
    # The sigmoid's slopes over a word and its negatives add up to about a half, for each context word that is stepped.
    slope = 0.5 * (settings.window + 1 if settings.algorithm == "skipgram" else 2)
    weights += merge_changes(summed, this.shards, uses * rate * slope, curvature)
    _save_finite(this.weights(f"round-{this.number}").file(layer, words), weights)


def _save_finite(file: Location, weights: np.ndarray) -> None:
    if not np.isfinite(weights).all():
        raise SenselibError("word2vec diverged. Lower word2vec.learning_rate.")
    write_floats(file, weights)
