"""A network's size, and how many of its lemmas have a word vector."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.check.wording import SHOWN, Result
from senselib.plan import refusals
from senselib.plan.lemmas import match_words
from senselib.readers import Network
from senselib.readers.problems import some


def check_network(network: Network, result: Result) -> Result:
    edges, connected = 0, np.zeros(len(network.senses), bool)
    for batch in network.edges():
        source, target, weight = (batch[name].to_numpy() for name in ("source", "target", "weight"))
        connected[source[(source != target) & (weight > 0)]] = True
        edges += len(batch)
    result["warnings"] += network.warnings
    alone = np.flatnonzero(~connected)
    return {
        "language": network.language,
        "senses": len(network.senses),
        "lemmas": len(network.lemma_sizes),
        "ambiguous_lemmas": sum(size > 1 for size in network.lemma_sizes.values()),
        "edges": edges,
        "senses_without_neighbours": len(alone),
        "examples_without_neighbours": network.senses["sense_id"].take(alone[:5]).to_pylist(),
    }


def check_coverage(network: Network, senses: pa.Table, words: pa.Array, given: bool, result: Result) -> Result:
    sizes = network.lemma_sizes
    found = set(senses["key"].filter(match_words(senses, words)[1] >= 0).unique().to_pylist())
    totals = senses.group_by("key").aggregate([("count", "sum", pc.ScalarAggregateOptions(min_count=0))])
    uses = dict(zip(totals["key"].to_pylist(), totals["count_sum"].to_pylist(), strict=True))
    # The lexicon's own counts say which misses are common; failing those, a common word has many senses.
    misses = sorted(sizes.keys() - found, key=lambda key: (-uses[key], -sizes[key], key))[:SHOWN]
    ambiguous = [key for key, size in sizes.items() if size > 1]
    covered = len(found.intersection(ambiguous))
    if not found:
        result["problems" if given else "warnings"].append(
            refusals.no_lemma_has_a_vector(senses["written"], words, given)
        )
    elif ambiguous and not covered:
        result["warnings"].append(f"No ambiguous lemma has a vector: {some(ambiguous)}. Use text that mentions them.")
    return {
        "lemmas_with_vector": len(found),
        "share": len(found) / len(sizes),
        "ambiguous_lemmas": len(ambiguous),
        "ambiguous_lemmas_with_vector": covered,
        "common_misses": misses,
        "estimated": not given and result["corpus"]["estimated"],
    }
