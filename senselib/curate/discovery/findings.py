"""What the lists of `discover` have in common."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from senselib.curate.describing import names_of
from senselib.link.model import Model
from senselib.vectors.analyzer import Analyzer

NEIGHBOURS = 6

Row = dict[str, Any]


class Findings(NamedTuple):
    rows: list[Row] | None  # the first few; None if the model cannot tell
    total: int | None = None
    note: str | None = None


def examples(documents: Iterable[str | None], starts: Iterable[int], ends: Iterable[int]) -> list[Row]:
    """A labelled example that brought its own text has no place in the corpus."""
    places = zip(documents, starts, ends, strict=True)
    return [{"id": name, "start": int(start), "end": int(end)} for name, start, end in places if name is not None]


def is_content_word(word: str, analyzer: Analyzer) -> bool:
    """Numbers and lone letters keep other company in every table and code listing, and would head any ranking."""
    return sum(map(str.isalpha, word)) > 1 and word not in analyzer.function_words


def uses_share(model: Model) -> float | None:
    """How much of the corpus the uses of terms were drawn from, if any were."""
    stages = model.manifest.stages
    return stages["sample"]["share"] if "uses" in stages else None


def lacks_uses(model: Model) -> Findings:
    manifest = model.manifest
    if "corpus" not in manifest.inputs:
        return Findings(None, note="The model was built without a corpus. Build it with --corpus.")
    if not manifest.settings.learning.uses:
        return Findings(None, note="The model learnt nothing from use. Build it with learning.uses above 0.")
    return Findings(None, note="The release that built the model did not store this. Build it again with --overwrite.")


def estimated(share: float) -> str | None:
    return f"Counts are estimated from a sample of {100 * share:.2g}% of the corpus." if share < 0.995 else None


def named(model: Model, senses: Iterable[int]) -> dict[int, Row]:
    """The concept of each of some senses, which are rows of `profiles`."""
    names = names_of(model, senses)
    return {sense: {"concept_id": name["concept_id"], "label": name["label"]} for sense, name in names.items()}
