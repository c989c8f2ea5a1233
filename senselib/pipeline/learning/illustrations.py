"""The lexicon's own sentences as labelled uses: where each has its concept's word, and the words around that."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.maths.vectors import unit
from senselib.model.parts import Parts
from senselib.model.schema import TABLES
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.runtime.tables import run_tasks
from senselib.readers.network.neutral import ILLUSTRATIONS
from senselib.storage import Location
from senselib.stored.tables import QUERIED_ROWS, part, read_here, write_file
from senselib.stored.work import Stage, Summary


def place_illustrations(spark: SparkSession, out: Location, network: Stage, draft: Draft) -> Summary:
    def write(_: int) -> int:
        rows = illustrations_of(draft.open(), read_here(network / "illustrated", ILLUSTRATIONS))
        write_file(part(out / "illustrations", 0), TABLES["illustrations"], [rows], QUERIED_ROWS)
        return len(rows["concept"])

    return {"concepts": run_tasks(spark, 1, write)[0]}


def illustrations_of(parts: Parts, given: pa.Table) -> dict:
    """A sentence that has none of its concept's labels is left out."""
    concepts = pc.index_in(given["concept_id"], parts.network.concept_ids).fill_null(-1).to_numpy()
    order = np.argsort(concepts, kind="stable")
    concepts, texts = concepts[order], given["text"].take(order).to_pylist()

    matches = parts.terms.find(texts)
    meant = np.flatnonzero(parts.terms.may_mean(matches, concepts[matches.text]))
    first = matches.take(meant[np.unique(matches.text[meant], return_index=True)[1]])
    contexts = parts.space.contexts(parts.space.read(texts).targets_at(first.text, first.start, first.end))[1]

    illustrated, starts = np.unique(concepts[first.text], return_index=True)
    offsets = pa.array(np.append(starts, len(first)), pa.int32())
    columns = {"texts": pa.array(texts, pa.string()).take(first.text), "starts": first.start, "ends": first.end}
    lists = {name: pa.ListArray.from_arrays(offsets, values) for name, values in columns.items()}
    return lists | {"concept": illustrated, "context": unit(np.add.reduceat(contexts, starts))}
