"""Stages that run once: each has a folder, named by a fingerprint of its arguments."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pydantic_core import to_jsonable_python

from senselib.settings import flatten
from senselib.storage import Location
from senselib.store.background import every
from senselib.store.checksums import checksums_of
from senselib.store.fingerprints import fingerprint
from senselib.store.manifest import Summary
from senselib.store.parquet import parquet_files
from senselib.store.schema import TABLES
from senselib.store.tables import Tables

log = logging.getLogger("senselib")

STAGES = "stages"
_DONE, _PROGRESS, _RECORD = "_done.json", "_progress.json", "_record.json"
_STAGE_FOLDER = re.compile(r"(\w+)-[0-9a-f]{16}")
_REPORT_SECONDS = 20
_REVISION = "its revision"
_PLAIN_WORDS = dict.fromkeys(("analysis.keys", "glosses.keys"), "the network's labels")

A = TypeVar("A")
B = TypeVar("B")


@dataclass(frozen=True)
class Stage:
    """A finished stage: a folder of tables, and its summary."""

    location: Location
    summary: Summary = field(compare=False)

    def __truediv__(self, table: str) -> Location:
        return self.location / table

    def __getitem__(self, name: str) -> Any:
        return self.summary[name]

    @property
    def fingerprint(self) -> str:
        return self.location.name.rpartition("-")[2]


class Input(NamedTuple):
    """An argument too large to fingerprint. The stage gets `value`."""

    value: Any
    fingerprint: Any


@dataclass
class Work:
    """A stage sees nothing but its arguments, so they and its revision are all that its fingerprint needs."""

    location: Location
    revisions: Mapping[str, int]
    session: Callable[[], Any]  # Spark's, which starts when a stage first needs it
    check_lock: Callable[[], None] = lambda: None
    status: Callable[[], str] = str
    stages: dict[str, Stage] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # beside those of the stages
    _failed: bool = False
    _causes: dict[str, list[str]] = field(default_factory=dict)  # why a stage ran again, by its fingerprint

    def run(self, name: str, function: Callable[..., Summary], /, **arguments: Any) -> Stage:
        """Call function(spark, out, **arguments), unless a call with equal arguments has finished."""
        return self._run(name, function, arguments, on_spark=True)

    def run_here(self, name: str, function: Callable[..., Summary], /, **arguments: Any) -> Stage:
        """The same for function(out, **arguments), which needs no Spark."""
        return self._run(name, function, arguments, on_spark=False)

    def _run(self, name: str, function: Callable[..., Summary], arguments: dict[str, Any], on_spark: bool) -> Stage:
        if self._failed:
            raise CancelledError
        described = dict(flatten({key: _described(value) for key, value in arguments.items()}))
        described[_REVISION] = self.revisions[name]
        out = self.location / f"{name}-{fingerprint(described)}"
        summary = _finished(out)
        if summary is None:
            self.check_lock()
            self._causes[fingerprint(described)] = causes = self._why(name, described)
            if causes:
                log.info("%s: not reused, since %s changed", name, ", ".join(causes))
            if read_progress(out) is None:
                _discard(out)
            values = {key: value.value if isinstance(value, Input) else value for key, value in arguments.items()}
            first = (self.session(), out) if on_spark else (out,)
            started = time.monotonic()
            with logged(name, self.status if on_spark else str):
                summary = function(*first, **values) | {"seconds": round(time.monotonic() - started, 1)}
            _write_json(out / _RECORD, {"arguments": described, "files": _files_of(out)})
            _write_json(out / _DONE, summary)
            (out / _PROGRESS).delete()
        else:
            log.info("%s: already done", name)
        for warning in summary.get("warnings", ()):
            log.warning(warning)
        self.stages[name] = Stage(out, summary)
        return self.stages[name]

    def keep(self, name: str, model_id: str, summary: Summary) -> None:
        """Record a stage that an earlier model ran. Its results come from that model's tables, so it has no files."""
        self.stages[name] = Stage(self.location / f"{name}-{model_id}", summary | {"seconds": 0.0, "previous": True})

    def _why(self, name: str, described: dict[str, Any]) -> list[str]:
        """What differs from the nearest earlier run of this stage. For a stage that it reads, what changed for that."""
        earlier = (folder for folder in _stage_folders(self.location) if folder.name.startswith(f"{name}-"))
        records = (_read_json(folder / _RECORD) for folder in earlier)
        changes = [
            [key for key in described | record["arguments"] if described.get(key) != record["arguments"].get(key)]
            for record in filter(None, records)
        ]
        if not changes:
            return []
        causes = []
        for key in min(changes, key=len):
            own = f"the code of {name}" if key == _REVISION else _PLAIN_WORDS.get(key, key)
            causes += self._causes.get(str(described.get(key))) or [own]
        return list(dict.fromkeys(causes)) or ["its files"]

    def side_by_side(self, first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
        """Run two branches of stages at once. After one has failed, the other starts no further stage."""

        def guarded(branch: Callable[[], Any]) -> Any:
            try:
                return branch()
            except CancelledError:
                return None
            except BaseException:
                self._failed = True
                raise

        with ThreadPoolExecutor(1) as thread:
            other = thread.submit(guarded, second)
            return guarded(first), guarded(other.result)

    def warn(self, warning: str) -> None:
        log.warning(warning)
        self.warnings.append(warning)


def discard_stages(location: Location, but: Iterable[Stage] = ()) -> None:
    used = {stage.location.name for stage in but}
    for folder in _stage_folders(location):
        if folder.name not in used:
            _discard(folder)


def _stage_folders(location: Location) -> list[Location]:
    return [folder for folder in location.children() if _STAGE_FOLDER.fullmatch(folder.name)]


def _described(argument: Any) -> Any:
    return to_jsonable_python(getattr(argument, "fingerprint", argument))


def _finished(out: Location) -> Summary | None:
    """The stage's summary, if it has finished and its files are as it left them."""
    summary, record = _read_json(out / _DONE), _read_json(out / _RECORD)
    if summary is None or record is None:
        return None
    if record["files"] == _files_of(out):
        return summary
    (out / _PROGRESS).delete()
    return None


def _files_of(out: Location) -> dict[str, int | str]:
    """Checksums of the files that go into the model. Only sizes of the rest, which may grow with the corpus."""
    return {
        name: checksums_of(out / name) if name.partition("/")[0] in TABLES else info.size
        for name, info in out.files().items()
        if not re.search("(^|/)[_.]", name)
    }


def _discard(folder: Location) -> None:
    for marker in (_DONE, _PROGRESS):  # first, so that a half-deleted stage is never trusted
        (folder / marker).delete()
    folder.delete()


def _read_json(file: Location) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.exists() else None
    except ValueError:  # damaged, so the stage runs again
        return None


def _write_json(file: Location, value: Any) -> None:
    file.write_bytes(json.dumps(value).encode())


def read_progress(out: Location) -> Summary | None:
    """What an unfinished stage last noted. A stage that noted nothing starts in an empty folder."""
    return _read_json(out / _PROGRESS)


def write_progress(out: Location, progress: Summary) -> None:
    _write_json(out / _PROGRESS, progress)


def clear_progress(out: Location) -> None:
    (out / _PROGRESS).delete()


@contextmanager
def logged(name: str, status: Callable[[], str]) -> Iterator[None]:
    """Say that a step has started, how far it has come, and how long it took."""
    started = time.monotonic()

    def say(message: str, *values: Any, running: bool = True) -> None:
        log.info(message, name, *values, extra={"step": name, "running": running})

    say("%s ...")
    with every(_REPORT_SECONDS, lambda: say("%s: %.0f s%s", time.monotonic() - started, status())):
        yield
    say("%s: done in %.0f s", time.monotonic() - started, running=False)


def tables_of(stages: dict[str, Stage], dimensions: int = 0, plain: dict | None = None) -> Tables:
    """A stage may name a table that stands in for another, as the lemmas do until there are profiles."""
    folders = {table: stage / stage.summary.get("stand_ins", {}).get(table, table) for table, stage in stages.items()}
    return Tables(
        dimensions, {table: [at / name for name in parquet_files(at)] for table, at in folders.items()}, plain
    )
