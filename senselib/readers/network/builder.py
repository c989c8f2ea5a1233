"""Collects the senses, concepts and relations of a wordnet-like source, and expands them to edges between senses."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.limits import MAX_CONCEPT_SENSES, MAX_EXPANDED_EDGES
from senselib.readers.network.hierarchy import Link, concept_table, parents_of
from senselib.readers.network.neutral import EDGES, ILLUSTRATIONS, SENSES, Network
from senselib.readers.problems import quote, some
from senselib.storage import Location

_OPPOSITES = """
    hypernym:hyponym instance_hypernym:instance_hyponym holonym:meronym holo_member:mero_member holo_part:mero_part
    holo_substance:mero_substance holo_location:mero_location holo_portion:mero_portion entails:is_entailed_by
    causes:is_caused_by exemplifies:is_exemplified_by domain_topic:has_domain_topic domain_region:has_domain_region
    subevent:is_subevent_of classifies:classified_by restricts:restricted_by state_of:be_in_state in_manner:manner_of
    metaphor:has_metaphor metonym:has_metonym feminine:has_feminine masculine:has_masculine young:has_young
    diminutive:has_diminutive augmentative:has_augmentative role:involved agent:involved_agent patient:involved_patient
    result:involved_result instrument:involved_instrument location:involved_location direction:involved_direction
    primary:primary_of secondary:secondary_of
"""
# A relation that is not listed keeps its name in both directions.
_INVERSES = {a: b for pair in _OPPOSITES.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
_BATCH_EDGES = 2**20


class NetworkBuilder:
    """Senses and concepts share one space of names, so either can stand at either end of a link."""

    def __init__(self, path: Location) -> None:
        self.path = path
        self.warnings: list[str] = []
        self.senses: list[tuple] = []  # sense_id, lemma, pos, concept_id, count, rank
        self.rows: dict[str, int] = {}  # by the name that links use for a sense
        self.glosses: dict[str, str | None] = {}  # of every concept, even one with no senses
        self.labels: dict[str, str] = {}  # of a concept; by default its first lemma
        self.illustrations: list[tuple[str, str]] = []  # a concept, and a sentence that uses it
        self.links: list[Link] = []
        self.exact: set[int] = set()  # rows of senses
        self.hidden: set[int] = set()
        self.scopes: dict[int, str] = {}
        self.other_labels: dict[int, list[tuple[str, bool, bool]]] = {}  # by row: written, exact, hidden

    def add_sense(
        self,
        sense_id: str,
        lemma: str,
        concept: str,
        pos: str | None = None,
        count: int | None = None,
        rank: int | None = None,
        name: str | None = None,
    ) -> None:
        self.rows[name or sense_id] = len(self.senses)
        self.senses.append((sense_id, lemma, pos, concept, count, rank))
        self.glosses.setdefault(concept)

    def network(self, files: list[Location], language: str | None) -> Network:
        if not self.senses:
            raise InputError(" ".join([f"{self.path}: holds no senses. Check the path.", *self.warnings]))
        ids, lemmas, pos, concepts, counts, ranks = zip(*self.senses, strict=True)
        glosses = [self.glosses[concept] or None for concept in concepts]
        exact, hidden = (np.isin(np.arange(len(ids)), list(rows)) for rows in (self.exact, self.hidden))
        rest = (list(map(given.get, range(len(ids)))) for given in (self.other_labels, self.scopes))
        senses = pa.table([ids, lemmas, pos, concepts, glosses, counts, ranks, exact, hidden, *rest], schema=SENSES)
        codes, relations = self._edges(concepts, hidden)

        def concept_of(name: str) -> str:
            return name if name in self.glosses or name not in self.rows else concepts[self.rows[name]]

        parents = parents_of(((concept_of(a), concept_of(b), name) for a, b, name in self.links), set(concepts))

        def edges() -> Iterator[pa.RecordBatch]:
            for start in range(0, len(codes), _BATCH_EDGES):
                block = codes[start : start + _BATCH_EDGES]
                source, target, relation = np.unravel_index(block, (len(senses), len(senses), len(relations)))
                columns = [source, target, np.ones(len(block), np.float32), relations.take(relation)]
                yield pa.record_batch(columns, names=EDGES.names).cast(EDGES)

        read_concepts = partial(concept_table, self.path, senses, self.labels, parents)
        illustrations = pa.table(pa.array(self.illustrations, pa.struct(ILLUSTRATIONS)))
        return Network(files, self.warnings, language, senses, edges, read_concepts, illustrations)

    def _edges(self, concepts: tuple[str, ...], hidden: np.ndarray) -> tuple[np.ndarray, pa.Array]:
        """Each distinct (source, target, relation) as one sorted number, and the relations' names."""
        count = len(concepts)
        # A node is a set of senses: first each sense alone, then each concept's.
        nodes = self.rows | {concept: count + at for at, concept in enumerate(self.glosses)}
        owner = np.concatenate([np.arange(count), [nodes[concept] for concept in concepts]])
        members = np.argsort(owner, kind="stable") % count
        sizes = np.bincount(owner, minlength=count + len(self.glosses))
        if sizes.max() > MAX_CONCEPT_SENSES:
            raise InputError(
                f"{self.path}: concept {quote(list(self.glosses)[sizes.argmax() - count])} has {sizes.max():,} terms, "
                f"and the limit is {MAX_CONCEPT_SENSES}. Divide it."
            )
        given = {relation for _, _, relation in self.links} | {"synonym"}
        names = sorted(given | {_INVERSES.get(name, name) for name in given})
        numbers = {name: at for at, name in enumerate(names)}
        inverse = np.array([numbers[_INVERSES.get(name, name)] for name in names])

        links = np.array([(nodes.get(a, -1), nodes.get(b, -1), numbers[name]) for a, b, name in self.links], np.int64)
        links = links.reshape(-1, 3)
        if (loose := (links < 0).any(axis=1)).any():
            unknown = {name: None for link in self.links for name in link[:2] if name not in nodes}
            self.warnings.append(
                f"{self.path}: left out {loose.sum():,} relations that name something outside it: {some(unknown, 3)}."
            )
        left, right, relation = links[~loose].T
        shared = np.flatnonzero(sizes > 1)
        left, right = np.concatenate([left, right, shared]), np.concatenate([right, left, shared])
        relation = np.concatenate([relation, inverse[relation], np.full(len(shared), numbers["synonym"])])
        shape = len(sizes), len(sizes), len(names)
        left, right, relation = np.unravel_index(_distinct(np.ravel_multi_index((left, right, relation), shape)), shape)

        pairs = sizes[left] * sizes[right]
        if pairs.sum() > MAX_EXPANDED_EDGES:
            raise InputError(
                f"{self.path}: its relations expand to {pairs.sum():,} edges, and the limit is "
                f"{MAX_EXPANDED_EDGES:,}. Give the network as tables of senses and edges."
            )
        link = np.repeat(np.arange(len(pairs)), pairs)
        i, j = np.divmod(np.arange(len(link)) - (np.cumsum(pairs) - pairs)[link], sizes[right][link])
        starts = np.cumsum(sizes) - sizes
        source, target = members[starts[left][link] + i], members[starts[right][link] + j]
        codes = np.ravel_multi_index((source, target, relation[link]), (count, count, len(names)))
        # A hidden label has neighbours, but is nobody's.
        return _distinct(codes[(source != target) & ~hidden[target]]), pa.array(names)


def _distinct(values: np.ndarray) -> np.ndarray:
    """np.unique by sorting, which is many times faster here than its hash table."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) != 0]
