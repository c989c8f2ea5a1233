"""What a model can tell the owner of its network: what the corpus has and the network lacks, and the reverse."""

from collections.abc import Iterator
from typing import Any

from senselib.curate.discovery.concepts import unused_concepts
from senselib.curate.discovery.findings import Findings, Row
from senselib.curate.discovery.induced import shifting_words
from senselib.curate.discovery.meanings import uncovered_meanings
from senselib.curate.discovery.terms import new_terms
from senselib.curate.quoting import Place, read_quotes
from senselib.link.model import Model
from senselib.readers import Corpus
from senselib.store.schema import NETWORK, TOPICS

_LISTS = uncovered_meanings, new_terms, unused_concepts
_NO_NETWORK = Findings(None, note="The model has no network to compare the corpus with. Build it with --network.")


def discover(model: Model, count: int, corpus: Corpus | None = None) -> dict[str, Any]:
    """At most `count` rows of each list. A list is None if the model cannot tell, and `notes` then says why."""
    has_network, has_topics = (source in model.sources for source in (NETWORK, TOPICS))
    lists = {find.__name__: find(model, count) if has_network else _NO_NETWORK for find in _LISTS}
    found = {name: findings.rows for name, findings in lists.items()} | {
        "shifting_words": shifting_words(model, count) if has_topics else [],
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
