"""The topics of a corpus, from LDA or from the user's own column, and the sentences of each."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from scipy import sparse

from senselib.errors import InputError
from senselib.maths import lda
from senselib.maths.vectors import offsets_of
from senselib.model.arrays import to_lists, to_matrix
from senselib.model.schema import TABLES, VECTOR
from senselib.pipeline.corpus.sentences import drawn, joined, read_passages, read_vocabulary
from senselib.pipeline.runtime.tables import Batches, map_batches, read, write
from senselib.pipeline.work import Facts, Stage
from senselib.settings import MOST_TOPICS
from senselib.storage import Location
from senselib.stored.tables import read_here, write_here

_LDA_WORDS = 50_000
_TOP_WORDS = 20

_TOPIC_MODEL = pa.schema({"word_id": pa.int32(), "weights": VECTOR})
TOPIC_SENTENCES = pa.schema(
    {"topic": pa.int32(), "key": pa.int64(), "tokens": pa.binary(), "lengths": pa.binary(), "size": pa.int32()}
)


def check_corpus_size(sentences: Stage, count: int, min_tokens: int) -> None:
    if sentences["passages"] < count or sentences["tokens"] < count * min_tokens:
        raise InputError(
            f"The corpus is too small for {count} topics: it has {sentences['documents']} documents and "
            f"{sentences['tokens']} tokens, and each topic needs a document and {min_tokens} tokens "
            "(topics.min_tokens). Give more text, or lower topics.count."
        )


def fit_topics(
    spark: SparkSession, out: Location, vocabulary: Stage, count: int | None, sample_tokens: int, seed: int
) -> Facts:
    """p(word | topic) from a sample of bounded size: by LDA with `count` topics, or else by the passages' labels."""
    passages, labels = read_passages(spark, vocabulary), []
    share: Column = F.lit(sample_tokens / vocabulary["tokens"])
    if count is None:
        sizes = _label_sizes(passages)
        labels = sorted(sizes)
        shares = [F.lit(item) for label in labels for item in (label, sample_tokens / len(labels) / sizes[label])]
        share = F.try_element_at(F.create_map(*shares), F.col("label"))

    def fit(batches: Batches) -> Iterator[dict]:
        rows, names = [], []
        for batch in batches:
            rows.append(_word_counts(batch, vocabulary["words"]))
            names += batch["label"].to_pylist()
        if len(names) < (count or 1):
            raise InputError(f"A sample of {sample_tokens} tokens has too few documents. Raise topics.sample_tokens.")
        documents = sparse.vstack(rows, format="csr")
        words = _telling_words(documents)
        documents = documents[:, words]
        if count:
            weights = lda.fit(documents.indices, documents.data, documents.indptr, len(words), count, seed)
        else:
            weights = lda.from_labels(documents, np.searchsorted(labels, names), len(labels))
        yield {"word_id": words, "weights": to_lists(weights)}

    sample = passages.where(drawn(seed, "lda") < share).repartition(1).sortWithinPartitions("key")
    write(map_batches(sample, fit, _TOPIC_MODEL), out / "model")
    return {"topics": count or len(labels), "labels": labels, "words": vocabulary["words"]}


def _label_sizes(passages: DataFrame) -> dict[str, int]:
    sizes = passages.where("label is not null").groupBy("label").sum("size").limit(MOST_TOPICS + 1).collect()
    if not 2 <= len(sizes) <= MOST_TOPICS:
        found = len(sizes) if len(sizes) < 2 else f"over {MOST_TOPICS}"
        raise InputError(f"--topic-column needs 2 to {MOST_TOPICS} different values, and has {found}. Name another.")
    return dict(sizes)


def _word_counts(batch: pa.RecordBatch, words: int) -> sparse.csr_matrix:
    tokens = joined(batch, "tokens")
    counts = sparse.csr_matrix(
        (np.ones(len(tokens), np.float32), tokens, offsets_of(batch["size"].to_numpy())), (len(batch), words)
    )
    counts.sum_duplicates()
    return counts


def _telling_words(documents: sparse.csr_matrix) -> np.ndarray:
    """Words that can tell topics apart: neither the commonest, nor in nearly every document, nor in one only."""
    rows, words = documents.shape
    spread = np.bincount(documents.indices, minlength=words)
    telling = (spread > 1) & (spread <= 0.7 * rows) & (np.arange(words) >= min(200, words // 100))
    return np.flatnonzero(telling if telling.sum() >= 10 else spread)[:_LDA_WORDS]


def load_topic_model(model: Stage) -> tuple[np.ndarray, np.ndarray]:
    """p(word | topic) (L, K), and the row of each word of the vocabulary in it, or -1."""
    table = read_here(model / "model", _TOPIC_MODEL)
    rows = np.full(model["words"], -1)
    rows[table["word_id"].to_numpy()] = np.arange(len(table))
    return to_matrix(table["weights"], model["topics"]), rows


def assign_sentences(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    model: Stage,
    threshold: float,
    min_tokens: int,
    document_prior: bool,
) -> Facts:
    """A sentence joins every topic with a posterior over the threshold, or else the topic that its label names."""
    numbers = {label: number for number, label in enumerate(model["labels"])}

    def assign(batches: Batches) -> Iterator[dict]:
        weights, rows = load_topic_model(model)
        for batch in batches:
            found: dict[str, list] = {name: [] for name in TOPIC_SENTENCES.names}
            for passage in batch.to_pylist():
                tokens, lengths = (np.frombuffer(passage[name], np.int32) for name in ("tokens", "lengths"))
                if passage["label"] in numbers:
                    joins = np.tile(np.arange(model["topics"]) == numbers[passage["label"]], (len(lengths), 1))
                else:
                    joins = (
                        lda.sentence_posteriors(weights, rows[tokens], offsets_of(lengths), document_prior) > threshold
                    )
                for topic in np.flatnonzero(joins.any(axis=0)).tolist():
                    chosen = tokens[np.repeat(joins[:, topic], lengths)]
                    row = topic, passage["key"], chosen.tobytes(), lengths[joins[:, topic]].tobytes(), len(chosen)
                    for values, value in zip(found.values(), row, strict=True):
                        values.append(value)
            yield found

    write(map_batches(read_passages(spark, vocabulary), assign, TOPIC_SENTENCES), out / "sentences")
    totals = read(spark, out / "sentences", TOPIC_SENTENCES).groupBy("topic").sum("size").collect()
    sizes = np.zeros(model["topics"], np.int64)
    for topic, size in totals:
        sizes[topic] = size
    kept = np.flatnonzero(sizes >= min_tokens).tolist()
    if len(kept) < 2:
        raise InputError(
            f"The corpus is too small for {len(sizes)} topics: {len(kept)} of them have {min_tokens} tokens "
            "(topics.min_tokens). Give more text, or lower topics.count."
        )
    names = model["labels"] or range(len(sizes))
    warnings = [
        f"Topic {names[topic]} is dropped: it has {size} tokens, and topics.min_tokens is {min_tokens}."
        for topic, size in enumerate(sizes)
        if topic not in kept
    ]
    return {"kept": kept, "sizes": sizes.tolist(), "warnings": warnings}


def describe_topics(
    _: SparkSession, out: Location, vocabulary: Stage, model: Stage, assigned: Stage, aligned: Stage
) -> Facts:
    """The `topics` and `topic_model` tables, for the topics that were aligned."""
    weights, rows = load_topic_model(model)
    words, kept = read_vocabulary(vocabulary).to_numpy(zero_copy_only=False)[rows >= 0], aligned["kept"]
    # Relevance (Sievert and Shirley 2014): frequent in the topic, and more so than elsewhere.
    relevance = np.log(weights + 1e-12) - 0.5 * np.log(weights.mean(axis=1, keepdims=True) + 1e-12)
    top_words = [words[np.argsort(-relevance[:, topic], kind="stable")[:_TOP_WORDS]].tolist() for topic in kept]
    names = [
        model["labels"][t] if model["labels"] else " ".join(top[:3]) for t, top in zip(kept, top_words, strict=True)
    ]
    tokens = [assigned["sizes"][topic] for topic in kept]
    write_here(
        out / "topics", TABLES["topics"], [{"topic": kept, "name": names, "top_words": top_words, "tokens": tokens}]
    )
    write_here(out / "topic_model", TABLES["topic_model"], [{"word": words, "weights": to_lists(weights[:, kept])}])
    return {"topics": len(kept), "from_column": bool(model["labels"])}
