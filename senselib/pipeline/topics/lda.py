"""The topics of a corpus, from LDA or from the user's own column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from scipy import sparse

from senselib.errors import InputError
from senselib.maths import lda
from senselib.maths.vectors import offsets_of
from senselib.pipeline.corpus.vocabulary import drawn, joined, read_passages, read_vocabulary
from senselib.pipeline.runtime.tables import Batches, run_on_all
from senselib.plan.refusals import unusable_labels
from senselib.readers.corpus.survey import label_problems
from senselib.settings import MOST_TOPICS
from senselib.storage import Location
from senselib.store.arrays import to_matrix
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here, write_here
from senselib.store.schema import TABLES, VECTOR
from senselib.store.work import Stage

_LDA_WORDS = 50_000
_TOPIC_MODEL = pa.schema({"word_id": pa.int32(), "weights": VECTOR})


def fit_topics(
    spark: SparkSession,
    out: Location,
    vocabulary: Stage,
    count: int | None,
    sample_tokens: int,
    seed: int,
    previous: Stage | None = None,
) -> Summary:
    """p(word | topic) from a sample of bounded size: by LDA with `count` topics, or else by the passages' labels.

    The `previous` model's topics keep their numbers. So does a label that no passage has any more.
    """
    passages, labels, sizes = read_passages(spark, vocabulary), [], {}
    share: Column = F.lit(sample_tokens / vocabulary["tokens"])
    if count is None:
        sizes = _label_sizes(passages)
        labels = list(dict.fromkeys([*(previous["labels"] if previous else ()), *sorted(sizes)]))
        shares = [F.lit(item) for label in sizes for item in (label, sample_tokens / len(sizes) / sizes[label])]
        share = F.try_element_at(F.create_map(*shares), F.col("label"))

    def fit(batches: Batches) -> bool:
        rows, names = [], []
        for batch in batches:
            rows.append(_word_counts(batch, vocabulary["words"]))
            names += batch["label"].to_pylist()
        if len(names) < (count or 1):
            return False
        documents = sparse.vstack(rows, format="csr")
        words = _telling_words(documents)
        documents = documents[:, words]
        if count:
            known = _known_topics(previous, read_vocabulary(vocabulary).take(words), count) if previous else None
            weights = lda.fit(documents.indices, documents.data, documents.indptr, len(words), count, seed, known)
        else:
            weights = lda.from_labels(documents, pc.index_in(names, pa.array(labels)).to_numpy(), len(labels))
        write_here(out / "model", _TOPIC_MODEL, [{"word_id": words, "weights": weights}])
        return True

    if not run_on_all(passages.where(drawn(seed, "lda") < share), fit, "key"):
        raise InputError(
            f"A sample of at most {sample_tokens} tokens has fewer documents than there are topics. Give more text, "
            "lower topics.count, or raise topics.sample_tokens."
        )
    return {"topics": count or len(labels), "labels": labels, "words": vocabulary["words"]}


def _known_topics(previous: Stage, words: pa.Array, count: int) -> np.ndarray:
    """The uses (words, count) that the previous model expects, with zeros for the words and topics that it lacks."""
    table, topics = read_here(previous / "topic_model", TABLES["topic_model"]), np.array(previous["kept"])
    uses = to_matrix(table["weights"], len(topics)) * np.array(previous["tokens"], np.float32)
    rows = pc.index_in(words, table["word"].combine_chunks()).fill_null(-1).to_numpy()
    known = np.zeros((len(words), count), np.float32)
    known[np.ix_(rows >= 0, topics[topics < count])] = uses[np.ix_(rows[rows >= 0], topics < count)]
    return known


def _label_sizes(passages: DataFrame) -> dict[str, int]:
    sizes = passages.where("label is not null").groupBy("label").sum("size").limit(MOST_TOPICS + 1).collect()
    if problem := unusable_labels(len(sizes)) or "\n".join(label_problems(label for label, _ in sizes)):
        raise InputError(problem)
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
