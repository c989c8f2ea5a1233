"""Training word2vec inside one task, on sentences that stream in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from senselib.maths import word2vec
from senselib.maths.vectors import offsets_of
from senselib.pipeline.corpus.vocabulary import joined
from senselib.pipeline.runtime.tables import Batches
from senselib.settings import Word2VecSettings

_SENTENCES_AT_ONCE = 50_000
_LEAST_RATE = 1e-4


@dataclass(frozen=True)
class Spool:
    """A task's sentences on its local disk, because Spark hands them over once and training reads them many times."""

    folder: Path
    counts: np.ndarray  # (V,)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Word ids and sentence offsets, in pieces that do not depend on how Spark batched the rows."""
        with open(self.folder / "tokens", "rb") as tokens, open(self.folder / "lengths", "rb") as lengths:
            while len(offsets := offsets_of(np.fromfile(lengths, np.int32, _SENTENCES_AT_ONCE))) > 1:
                yield np.fromfile(tokens, np.int32, offsets[-1]), offsets


@contextmanager
def spooled(batches: Batches, words: int) -> Iterator[Spool]:
    counts = np.zeros(words, np.int64)
    with tempfile.TemporaryDirectory(prefix="senselib-") as name:
        with open(Path(name, "tokens"), "wb") as tokens, open(Path(name, "lengths"), "wb") as lengths:
            for batch in batches:
                ids = joined(batch, "tokens")
                counts += np.bincount(ids, minlength=words)
                tokens.write(ids.data)
                lengths.write(joined(batch, "lengths").data)
        yield Spool(Path(name), counts)


def train_kernel(
    weights: np.ndarray,
    spool: Spool,
    sampling: word2vec.Sampling,
    settings: Word2VecSettings,
    seed: tuple[int, ...],
    epochs: int = 1,
    progress: tuple[float, float] = (0, 1),
    freeze_output: bool = False,
) -> None:
    """Update `weights` in place. `progress` is the part of the learning rate's whole fall that this call covers."""
    random, total, done = np.random.default_rng(seed), max(1, epochs * spool.counts.sum()), 0

    def rate() -> float:
        return max(_LEAST_RATE, settings.learning_rate * (1 - float(np.interp(done / total, (0, 1), progress))))

    for tokens, offsets in (piece for _ in range(epochs) for piece in spool):
        first_rate, done = rate(), done + len(tokens)
        word2vec.train(
            weights,
            tokens,
            offsets,
            sampling,
            skipgram=settings.algorithm == "skipgram",
            window=settings.window,
            negatives=settings.negatives,
            rates=(first_rate, rate()),
            seed=int(random.integers(2**63)),
            freeze_output=freeze_output,
        )


def train_gensim(spool: Spool, min_count: int, settings: Word2VecSettings, seed: int) -> np.ndarray:
    """Input vectors (V, d), zero for words under `min_count`. One thread, as gensim is reproducible with no more."""
    from gensim.models import Word2Vec

    vectors = np.zeros((len(spool.counts), settings.dimensions), np.float32)
    kept = np.flatnonzero(spool.counts >= min_count)
    if not len(kept):
        return vectors
    names, text = np.array(list(map(str, range(len(vectors)))), object), spool.folder / "text"
    with open(text, "w") as lines:
        for tokens, offsets in spool:
            words, bounds = names[tokens].tolist(), offsets.tolist()
            lines.writelines(" ".join(words[start:end]) + "\n" for start, end in pairwise(bounds))
    model = Word2Vec(
        vector_size=settings.dimensions,
        sg=settings.algorithm == "skipgram",
        window=settings.window,
        negative=settings.negatives,
        sample=settings.sample,
        alpha=settings.learning_rate,
        min_count=1,
        workers=1,
        seed=seed,
    )
    model.build_vocab_from_freq(dict(zip(names[kept], spool.counts[kept].tolist(), strict=True)))
    model.train(corpus_file=str(text), total_words=int(spool.counts.sum()), epochs=settings.epochs)
    vectors[list(map(int, model.wv.index_to_key))] = model.wv.vectors
    return vectors
