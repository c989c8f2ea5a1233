"""The word2vec kernel beside gensim and MLlib, and what sharding costs in quality."""

import numpy as np
from gensim.models import Word2Vec
from pyspark.ml.feature import Word2Vec as MLlibWord2Vec

from senselib.maths.word2vec import Sampling, initial_weights
from senselib.pipeline.corpus.trainers import spooled, train_kernel
from senselib.pipeline.corpus.vocabulary import PASSAGES, read_counts, read_vocabulary
from senselib.pipeline.corpus.word2vec import train_global, trained_weights
from senselib.pipeline.runtime.session import start_spark
from senselib.settings import Word2VecSettings
from senselib.storage import Location
from senselib.store.parquet import read_here
from senselib.store.work import Stage
from tests.benchmarks import inputs
from tests.benchmarks.measure import call, versus


def _small_corpus():
    vocabulary = inputs.stage("small", "vocabulary")
    words = read_vocabulary(vocabulary).to_numpy(zero_copy_only=False)
    passages = read_here(vocabulary / "passages", PASSAGES).sort_by("key").to_batches()
    text = inputs.fresh("text") / "sentences.txt"
    text.parent.mkdir()
    with spooled(iter(passages), len(words)) as spool, open(text, "w") as lines:
        for tokens, offsets in spool:
            lines.writelines(" ".join(sentence) + "\n" for sentence in np.split(words[tokens], offsets[1:-1]))
    return words, read_counts(vocabulary), passages, text


def _ours(words, counts, passages, settings):
    weights, sampling = (
        initial_weights(len(words), settings.dimensions, 0),
        Sampling.from_counts(counts, settings.sample),
    )
    with spooled(iter(passages), len(words)) as spool:
        _, seconds = call(train_kernel, weights, spool, sampling, settings, (0,), settings.epochs)
    return inputs.word_similarity(words, weights[0]), seconds


def speed():
    """One thread each, equal settings, training time only."""
    words, counts, passages, text = _small_corpus()
    for algorithm in ("cbow", "skipgram"):
        settings = Word2VecSettings(algorithm=algorithm, epochs=3)
        score, ours = _ours(words, counts, passages, settings)
        model = Word2Vec(
            vector_size=300, sg=algorithm == "skipgram", sample=settings.sample, alpha=settings.learning_rate, workers=1
        )
        model.build_vocab_from_freq(dict(zip(words, counts.tolist(), strict=True)))
        _, theirs = call(model.train, corpus_file=str(text), total_words=int(counts.sum()), epochs=settings.epochs)
        theirs_score = inputs.word_similarity(model.wv.index_to_key, model.wv.vectors)
        yield {"algorithm": algorithm, "wordsim": score, "baseline_wordsim": theirs_score} | versus(ours, theirs)


def mllib():
    """One epoch of skip-gram on one partition, without subsampling, which MLlib lacks."""
    words, counts, passages, text = _small_corpus()
    _, ours = _ours(words, counts, passages, Word2VecSettings(epochs=1, sample=0, learning_rate=0.025))
    sentences = start_spark().read.text(str(text)).sample(0.25, 0).selectExpr("split(value, ' ') as words").cache()
    share = sentences.selectExpr("sum(size(words))").first()[0] / counts.sum()
    _, theirs = call(MLlibWord2Vec(vectorSize=300, inputCol="words", seed=0).fit, sentences)
    yield {"share_of_tokens": round(share, 3)} | versus(ours * share, theirs)


def shards():
    """The real stage on 20M tokens, at 96 dimensions."""
    least = [
        "topics.count=2",
        "word2vec.epochs=1",
        "word2vec.dimensions=8",
        "learning.uses=0",
    ]  # only its words are used
    model, _ = inputs.kept("medium-words", "--corpus", inputs.corpus("medium"), *(f"--set={each}" for each in least))
    vocabulary = inputs.stage_of(model.folder.location, "vocabulary")
    for count in (1, 32):
        out = Location.of(inputs.fresh("shards"))
        facts, seconds = call(
            train_global, start_spark(), out, vocabulary, Word2VecSettings(shards=count, dimensions=96), 0
        )
        vectors = trained_weights(Stage(out, facts)).load()[0]
        score = inputs.word_similarity(read_vocabulary(vocabulary).to_pylist(), vectors)
        yield {"shards": count, "wordsim": score, "seconds": round(seconds)}
