"""The analyzer as a stage's argument."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from senselib.model.schema import TABLES
from senselib.settings import TextSettings
from senselib.stored.tables import read_here
from senselib.stored.work import Stage
from senselib.text.analyzer import REVISION, Analyzer


@dataclass(frozen=True)
class Analysis:
    keys: Stage | None  # the network's
    settings: TextSettings

    @property
    def fingerprint(self) -> dict[str, Any]:
        keys = self.keys and self.keys.fingerprint
        return {"keys": keys, "revision": REVISION, "simplemma": version("simplemma")} | self.settings.model_dump()


@lru_cache(1)  # a worker keeps it, and what it has learnt of the corpus's tokens, from task to task
def load_analyzer(analysis: Analysis) -> Analyzer:
    keys, text = analysis.keys, analysis.settings
    table = read_here(keys / "keys", TABLES["keys"]) if keys else TABLES["keys"].empty_table()
    return Analyzer.from_keys(table, text.language, text.lemmatise, text.multiwords)
