"""A semantic network in the neutral form that every format is converted to."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.network.hierarchy import concept_ids
from senselib.storage import Location
from senselib.text.labels import OTHER_LABELS
from senselib.text.tokens import key_of

SENSES = pa.schema(
    {
        "sense_id": pa.string(),
        "lemma": pa.string(),
        "pos": pa.string(),
        "concept_id": pa.string(),
        "gloss": pa.string(),
        "count": pa.int64(),
        "rank": pa.int32(),
        "exact": pa.bool_(),  # matches only as written
        "hidden": pa.bool_(),  # matched in text, but not shown or expanded to
        "other_labels": OTHER_LABELS,
        "scope": pa.string(),  # "narrow" or "related", for a hidden label that is no exact synonym
    }
)
INDUCED_ID = re.compile(r"#t\d+$")  # how the id of a sense from the topic method ends
# An edge makes `target` a neighbour of `source`. Both are row numbers in the senses.
EDGES = pa.schema({"source": pa.int32(), "target": pa.int32(), "weight": pa.float32(), "relation": pa.string()})
ILLUSTRATIONS = pa.schema({"concept_id": pa.string(), "text": pa.string()})  # a wordnet's example sentences
_ROWS_AT_ONCE = 65_536


@dataclass
class Network:
    files: list[Location]
    warnings: list[str]
    language: str | None
    senses: pa.Table
    edges: Callable[[], Iterator[pa.RecordBatch]]  # each call reads them anew
    read_concepts: Callable[[], pa.Table]
    illustrations: pa.Table = field(default_factory=ILLUSTRATIONS.empty_table)
    obsolete_ids: frozenset[str] = frozenset()  # of the concepts that were left out as obsolete

    @cached_property
    def concepts(self) -> pa.Table:
        """A row for each concept that has a sense, as `hierarchy.CONCEPTS`."""
        return self.read_concepts()

    @cached_property
    def keys(self) -> pa.ChunkedArray:
        """The key of each sense's lemma. Arrow holds millions of strings in a tenth of what Python would take."""
        batches = self.senses.select(["lemma"]).to_batches(_ROWS_AT_ONCE)
        lemmas = (batch["lemma"].dictionary_encode() for batch in batches)
        keys = (pa.array(map(key_of, each.dictionary.to_pylist()), pa.string()).take(each.indices) for each in lemmas)
        return pa.chunked_array(keys, pa.string())

    def is_ambiguous(self) -> bool:
        """Whether any key has several concepts."""
        rows = pc.sort_indices(self.keys)
        keys, concepts = self.keys.take(rows), concept_ids(self.senses).take(rows)
        differs = pc.and_(pc.equal(keys[1:], keys[:-1]), pc.not_equal(concepts[1:], concepts[:-1]))
        return pc.any(differs, min_count=0).as_py()

    @cached_property
    def lemma_sizes(self) -> Counter[str]:
        """The number of senses under each lemma's key. A wordnet's spellings of one concept count once."""
        senses = dict.fromkeys(zip(self.keys.to_pylist(), concept_ids(self.senses).to_pylist(), strict=True))
        return Counter(key for key, _ in senses)


def network_warnings(network: Network) -> list[str]:
    """Reasons why the papers' methods alone would make nothing of this network."""
    warnings = []
    if not network.is_ambiguous():
        warnings.append(
            "No lemma of the network has more than one sense, so each sense will only get its word's vector. "
            "List an ambiguous term once for each meaning."
        )
    if not any(map(len, network.edges())):
        warnings.append("The network has no edges, so no neighbours tell the senses of a lemma apart. Add relations.")
    return warnings
