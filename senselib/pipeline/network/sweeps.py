"""Sweeps of the closed form over blocks of lemmas, until the senses settle.

What a block knows between sweeps is its own Parquet file, so a lost executor or a killed build loses one sweep at most.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.maths import sweep
from senselib.maths.mix import soft_mix
from senselib.maths.sweep import Block, Inbox, Profiles, Swept, Totals
from senselib.pipeline.network.blocks import load_block, load_links
from senselib.pipeline.network.exchange import exchange
from senselib.pipeline.network.profiles import load_learnt, load_profiles
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_file, read_matrix, write_file
from senselib.store.work import Stage, clear_progress, log, read_progress, write_progress

SOLVED = pa.schema(
    {
        "vector": pa.binary(),
        "profile": pa.binary(),
        "centroid": pa.binary(),
        "weight": pa.float64(),
        "prior": pa.float64(),
    }
)
_VECTORS = pa.schema({"vector": pa.binary()})
_MIX = pa.schema({"weight": pa.float64()})


def run_sweeps(
    spark: SparkSession,
    out: Location,
    blocks: Stage,
    profiles: Stage | None,
    learnt: Stage | None,
    gloss_weight: float,
    max_sweeps: int,
    tolerance: float,
) -> Summary:
    """Writes `solved`, a file for each block. The mix is the soft one of `profiles`, or without them the exact one."""
    tasks = _Tasks(out, blocks, profiles, learnt, gloss_weight)
    if blocks["blocks"] == 1:
        counts = run_tasks(spark, 1, lambda _: tasks.settle_alone(max_sweeps, tolerance))
        history = [Totals(*totals) for totals in counts[0]["history"]]
    else:
        history, counts = _across_blocks(spark, tasks, max_sweeps, tolerance)
    converged, warnings = sweep.has_settled(history, tolerance), []
    if not converged:
        warnings.append(
            f"The network did not settle in {max_sweeps} sweeps: the last moved the senses by "
            f"{history[-1].movement:.2g} of their length. The vectors meet the mix constraint all the same. Raise "
            "network.max_sweeps to go on."
        )
    if without_vector := sum(block["without_vector"] for block in counts):
        warnings.append(f"{without_vector} senses are linked to no vector, and are zeros.")
    return {
        "converged": converged,
        "sweeps": [{"objective": totals.objective, "movement": totals.movement} for totals in history],
        "senses_without_neighbours": sum(block["without_neighbours"] for block in counts),
        "senses_without_vector": without_vector,
        "warnings": warnings,
    }


def _across_blocks(spark: SparkSession, tasks: "_Tasks", most: int, tolerance: float) -> tuple[list[Totals], list]:
    out, blocks = tasks.out, tasks.blocks
    history = [Totals(*totals) for totals in (read_progress(out) or {"history": []})["history"]]
    while True:
        done, is_last = len(history), sweep.next_is_last(history, most, tolerance)
        write_progress(out, {"history": history})
        (out / f"sweep-{done - 2}").delete()
        log.info("sweeps: sweep %d on %d blocks", done + 1, blocks["blocks"])
        results = exchange(spark, blocks, partial(tasks.vectors_after, done), partial(tasks.step, done, is_last))
        history.append(Totals(*np.sum([result["totals"] for result in results], axis=0).tolist()))
        if is_last:
            break
    clear_progress(out)
    for spent in out.children():
        if spent.name != "solved":
            spent.delete()
    return history, results


@dataclass(frozen=True)
class _Tasks:
    """What runs on the executors. `number` is a block's, and `done` counts the finished sweeps."""

    out: Location
    blocks: Stage
    profiles: Stage | None
    learnt: Stage | None
    gloss_weight: float

    def settle_alone(self, most: int, tolerance: float) -> dict[str, Any]:
        block, edges = self._block(0), list(load_links(self.blocks, 0).values())
        swept, history = sweep.settle(block, edges, self.gloss_weight, self._mix(0, block), most, tolerance)
        return self._write_solved(0, block, swept) | {"history": history}

    def vectors_after(self, done: int, number: int) -> np.ndarray:
        if done <= 0:
            return load_block(self.blocks, number).words()
        return read_matrix(part(self.out / f"sweep-{done}", number), "vector", self.blocks["dimensions"])

    def step(self, done: int, is_last: bool, number: int, inbox: Inbox) -> dict[str, Any]:
        block = self._block(number)
        swept = sweep.sweep(block, inbox, self.gloss_weight, self._mix(number, block))
        vectors = self.vectors_after(done - 1, number)
        totals = sweep.advance(
            block, self.vectors_after(done, number), vectors, swept, done, soft=self.profiles is not None
        )
        if is_last:
            return self._write_solved(number, block, swept) | {"totals": totals}
        write_file(part(self.out / f"sweep-{done + 1}", number), _VECTORS, [{"vector": vectors}])
        return {"totals": totals}

    def _block(self, number: int) -> Block:
        block = load_block(self.blocks, number)
        return load_learnt(self.learnt, block).as_neighbours(block) if self.learnt else block

    def _profiles(self, number: int) -> Profiles | None:
        return load_profiles(self.profiles, number, self.blocks["dimensions"]) if self.profiles else None

    def _mix(self, number: int, block: Block) -> np.ndarray | None:
        """The soft mix, which the first sweep works out and keeps."""
        file = part(self.out / "mix", number)
        if not file.exists() and (profiles := self._profiles(number)):
            if self.learnt:
                profiles = load_learnt(self.learnt, block).correct(profiles, block.offsets)
            write_file(file, _MIX, [{"weight": soft_mix(block.offsets, block.lemmas, *profiles)}])
        return read_file(file)["weight"].to_numpy().copy() if self.profiles else None

    def _write_solved(self, number: int, block: Block, swept: Swept) -> dict[str, Any]:
        profiles = sweep.for_tagging(block, swept, self._profiles(number))
        rows = {
            "vector": swept.senses,
            "profile": profiles.vectors,
            "centroid": sweep.ambiguous_centroids(block, swept),
            "weight": swept.mix,
            "prior": profiles.priors,
        }
        write_file(part(self.out / "solved", number), SOLVED, [rows])
        return {
            "without_neighbours": int(np.sum(swept.neighbourhoods.weights == 0)),
            "without_vector": int(np.sum(~swept.senses.any(axis=1))),
        }
