"""The corrections that a build carries on from --previous."""

import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.examples import Examples
from senselib.readers.problems import some
from senselib.store.folder import ModelFolder
from senselib.text.sampling import digest


def carried_examples(
    previous: ModelFolder, concepts: pa.Array, given: Examples | None, source: str | None
) -> tuple[pa.Table, list[str]]:
    """Rows of its `examples`, each with its `concept_id` and the `context` that it stored; and warnings.

    `source` is the name of the file or folder that is `given` now.
    """
    rows, taught = previous.read("examples"), previous.read("taught_by", ["example", "context"])
    senses = previous.read("profiles", ["sense_id", "concept_id"])
    sense = pc.if_else(pc.less(rows["sense"], 0), None, rows["sense"])
    context = taught["context"].take(pc.index_in(pa.array(range(len(rows)), pa.int32()), taught["example"]))
    rows = rows.append_column("concept_id", pc.coalesce(senses["concept_id"], senses["sense_id"]).take(sense))
    rows = rows.append_column("context", context)

    # Next week's sheet may well have last week's name, but it labels other mentions.
    if given and _mentions(given.table) & _mentions(rows.filter(pc.field("source") == source)):
        rows = rows.filter(pc.field("source") != source)
    is_live = pc.field("concept_id").is_null() | pc.field("concept_id").isin(concepts)
    gone = rows.filter(~is_live)["concept_id"]
    warning = f"{len(gone):,} corrections of --previous end with their concepts: {some(gone.unique().to_pylist())}."
    return rows.filter(is_live), [warning] if len(gone) else []


def _mentions(examples: pa.Table) -> set[tuple]:
    """Each by its document's id or else its own text, and its offsets."""
    return {
        (row.get("id") or row.get("document") or row.get("digest") or digest(row["text"]), row["start"], row["end"])
        for row in examples.select([name for name in examples.column_names if name != "context"]).to_pylist()
    }
