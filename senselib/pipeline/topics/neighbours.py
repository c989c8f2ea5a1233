"""The neighbours of every word that has vectors in several topics, found once for all of them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from senselib.maths.neighbours import POOL_WORDS, drift_among, neighbours_of
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.words import read_vectors
from senselib.pipeline.runtime.tables import Batches, map_batches, task_number, write
from senselib.pipeline.work import Stage
from senselib.storage import Location
from senselib.stored.tables import read_here

_WORDS_AT_ONCE = 512
_WORDS_A_TASK = 4096
_NEIGHBOURS = pa.schema({"word_id": pa.int32(), "rows": pa.binary()})  # uint16
ROWS = pa.schema({"row": pa.int64()})  # of each of the corpus's words in `words`, or -1


def _read_pool(words: Stage) -> np.ndarray:
    return unit(read_vectors(words, np.arange(min(POOL_WORDS, words["words"]))))


def write_neighbours(topic_vectors: DataFrame, words: Stage, rows: Location, out: Location) -> None:
    shared = topic_vectors.groupBy("word_id").count().where("count > 1").toArrow()
    wanted = np.sort(shared["word_id"].to_numpy())
    tasks = 1 + len(wanted) // _WORDS_A_TASK

    def find(_: Batches) -> Iterator[dict]:
        ids = np.array_split(wanted, tasks)[task_number()]
        pool, own = _read_pool(words), read_here(rows, ROWS)["row"].to_numpy()[ids]
        vectors = unit(read_vectors(words, own))
        for part in (slice(at, at + _WORDS_AT_ONCE) for at in range(0, len(ids), _WORDS_AT_ONCE)):
            found = neighbours_of(vectors[part], own[part], pool).astype(np.uint16)
            yield {"word_id": ids[part], "rows": [row.tobytes() for row in found]}

    write(map_batches(topic_vectors.sparkSession.range(tasks, numPartitions=tasks), find, _NEIGHBOURS), out)


def drifts_among_neighbours(
    location: Location, words: Stage, ids: np.ndarray, moved: np.ndarray, world: np.ndarray
) -> np.ndarray:
    """(n, d) for the words `ids`, with zeros for those of one topic."""
    table, drifts = read_here(location, _NEIGHBOURS), np.zeros_like(world)
    _, here, there = np.intersect1d(ids, table["word_id"].to_numpy(), return_indices=True)
    if len(here):
        neighbours = np.frombuffer(bytearray().join(table["rows"].take(there).to_pylist()), np.uint16)
        drifts[here] = drift_among(moved[here], world[here], neighbours.reshape(len(here), -1), _read_pool(words))
    return drifts
