"""A folder of tags, links or vectors, written whole or one partition at a time, so that a retry never adds rows."""

import json
import logging
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.readers.problems import some
from senselib.storage import Location
from senselib.stored.exchange import discard_leftovers, exchange
from senselib.stored.lock import locked
from senselib.stored.output import PARTITION, Columns, Output, struct_of
from senselib.stored.tables import parquet_files

_OURS = "_senselib"  # readers of Parquet pass over names that start with an underscore
_LAYOUT, _RECORD, _SUCCESS = f"{_OURS}/layout.json", "files.json", "_SUCCESS"
_SPARK_PART = re.compile(r"part-\d{5,}-([0-9a-f-]{36})-c\d{3,}(\.\w+)?\.parquet")
_log = logging.getLogger("senselib")

Record = dict[str, dict[str, Any]]  # for each file that senselib wrote, what is known of the model


@dataclass(frozen=True)
class OutputTable(Output[Location]):
    def check(self, columns: Columns, inputs: Sequence[Location]) -> Columns:
        for place in inputs:
            if self.out.contains(place) or place.contains(self.out):
                raise InputError(f"--out {self.out} overlaps the input {place}. Give --out a folder of its own.")
        self._check_partition(columns)
        taken, warnings = self._admit(columns)
        for warning in warnings:
            _log.warning(warning)
        return taken

    def write(self, columns: Columns, write_draft: Callable[[Location], None]) -> int:
        """Replace the table or its partition with the Parquet files of a draft folder. Returns the number of rows."""
        own = self._own(self.partition)
        (self.out / _OURS / "marker").write_bytes(b"")
        with locked(own / "locks", self._target) as check_lock:
            discard_leftovers(self._target)
            (own / "drafts").delete()
            draft = own / "drafts" / uuid.uuid4().hex
            try:
                write_draft(draft)
                rows = {name: _count_rows(draft / name) for name in parquet_files(draft)}
                check_lock()
                self._admit(columns)  # again, since other jobs may have written meanwhile
                self._commit(draft, [name for name in rows if rows[name]] or list(rows)[:1], columns)
            finally:
                draft.delete()
        return sum(rows.values())

    @property
    def _target(self) -> Location:
        return self.out / self.partition if self.partition else self.out

    def _own(self, partition: str | None) -> Location:
        # Spark takes any folder with `=` in its name for a partition, even a hidden one.
        return self.out / _OURS / (partition or "table").replace("=", "-", 1)

    def _commit(self, draft: Location, new: list[str], columns: Columns) -> None:
        target, record, old = self._target, self._own(self.partition) / _RECORD, self._files(self.partition)
        stamp = {"model_id": self.model.manifest["model_id"], "space_id": self.model.space_id}
        layout = {"job": self.job, "columns": struct_of(columns), "partition": self._partition_column}
        # A file is recorded before it appears, so a rerun after any kill knows all that is ours.
        record.write_bytes(json.dumps(old | dict.fromkeys(new, stamp)).encode())
        (self.out / _LAYOUT).write_bytes(json.dumps(layout).encode())
        (draft / _SUCCESS).write_bytes(b"")
        if len(new) == 1 and len(old) <= 1:  # any storage replaces one file in one step
            name = next(iter(old), new[0])
            (draft / new[0]).move_to(target / name)
            new = [name]
        else:
            for name in draft.files().keys() - {_SUCCESS, *new}:
                (draft / name).delete()
            if not exchange(draft, target, [_SUCCESS, *old], _OURS):
                (target / _SUCCESS).delete()
                for name in new:
                    (draft / name).move_to(target / name)
                for name in sorted(old.keys() - new):
                    (target / name).delete()
        record.write_bytes(json.dumps(dict.fromkeys(new, stamp)).encode())
        (draft / _SUCCESS).move_to(target / _SUCCESS)

    def _admit(self, columns: Columns) -> tuple[Columns, list[str]]:
        for place in (self.out, self._target):
            if place.exists() and not place.is_folder():
                raise InputError(f"--out: {place} is a file. Give a new or empty folder.")
        names = [name for name in self.out.files() if not name.startswith(f"{_OURS}/") and ".DS_Store" not in name]
        if not (layout := _read_json(self.out / _LAYOUT)):
            if names:
                raise InputError(
                    f"--out {self.out} holds files that senselib did not write ({some(names)}). "
                    "Give a new or empty folder."
                )
            return columns, []
        if layout["partition"] != self._partition_column:
            raise self._other_partitioning(layout["partition"])
        if not self.partition and not self.overwrite and _SUCCESS in names:
            raise InputError(f"--out {self.out} already holds a table. Add --overwrite to replace it.")
        warnings = []
        if strangers := sorted(parquet_files(self._target).keys() - self._files(self.partition).keys()):
            warnings.append(
                f"senselib did not write {some(strangers)} in {self._target}, and keeps it. "
                "Readers will take it for part of the table."
            )
        if not self.partition:
            return columns, warnings
        taken = self._table_columns(layout, columns)
        if taken != columns:
            warnings.append(
                f"{self.out} has no column concept_id, so this partition gets none: a table's partitions must be "
                "alike. Join the model's `senses` on sense_id, or start a new table."
            )
        folders = {name.partition("/")[0] for name in names}
        others = [name for name in sorted(folders) if PARTITION.fullmatch(name) and name != self.partition]
        return taken, warnings + self._compare_models({name: self._files(name).values() for name in others})

    def _files(self, partition: str | None) -> Record:
        """The files of the table or a partition that senselib wrote."""
        folder = self.out / partition if partition else self.out
        present, record = parquet_files(folder), _read_json(self._own(partition) / _RECORD)
        if recorded := {name: record[name] for name in present if name in record}:
            return recorded
        # The first release kept no record. Its files have the names of one Spark job, and the table's columns.
        columns = _read_json(self.out / _LAYOUT).get("columns", "")
        found, jobs = {}, set()
        for part in filter(None, map(_SPARK_PART.fullmatch, present)):
            names, first = _first_row(folder / part[0])
            if re.fullmatch("struct<" + ",".join(f"{re.escape(name)}:[^:]+" for name in names), columns):
                found[part[0]] = {"model_id": first.get("model_id"), "dimensions": len(first.get("vector", ())) or None}
                jobs.add(part[1])
        if len(jobs) > 1 and partition == self.partition:
            raise InputError(
                f"{folder} holds the files of several Spark jobs ({some(sorted(jobs))}), and senselib cannot tell "
                "which it wrote. Move yours away, or use another --out."
            )
        return found


def _read_json(file: Location) -> dict[str, Any]:
    try:
        return json.loads(file.read_bytes()) if file.exists() else {}
    except ValueError as error:
        raise InputError(f"{file} is damaged ({error}). Restore it, or use another --out.") from error


def _count_rows(file: Location) -> int:
    with file.open() as source:
        return pq.read_metadata(source).num_rows


def _first_row(file: Location) -> tuple[list[str], dict[str, Any]]:
    """A Parquet file's column names, and what its first row says of the model."""
    try:
        with file.open() as source:
            parquet = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            names = parquet.schema_arrow.names
            first = next(parquet.iter_batches(1, columns=names[-1:]), None)
            return names, first.to_pylist()[0] if first else {}
    except pa.ArrowInvalid as error:
        raise InputError(f"{file} is not readable Parquet ({error}). Move it out of the table.") from error
