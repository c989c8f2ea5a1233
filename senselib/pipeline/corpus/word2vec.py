"""The global word2vec model: shards train from a shared start, and their changes are merged each round.

Weights travel as raw float32 files in the work folder. Sending them through the JVM and back would cost as much as a
round of training.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.errors import SenselibError
from senselib.maths.lanes import padded_zeros
from senselib.maths.word2vec import Sampling, curvatures, initial_weights, merge_changes
from senselib.pipeline.corpus.trainers import spooled, train_gensim, train_kernel
from senselib.pipeline.corpus.vocabulary import drawn, read_counts, read_passages
from senselib.pipeline.runtime.tables import Batches, run_on_all, run_on_groups, run_tasks
from senselib.settings import Word2VecSettings
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import read_floats, write_floats
from senselib.store.work import Stage, log, read_progress, write_progress

ONE_SHARD_TOKENS = 3_000_000  # below this, merging costs more than a second task saves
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


def trained_weights(stage: Stage) -> Weights:
    return Weights(stage / f"round-{stage['rounds']}", stage["words"], stage["dimensions"])


def train_global(
    spark: SparkSession, out: Location, vocabulary: Stage, settings: Word2VecSettings, seed: int
) -> Summary:
    tokens, passages = vocabulary["tokens"], read_passages(spark, vocabulary).select("key", "tokens", "lengths")
    # Chosen from the corpus and not from the cluster, so that the result does not depend on where it is built.
    by_size = 1 if tokens < ONE_SHARD_TOKENS else min(_MOST_SHARDS, 2 * -(-tokens // (2 * _TOKENS_A_SHARD)))
    shards = 1 if settings.trainer == "gensim" else settings.shards or by_size
    # The more shards, the sooner they drift apart.
    rounds_an_epoch = max(-(-tokens // (shards * _TOKENS_A_SHARD)), round(shards**0.5))
    rounds = settings.epochs * rounds_an_epoch if shards > 1 else 0

    for number in range((read_progress(out) or {"round": -1})["round"] + 1, rounds + 1):
        training = _Round(out, vocabulary, settings, seed, shards, rounds, number)
        if number == 0:
            # Shards that start from noise settle on different axes, and their changes would cancel.
            share = min(0.25, _WARM_UP_TOKENS / tokens) if rounds else 1
            run_on_all(passages.where(drawn(seed, "start") < share), training.train_alone, drawn(seed, "order"))
        else:
            log.info("word2vec: round %d of %d on %d shards", number, rounds, shards)
            epoch, turn = divmod(number - 1, rounds_an_epoch)
            place = drawn(seed, f"epoch {epoch}") * rounds_an_epoch - turn
            dealt = passages.withColumns({"place": place, "shard": F.floor(place * shards).cast("int")})
            run_on_groups(dealt.where("place >= 0 and place < 1"), "shard", shards, training.train_shard, "place")
            run_tasks(spark, 2 * len(training.start.slices), training.merge)
        write_progress(out, {"round": number})
        training.start.location.delete()
    (out / "shards").delete()
    return {"words": vocabulary["words"], "dimensions": settings.dimensions, "shards": shards, "rounds": rounds}


@dataclass(frozen=True)
class _Round:
    """One round of training. Its public methods are the tasks."""

    out: Location
    vocabulary: Stage
    settings: Word2VecSettings
    seed: int
    shards: int
    rounds: int
    number: int

    @property
    def start(self) -> Weights:
        return self._weights(f"round-{self.number - 1}")

    def _weights(self, name: str) -> Weights:
        return Weights(self.out / name, self.vocabulary["words"], self.settings.dimensions)

    def _sampling(self) -> tuple[Sampling, np.ndarray]:
        """The draws, and how often each word is trained on in an epoch."""
        counts = read_counts(self.vocabulary)
        sampling = Sampling.from_counts(counts, self.settings.sample)
        return sampling, counts * np.minimum(sampling.keep, 1)

    def train_alone(self, passages: Batches) -> None:
        """All of the training if there is one shard, else the warm-up."""
        settings, seed, words = self.settings, self.seed, self.vocabulary["words"]
        weights = initial_weights(words, settings.dimensions, seed)
        with spooled(passages, words) as spool:
            if settings.trainer == "gensim":
                weights[0, :, : settings.dimensions] = train_gensim(spool, 1, settings, seed)
            elif self.rounds:
                train_kernel(weights, spool, self._sampling()[0], settings, (seed,), progress=(0, 0))
            else:
                train_kernel(weights, spool, self._sampling()[0], settings, (seed,), settings.epochs)
        self._weights("round-0").save(weights)

    def train_shard(self, shard: int, passages: Batches) -> None:
        weights, (sampling, uses) = self.start.load(), self._sampling()
        if shard == 0:
            write_floats(self.out / "shards/curvatures", curvatures(weights, uses))
        progress = (self.number - 1) / self.rounds, self.number / self.rounds
        with spooled(passages, self.vocabulary["words"]) as spool:
            train_kernel(weights, spool, sampling, self.settings, (self.seed, self.number, shard), progress=progress)
        self._weights(f"shards/{shard}").save(weights)

    def merge(self, task: int) -> None:
        """One slice of one layer."""
        settings, layer, words = self.settings, task % 2, self.start.slices[task // 2]
        weights = self.start.load_slice(layer, words)
        summed = -self.shards * weights
        for shard in range(self.shards):
            summed += self._weights(f"shards/{shard}").load_slice(layer, words)
        width = weights.shape[1]
        curvature = read_floats(self.out / "shards/curvatures", np.empty((2, width, width), np.float32))[layer]

        rate = settings.learning_rate * (1 - (self.number - 0.5) / self.rounds)
        uses = self._sampling()[1][words] * settings.epochs / self.rounds / self.shards
        # The sigmoid's slopes over a word and its negatives add up to about a half, for each context word stepped.
        slope = 0.5 * (settings.window + 1 if settings.algorithm == "skipgram" else 2)
        weights += merge_changes(summed, self.shards, uses * rate * slope, curvature)
        _save_finite(self._weights(f"round-{self.number}").file(layer, words), weights)


def _save_finite(file: Location, weights: np.ndarray) -> None:
    if not np.isfinite(weights).all():
        raise SenselibError("word2vec diverged. Lower word2vec.learning_rate.")
    write_floats(file, weights)
