"""A folder of tags, links or vectors, written whole or one partition at a time, so that a retry never adds rows."""

import json
import logging
import re
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.readers.files.listing import would_list
from senselib.readers.problems import some
from senselib.storage import Location
from senselib.store.exchange import UNFINISHED, discard_leftovers, exchange, unreadable
from senselib.store.lock import locked
from senselib.store.output import PARTITION, Columns, Output, Stamp, struct_of
from senselib.store.parquet import parquet_files

_OURS = "_senselib"  # readers of Parquet pass over names that start with an underscore
_LAYOUT, _RECORD, _SUCCESS = f"{_OURS}/layout.json", "files.json", "_SUCCESS"
_SPARK_PART = re.compile(r"part-\d{5,}-([0-9a-f-]{36})-c\d{3,}(\.\w+)?\.parquet")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_log = logging.getLogger("senselib")

Record = dict[str, Stamp]  # for each file that senselib wrote


@dataclass(frozen=True)
class OutputTable(Output[Location]):
    def check(self, columns: Columns, inputs: Sequence[Location]) -> None:
        self._check_partition(columns)
        self._check_place(inputs)
        for warning in self._admit(columns):
            _log.warning(warning)

    def stored_columns(self) -> str | None:
        return _read_json(self.out / _LAYOUT).get("columns") if self.partition else None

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
        target, record, old = self._target, self._own(self.partition) / _RECORD, self._own_files()
        layout = {"job": self.job, "columns": struct_of(columns), "partition": self._partition_column}
        # A file is recorded before it appears, so a rerun after any kill knows all that is ours.
        record.write_bytes(json.dumps(old | dict.fromkeys(new, self._stamp)).encode())
        (self.out / _LAYOUT).write_bytes(json.dumps(layout).encode())
        (draft / _SUCCESS).write_bytes(b"")
        if len(new) == 1 and len(old) <= 1 and target.replaces_in_one_step:
            name = next(iter(old), new[0])
            (draft / new[0]).move_to(target / name)
            (target / UNFINISHED).delete()
            new = [name]
        else:
            for name in draft.files().keys() - {_SUCCESS, *new}:
                (draft / name).delete()
            if not exchange(draft, target, [_SUCCESS, UNFINISHED, *old], _OURS):
                with unreadable([target]):
                    (target / _SUCCESS).delete()
                    for name in new:
                        (draft / name).move_to(target / name)
                    for name in sorted(old.keys() - new):
                        (target / name).delete()
        record.write_bytes(json.dumps(dict.fromkeys(new, self._stamp)).encode())
        (draft / _SUCCESS).move_to(target / _SUCCESS)

    def _check_place(self, inputs: Sequence[Location]) -> None:
        written = [self._target / "part-00000.parquet", self.out / _LAYOUT, self.out / _OURS / "marker"]
        for place in inputs:
            matches = re.search(r"[*?\[{]", place.uri) and any(would_list(place, file) for file in written)
            if matches or self.out.contains(place) or place.contains(self.out):
                raise InputError(f"--out {self.out} overlaps the input {place}. Give --out a folder of its own.")
        for place in (self.out, self._target):
            if place.exists() and not place.is_folder():
                raise InputError(f"--out: {place} is a file. Give a new or empty folder.")
        above = self.out
        with suppress(OSError):  # the user may have no access further up
            while above.path.strip("/").count("/"):
                above = above.parent
                if (above / _LAYOUT).exists():
                    raise InputError(
                        f"--out {self.out} lies inside the table {above}. Give it a folder of its own, or add to "
                        f"that table with --out {above} --partition NAME=VALUE."
                    )

    def _admit(self, columns: Columns) -> list[str]:
        """Refuse if the folder cannot take this job's rows. Returns warnings."""
        names = [name for name in self.out.files() if not name.startswith(f"{_OURS}/") and ".DS_Store" not in name]
        if not (layout := _read_json(self.out / _LAYOUT)):
            if names:
                raise InputError(
                    f"--out {self.out} holds files that senselib did not write ({some(names)}). "
                    "Give a new or empty folder."
                )
            return []
        self._check_job(layout["job"])
        if layout["partition"] != self._partition_column:
            raise self._other_partitioning(layout["partition"])
        own = self._own_files()
        if not self.partition:
            if _SUCCESS in names and not self.overwrite:
                raise InputError(f"--out {self.out} already holds a table. Add --overwrite to replace it.")
            return []
        self._check_columns(layout["columns"], columns)
        partitions: dict[str, list[str]] = {}
        for folder, _, name in (path.partition("/") for path in names if path.endswith(".parquet")):
            if PARTITION.fullmatch(folder) and not name.startswith(("_", ".")):
                partitions.setdefault(folder, []).append(name)
        if own:
            self._check_retry(self._stamps(self.partition, list(own)))
        else:
            self._check_number(self.partition, list(partitions))
        partitions.pop(self.partition, None)
        return self._compare_models({name: self._stamps(name, files) for name, files in partitions.items()})

    def _check_number(self, partition: str, others: list[str]) -> None:
        """Readers give a folder's value a type, so two spellings of one number would be one partition, or an error."""
        number = _as_number(partition)
        for other in others:
            if number is not None and other != partition and _as_number(other) == number:
                raise InputError(
                    f"--partition {partition}: {self.out} has {other}, which readers take for the same number. "
                    f"Write {other}, or give another value."
                )

    def _stamps(self, partition: str, files: list[str]) -> list[Stamp]:
        """Those of a killed job count too, as its file may already have taken the place of the old one."""
        record = _read_json(self._own(partition) / _RECORD)
        return [*record.values(), *({} for name in files if name not in record and name != UNFINISHED)]

    def _own_files(self) -> Record:
        """The data files of the table or partition, which must all be senselib's."""
        present = [name for name in parquet_files(self._target) if name != UNFINISHED]
        record = _read_json(self._own(self.partition) / _RECORD) or self._unrecorded_files(present)
        if strangers := [name for name in present if name not in record]:
            raise InputError(
                f"senselib did not write {some(strangers)} in {self._target}, or cannot tell that it did. Readers "
                "would take it for part of the new rows, so move it away, or use another --out."
            )
        return {name: record[name] for name in present}

    def _unrecorded_files(self, present: list[str]) -> Record:
        """The first release kept no record. Its files have the names of one Spark job, and the table's columns."""
        columns, jobs = _read_json(self.out / _LAYOUT).get("columns", ""), {}
        for part in filter(None, map(_SPARK_PART.fullmatch, present)):
            with suppress(pa.ArrowInvalid), (self._target / part[0]).open() as source:
                fields = (f"{re.escape(name)}:[^:]+" for name in pq.read_schema(source).names)
                if re.fullmatch("struct<" + ",".join(fields), columns):
                    jobs[part[0]] = part[1]
        return {name: {} for name in jobs} if len(set(jobs.values())) == 1 else {}


def _as_number(partition: str) -> Decimal | None:
    value = partition.partition("=")[2]
    return Decimal(value) if _NUMBER.fullmatch(value) else None


def _read_json(file: Location) -> dict[str, Any]:
    try:
        return json.loads(file.read_bytes()) if file.exists() else {}
    except ValueError as error:
        raise InputError(f"{file} is damaged ({error}). Restore it, or use another --out.") from error


def _count_rows(file: Location) -> int:
    with file.open() as source:
        return pq.read_metadata(source).num_rows
