"""What a table of tags, links or vectors admits, be it a folder or in a catalog."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from senselib.errors import InputError
from senselib.readers.problems import quote, some
from senselib.storage import Location
from senselib.store.folder import ModelFolder

PARTITION = re.compile(r"([A-Za-z]\w*)=([\w.+-]+)", re.ASCII)
_PARTITION_CHARACTERS = 200  # with what is added to it, within the 255 of a file's name or a metastore's value

Columns = dict[str, str]  # name and Spark SQL type, the id first
Stamp = dict[str, str]  # what is known of the job that wrote some rows: model_id, space_id and corpus
Place = TypeVar("Place")


@dataclass(frozen=True)
class Output(ABC, Generic[Place]):
    """Where a job's rows go: `check` before any work, then `write`."""

    out: Place
    partition: str | None
    overwrite: bool
    job: str
    model: ModelFolder
    corpus: str = ""  # for a partition, a fingerprint of the documents and of the options that decide their rows

    @abstractmethod
    def check(self, columns: Columns, inputs: Sequence[Location]) -> None:
        """Refuse what cannot be written, and warn of what is odd."""

    @abstractmethod
    def stored_columns(self) -> str | None:
        """The `struct_of` those that the job's rows must have, if that is settled already."""

    @property
    def _stamp(self) -> Stamp:
        return {
            "model_id": self.model.manifest.model_id,
            "space_id": self.model.manifest.space_id,
            "corpus": self.corpus,
        }

    @property
    def _partition_column(self) -> str | None:
        return self.partition.partition("=")[0] if self.partition else None

    def _check_partition(self, columns: Columns) -> None:
        if self.partition and not PARTITION.fullmatch(self.partition):
            raise InputError(
                f"--partition {self.partition}: write NAME=VALUE with letters, digits and . _ + -, "
                "as in day=2026-01-31."
            )
        if self.partition and len(self.partition) > _PARTITION_CHARACTERS:
            raise InputError(
                f"--partition {quote(self.partition)} has {len(self.partition):,} characters, and the limit is "
                f"{_PARTITION_CHARACTERS}. Shorten it."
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

    def _check_job(self, old: str) -> None:
        if old != self.job:
            raise InputError(f"--out {self.out} holds the rows of `{old}`, not of `{self.job}`. Use another --out.")

    def _check_columns(self, old: str, columns: Columns) -> None:
        """`old` is the table's `struct_of`."""
        if old == struct_of(columns):
            return
        (id_column, id_type), *others = columns.items()
        if missing := [name for name, _ in others if f",{name}:" not in old]:
            raise InputError(
                f"--out {self.out} has no column {some(missing)}, which `{self.job}` writes. All of a table's rows "
                "must have the same columns, so use another --out."
            )
        if not old.startswith(f"struct<{id_column}:{id_type},"):
            old_column, _, old_type = old.removeprefix("struct<").rpartition(f",{others[0][0]}:")[0].partition(":")
            raise InputError(
                f"--out {self.out} has the id column {old_column!r} ({old_type}), and this corpus has {id_column!r} "
                f"({id_type}). Make them alike, or use another --out."
            )
        raise InputError(f"--out {self.out} has other columns than `{self.job}` writes: {old}. Use another --out.")

    def _check_retry(self, stamps: Iterable[Stamp]) -> None:
        """Without --overwrite, a partition's rows are replaced only by the job that wrote them."""
        for stamp in () if self.overwrite else stamps:
            if not stamp.get("corpus"):
                origin = "a corpus that was not recorded"
            elif stamp["corpus"] != self.corpus:
                origin = "another corpus, or of this one with other options"
            elif stamp["model_id"] != self._stamp["model_id"]:
                origin = f"another model, {stamp['model_id']}"
            else:
                continue
            raise InputError(
                f"The partition {self.partition} of {self.out} holds the rows of {origin}. Give --partition another "
                "value, or add --overwrite to replace them."
            )

    def _compare_models(self, partitions: Mapping[str, Iterable[Stamp]]) -> list[str]:
        """Vectors must be known to share a space. Other differences between partitions get a warning."""
        by_model: dict[str | None, dict[str, None]] = {}
        for partition, stamps in partitions.items():
            for stamp in stamps:
                if self.job == "embed":
                    self._check_space(partition, stamp.get("space_id"))
                by_model.setdefault(stamp.get("model_id"), {})[partition] = None
        by_model.pop(model_id := self._stamp["model_id"], None)
        return [
            f"This model is {model_id}, and {some(list(names))} of {self.out} came from "
            + (f"the model {other}." if other else "a model that only its column model_id names.")
            for other, names in by_model.items()
        ]

    def _check_space(self, partition: str, space_id: str | None) -> None:
        if not space_id:
            raise InputError(
                f"The vectors in {self.out}/{partition} are from a model that was not recorded, so they may not be "
                "comparable with these. Remove such partitions and embed their documents again, or use another --out."
            )
        if space_id != self.model.manifest.space_id:
            raise InputError(
                f"The vectors in {self.out}/{partition} are from another space than those of {self.model.location}, "
                "and could not be compared with them. Use the model that wrote them, or another --out."
            )


def struct_of(columns: Columns) -> str:
    return f"struct<{','.join(f'{name}:{kind}' for name, kind in columns.items())}>"
