"""What a report was asked for, and the commands that its page offers for pasting."""

import logging
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from senselib.link.model import Model
from senselib.link.rows import open_for_model
from senselib.plan.inputs import without_secrets
from senselib.readers import Corpus, ReadOptions
from senselib.storage import Location


@dataclass(frozen=True)
class ReportRequest:
    out: Location
    words: list[str]
    corpus: list[Location]
    data: Location | None  # labelled mentions to score on
    reading: ReadOptions

    def open_corpus(self, model: Model) -> Corpus | None:
        if not self.corpus:
            return None
        corpus = open_for_model(model.folder, self.corpus, self.reading)
        for warning in corpus.warnings:
            logging.getLogger("senselib").warning(warning)
        return corpus

    def commands(self, model: Model) -> dict[str, str]:
        """`report` writes this page again, so that one more option can be put after it."""
        folder = _shown(model.folder.location)
        corpus = [word for path in self.corpus for word in ("--corpus", _shown(path))]
        for name, value in vars(self.reading).items():
            if value != getattr(ReadOptions, name):
                option = f"--{name.replace('_', '-')}"
                corpus.append(option if value is True else f"{option}={value}")
        report = [*corpus, *(["--data", _shown(self.data)] if self.data else [])]
        report += [f"--words={','.join(self.words)}"] if self.words else []
        arguments = {
            "report": ["--out", _shown(self.out), *report],
            "show": [],
            "discover": ["--count", "1000"],
            "review": [*corpus, "--by", "term", "--count", "1000", "--out", "terms.csv"],
        }
        return {name: shlex.join(["senselib", name, folder, *rest]) for name, rest in arguments.items()}


def _shown(place: Location) -> str:
    """The way from the working folder, unless that would name folders outside it: a page gets handed on."""
    if place.scheme:
        return without_secrets(place)
    path, here = Path(place.uri), Path.cwd()
    if here.is_relative_to(path.parent):
        return os.path.join(os.path.relpath(path.parent), path.name)
    # From the root, the way to a file is its absolute path.
    if path.is_relative_to(here) and here != here.parent:
        return f"./{path.relative_to(here)}"
    return f"PATH_TO/{path.name}"
