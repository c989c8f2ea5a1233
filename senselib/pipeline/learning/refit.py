"""The weights that all terms share, fitted again on a bounded sample of the labelled mentions."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.link.refitting import Labelled, refitted
from senselib.link.scorer import is_of_nil
from senselib.match.candidates import Candidates
from senselib.maths.learning import UNLABELLED
from senselib.pipeline.learning.examples import labelled_matches, read_labelled
from senselib.pipeline.learning.sample import in_groups
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import packed_runs, unpacked_runs
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.work import Stage

_MOST_EXAMPLES = 3_000  # plenty for a few dozen weights
_ROWS = pa.schema({"example": pa.int32(), "term": pa.int32()} | dict.fromkeys(("nil", "choice", "right"), pa.binary()))


def refit_weights(
    spark: SparkSession, out: Location, texts: Stage, same_space: bool, placed: Stage, staged: StagedLinker
) -> Summary:
    defaults, every = staged.scoring.network, 1 + (placed["examples"] + placed["implied_none"]) // _MOST_EXAMPLES
    names = list(defaults)
    of_nil = sum(map(is_of_nil, names))

    def columns(batches: Batches) -> Iterator[dict]:
        linker = staged.open()
        for group in in_groups(batches):
            matches = labelled_matches(linker, group)
            # The matches inside a longer one are mostly NIL, and `link` would not have given them anyway.
            only = (matches["answer"] != UNLABELLED) & (matches["example"] % every == 0) & matches.longest()
            for scores in linker.score(matches, group["text"], group["topic"], only) if only.any() else ():
                found = scores.features.found
                right = linker.lexicon.concepts[found["sense"]] == found["answer"][found.owners]
                labelled = Labelled.of(scores, right, names).found
                yield {name: found[name] for name in ("example", "term")} | {
                    "nil": packed_runs(labelled["nil"].ravel(), of_nil * np.arange(len(found) + 1)),
                    "choice": packed_runs(labelled["choice"].ravel(), (len(names) - of_nil) * found.offsets),
                    "right": packed_runs(right.view(np.uint8), found.offsets),
                }

    rows = compat.to_arrow(map_batches(read_labelled(spark, texts, same_space), columns, _ROWS)).to_pandas()
    if (rows := rows.sort_values("example").drop_duplicates("example")).empty:
        return {"examples": 0, "weights": defaults}
    right, offsets = unpacked_runs(rows["right"].to_numpy(), np.bool_)
    nil, choice = (unpacked_runs(rows[name].to_numpy(), np.float64)[0] for name in ("nil", "choice"))
    spans = {"term": rows["term"].to_numpy(), "nil": nil.reshape(len(rows), -1)}
    found = Candidates(offsets, spans, {"choice": choice.reshape(len(right), -1), "right": right})
    return {"examples": len(rows), "weights": refitted(Labelled(names, found), defaults)}
