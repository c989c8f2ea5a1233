"""A vector for any string, from the pieces of its words. They are trained on a taxonomy alone."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from senselib.match.wordings import stem
from senselib.maths.subwords import DIMENSIONS, Kin, Training, train_pieces
from senselib.maths.vectors import offsets_of, unit
from senselib.store.arrays import to_lists, to_matrix
from senselib.text.labels import every_label
from senselib.text.pieces import pieces_of, word_bags

_WHOLE_WORD = 2  # counts as so many of its pieces


class Strings(NamedTuple):
    words: list[str]
    bags: sparse.csr_matrix  # (strings, words)
    word_vectors: np.ndarray
    vectors: np.ndarray  # unit; zeros if no piece is known


class Subwords:
    def __init__(self, pieces: pa.Table, language: str) -> None:
        self._stem = partial(stem, language=language)
        self._rows = {piece: row for row, piece in enumerate(pieces["piece"].to_pylist())}
        self._vectors = to_matrix(pieces["vector"], DIMENSIONS)

    def read(self, texts: Sequence[str], mend: Callable[[str], str] = str) -> Strings:
        words, bags = word_bags(texts, self._stem)
        words = list(map(mend, words))
        known = [[row for row in map(self._rows.get, pieces_of(word)) if row is not None] for word in words]
        rows, offsets = np.fromiter(chain.from_iterable(known), np.int32), offsets_of(list(map(len, known)))
        pieces = sparse.csr_matrix((np.ones(len(rows), np.float32), rows, offsets), (len(words), len(self._vectors)))
        word_vectors = pieces @ self._vectors
        return Strings(words, bags, word_vectors, unit(bags @ word_vectors))


def names_of(senses: pa.Table, concepts: pa.Table, labelled: pa.Table | None = None) -> pd.DataFrame:
    """The distinct `written` names with their `concept`, a row of `concepts`, in order of that.

    They are the labels of the `senses`, and the `text` of `labelled` strings.
    """
    ids = pc.coalesce(senses["concept_id"], senses["sense_id"])
    names = every_label(senses.select(["written", "other_labels"]).append_column("concept_id", ids))
    parts = [names.select(["written", "concept_id"])]
    if labelled:
        parts.append(labelled.select(["text", "concept_id"]).rename_columns(parts[0].column_names).drop_null())
    names = pa.concat_tables(parts)
    names = pa.table({"concept": pc.index_in(names["concept_id"], concepts["concept_id"]), "written": names["written"]})
    return names.sort_by([("concept", "ascending"), ("written", "ascending")]).to_pandas().drop_duplicates()


def train_subwords(
    names: pd.DataFrame, concepts: pa.Table, language: str, seed: int, training: Training | None = None
) -> pa.Table:
    """The table `pieces`. A piece's rarity is part of its vector."""
    words, bags = word_bags(
        [*names["written"], *concepts["gloss"].fill_null("").to_pylist()], partial(stem, language=language)
    )
    pieces = list(map(pieces_of, words))
    numbers, distinct = pd.factorize(np.array(list(chain.from_iterable(pieces)), object))
    offsets = offsets_of(list(map(len, pieces)))
    holders = np.bincount(numbers, np.repeat(bags.getnnz(axis=0), np.diff(offsets)), len(distinct))
    weights = 1 + np.log((bags.shape[0] + 1) / (np.minimum(holders, bags.shape[0]) + 1)).astype(np.float32)
    weights[np.unique(numbers[offsets[:-1]])] *= _WHOLE_WORD

    parents = concepts["parents"].combine_chunks()
    kin = Kin(names["concept"].to_numpy(), np.full(len(concepts), -1))
    above = pc.index_in(pc.list_flatten(parents), concepts["concept_id"]).fill_null(-1)
    kin.parents[pc.list_parent_indices(parents)] = above
    matrix = sparse.csr_matrix((weights[numbers], numbers, offsets), (len(words), len(distinct)))
    vectors = train_pieces(bags, matrix, kin, seed, training or Training())
    return pa.table({"piece": pa.array(distinct, pa.string()), "vector": to_lists(vectors * weights[:, None])})
