"""Writing a table of tags or vectors, whole or one partition at a time, so that a retry never duplicates rows."""

import json
import re
import uuid
from collections.abc import Sequence

import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from senselib.errors import InputError
from senselib.pipeline.runtime.tables import spark_uri
from senselib.storage import Location
from senselib.stored.lock import locked
from senselib.stored.tables import parquet_files

_OURS = "_senselib"  # readers of Parquet pass over names that start with an underscore
_PARTITION = re.compile(r"([A-Za-z]\w*)=([\w.+-]+)", re.ASCII)


def write_table(
    frame: DataFrame, out: Location, job: str, partition: str | None, overwrite: bool, inputs: Sequence[Location]
) -> int:
    """Replace the table or its partition with `frame`, once all of it is written. Returns the number of rows."""
    layout = {"job": job, "columns": frame.schema.simpleString(), "partition": _partition_column(partition, frame)}
    _check_table(out, layout, overwrite, inputs)
    # Spark takes any folder with `=` in its name for a partition, even a hidden one.
    own = out / _OURS / (partition or "table").replace("=", "-", 1)
    target = out / partition if partition else out
    (out / _OURS / "marker").write_bytes(b"")
    with locked(own / "locks", target) as check_lock:
        (own / "drafts").delete()
        draft = own / "drafts" / uuid.uuid4().hex
        try:
            frame.write.parquet(spark_uri(draft))
            sizes = {name: _count_rows(draft / name) for name in parquet_files(draft)}
            check_lock()
            (out / _OURS / "layout.json").write_bytes(json.dumps(layout).encode())
            # Old files go first: a kill in between leaves rows missing and no _SUCCESS, but never rows twice.
            (target / "_SUCCESS").delete()
            for name in target.files():
                if name.endswith(".parquet") and "/" not in name:
                    (target / name).delete()
            for name in [name for name, rows in sizes.items() if rows] or list(sizes)[:1]:
                (draft / name).move_to(target / name)
            (target / "_SUCCESS").write_bytes(b"")
        finally:
            (own / "drafts").delete()
    return sum(sizes.values())


def _partition_column(partition: str | None, frame: DataFrame) -> str | None:
    if partition is None:
        return None
    if not (match := _PARTITION.fullmatch(partition)):
        raise InputError(
            f"--partition {partition}: write NAME=VALUE with letters, digits and . _ + -, as in day=2026-01-31."
        )
    if match[1].lower() in map(str.lower, frame.columns):
        raise InputError(f"--partition {partition}: the table already has a column {match[1]!r}. Choose another name.")
    return match[1]


def _check_table(out: Location, layout: dict, overwrite: bool, inputs: Sequence[Location]) -> None:
    for file in inputs:
        if out.contains(file) or file.contains(out):
            raise InputError(f"--out {out} overlaps the input {file}. Give --out a folder of its own.")
    if not (out / _OURS).is_folder():
        if out.exists() and (not out.is_folder() or out.files()):
            raise InputError(f"--out {out} holds files that senselib did not write. Give a new or empty folder.")
        return
    if not (out / _OURS / "layout.json").exists():
        return
    old = json.loads((out / _OURS / "layout.json").read_bytes())
    if (layout["partition"] or old["partition"]) and old != layout:
        raise InputError(
            f"--out {out} holds {_describe(old)}, and this job writes {_describe(layout)}. Use another --out."
        )
    if not layout["partition"] and not overwrite and (out / "_SUCCESS").exists():
        raise InputError(f"--out {out} already holds a table. Add --overwrite to replace it.")


def _describe(layout: dict) -> str:
    return f"{layout['columns']} " + (
        f"partitioned by {layout['partition']}" if layout["partition"] else "unpartitioned"
    )


def _count_rows(file: Location) -> int:
    with file.open() as source:
        return pq.read_metadata(source).num_rows
