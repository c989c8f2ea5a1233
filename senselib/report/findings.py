"""The lists of `discover`, with their sentences if the report has a corpus."""

from collections.abc import Iterable
from typing import Any

from senselib.curate.discovery import discover, examples_of
from senselib.curate.quoting import Place, read_quotes
from senselib.link.model import Model
from senselib.readers import Corpus

_OF_EACH_LIST = 50


class Findings:
    def __init__(self, model: Model) -> None:
        self.lists = discover(model, _OF_EACH_LIST)
        rows = [row for found in self.lists.values() if isinstance(found, list) for row in found]
        self.words: list[str] = [row[name] for row in rows for name in ("term", "word") if name in row]
        concepts = [concept for row in rows for concept in row.get("concepts", [row])]
        self.concept_ids: list[str] = [concept["concept_id"] for concept in concepts if concept.get("concept_id")]
        self._placed = _take_places(examples_of(self.lists))

    def add_sentences(self, corpus: Corpus, others: list[dict[str, Any]]) -> None:
        """To the lists' examples, and in the same pass over the corpus to `others`."""
        placed = self._placed + _take_places(others)
        quotes = read_quotes(corpus, [place for place, _ in placed])
        for place, example in placed:
            example["quote"] = quotes.get(place)


def _take_places(examples: Iterable[dict[str, Any]]) -> list[tuple[Place, dict[str, Any]]]:
    """Each example, emptied of its place: the ids of the build's documents must not reach the page."""
    return [(Place(example.pop("id"), example.pop("start"), example.pop("end")), example) for example in examples]
