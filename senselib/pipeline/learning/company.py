"""Whether a term's uses, taken together, keep the company of a concept more than of other concepts."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from senselib.link.linker import Linker
from senselib.maths.nil import overlaps
from senselib.maths.profiles import bags
from senselib.maths.vectors import offsets_of
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import unpacked_runs
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import write_here
from senselib.text.batches import in_slices

CONCEPT_WORDS = pa.schema({"concept": pa.int32(), "words": pa.list_(pa.int32())})
_OTHERS = 1_000  # concepts to compare with
_PAIRS_AT_ONCE = 5_000


def read_concepts(out: Location, staged: StagedLinker) -> Summary:
    """Writes `concept_words`: the rows of the known words in each concept's labels and gloss."""
    lexicon = staged.open().lexicon
    labels = (lexicon.written.to_pandas() + " . ").groupby(lexicon.concepts).sum()
    texts = (labels + lexicon.of_concepts("gloss").take(labels.index.to_numpy()).fill_null("").to_numpy()).tolist()

    def rows_of(some: slice) -> dict:
        doc = lexicon.space.doc(texts[some])
        known = bags(doc.rows, doc.tokens.offsets, lexicon.space.rarities)
        return {
            "concept": labels.index[some].to_numpy(),
            "words": pa.ListArray.from_arrays(known.indptr, known.indices),
        }

    write_here(out / "concept_words", CONCEPT_WORDS, map(rows_of, in_slices(texts)))
    return {"concepts": len(texts)}


class Company:
    def __init__(self, linker: Linker, concept_words: pa.Table) -> None:
        self._linker, self._concepts, words = linker, concept_words["concept"].to_numpy(), concept_words["words"]
        offsets = offsets_of(pc.list_value_length(words).to_numpy())
        counts = self._counts(pc.list_flatten(words).to_numpy(), offsets)
        rarity = np.log((len(self._concepts) + 1) / (1 + counts.getnnz(axis=0))) * linker.space.rarities
        self._rarity = sparse.diags(rarity.astype(np.float32))
        self._vectors = _unit(counts @ self._rarity)
        self._others = np.random.default_rng(0).permutation(len(self._concepts))[:_OTHERS]

    def _counts(self, rows: np.ndarray, offsets: np.ndarray) -> sparse.csr_matrix:
        counts = bags(rows, offsets, np.ones(len(self._linker.space.rarities), np.float32))
        counts.sum_duplicates()
        counts.data = 1 + np.log(counts.data)
        return counts

    def overlaps(self, uses: pd.DataFrame, terms: np.ndarray, concepts: np.ndarray) -> np.ndarray:
        """For each pair of term and concept, by the `words` around the term's uses."""
        numbers, term = np.unique(uses["term"].to_numpy(), return_inverse=True)
        owners = sparse.csr_matrix((np.ones(len(term), np.float32), (term, np.arange(len(term)))))
        company = _unit(owners @ _unit(self._counts(*unpacked_runs(uses["words"].to_numpy(), np.int32)) @ self._rarity))
        rows, own = np.searchsorted(numbers, terms), np.searchsorted(self._concepts, concepts)
        pieces = (slice(first, first + _PAIRS_AT_ONCE) for first in range(0, len(terms), _PAIRS_AT_ONCE))
        others = self._vectors[self._others]
        return np.concatenate([overlaps(company[rows[some]], self._vectors[own[some]], others) for some in pieces])


def _unit(rows: sparse.csr_matrix) -> sparse.csr_matrix:
    lengths = np.sqrt(np.ravel(rows.multiply(rows).sum(axis=1)))
    return (sparse.diags(1 / np.maximum(lengths, 1e-12)) @ rows).tocsr()
