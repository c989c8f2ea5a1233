"""A semantic network as tables: its senses and edges, the analyzer's keys, and its lemmas matched to words."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.errors import InputError
from senselib.model.schema import TABLES
from senselib.pipeline.work import Facts, Stage
from senselib.readers import Network, network_warnings
from senselib.readers.network.neutral import EDGES, SENSES
from senselib.settings import TextSettings
from senselib.storage import Location
from senselib.stored.tables import read_here, write_here
from senselib.text.analyzer import Analyzer
from senselib.text.matching import WordIndex

_ONE_BLOCK_FLOATS = 72_000_000  # senses x dimensions that one task sweeps in up to 3 GB
_BLOCK_FLOATS = 24_000_000
_EXAMPLES = 5

_SENSES = pa.schema(
    [*SENSES.set(1, pa.field("written", pa.string())), ("key", pa.string()), ("capitalised", pa.bool_())]
)
LEMMAS = pa.schema(
    [
        *_SENSES,
        ("row", pa.int32()),  # as the edges number it
        ("index", pa.int32()),  # in the order of lemmas; a block is a range of these
        ("bucket", pa.int32()),
        ("lemma", pa.string()),
        ("first", pa.bool_()),  # of its lemma
        ("word_id", pa.int32()),
    ]
)


def sense_keys(network: Network) -> pa.Table:
    """The network's senses, with the key that the analyzer looks each up by."""
    lemmas = network.senses["lemma"].combine_chunks().dictionary_encode()
    written = lemmas.dictionary.to_pylist()
    senses = network.senses.rename_columns({"lemma": "written"})
    senses = senses.append_column(
        "key", pa.array(map(network.lemma_keys.get, written), pa.string()).take(lemmas.indices)
    )
    return senses.append_column(
        "capitalised", pa.array([lemma[:1].isupper() for lemma in written]).take(lemmas.indices)
    )


def import_network(_: SparkSession, out: Location, given: tuple[Network, pa.Table]) -> Facts:
    network, senses = given
    counts: dict[str | None, int] = {}
    loops = 0

    def edges() -> Iterator[dict]:
        nonlocal loops
        for batch in network.edges():
            for entry in pc.value_counts(batch["relation"]).to_pylist():
                counts[entry["values"]] = counts.get(entry["values"], 0) + entry["counts"]
            loops += pc.sum(pc.equal(batch["source"], batch["target"]), min_count=0).as_py()
            yield {name: batch[name] for name in EDGES.names}

    write_here(out / "edges", EDGES, edges())
    write_here(out / "senses", _SENSES, [{name: senses[name] for name in _SENSES.names}])
    return {
        "senses": len(senses),
        "edges": sum(counts.values()),
        "self_loops": loops,
        "relations": {name: count for name, count in counts.items() if name},
        "warnings": [*network.warnings, *network_warnings(network)],
    }


def analyzer_keys(senses: pa.Table) -> pa.Table:
    keys = senses.group_by("key").aggregate([("capitalised", "all")]).rename_columns({"capitalised_all": "name"})
    return keys.sort_by("key").combine_chunks()


def import_keys(_: SparkSession, out: Location, keys: pa.Table) -> Facts:
    """A stage of its own, so that editing edges or glosses does not analyse the corpus again."""
    write_here(out / "keys", TABLES["keys"], [{"key": keys["key"], "name": keys["name"]}])
    return {"keys": len(keys)}


def load_analyzer(keys: Stage | None, settings: TextSettings) -> Analyzer:
    return _load_analyzer(keys and keys / "keys", settings)


@lru_cache(1)  # a worker keeps it, and what it has learnt of the corpus's tokens, from task to task
def _load_analyzer(keys: Location | None, settings: TextSettings) -> Analyzer:
    table = read_here(keys, TABLES["keys"]) if keys else TABLES["keys"].empty_table()
    return Analyzer.from_keys(table, settings.language, settings.lemmatise, settings.multiwords)


def match_lemmas(
    _: SparkSession, out: Location, network: Stage, listed: Stage, dimensions: int, partitions: int
) -> Facts:
    """Group the senses into lemmas, one for each word vector, and cut the lemmas into blocks."""
    senses = read_here(network / "senses", _SENSES)
    words = read_here(listed / listed["table"], pa.schema({"word": pa.string()}))["word"].combine_chunks()
    word_ids = _find_words(senses, words.to_pylist())
    matched = words.take(pa.array(word_ids, mask=word_ids < 0))
    cased = not pc.utf8_lower(words).equals(words)
    lemmas = pc.coalesce(matched, senses["written" if cased else "key"])

    order = pc.sort_indices(
        pa.table([lemmas, senses["sense_id"]], ["a", "b"]), [("a", "ascending"), ("b", "ascending")]
    )
    lemmas, word_ids = lemmas.take(order).combine_chunks(), word_ids[order]
    first = np.diff(lemmas.dictionary_encode().indices.to_numpy(), prepend=-1) != 0
    starts, size = np.flatnonzero(first), len(first) * dimensions
    wanted = partitions or (1 if size <= _ONE_BLOCK_FLOATS else -(-size // _BLOCK_FLOATS))
    bounds = np.unique(starts[np.searchsorted(starts, np.arange(wanted) * len(first) / wanted, "right") - 1])
    columns = {name: senses[name].take(order) for name in _SENSES.names} | {
        "row": order,
        "index": np.arange(len(first)),
        "bucket": np.searchsorted(bounds, np.arange(len(first)), "right") - 1,
        "lemma": lemmas,
        "first": first,
        "word_id": word_ids,
    }
    write_here(out / "lemmas", LEMMAS, [columns])
    ambiguous, has_vector = np.diff(starts, append=len(first)) > 1, word_ids[starts] >= 0
    return {
        "senses": len(first),
        "lemmas": len(starts),
        "lemmas_with_vector": int(has_vector.sum()),
        "ambiguous_lemmas": int(ambiguous.sum()),
        "ambiguous_lemmas_with_vector": int((ambiguous & has_vector).sum()),
        "block_starts": bounds.tolist(),
    }


def _find_words(senses: pa.Table, words: list[str]) -> np.ndarray:
    pairs = senses.select(["written", "pos"]).to_pandas().fillna("")
    pair, distinct = pd.MultiIndex.from_frame(pairs).factorize()
    index = WordIndex(words)
    word_ids = np.array([index.find(lemma, pos) for lemma, pos in distinct], np.int32)[pair]
    if word_ids.max() < 0:
        lemmas = pairs["written"].unique()[:_EXAMPLES]
        raise InputError(
            f"No lemma of the network has a vector. The network has {', '.join(map(repr, lemmas))}; the vectors have "
            f"{', '.join(map(repr, words[:_EXAMPLES]))}. Give a network and vectors, or a corpus, in one language."
        )
    return word_ids
