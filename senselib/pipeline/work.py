"""Stages that run once: each is kept under `_work/`, named by a fingerprint of its inputs and settings."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python
from pyspark.sql import SparkSession

from senselib.pipeline.runtime.progress import log, reported
from senselib.storage import Location
from senselib.version import __version__

_DONE, _PROGRESS = "_done.json", "_progress.json"
_HASHED_BYTES = 4 << 30

Facts = dict[str, Any]


@dataclass(frozen=True)
class Stage:
    """A finished stage: a folder of tables, and what it counted."""

    location: Location
    facts: Facts = field(compare=False)

    def __truediv__(self, table: str) -> Location:
        return self.location / table

    def __getitem__(self, fact: str) -> Any:
        return self.facts[fact]


@dataclass
class Work:
    spark: SparkSession
    location: Location
    check_lock: Callable[[], None]
    stages: dict[str, Stage] = field(default_factory=dict)

    def run(self, name: str, function: Callable[..., Facts], *arguments: Any, source: Any = None) -> Stage:
        """Call function(spark, out, *arguments), unless a call with equal arguments has finished.

        A stage sees nothing but its arguments, so they are all that its fingerprint needs. `source` stands in for a
        first argument that is an input of the build.
        """
        described = [source, *arguments[1:]] if source else arguments
        key = fingerprint([item.location.name if isinstance(item, Stage) else item for item in described])
        out = self.location / f"{name}-{key}"
        facts = read_progress(out, _DONE)
        if facts is None:
            self.check_lock()
            started = time.monotonic()
            with reported(self.spark, name):
                facts = function(self.spark, out, *arguments) | {"seconds": round(time.monotonic() - started, 1)}
            write_progress(out, facts, _DONE)
        else:
            log.info("%s: already done", name)
        for warning in facts.get("warnings", ()):
            log.warning(warning)
        self.stages[name] = Stage(out, facts)
        return self.stages[name]

    def discard_unused(self) -> None:
        used = {stage.location.name for stage in self.stages.values()}
        for folder in self.location.children():
            if folder.name not in used:
                for marker in (_DONE, _PROGRESS):  # first, so that a half-deleted stage is never trusted
                    (folder / marker).delete()
                folder.delete()


def read_progress(out: Location, name: str = _PROGRESS) -> Facts | None:
    return json.loads((out / name).read_bytes()) if (out / name).exists() else None


def write_progress(out: Location, facts: Facts, name: str = _PROGRESS) -> None:
    (out / name).write_bytes(json.dumps(facts).encode())


def clear_progress(out: Location) -> None:
    (out / _PROGRESS).delete()


def fingerprint(value: Any) -> str:
    described = json.dumps([__version__, to_jsonable_python(value)], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def fingerprint_files(files: Sequence[Location]) -> Facts:
    """By content where reading it is quick; past that, by each file's place, size and time of change."""
    infos = [file.info() for file in files]
    size = sum(info.size for info in infos)
    digest = hashlib.sha256()
    for file, info in zip(files, infos, strict=True):
        digest.update(f"{file.name}\0{info.size}\0".encode())
        if size > _HASHED_BYTES or (file.scheme and len(files) > 1000):
            digest.update(f"{file}\0{info.mtime_ns}".encode())
        else:
            with file.open() as source:
                while block := source.read(8 << 20):
                    digest.update(block)
    return {"files": len(files), "bytes": size, "fingerprint": digest.hexdigest()[:32]}
