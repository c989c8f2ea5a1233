"""The `lineage` table, in which every sense of either model has a row, and the ids that are spent."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from senselib.storage import Location
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here, to_table, write_here
from senselib.store.schema import ADDED, CHANGES, KEPT, NETWORK, RETIRED, TABLES, TOPICS
from senselib.store.work import Stage

_COLUMNS = ["sense_id", "lemma", "source"]


def write_lineage(
    out: Location, previous: ModelFolder, network: Stage | None, induced: Stage | None, matched: bool
) -> Summary:
    """Ids are compared as they stand, unless they are induced ones that have been `matched`."""
    lineage, counts, old_senses = [], {}, previous.read("senses", _COLUMNS)
    for source, stage in ((NETWORK, network), (TOPICS, induced)):
        old = old_senses.filter(pc.equal(old_senses["source"], source))
        new = read_here(stage / "senses", TABLES["senses"], _COLUMNS) if stage else old[:0]
        if source == TOPICS and stage and matched:
            rows = read_here(stage / "matched", TABLES["lineage"])
        else:
            kept = new.filter(pc.is_in(new["sense_id"], old["sense_id"]))
            same = pa.repeat(1.0, len(kept)) if source == TOPICS else None
            rows = pa.concat_tables([_rows(kept, KEPT, same), _rows(_without(new, old["sense_id"]), ADDED)])
        lineage += [rows, _rows(_without(old, rows["previous_id"]), RETIRED)]
        changes = Counter(change for rows in lineage[-2:] for change in rows["change"].to_pylist())
        counts[source] = {change: changes[change] for change in CHANGES}
    write_here(out / "lineage", TABLES["lineage"], lineage)

    gone = _without(old, new["sense_id"])  # of the induced senses, which came last
    gone = gone.append_column("model_id", pa.repeat(previous.manifest.model_id, len(gone)))
    write_here(out / "retired_ids", TABLES["retired_ids"], [previous.read("retired_ids"), gone])
    return counts


def _without(senses: pa.Table, ids: pa.ChunkedArray) -> pa.Table:
    return senses.filter(pc.invert(pc.is_in(senses["sense_id"], ids)))


def _rows(senses: pa.Table, change: str, cosines: pa.Array | None = None) -> pa.Table:
    ids = senses["sense_id"]
    columns = {"previous_id": None if change == ADDED else ids, "sense_id": None if change == RETIRED else ids}
    columns |= {"change": pa.repeat(change, len(ids)), "lemma": senses["lemma"], "source": senses["source"]}
    return to_table(columns | {"cosine": cosines}, TABLES["lineage"])
