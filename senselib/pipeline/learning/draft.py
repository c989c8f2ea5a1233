"""The model so far, read from the folders of finished stages, so that a build finds and scores as `link` will."""

from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from senselib.model.folder import ModelFolder
from senselib.model.parts import Parts
from senselib.model.schema import FORMAT_VERSION, NETWORK, TOPICS
from senselib.model.weights import Weights
from senselib.storage import Location
from senselib.stored.tables import parquet_files
from senselib.stored.work import Stage


@dataclass(frozen=True)
class Draft:
    tables: dict[str, Stage]  # the stage that wrote each
    settings: dict[str, Any]  # those that reading a model depends on
    weights: Weights
    encoder: Stage | None = None

    @property
    def fingerprint(self) -> dict[str, Any]:
        stages = {table: stage.fingerprint for table, stage in self.tables.items()}
        encoder = self.encoder and self.encoder.fingerprint
        return {"tables": stages, "settings": self.settings, "weights": self.weights, "encoder": encoder}

    def plus(self, stage: Stage, *tables: str) -> "Draft":
        return replace(self, tables=self.tables | dict.fromkeys(tables, stage))

    def open(self) -> Parts:
        return Parts(_DraftFolder(self))


class _DraftFolder(ModelFolder):
    def __init__(self, draft: Draft) -> None:
        self._draft, self.location = draft, draft.tables["words"].location.parent
        topics = draft.tables.get("topics")
        self.manifest = {
            "format_version": FORMAT_VERSION,
            "sources": [TOPICS if topics else NETWORK],
            "topic_column": topics and topics["from_column"],
            "dimensions": draft.tables["words"]["dimensions"],
            "settings": draft.settings,
            "scoring": draft.weights,
            "stages": {table: stage.summary for table, stage in draft.tables.items()},
            "files": {table: parquet_files(self._folder(table)) for table in draft.tables},
        }

    def read_file(self, name: str) -> bytes:
        assert self._draft.encoder
        return (self._draft.encoder / name).read_bytes()

    def _open(self, path: str) -> pa.NativeFile:
        table, _, name = path.partition("/")
        return (self._folder(table) / name).open()

    def _folder(self, table: str) -> Location:
        """A stage may name the table that stands in for another, as the lemmas do until there are profiles."""
        stage = self._draft.tables[table]
        return stage / stage.summary.get("table", table)
