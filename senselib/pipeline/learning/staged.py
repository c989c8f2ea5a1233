"""A linker over the tables of finished stages, so that a build finds and scores as `link` will."""

from dataclasses import dataclass, field, replace
from typing import Any

from senselib.link.linker import Linker, LinkerSettings
from senselib.store.manifest import Scoring
from senselib.store.work import Stage, tables_of
from senselib.vectors.encoding import MODEL_FILE, TOKENIZER_FILE


@dataclass(frozen=True)
class StagedLinker:
    """It is a stage's argument, and each task opens it."""

    tables: dict[str, Stage]  # the stage that wrote each
    settings: LinkerSettings
    scoring: Scoring = field(default_factory=Scoring)
    encoder: Stage | None = None

    @property
    def fingerprint(self) -> dict[str, Any]:
        stages = {table: stage.fingerprint for table, stage in self.tables.items()}
        encoder = self.encoder and self.encoder.fingerprint
        return {"tables": stages, "settings": self.settings, "scoring": self.scoring, "encoder": encoder}

    @property
    def widths(self) -> dict[str, int]:
        """Of the vectors in each space that uses are read in."""
        return {"static": self.tables["words"]["dimensions"], "encoded": self.encoder["width"] if self.encoder else 0}

    def plus(self, stage: Stage, *tables: str) -> "StagedLinker":
        return replace(self, tables=self.tables | dict.fromkeys(tables, stage))

    def open(self) -> Linker:
        plain = {name: self.encoder / name for name in (MODEL_FILE, TOKENIZER_FILE)} if self.encoder else {}
        return Linker(tables_of(self.tables, self.widths["static"], plain), self.settings, self.scoring)
