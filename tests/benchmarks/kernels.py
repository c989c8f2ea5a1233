"""The small kernels beside their libraries, on real inputs and one thread."""

import numpy as np
import pyarrow.compute as pc
from gensim.models import LdaModel
from pyspark.ml.clustering import LDA
from pyspark.ml.linalg import SparseVector
from scipy import sparse
from scipy.optimize import minimize
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from senselib.maths import lda
from senselib.maths.closed_form import gram_of
from senselib.maths.gmm import components
from senselib.maths.mix import exact_mix
from senselib.maths.vectors import offsets_of
from senselib.pipeline.corpus.vocabulary import PASSAGES, joined
from senselib.pipeline.runtime.session import start_spark
from senselib.pipeline.topics.lda import load_topic_model
from senselib.store.parquet import read_here
from tests.benchmarks import inputs
from tests.benchmarks.measure import call, versus


def _passages(size, count=None):
    weights, rows = load_topic_model(inputs.stage(size, "lda"))
    (batch,) = (
        read_here(inputs.stage(size, "vocabulary") / "passages", PASSAGES)
        .sort_by("key")[:count]
        .combine_chunks()
        .to_batches()
    )
    return weights, rows[joined(batch, "tokens")], batch


def _counts(words, offsets, vocabulary):
    known = words >= 0
    matrix = sparse.csr_matrix(
        (np.ones(known.sum(), "f4"), words[known], offsets_of(known)[offsets]), (len(offsets) - 1, vocabulary)
    )
    matrix.sum_duplicates()
    return matrix


def lda_fit():
    """Ours beside MLlib's online LDA, by the perplexity of every other word of held-out documents."""
    weights, words, batch = _passages("small")
    offsets = offsets_of(batch["size"].to_numpy())
    train = _counts(words, offsets, len(weights))[200:]

    def perplexity(topics):
        seen, held = (np.where(np.arange(len(words)) % 2 == half, words, -1) for half in (0, 1))
        mixes = lda.posteriors(np.ascontiguousarray(topics, "f4"), seen, offsets[:200], offsets[1:201])
        test = _counts(held, offsets, len(weights))[:200].tocoo()
        return round(
            float(np.exp(-np.average(np.log((mixes[test.row] * topics[test.col]).sum(axis=1)), weights=test.data)))
        )

    ours, seconds = call(lda.fit, train.indices, train.data, train.indptr, len(weights), 20, 0)
    frame = start_spark().createDataFrame(
        [(SparseVector(len(weights), row.indices, row.data),) for row in train], ["features"]
    )
    model, theirs = call(
        LDA(k=20, maxIter=60, subsamplingRate=256 / train.shape[0], learningOffset=2, seed=0).fit, frame.cache()
    )
    topics = model.topicsMatrix().toArray()
    yield {"perplexity": perplexity(ours), "baseline_perplexity": perplexity(topics / topics.sum(axis=0))} | versus(
        seconds, theirs
    )


@threadpool_limits.wrap(1)
def sentence_topics():
    """Both sides have the same topics, and the sentences as word numbers."""
    weights, words, batch = _passages("full", 400)
    offsets = offsets_of(joined(batch, "lengths"))
    model = LdaModel(num_topics=weights.shape[1], id2word={row: str(row) for row in range(len(weights))})
    model.expElogbeta = np.ascontiguousarray(weights.T)
    bags = [
        list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in _counts(words, offsets, len(weights))
    ]
    lda.posteriors(weights, words, offsets[:1], offsets[1:2])
    ours, seconds = call(lda.posteriors, weights, words, offsets[:-1], offsets[1:])
    (gamma, _), theirs = call(model.inference, bags)
    agree = np.mean((ours.argmax(axis=1) == gamma.argmax(axis=1))[ours.any(axis=1)])
    return [{"sentences": len(bags), "same_top_topic": round(float(agree), 3)} | versus(seconds, theirs)]


@threadpool_limits.wrap(1)
def gmm():
    """Ours tries up to five components for each word; scikit-learn fits two."""
    model = inputs.model("full")
    table = model.tables.read("topic_vectors", where=pc.field("word").isin(model.space.words[:20_000:20])).sort_by(
        "word"
    )
    sizes = pc.value_counts(table["word"]).field("counts").to_numpy()
    points, offsets, spreads = model.tables.vectors(table), offsets_of(sizes), np.full(len(sizes), 0.025)
    components(points, offsets[:2], spreads, 5)
    _, ours = call(components, points, offsets, spreads, 5)
    words = [word.astype(float) for word in np.split(points, offsets[1:-1]) if len(word) > 1]
    _, theirs = call(list, map(GaussianMixture(2, covariance_type="spherical", random_state=0).fit, words))
    return [{"words": len(words)} | versus(ours, theirs)]


@threadpool_limits.wrap(1)
def mix():
    """Every tenth ambiguous lemma of WordNet, with its real centroids and degrees."""
    model = inputs.model("full")
    senses = model.tables.read("profiles", ["sense_id", "lemma", "centroid"])
    centroids, senses = (
        model.tables.vectors(senses, "centroid").astype(float),
        senses.drop_columns("centroid").to_pandas(),
    )
    degrees = (
        senses["sense_id"]
        .map(model.tables.read("edges", ["source"])["source"].to_pandas().value_counts())
        .fillna(1)
        .to_numpy()
    )
    problems = [
        (gram_of(centroids[rows], model.space.vectors[row]), degrees[rows].astype(float))
        for lemma, rows in senses.groupby("lemma").indices.items()
        if len(rows) > 1 and (row := model.space.index.row_of_key(lemma)) >= 0
    ][::10]

    def loss(p, gram, weights):
        return p @ gram @ p / (p**2 / weights).sum()

    def slsqp(gram, weights):
        simplex = {"bounds": [(0, 1)] * len(gram), "constraints": {"type": "eq", "fun": lambda p: p.sum() - 1}}
        return minimize(loss, np.full(len(gram), 1 / len(gram)), (gram, weights), "SLSQP", **simplex).x

    exact_mix(*problems[0])
    (ours, seconds), (theirs, their_seconds) = (
        call(list, map(search, *zip(*problems, strict=True))) for search in (exact_mix, slsqp)
    )
    gaps = np.array(
        [loss(a, *problem) - loss(b, *problem) for a, b, problem in zip(ours, theirs, problems, strict=True)]
    )
    return [
        {"lemmas": len(gaps), "higher_loss": int((gaps > 1e-9).sum()), "lower_loss": int((gaps < -1e-6).sum())}
        | versus(seconds, their_seconds)
    ]
