"""One step over the whole network: a block sends every vector once to each block that needs it, packed."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.sweep import Edges, Inbox
from senselib.pipeline.network.blocks import load_links, load_routes
from senselib.pipeline.runtime.tables import (
    RESULTS,
    Frames,
    collect_results,
    map_numbers,
    one_task_each,
    result_row,
    run_tasks,
)
from senselib.store.work import Stage

_MESSAGE_BYTES = 16_384
_MESSAGES = pa.schema({"receiver": pa.int32(), "sender": pa.int32(), "part": pa.int32(), "vectors": pa.binary()})


def exchange(
    spark: SparkSession, blocks: Stage, vectors_of: Callable[[int], np.ndarray], update: Callable[[int, Inbox], Any]
) -> list:
    """For each block, the result of update(its number, its neighbours' rows of `vectors_of` their blocks)."""
    count, width = blocks["blocks"], blocks["dimensions"]
    if count == 1:
        return run_tasks(spark, 1, lambda _: update(0, ((*e, vectors_of(0)) for e in load_links(blocks, 0).values())))
    rows = max(1, _MESSAGE_BYTES // (4 * width))

    def send(sender: int) -> Frames:
        vectors = vectors_of(sender)
        # An empty message to itself wakes a block that has no neighbours.
        yield pd.DataFrame({"receiver": [sender], "sender": sender, "part": -1, "vectors": b""})
        for receiver, wanted in load_routes(blocks, sender).items():
            parts = [vectors[wanted[at : at + rows]].tobytes() for at in range(0, len(wanted), rows)]
            yield pd.DataFrame({"receiver": receiver, "sender": sender, "part": range(len(parts)), "vectors": parts})

    def receive(frames: Frames) -> Frames:
        messages = (message for frame in frames for message in frame[_MESSAGES.names].itertuples())
        for receiver, own in groupby(messages, attrgetter("receiver")):
            yield result_row(receiver, update(receiver, _inbox(own, load_links(blocks, receiver), width)))

    messages = one_task_each(map_numbers(spark, count, send, _MESSAGES), "receiver", count)
    in_order = messages.sortWithinPartitions("receiver", "sender", "part")
    return list(collect_results(in_order.mapInPandas(receive, from_arrow_schema(RESULTS))).values())


def _inbox(messages: Iterator[Any], links: dict[int, Edges], width: int) -> Inbox:
    for sender, parts in groupby(messages, attrgetter("sender")):
        if sender in links:
            senses, targets, weights = links[sender]
            vectors = np.frombuffer(bytearray().join(part.vectors for part in parts), np.float32).reshape(-1, width)
            yield senses, np.unique(targets, return_inverse=True)[1].astype(np.int32), weights, vectors
