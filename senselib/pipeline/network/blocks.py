"""The network cut into blocks of lemmas, once: each block's vectors, its edges, and who needs its senses."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.maths.profiles import bags, rarity, word_shares
from senselib.maths.sweep import Block
from senselib.maths.vectors import unit
from senselib.model.arrays import pack, unpack
from senselib.model.schema import TABLES
from senselib.pipeline.corpus.words import read_vectors
from senselib.pipeline.network.load import LEMMAS, load_analyzer
from senselib.pipeline.runtime.tables import Batches, map_batches, read, write
from senselib.pipeline.work import Facts, Stage
from senselib.readers.network.neutral import EDGES
from senselib.settings import TextSettings
from senselib.storage import Location
from senselib.stored.tables import read_here
from senselib.text.analyzer import Analyzer
from senselib.text.matching import WordIndex, token_rows

_GLOSS_WORDS = 150_000  # glosses are read with the most frequent words only, which bounds a task's memory

_NODES = pa.schema(
    {
        "bucket": pa.int32(),
        "index": pa.int32(),
        "first": pa.bool_(),
        "count": pa.float64(),
        "word": pa.binary(),
        "gloss": pa.binary(),
    }
)
LINKS = pa.schema({"source": pa.int32(), "target": pa.int32(), "weight": pa.float32()})
ROUTES = pa.schema({"target": pa.int32(), "receiver": pa.int32()})


def cut_blocks(
    spark: SparkSession,
    out: Location,
    network: Stage,
    lemmas: Stage,
    words: Stage,
    keys: Stage | None,
    text: TextSettings,
    relation_weights: Mapping[str, float],
    use_counts: bool,
    soft: bool,
) -> Facts:
    """`keys` is given when glosses are to have vectors."""
    senses, blocks = read(spark, lemmas / "lemmas", LEMMAS), len(lemmas["block_starts"])
    write(_nodes(spark, senses, words, keys, text, use_counts), out / "nodes", "bucket")

    edges = read(spark, network / "edges", EDGES)
    factors = F.create_map(*(F.lit(item) for pair in relation_weights.items() for item in pair))
    factor = F.coalesce(F.try_element_at(factors, F.col("relation")), F.lit(1.0)) if relation_weights else F.lit(1.0)
    links = edges.withColumn("weight", (F.col("weight") * factor).cast("float")).where(
        "weight > 0 and source != target"
    )
    mixed = F.when(F.col("word_id") >= 0, F.col("lemma"))  # only a lemma with a vector has a mix
    for end, block in (("source", "bucket"), ("target", "sender")):
        places = senses.select("row", "index", "bucket", mixed).toDF(end, "at", block, f"{end}_lemma")
        links = links.join(places, end).drop(end).withColumnRenamed("at", end)
    if not soft:
        # The search holds neighbours still. A sense that leans on its lemma's heaviest would take its place each sweep.
        links = links.where("coalesce(source_lemma != target_lemma, true)")
    links = links.select("bucket", "sender", *LINKS.names)
    write(links.repartition("bucket") if blocks > 1 else links, out / "links", "bucket")
    if blocks > 1:
        links = read(spark, out / "links", pa.schema([*LINKS, ("sender", pa.int32()), ("bucket", pa.int32())]))
        routes = links.select("sender", "target", F.col("bucket").alias("receiver"))
        write(routes.repartition("sender").distinct(), out / "routes", "sender")
    return {"blocks": blocks, "block_starts": lemmas["block_starts"], "dimensions": words["dimensions"]}


def _nodes(
    spark: SparkSession, senses: DataFrame, words: Stage, keys: Stage | None, text: TextSettings, use_counts: bool
) -> DataFrame:
    def embed(batches: Batches) -> Iterator[dict]:
        for batch in batches:
            glosses = batch["gloss"].dictionary_encode()  # synonyms share theirs
            vectors = []
            if keys and len(glosses.dictionary):
                vectors = pack(_gloss_vectors(glosses.dictionary.to_pylist(), load_analyzer(keys, text), words))
            yield {name: batch[name] for name in ("bucket", "index", "first", "count")} | {
                "word": _packed(batch["vector"]),
                "gloss": pa.array(vectors, pa.binary()).take(glosses.indices)
                if vectors
                else pa.nulls(len(batch), pa.binary()),
            }

    # Sense order only breaks ties between counts, which is all that it says in a lexicon that has both.
    count = F.coalesce("count", F.lit(0)) + F.coalesce(0.5 / F.col("rank"), F.lit(0)) if use_counts else F.lit(0.0)
    vectors = read(spark, words / "words", TABLES["words"]).select(F.col("word_id").alias("wanted"), "vector")
    wanted = senses.withColumns(
        {"wanted": F.when(F.col("first") & (F.col("word_id") >= 0), F.col("word_id")), "count": count}
    )
    found = wanted.where("wanted is not null").join(vectors, "wanted")
    nodes = found.unionByName(wanted.where("wanted is null"), allowMissingColumns=True)
    return map_batches(nodes.select("bucket", "index", "first", "count", "gloss", "vector"), embed, _NODES)


def _packed(vectors: pa.ListArray) -> pa.Array:
    offsets = pc.multiply(vectors.offsets, pa.scalar(4, pa.int32()))
    buffers = [None, offsets.buffers()[1], vectors.values.buffers()[1] or pa.py_buffer(b"")]
    return pa.Array.from_buffers(pa.binary(), len(vectors), buffers)


def _gloss_vectors(glosses: list[str], analyzer: Analyzer, words: Stage) -> np.ndarray:
    index, weights, vectors = _gloss_words(words)
    tokens = analyzer.tokens(glosses)
    return unit(bags(token_rows(tokens, analyzer, index), tokens.offsets, weights) @ vectors)


@lru_cache(1)
def _gloss_words(words: Stage) -> tuple[WordIndex, np.ndarray, np.ndarray]:
    table = read_here(words / "words", TABLES["words"], ["word", "count"])[:_GLOSS_WORDS]
    counts = None if table["count"].null_count else table["count"].to_numpy()
    vectors = unit(read_vectors(words, np.arange(len(table))))
    return WordIndex(table["word"].to_pylist()), rarity(word_shares(counts, len(table))), vectors


def load_block(blocks: Stage, bucket: int) -> Block:
    _gloss_words.cache_clear()  # this worker needs the room
    nodes = read_here(blocks / f"nodes/bucket={bucket}", _NODES).sort_by("index")
    first, width = nodes["first"].to_numpy(), blocks["dimensions"]
    lemmas, glosses = unpack(nodes["word"].filter(first), width), unpack(nodes["gloss"], width)
    offsets = np.append(np.flatnonzero(first), len(first))
    return Block(offsets, lemmas, glosses, nodes["count"].to_numpy(), blocks["block_starts"][bucket])


def load_links(blocks: Stage, bucket: int) -> dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each block that this one has neighbours in: own senses, their neighbours' indexes, and the weights."""
    table = read_here(blocks / f"links/bucket={bucket}", LINKS)
    source, target, weight = (table[name].to_numpy() for name in LINKS.names)
    sender = np.searchsorted(blocks["block_starts"], target, "right") - 1
    order = np.lexsort((weight, target, source, sender))
    senders, starts = np.unique(sender[order], return_index=True)
    own = source - np.int32(blocks["block_starts"][bucket])
    parts = np.split(order, starts)[1:]
    return {int(number): (own[part], target[part], weight[part]) for number, part in zip(senders, parts, strict=True)}
