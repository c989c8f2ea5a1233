"""What each block of lemmas needs for its sweeps, worked out once: its vectors, its edges, and who needs its senses."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from scipy import sparse

from senselib.maths.profiles import bags, rarity, word_shares
from senselib.maths.sweep import Block, Edges
from senselib.maths.vectors import unit
from senselib.pipeline.corpus.analysis import Analysis, load_analyzer
from senselib.pipeline.corpus.words import read_vectors
from senselib.pipeline.network.lemmas import PLACES, read_lemmas
from senselib.pipeline.network.load import stream_links
from senselib.pipeline.runtime.tables import Batches, map_batches, read, run_on_groups, run_tasks
from senselib.readers.network.neutral import EDGES
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import Columns, part, read_file, read_here, read_matrix, to_table, write_file
from senselib.store.schema import TABLES
from senselib.store.work import Stage
from senselib.text.batches import Part
from senselib.text.word_index import WordIndex
from senselib.vectors.analyzer import WordRows

_GLOSS_WORDS = 150_000  # glosses are read with the most frequent words only, which bounds a task's memory
_GLOSSES_AT_ONCE = 8192
_PHRASE_TO_GLOSS = 0.7  # not fitted: a term's own words say a little less than its definition

_NODES = pa.schema({"first": pa.bool_(), "count": pa.float64(), "gloss": pa.binary()})
_LEMMA_VECTORS = pa.schema({"vector": pa.binary()})
# The source is in the block `receiver`, and needs the vector of the target, which is in the block `sender`.
_LINKS = pa.schema(dict.fromkeys(("receiver", "sender", "source", "target"), pa.int32()) | {"weight": pa.float32()})
_ROUTES = pa.schema({"receiver": pa.int32(), "target": pa.int32()})


def cut_blocks(
    spark: SparkSession,
    out: Location,
    network: Stage,
    lemmas: Stage,
    words: Stage,
    glosses: Analysis | None,
    relation_weights: Mapping[str, float],
    use_counts: bool,
    soft: bool,
    wordnet: bool,
) -> Summary:
    """Without `glosses`, they get no vectors."""
    blocks = len(lemmas["block_starts"])

    def renumber(edges: Iterable[Columns]) -> Iterator[dict]:
        places = read_here(lemmas / "places", PLACES).combine_chunks()
        return (_links(batch, places, lemmas["block_starts"], relation_weights, soft) for batch in edges)

    def cut(block: int, links: Iterable[Columns]) -> None:
        table = pa.concat_tables([_LINKS.empty_table(), *(to_table(batch, _LINKS) for batch in links)])
        order = np.lexsort([table[name].to_numpy() for name in ("weight", "target", "source", "sender")])
        write_file(part(out / "links", block), _LINKS, [table.take(order)])
        _write_nodes(out, block, read_lemmas(lemmas, block), words, glosses, use_counts, wordnet)

    def route(sender: int, routes: Batches) -> None:
        write_file(part(out / "routes", sender), _ROUTES, routes)

    if blocks == 1:
        run_tasks(spark, 1, lambda block: cut(block, renumber(stream_links(network))))
    else:
        run_on_groups(map_batches(read(spark, network / "links", EDGES), renumber, _LINKS), "receiver", blocks, cut)
        routes = read(spark, out / "links", _LINKS).select("sender", *_ROUTES.names).distinct()
        run_on_groups(routes, "sender", blocks, route, *_ROUTES.names)
    return {"blocks": blocks, "block_starts": lemmas["block_starts"], "dimensions": words["dimensions"]}


def _links(
    edges: Columns, places: pa.Table, block_starts: list[int], relation_weights: Mapping[str, float], soft: bool
) -> dict:
    source, target, weight = (np.asarray(edges[name]) for name in ("source", "target", "weight"))
    relation = pc.index_in(edges["relation"], pa.array(relation_weights, pa.string())).fill_null(-1)
    weight = (weight * np.array([*relation_weights.values(), 1.0])[np.asarray(relation)]).astype(np.float32)
    index, word = (places[name].to_numpy() for name in PLACES.names)
    kept = (weight > 0) & (source != target)
    if not soft:
        # The search holds neighbours still. A sense that leans on its lemma's heaviest would take its place each sweep.
        kept &= (word[source] < 0) | (word[source] != word[target])
    source, target = index[source[kept]], index[target[kept]]
    receiver, sender = (np.searchsorted(block_starts, end, "right") - 1 for end in (source, target))
    return {"receiver": receiver, "sender": sender, "source": source, "target": target, "weight": weight[kept]}


def _write_nodes(
    out: Location, block: int, senses: pa.Table, words: Stage, glosses: Analysis | None, use_counts: bool, wordnet: bool
) -> None:
    first = senses["first"].to_numpy()
    vectors = read_vectors(words, senses["word_id"].to_numpy()[first])
    write_file(part(out / "vectors", block), _LEMMA_VECTORS, [{"vector": vectors}])

    def nodes(senses: pa.RecordBatch) -> dict:
        counts = np.zeros(len(senses))
        if use_counts:
            # Sense order only breaks ties between counts, which is all that it says in a lexicon that has both.
            ranks = senses["rank"].fill_null(0).to_numpy()
            counts = senses["count"].fill_null(0).to_numpy() + np.where(ranks > 0, 0.5 / np.maximum(ranks, 1), 0)
        vectors = _gloss_vectors(senses, glosses, words, wordnet) if glosses else None
        return {"first": senses["first"], "count": counts, "gloss": vectors}

    write_file(part(out / "nodes", block), _NODES, map(nodes, senses.to_batches(_GLOSSES_AT_ONCE)))


def _gloss_vectors(senses: pa.RecordBatch, analysis: Analysis, words: Stage, wordnet: bool) -> np.ndarray:
    analyzer, (index, weights, vectors) = load_analyzer(analysis), _gloss_words(words)
    rows = WordRows(analyzer, index)

    def bagged(texts: pa.Array) -> sparse.csr_matrix:
        distinct = texts.fill_null("").dictionary_encode()  # synonyms share their gloss
        tokens = analyzer.tokens([Part(row, 0, text) for row, text in enumerate(distinct.dictionary.to_pylist())])
        return bags(rows.of(tokens)[0], tokens.offsets, weights)[distinct.indices.to_numpy()]

    glosses = bagged(senses["gloss"])
    if wordnet:
        return unit(glosses @ vectors)
    # "A bus is a ..." would fit every use of the word, and none could be refused.
    glosses.data *= glosses.indices != np.repeat(senses["word_id"].to_numpy(), np.diff(glosses.indptr))
    # Most of a taxonomy's terms are phrases with no vector of their own. Commas keep their words apart.
    phrases = pc.if_else(pc.match_substring(senses["key"], "_"), pc.replace_substring(senses["key"], "_", ", "), "")
    return unit(unit(glosses @ vectors) + np.float32(_PHRASE_TO_GLOSS) * unit(bagged(phrases) @ vectors))


@lru_cache(1)
def _gloss_words(words: Stage) -> tuple[WordIndex, np.ndarray, np.ndarray]:
    table = read_here(words / "words", TABLES["words"], ["word", "count"])[:_GLOSS_WORDS]
    counts = None if table["count"].null_count else table["count"].to_numpy()
    vectors = unit(read_vectors(words, np.arange(len(table))))
    return WordIndex(table["word"].to_pylist()), rarity(word_shares(counts, len(table))), vectors


def load_block(blocks: Stage, number: int) -> Block:
    _gloss_words.cache_clear()  # this worker needs the room
    file, width = part(blocks / "nodes", number), blocks["dimensions"]
    nodes = read_file(file, ["first", "count"])
    return Block(
        offsets=np.append(np.flatnonzero(nodes["first"].to_numpy()), len(nodes)),
        lemmas=read_matrix(part(blocks / "vectors", number), "vector", width),
        glosses=read_matrix(file, "gloss", width),
        counts=nodes["count"].to_numpy(),
        start=blocks["block_starts"][number],
    )


def load_links(blocks: Stage, number: int) -> dict[int, Edges]:
    """For each block that this one has neighbours in: own senses, their neighbours' indexes, and the weights."""
    table = read_file(part(blocks / "links", number))
    sender, source, target, weight = (table[name].to_numpy() for name in ("sender", "source", "target", "weight"))
    source = source - np.int32(blocks["block_starts"][number])
    senders, starts = np.unique(sender, return_index=True)
    edges = zip(*(np.split(column, starts)[1:] for column in (source, target, weight)), strict=True)
    return dict(zip(senders.tolist(), edges, strict=True))


def load_routes(blocks: Stage, sender: int) -> dict[int, np.ndarray]:
    """For each block that has neighbours in this one: which of its senses those are, in order."""
    table = read_file(part(blocks / "routes", sender))
    receivers, starts = np.unique(table["receiver"].to_numpy(), return_index=True)
    own = table["target"].to_numpy() - blocks["block_starts"][sender]
    return dict(zip(receivers.tolist(), np.split(own, starts)[1:], strict=True))
