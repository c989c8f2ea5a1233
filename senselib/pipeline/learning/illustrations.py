"""The lexicon's own sentences as labelled uses: where each has its concept's word, and the words around that."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.link.linker import Linker
from senselib.maths.vectors import unit
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.runtime.tables import run_tasks
from senselib.readers.network.neutral import ILLUSTRATIONS
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, part, read_here, write_file
from senselib.store.schema import TABLES
from senselib.store.work import Stage


def place_illustrations(spark: SparkSession, out: Location, network: Stage, staged: StagedLinker) -> Summary:
    def write(_: int) -> int:
        rows = illustrations_of(staged.open(), read_here(network / "illustrated", ILLUSTRATIONS))
        write_file(part(out / "illustrations", 0), TABLES["illustrations"], [rows], QUERIED_ROWS)
        return len(rows["concept"])

    return {"concepts": run_tasks(spark, 1, write)[0]}


def illustrations_of(linker: Linker, given: pa.Table) -> dict:
    """A sentence that has none of its concept's labels is left out."""
    concepts = pc.index_in(given["concept_id"], linker.lexicon.concept_ids).fill_null(-1).to_numpy()
    order = np.argsort(concepts, kind="stable")
    concepts, texts = concepts[order], given["text"].take(order).to_pylist()

    matches = linker.lexicon.find(texts)
    meant = np.flatnonzero(
        matches.highest(linker.lexicon.concepts[matches["sense"]] == concepts[matches.text[matches.owners]])
    )
    first = matches.take(meant[np.unique(matches.text[meant], return_index=True)[1]])
    doc = linker.space.doc(texts, None, matches)
    contexts = linker.space.contexts(doc, doc.own(first))[1]

    illustrated, starts = np.unique(concepts[first.text], return_index=True)
    offsets = pa.array(np.append(starts, len(first)), pa.int32())
    columns = {"texts": pa.array(texts, pa.string()).take(first.text), "starts": first.start, "ends": first.end}
    lists = {name: pa.ListArray.from_arrays(offsets, values) for name, values in columns.items()}
    return lists | {"concept": illustrated, "context": unit(np.add.reduceat(contexts, starts))}
