"""Subword vectors from a network's own text, and from those the words of a model that has no corpus."""

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.maths.subwords import DIMENSIONS
from senselib.pipeline.corpus.analysis import Analysis, load_analyzer
from senselib.pipeline.corpus.words import write_words
from senselib.plan.lemmas import NAMED_SENSES
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage
from senselib.text.tokens import cut, fold
from senselib.vectors.subwords import Subwords, names_of, train_subwords


def find_pieces(out: Location, network: Stage, language: str, seed: int) -> Summary:
    senses = read_here(network / "named", NAMED_SENSES, ["sense_id", "concept_id", "written", "other_labels"])
    concepts = read_here(network / "concepts", TABLES["concepts"], ["concept_id", "gloss", "parents"])
    pieces = train_subwords(names_of(senses, concepts), concepts, language, seed)
    write_here(out / "pieces", TABLES["pieces"], [pieces])
    return {"pieces": len(pieces)}


def words_of_network(out: Location, network: Stage, pieces: Stage, analysis: Analysis) -> Summary:
    """The labels, and each word of a label or a gloss. A word's count is of its uses there."""
    senses = read_here(network / "named", NAMED_SENSES, ["written", "key"])
    glosses = read_here(network / "concepts", TABLES["concepts"], ["gloss"])["gloss"].drop_null()
    tokens, analyzer = cut("\n".join([*senses["written"].to_pylist(), *glosses.to_pylist()])), load_analyzer(analysis)
    counts = pd.Series(np.bincount(tokens.token, minlength=len(tokens.written)))
    counts = counts.groupby([analyzer.word(fold(token)) for token in tokens.written]).sum()
    counts = counts.reindex(counts.index.union(senses["key"].unique().to_pylist()), fill_value=1)
    counts = counts.sort_values(ascending=False, kind="stable")
    vectors = (
        Subwords(read_here(pieces / "pieces", TABLES["pieces"]), analyzer.language).read(counts.index.tolist()).vectors
    )
    return write_words(out, [(pa.array(counts.index, pa.string()), counts.to_numpy(), vectors)], DIMENSIONS)
