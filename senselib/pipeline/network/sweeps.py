"""Sweeps of the closed form over blocks of lemmas, until the senses settle.

Each sweep, a block sends every vector once to each block that needs it, packed. What a block knows between sweeps is
its own Parquet folder, so a lost executor or a killed build loses one sweep at most.
"""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.sweep import (
    Block,
    Inbox,
    Introduced,
    Swept,
    advance,
    ambiguous_centroids,
    for_tagging,
    introduce,
    sweep,
)
from senselib.model.arrays import pack, unpack
from senselib.pipeline.network.blocks import ROUTES, load_block, load_links
from senselib.pipeline.runtime.progress import log
from senselib.pipeline.runtime.tables import one_task_each, read, task_number, write
from senselib.pipeline.work import Facts, Stage, clear_progress, read_progress, write_progress
from senselib.storage import Location
from senselib.stored.tables import read_here

_MESSAGE_BYTES = 16_384
_ROWS_AT_ONCE = 8192

_MESSAGES = pa.schema({"receiver": pa.int32(), "sender": pa.int32(), "part": pa.int32(), "vectors": pa.binary()})
STATE = pa.schema(
    {
        "bucket": pa.int32(),
        "index": pa.int32(),
        "vector": pa.binary(),
        "profile": pa.binary(),
        "centroid": pa.binary(),
        "weight": pa.float64(),
        "prior": pa.float64(),
        "has_neighbours": pa.bool_(),
        "has_vector": pa.bool_(),
        "totals": pa.list_(pa.float64()),  # on a block's first row: what `advance` returned, for each sweep
    }
)

Frames = Iterator[pd.DataFrame]


def run_sweeps(
    spark: SparkSession, out: Location, blocks: Stage, soft: bool, gloss_weight: float, most: int, tolerance: float
) -> Facts:
    run = _in_one_task if blocks["blocks"] == 1 else _across_blocks
    history = run(spark, out, blocks, soft, gloss_weight, most, tolerance)
    lonely, blank = (F.count_if(~F.col(name)) for name in ("has_neighbours", "has_vector"))
    without_neighbours, without_vector = read(spark, out / "senses", STATE).agg(lonely, blank).collect()[0]
    converged = _settled(history, tolerance)
    warnings = [
        f"The network did not settle in {most} sweeps: the last moved the senses by {_movement(history[-1]):.2g} of "
        "their length. The vectors meet the mix constraint all the same. Raise network.max_sweeps to go on."
    ] * (not converged)
    warnings += [f"{without_vector} senses are linked to no vector, and are zeros."] * bool(without_vector)
    return {
        "converged": converged,
        "sweeps": [{"objective": totals[0], "movement": _movement(totals)} for totals in history],
        "senses_without_neighbours": without_neighbours,
        "senses_without_vector": without_vector,
        "warnings": warnings,
    }


def _movement(totals: list[float]) -> float:
    return (totals[1] / totals[2]) ** 0.5 if totals[2] else 0.0


def _settled(history: list[list[float]], tolerance: float) -> bool:
    return bool(history) and _movement(history[-1]) <= tolerance and not history[-1][3]


def _time_to_publish(history: list[list[float]], most: int, tolerance: float) -> bool:
    """Sweeps pass on damped vectors. One more then gives the undamped ones, which meet the constraint."""
    return len(history) == most - 1 or _settled(history, tolerance)


def _in_one_task(
    spark: SparkSession, out: Location, blocks: Stage, soft: bool, gloss_weight: float, most: int, tolerance: float
) -> list[list[float]]:
    def solve(_: Frames) -> Frames:
        block, links = load_block(blocks, 0), list(load_links(blocks, 0).values())
        introduced = introduce(block, [(*part, block.introductions()) for part in links]) if soft else None
        vectors, mix = block.words(), introduced.mix if introduced else None
        history: list[list[float]] = []
        while True:
            swept = sweep(block, [(*part, vectors) for part in links], gloss_weight, mix)
            is_last = _time_to_publish(history, most, tolerance)
            history.append(advance(block, vectors, swept, len(history), soft).tolist())
            if is_last:
                break
            del swept  # so that two sweeps' arrays are never held at once
        del vectors
        yield from _results(blocks, block, swept, introduced, np.ravel(history))

    write(spark.range(1, numPartitions=1).mapInPandas(solve, from_arrow_schema(STATE)), out / "senses", "bucket")
    return _totals(spark, out / "senses").reshape(-1, 4).tolist()


def _across_blocks(
    spark: SparkSession, out: Location, blocks: Stage, soft: bool, gloss_weight: float, most: int, tolerance: float
) -> list[list[float]]:
    def stored(table: str, bucket: int, column: str) -> pa.ChunkedArray:
        return read_here(out / f"{table}/bucket={bucket}", STATE, ["index", column]).sort_by("index")[column]

    def vectors_after(done: int) -> Callable[[int], np.ndarray]:
        if not done:
            return lambda bucket: load_block(blocks, bucket).words()
        return lambda bucket: unpack(stored(f"sweep-{done}", bucket, "vector"), blocks["dimensions"])

    def solve(bucket: int, block: Block, inbox: Inbox) -> Swept:
        return sweep(block, inbox, gloss_weight, stored("introduced", bucket, "weight").to_numpy() if soft else None)

    def first(bucket: int, block: Block, inbox: Inbox) -> Frames:
        introduced = introduce(block, inbox)
        return _frames(blocks, {"profile": introduced.profiles, "prior": introduced.priors, "weight": introduced.mix})

    def step(bucket: int, block: Block, inbox: Inbox) -> Frames:
        vectors = vectors_after(len(history))(bucket)
        totals = advance(block, vectors, solve(bucket, block, inbox), len(history), soft)
        return _frames(blocks, {"vector": vectors}, totals)

    def last(bucket: int, block: Block, inbox: Inbox) -> Frames:
        introduced = None
        if soft:
            profiles, priors, mix = (stored("introduced", bucket, name) for name in ("profile", "prior", "weight"))
            introduced = Introduced(unpack(profiles, blocks["dimensions"]), priors.to_numpy(), mix.to_numpy())
        vectors, swept = vectors_after(len(history))(bucket), solve(bucket, block, inbox)
        return _results(blocks, block, swept, introduced, advance(block, vectors, swept, len(history), soft))

    progress = read_progress(out)
    history: list[list[float]] = progress["history"] if progress else []
    if soft and not progress:
        introductions = _exchange(spark, blocks, lambda bucket: load_block(blocks, bucket).introductions(), first)
        write(introductions, out / "introduced", "bucket")
    while not _time_to_publish(history, most, tolerance):
        write_progress(out, {"history": history})
        (out / f"sweep-{len(history) - 1}").delete()
        log.info("sweeps: sweep %d on %d blocks", len(history) + 1, blocks["blocks"])
        write(_exchange(spark, blocks, vectors_after(len(history)), step), out / f"sweep-{len(history) + 1}", "bucket")
        history.append(_totals(spark, out / f"sweep-{len(history) + 1}").tolist())
    write_progress(out, {"history": history})
    write(_exchange(spark, blocks, vectors_after(len(history)), last), out / "senses", "bucket")
    history.append(_totals(spark, out / "senses").tolist())
    clear_progress(out)
    for spent in out.children():
        if spent.name != "senses":
            spent.delete()
    return history


def _exchange(
    spark: SparkSession,
    blocks: Stage,
    vectors_of: Callable[[int], np.ndarray],
    update: Callable[[int, Block, Inbox], Frames],
) -> DataFrame:
    """Send each block's vectors to the blocks that have them as neighbours, and update those."""
    count, width = blocks["blocks"], blocks["dimensions"]
    rows_a_message = max(1, _MESSAGE_BYTES // (4 * width))

    def send(_: Frames) -> Frames:
        sender = task_number()
        routes = read_here(blocks / f"routes/sender={sender}", ROUTES).to_pandas().sort_values("target")
        vectors = vectors_of(sender)
        for receiver, targets in routes.groupby("receiver")["target"]:
            wanted = vectors[targets.to_numpy() - blocks["block_starts"][sender]]
            parts = [wanted[at : at + rows_a_message].tobytes() for at in range(0, len(wanted), rows_a_message)]
            yield pd.DataFrame({"receiver": receiver, "sender": sender, "part": range(len(parts)), "vectors": parts})

    def receive(frames: Frames) -> Frames:
        bucket = task_number()
        links = load_links(blocks, bucket)

        def inbox() -> Inbox:
            messages = (message for frame in frames for message in zip(frame["sender"], frame["vectors"], strict=True))
            for sender, parts in groupby(messages, lambda message: message[0]):
                senses, targets, weights = links[sender]
                vectors = np.frombuffer(bytearray().join(part for _, part in parts), np.float32).reshape(-1, width)
                yield senses, np.unique(targets, return_inverse=True)[1].astype(np.int32), weights, vectors

        yield from update(bucket, load_block(blocks, bucket), inbox())

    messages = spark.range(count, numPartitions=count).mapInPandas(send, from_arrow_schema(_MESSAGES))
    return one_task_each(messages, count, "receiver", "sender", "part").mapInPandas(receive, from_arrow_schema(STATE))


def _results(blocks: Stage, block: Block, swept: Swept, introduced: Introduced | None, totals: np.ndarray) -> Frames:
    profiles, priors = for_tagging(block, swept, introduced)
    columns: dict = {
        "vector": swept.senses,
        "profile": profiles,
        "prior": priors,
        "centroid": ambiguous_centroids(block, swept),
        "weight": swept.mix,
        "has_neighbours": swept.neighbourhoods.weights > 0,
        "has_vector": swept.senses.any(axis=1),
    }
    return _frames(blocks, columns, totals)


def _frames(blocks: Stage, columns: dict[str, np.ndarray], totals: np.ndarray | None = None) -> Frames:
    """This task's block as rows of STATE."""
    bucket, senses = task_number(), len(next(iter(columns.values())))
    for start in range(0, senses, _ROWS_AT_ONCE):
        part: dict = {name: values[start : start + _ROWS_AT_ONCE] for name, values in columns.items()}
        index = blocks["block_starts"][bucket] + np.arange(start, min(senses, start + _ROWS_AT_ONCE))
        part |= {name: pack(values) for name, values in part.items() if values.ndim == 2}
        frame = pd.DataFrame(dict.fromkeys(STATE.names) | part | {"bucket": bucket, "index": index})
        frame["totals"] = [None if start else totals] + [None] * (len(frame) - 1)
        yield frame


def _totals(spark: SparkSession, state: Location) -> np.ndarray:
    rows = read(spark, state, STATE).where("totals is not null").select("bucket", "totals").collect()
    return np.sum([totals for _, totals in sorted(rows)], axis=0)
