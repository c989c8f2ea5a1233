"""A semantic network as tables: its senses, edges and concepts."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from senselib.plan.lemmas import NAMED_SENSES, named_senses
from senselib.readers import Network
from senselib.readers.network.neutral import EDGES, ILLUSTRATIONS
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import parquet_files, read_batches, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_EDGES_AT_ONCE = 1 << 18


def import_network(out: Location, network: Network) -> Summary:
    """`links` are the edges between row numbers, and `edges` the same between sense ids."""
    relations: Counter[str | None] = Counter()
    loops = 0

    def links() -> Iterator[pa.RecordBatch]:
        nonlocal loops
        for batch in network.edges():
            relations.update({row["values"]: row["counts"] for row in pc.value_counts(batch["relation"]).to_pylist()})
            loops += pc.sum(pc.equal(batch["source"], batch["target"]), min_count=0).as_py()
            yield from (batch.slice(start, _EDGES_AT_ONCE) for start in range(0, len(batch), _EDGES_AT_ONCE))

    write_here(out / "links", EDGES, links())
    ids = network.senses["sense_id"].combine_chunks()
    edges = (
        {end: ids.take(batch[end]) for end in ("source", "target")} | {n: batch[n] for n in ("weight", "relation")}
        for batch in stream_links(out)
    )
    write_here(out / "edges", TABLES["edges"], edges)
    write_here(out / "named", NAMED_SENSES, [named_senses(network)])
    write_here(out / "concepts", TABLES["concepts"], [network.concepts])
    write_here(out / "illustrated", ILLUSTRATIONS, [network.illustrations])
    return {
        "senses": len(network.senses),
        "concepts": len(network.concepts),
        "illustrations": len(network.illustrations),
        "edges": relations.total(),
        "self_loops": loops,
        "relations": {name: count for name, count in relations.items() if name},
        "warnings": network.warnings,
    }


def stream_links(network: Stage | Location) -> Iterator[pa.Table]:
    for name in parquet_files(network / "links"):
        yield from read_batches(network / "links" / name)
