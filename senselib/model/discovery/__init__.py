"""What a model can tell the owner of its network: what the corpus has and the network lacks, and the reverse."""

from collections.abc import Iterator
from typing import Any

from senselib.model.discovery.concepts import confusable_pairs, unused_concepts
from senselib.model.discovery.findings import Findings, Row
from senselib.model.discovery.induced import missing_senses, shifting_words
from senselib.model.discovery.meanings import uncovered_meanings
from senselib.model.discovery.terms import new_terms
from senselib.model.parts import Parts
from senselib.model.quoting import Place, read_quotes
from senselib.model.schema import NETWORK, TOPICS
from senselib.readers import Corpus

_LISTS = uncovered_meanings, new_terms, unused_concepts, confusable_pairs
_NO_NETWORK = Findings(None, note="The model has no network to compare the corpus with. Build it with --network.")


def discover(parts: Parts, count: int, corpus: Corpus | None = None) -> dict[str, Any]:
    """At most `count` rows of each list. A list is None if the model cannot tell, and `notes` then says why."""
    has_network, has_topics = (source in parts.folder.sources for source in (NETWORK, TOPICS))
    lists = {find.__name__: find(parts, count) if has_network else _NO_NETWORK for find in _LISTS}
    found = {name: findings.rows for name, findings in lists.items()} | {
        "missing_senses": missing_senses(parts, count) if has_network and has_topics else None,
        "shifting_words": shifting_words(parts, count) if has_topics else [],
        "totals": {name: findings.total for name, findings in lists.items()},
        "notes": {name: findings.note for name, findings in lists.items() if findings.note},
    }
    if corpus:
        places = [(Place(**example), example) for example in examples_of(found)]
        quotes = read_quotes(corpus, (place for place, _ in places))
        for place, example in places:
            example.update(quotes[place]._asdict() if place in quotes else {})
    return found


def examples_of(found: dict[str, Any]) -> Iterator[Row]:
    lists = (rows for rows in found.values() if isinstance(rows, list))
    return (example for rows in lists for row in rows for example in row.get("examples", ()))
