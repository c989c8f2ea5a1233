"""The network's senses grouped into lemmas, one for each word vector, and the lemmas cut into blocks."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.pipeline.corpus.words import read_words
from senselib.plan.lemmas import NAMED_SENSES, ONE_BLOCK_FLOATS, match_words
from senselib.plan.refusals import no_lemma_has_a_vector
from senselib.readers.network.hierarchy import concept_ids
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_file, read_here, write_file, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage
from senselib.text.labels import distinct_labels

_BLOCK_FLOATS = 24_000_000

LEMMAS = pa.schema(
    [
        *NAMED_SENSES,
        ("index", pa.int32()),  # in the order of lemmas; a block is a range of these
        ("lemma", pa.string()),
        ("first", pa.bool_()),  # of its lemma
        ("word_id", pa.int32()),  # or -1
    ]
)
PLACES = pa.schema({"index": pa.int32(), "word_id": pa.int32()})  # of each sense, in the order that edges number them


def match_lemmas(out: Location, network: Stage, words: Stage, dimensions: int, partitions: int, given: bool) -> Summary:
    """Writes `lemmas` by block, `places` and `labels`. `words` are `given` vectors, or a vocabulary."""
    senses = read_here(network / "named", NAMED_SENSES, ["sense_id", "written", "key", "pos"])
    listed, warnings = read_words(words), []
    lemmas, word_ids = match_words(senses, listed)
    if word_ids.max() < 0:
        message = no_lemma_has_a_vector(senses["written"], listed, given)
        if given:
            raise InputError(message)
        warnings.append(message)

    by_lemma = pa.table({"lemma": lemmas, "sense_id": senses["sense_id"]})
    order = pc.sort_indices(by_lemma, [("lemma", "ascending"), ("sense_id", "ascending")]).to_numpy()
    write_here(out / "places", PLACES, [{"index": np.argsort(order), "word_id": word_ids}])
    lemmas, word_ids = lemmas.take(order), word_ids[order]
    first = np.append(True, pc.not_equal(lemmas[1:], lemmas[:-1]).to_numpy(zero_copy_only=False))
    starts = np.flatnonzero(first)
    block_starts = _block_starts(starts, len(first), dimensions, partitions)

    senses = read_here(network / "named", NAMED_SENSES)
    for block, (start, end) in enumerate(pairwise([*block_starts, len(first)])):
        rows = {name: senses[name].take(order[start:end]) for name in NAMED_SENSES.names}
        rows |= {"index": np.arange(start, end), "lemma": lemmas[start:end]}
        rows |= {"first": first[start:end], "word_id": word_ids[start:end]}
        write_file(part(out / "lemmas", block), LEMMAS, [rows])
    labels = distinct_labels(senses.select(["written", "pos", "exact", "key", "other_labels"]).take(order))
    write_here(out / "labels", TABLES["labels"], [labels])
    # A wordnet may give two spellings of one concept a sense each, which is no ambiguity.
    concepts = concept_ids(senses).combine_chunks().dictionary_encode().indices.to_numpy()[order]
    ambiguous = np.minimum.reduceat(concepts, starts) < np.maximum.reduceat(concepts, starts)
    has_vector = word_ids[starts] >= 0
    return {
        "stand_ins": {"profiles": "lemmas"},
        "senses": len(first),
        "lemmas": len(starts),
        "lemmas_with_vector": int(has_vector.sum()),
        "ambiguous_lemmas": int(ambiguous.sum()),
        "ambiguous_lemmas_with_vector": int((ambiguous & has_vector).sum()),
        "block_starts": block_starts,
        "warnings": warnings,
    }


def _block_starts(lemma_starts: np.ndarray, senses: int, dimensions: int, partitions: int) -> list[int]:
    size = senses * dimensions
    blocks = partitions or (1 if size <= ONE_BLOCK_FLOATS else -(-size // _BLOCK_FLOATS))
    even = np.arange(blocks) * senses / blocks
    return np.unique(lemma_starts[np.searchsorted(lemma_starts, even, "right") - 1]).tolist()


def read_lemmas(lemmas: Stage, block: int, columns: list[str] | None = None) -> pa.Table:
    """One block's senses, in the order of `index`, as every table of that block has them."""
    return read_file(part(lemmas / "lemmas", block), columns)
