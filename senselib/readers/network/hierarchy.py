"""A network's concepts, each with its parents and ancestors."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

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
        "ancestors": pa.list_(pa.string()),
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
    total = 0

    def ancestors(concept: str) -> list[str]:
        nonlocal total
        if concept not in parents:
            return []
        total += len(found := _above(concept, parents))
        if total > MAX_ANCESTORS:
            raise InputError(
                f"{path}: its concepts have over {MAX_ANCESTORS:,} ancestors in all, which is the limit; "
                f"{quote(concept)} has {len(found):,}. Check the parents for a long chain or cycle."
            )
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
