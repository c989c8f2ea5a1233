"""What a table of tags, links or vectors admits, be it a folder or in a catalog."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from senselib.errors import InputError
from senselib.model.folder import ModelFolder
from senselib.readers.problems import some
from senselib.storage import Location

PARTITION = re.compile(r"([A-Za-z]\w*)=([\w.+-]+)", re.ASCII)

Columns = dict[str, str]  # name and Spark SQL type, the id first
Place = TypeVar("Place")


@dataclass(frozen=True)
class Output(ABC, Generic[Place]):
    """Where a job's rows go: `check` before any work, then `write`."""

    out: Place
    partition: str | None
    overwrite: bool
    job: str
    model: ModelFolder

    @abstractmethod
    def check(self, columns: Columns, inputs: Sequence[Location]) -> Columns:
        """Refuse what cannot be written, warn of what is odd, and return those of the columns that the table takes."""

    @property
    def _partition_column(self) -> str | None:
        return self.partition.partition("=")[0] if self.partition else None

    def _check_partition(self, columns: Columns) -> None:
        if self.partition and not PARTITION.fullmatch(self.partition):
            raise InputError(
                f"--partition {self.partition}: write NAME=VALUE with letters, digits and . _ + -, "
                "as in day=2026-01-31."
            )
        if self._partition_column and self._partition_column.lower() in map(str.lower, columns):
            raise InputError(
                f"--partition {self.partition}: the table already has a column {self._partition_column!r}. "
                "Choose another name."
            )

    def _other_partitioning(self, old: str | None) -> InputError:
        if old:
            return InputError(
                f"--out {self.out} is partitioned by {old}. Give --partition {old}=VALUE, or use another --out."
            )
        return InputError(
            f"--out {self.out} holds an unpartitioned table, which cannot take the partition {self.partition}. "
            "Use another --out, and give --partition from its first job on."
        )

    def _table_columns(self, layout: dict[str, Any], columns: Columns) -> Columns:
        if layout["job"] != self.job:
            raise InputError(
                f"--out {self.out} holds the rows of `{layout['job']}`, not of `{self.job}`. Use another --out."
            )
        (id_column, id_type), (second, _) = list(columns.items())[:2]
        earlier = {name: kind for name, kind in columns.items() if name != "concept_id" or name == id_column}
        for candidate in (columns, earlier):
            if struct_of(candidate) == layout["columns"]:
                return candidate
        old_column, _, old_type = layout["columns"].removeprefix("struct<").rpartition(f",{second}:")[0].partition(":")
        raise InputError(
            f"--out {self.out} has the id column {old_column!r} ({old_type}), and this corpus has {id_column!r} "
            f"({id_type}). Make them alike, or use another --out."
        )

    def _compare_models(self, partitions: Mapping[str, Iterable[dict[str, Any]]]) -> list[str]:
        """Vectors of different spaces are refused. Other differences between partitions get a warning."""
        by_model: dict[str | None, dict[str, None]] = {}
        for partition, stamps in partitions.items():
            for stamp in stamps:
                if self.job == "embed" and not self._may_share_space(stamp):
                    raise InputError(
                        f"The vectors in {self.out}/{partition} are from another space than those of "
                        f"{self.model.location}, and could not be compared with them. Use the model that wrote "
                        "them, or another --out."
                    )
                by_model.setdefault(stamp.get("model_id"), {})[partition] = None
        by_model.pop(model_id := self.model.manifest["model_id"], None)
        return [
            f"This model is {model_id}, and {some(list(names))} of {self.out} came from "
            + (f"the model {other}." if other else "a model that was not recorded. Make sure that it was this one.")
            for other, names in by_model.items()
        ]

    def _may_share_space(self, stamp: dict[str, Any]) -> bool:
        if "space_id" in stamp:
            return stamp["space_id"] == self.model.space_id
        # Unrecorded vectors came from a model of format 1.
        manifest = self.model.manifest
        may_descend = manifest["format_version"] == 1 or manifest.get("space_format") == 1
        return may_descend and stamp.get("dimensions") in (None, self.model.dimensions)


def struct_of(columns: Columns) -> str:
    return f"struct<{','.join(f'{name}:{kind}' for name, kind in columns.items())}>"
