"""A semantic network in the neutral form that every format is converted to."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from senselib.storage import Location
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
    }
)
# An edge makes `target` a neighbour of `source`. Both are row numbers in the senses.
EDGES = pa.schema({"source": pa.int32(), "target": pa.int32(), "weight": pa.float32(), "relation": pa.string()})


@dataclass
class Network:
    files: list[Location]
    warnings: list[str]
    language: str | None
    senses: pa.Table
    edges: Callable[[], Iterator[pa.RecordBatch]]  # each call reads them anew

    @cached_property
    def lemma_keys(self) -> dict[str, str]:
        """The key of each lemma as written."""
        return {lemma: key_of(lemma) for lemma in self.senses["lemma"].unique().to_pylist()}

    @cached_property
    def lemma_sizes(self) -> Counter[str]:
        """The number of senses under each lemma's key."""
        return Counter(map(self.lemma_keys.__getitem__, self.senses["lemma"].to_pylist()))


def network_warnings(network: Network) -> list[str]:
    """Reasons why a build on this network would be pointless."""
    warnings = []
    if max(network.lemma_sizes.values()) < 2:
        warnings.append(
            "No lemma of the network has more than one sense, so each sense will only get its word's vector. "
            "List an ambiguous term once for each meaning."
        )
    if not any(map(len, network.edges())):
        warnings.append("The network has no edges, so no neighbours tell the senses of a lemma apart. Add relations.")
    return warnings
