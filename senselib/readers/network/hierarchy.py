"""A network's concepts, each with its parents and ancestors."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from graphlib import TopologicalSorter
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.problems import quote
from senselib.storage import Location

CONCEPTS = pa.schema(
    {
        "concept_id": pa.string(),
        "label": pa.string(),
        "gloss": pa.string(),
        "parents": pa.list_(pa.string()),
        "ancestors": pa.list_(pa.string()),  # nearest first
    }
)
UPWARD = ("hypernym", "instance_hypernym")
DOWNWARD = ("hyponym", "instance_hyponym")
MAX_ANCESTORS = 50_000_000  # of all concepts together; a long chain or cycle has the square of its length
_BATCH_CONCEPTS = 2**14

Link = tuple[str, str, str]  # source, target, relation
Parents = Mapping[str, list[str]]


def parents_of(links: Iterable[Link], present: Container[str]) -> Parents:
    """The parents of each concept that is present. An absent parent gives way to the nearest present ones above it."""
    given: dict[str, list[str]] = defaultdict(list)
    for source, target, relation in links:
        if relation in UPWARD:
            given[source].append(target)
        elif relation in DOWNWARD:
            given[target].append(source)
    return {
        concept: [parent for parent in _above(concept, given, present) if parent in present]
        for concept in given
        if concept in present
    }


def _above(concept: str, parents: Parents, stops: Container[str] = ()) -> list[str]:
    """What lies above a concept, nearest first, going no higher than any of `stops`."""
    found, seen = [concept], {concept}
    for lower in found:
        if lower == concept or lower not in stops:
            for parent in parents.get(lower, ()):
                if parent not in seen:
                    seen.add(parent)
                    found.append(parent)
    return found[1:]


def concept_ids(senses: pa.Table) -> pa.ChunkedArray:
    """Each sense's concept. A sense that names none is its own."""
    return pc.coalesce(senses["concept_id"], senses["sense_id"])


def concept_table(path: Location, senses: pa.Table, labels: Mapping[str, str], parents: Parents) -> pa.Table:
    """A row for each concept that has a sense. Unless `labels` has it, its label is its first sense's lemma."""
    table = senses.select(["lemma", "gloss"]).append_column("concept_id", concept_ids(senses))
    firsts = table.group_by("concept_id", use_threads=False).aggregate([("lemma", "first"), ("gloss", "first")])
    firsts = firsts.take(pc.index_in(table["concept_id"].unique(), firsts["concept_id"].combine_chunks()))
    least = _least_ancestors(parents)
    if sum(least.values()) > MAX_ANCESTORS:
        raise _too_many_ancestors(path, *max(least.items(), key=itemgetter(1)))
    total = 0

    def ancestors(concept: str) -> list[str]:
        nonlocal total
        if concept not in parents:
            return []
        total += len(found := _above(concept, parents))
        if total > MAX_ANCESTORS:
            raise _too_many_ancestors(path, concept, len(found))
        return found

    batches = []
    for batch in firsts.to_batches(_BATCH_CONCEPTS):
        ids = batch["concept_id"].to_pylist()
        columns = [
            ids,
            list(map(labels.get, ids, batch["lemma_first"].to_pylist())),
            batch["gloss_first"],
            [parents.get(concept, []) for concept in ids],
            list(map(ancestors, ids)),
        ]
        batches.append(pa.record_batch(columns, schema=CONCEPTS))
    return pa.Table.from_batches(batches, CONCEPTS)


def _least_ancestors(parents: Parents) -> dict[str, int]:
    """For each concept, those on its longest way up, with any cycles on it. This takes no time, unlike listing all."""
    from scipy.sparse import coo_matrix, csgraph  # slow to import

    numbers: dict[str, int] = {}
    pairs = [numbers.setdefault(end, len(numbers)) for child in parents for up in parents[child] for end in (child, up)]
    if not pairs:
        return {}
    ends = np.reshape(pairs, (-1, 2))
    graph = coo_matrix((np.ones(len(ends)), ends.T), (len(numbers), len(numbers)))
    cycles = csgraph.connected_components(graph, connection="strong")[1]  # a concept on none is one of its own
    above = defaultdict(list)
    for lower, upper in cycles[ends].tolist():
        if lower != upper:
            above[lower].append(upper)
    heights = np.bincount(cycles).tolist()
    for cycle in TopologicalSorter(above).static_order():
        heights[cycle] += max((heights[upper] for upper in above.get(cycle, ())), default=0)
    return {concept: heights[cycle] - 1 for concept, cycle in zip(numbers, cycles.tolist(), strict=True)}


def _too_many_ancestors(path: Location, concept: str, count: int) -> InputError:
    return InputError(
        f"{path}: its concepts have over {MAX_ANCESTORS:,} ancestors in all, which is the limit; "
        f"{quote(concept)} has {count:,} or more. Check the parents for a long chain or cycle."
    )
