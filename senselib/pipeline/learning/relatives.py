"""Free examples: a sense is used much as its concept's unambiguous synonyms, long forms and children are."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from senselib.link.lexicon import Lexicon
from senselib.maths.contexts import centred
from senselib.pipeline.learning.uses import as_floats, unpacked_runs, whole_numbers
from senselib.storage import Location
from senselib.store.arrays import unpack
from senselib.store.parquet import parquet_files, read_batches, write_file

_CHILD = 0.3  # a child's use against a synonym's; more did harm on CRAFT's training articles

_MEANS = pa.schema({"term": pa.int32(), "concept": pa.int32(), "count": pa.int64(), "mean": pa.binary()})


def write_means(file: Location, uses: pd.DataFrame, lexicon: Lexicon, space: str, width: int) -> list:
    """The mean of each term's uses that can mean one concept only. Returns the count and the sum of all the uses."""
    senses, offsets = unpacked_runs(uses["senses"].to_numpy(), np.int32)
    vectors = whole_numbers(uses[space].to_numpy(), width)
    is_sure = (np.diff(offsets) == 1) & ~lexicon.is_inexact[senses[offsets[:-1]]]
    concepts, present = np.where(is_sure, lexicon.concepts[senses[offsets[:-1]]], -1), vectors.any(axis=1)
    sure = np.flatnonzero((concepts >= 0) & present)
    pairs, pair, counts = np.unique(
        np.column_stack([uses["term"].to_numpy()[sure], concepts[sure]]),
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    sums = sparse.csr_matrix((np.ones(len(sure), np.int64), (pair, sure)), (len(pairs), len(uses))) @ vectors
    rows = {"term": pairs[:, 0], "concept": pairs[:, 1], "count": counts, "mean": as_floats(sums / counts[:, None])}
    write_file(file, _MEANS, [rows])
    return [int(present.sum()), vectors.sum(axis=0, dtype=np.int64).tolist()]


def relatives_of(
    means: Location, lexicon: Lexicon, terms: np.ndarray, concepts: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of term and concept, the summed uses (n, d) of its relatives among other terms, and their count."""
    size = len(lexicon.concepts)
    kin = (sparse.eye(size, format="csr") + _CHILD * _children(lexicon))[concepts].tocsc()
    sums, counts = np.zeros((len(terms), len(background))), np.zeros(len(terms))
    for table in (table for name in parquet_files(means) for table in read_batches(means / name)):
        term, concept, count = (table[name].to_numpy() for name in _MEANS.names[:3])
        weights = kin[:, concept].tocoo()
        weights.data *= count[weights.col] * (terms[weights.row] != term[weights.col])
        sums += weights @ centred(unpack(table["mean"], len(background)), background)
        counts += np.bincount(weights.row, weights.data, len(terms))
    return sums.astype(np.float32), counts


def _children(lexicon: Lexicon) -> sparse.csr_matrix:
    """1 at (parent, child), by the concepts' numbers."""
    table = lexicon.tables.read("concepts", ["concept_id", "parents"]).combine_chunks()
    ids = pc.list_flatten(table["parents"]), table["concept_id"].take(pc.list_parent_indices(table["parents"]))
    parent, child = (pc.index_in(names, lexicon.concept_ids).fill_null(-1).to_numpy() for names in ids)
    known = (parent >= 0) & (child >= 0)
    return sparse.csr_matrix((np.ones(known.sum()), (parent[known], child[known])), (len(lexicon.concepts),) * 2)
