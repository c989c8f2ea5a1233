"""The analyzer as a stage's argument."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from senselib.settings import TextSettings
from senselib.store.work import Stage, tables_of
from senselib.vectors.analyzer import REVISION, Analyzer


@dataclass(frozen=True)
class Analysis:
    keys: Stage | None  # the network's labels
    settings: TextSettings

    @property
    def fingerprint(self) -> dict[str, Any]:
        keys = self.keys and self.keys["analyzed"]
        return {"keys": keys, "revision": REVISION, "simplemma": version("simplemma")} | self.settings.model_dump()


@lru_cache(1)  # a worker keeps it, and what it has learnt of the corpus's tokens, from task to task
def load_analyzer(analysis: Analysis) -> Analyzer:
    stages = dict.fromkeys(("keys", "labels", "terms"), analysis.keys) if analysis.keys else {}
    return Analyzer(tables_of(stages), analysis.settings)
