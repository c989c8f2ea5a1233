"""Vectors for the labels that a taxonomy has gained since its corpus was trained on."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.maths.new_words import context_counts, from_contexts
from senselib.maths.profiles import rarity, word_shares
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.analysis import Analysis, load_analyzer
from senselib.pipeline.corpus.words import read_vectors, read_words, write_words
from senselib.pipeline.learning.sample import read_texts
from senselib.pipeline.runtime.tables import Batches, run_on_all
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.work import Stage
from senselib.text.batches import in_parts

SAMPLE_TOKENS = 20_000_000
_KNOWN_WORDS, _USES = 5_000, 200  # that the map is fitted to, and the most uses of any word


def embed_labels(
    spark: SparkSession,
    out: Location,
    sample: Stage,
    analysis: Analysis,
    words: Stage,
    labels: list[str],
    min_count: int,
    seed: int,
) -> Summary:
    """A `words` table of the labels that a sample of the corpus uses often enough. One task reads that sample."""

    def embed(batches: Batches) -> Summary:
        known = words["words"]
        names = pa.concat_arrays([read_words(words), pa.array(labels, pa.string())])
        tokens, sentences = _as_ids(batches, analysis, names)
        counts = np.bincount(tokens[tokens >= 0], minlength=len(names))
        frequent = np.flatnonzero(counts >= min_count)
        old, new = frequent[frequent < known], frequent[frequent >= known]
        old = old[:: 1 + len(old) // _KNOWN_WORDS]

        chances = np.zeros(len(names) + 1, np.float32)  # the last is that of no word
        chances[old], chances[new] = _USES / counts[old], _USES / counts[new]
        places = np.flatnonzero(np.random.default_rng(seed).random(len(tokens), np.float32) < chances[tokens])
        near = context_counts(tokens, sentences, places, len(names))[:, :known]
        vectors = unit(read_vectors(words, np.arange(known)))
        telling = vectors * rarity(word_shares(counts + 1, len(names)))[:known, None]
        found = from_contexts(near[new] @ telling, near[old] @ telling, vectors[old])
        new, found = new[found.any(axis=1)], found[found.any(axis=1)]
        uses = np.rint(counts[new] / sample["share"]).astype(np.int64)
        return write_words(out, [(names.take(new), uses, found)], words["dimensions"])

    return run_on_all(read_texts(spark, sample), embed, "digest") | {"labels": len(labels)}


def _as_ids(batches: Batches, analysis: Analysis, names: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each token's place in `names` or -1, and the number of its sentence."""
    tokens, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
    for parts in in_parts(text for batch in batches for text in batch["text"].to_pylist()):
        found = load_analyzer(analysis).sentences([part.text for part in parts])
        tokens.append(pc.index_in(pa.array(found.words, pa.string()), names).fill_null(-1).to_numpy())
        lengths.append(np.diff(found.sentences))
    sizes = np.concatenate(lengths)
    return np.concatenate(tokens), np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
