"""The stages from a corpus, or given vectors, to the model's words."""

from typing import NamedTuple

from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.corpus.sentences import analyse
from senselib.pipeline.corpus.vocabulary import number_words
from senselib.pipeline.corpus.word2vec import train_global
from senselib.pipeline.corpus.words import import_vectors, words_of_corpus
from senselib.plan import Plan
from senselib.settings import Word2VecSettings
from senselib.store.work import Input, Stage, Work

BuildPlan = Plan[Documents]


class ReadCorpus(NamedTuple):
    sentences: Stage
    vocabulary: Stage
    word2vec: Word2VecSettings  # as suits its size


class Space(NamedTuple):
    words: Stage
    trained: Stage | None  # the weights that the topics start from, if they do
    trained_words: Stage | None


def load_vectors(work: Work, plan: BuildPlan) -> Stage | None:
    if not plan.vectors:
        return None
    source = Input(plan.vectors, plan.inputs["vectors"]["fingerprint"])
    return work.run_here("vectors", import_vectors, vectors=source, normalise=plan.settings.network.normalise)


def read_corpus(work: Work, plan: BuildPlan, keys: Stage | None) -> ReadCorpus | None:
    if not plan.corpus:
        return None
    for warning in plan.corpus.warnings:
        work.warn(warning)
    text = plan.settings.text
    keys = keys if text.lemmatise or text.multiwords else None
    source = Input(plan.corpus, plan.inputs["corpus"]["fingerprint"])
    sentences = work.run("sentences", analyse, corpus=source, analysis=Analysis(keys, text))
    word2vec = plan.settings.word2vec.for_corpus(sentences["tokens"])
    vocabulary = work.run(
        "vocabulary",
        number_words,
        sentences=sentences,
        min_count=word2vec.min_count,
        max_words=word2vec.max_words,
        rare_words_will_do=plan.rare_words_will_do,
    )
    return ReadCorpus(sentences, vocabulary, word2vec)


def word_space(work: Work, plan: BuildPlan, corpus: ReadCorpus | None, given: Stage | None) -> Space:
    settings = plan.settings
    warm_start = settings.topics.count and settings.topics.warm_start
    if given and not (corpus and warm_start):
        return Space(given, None, None)
    assert corpus, "a build has vectors or a corpus"
    vocabulary, word2vec = corpus.vocabulary, corpus.word2vec
    trained = work.run("word2vec", train_global, vocabulary=vocabulary, settings=word2vec, seed=settings.seed)
    words = work.run_here("words", words_of_corpus, vocabulary=vocabulary, word2vec=trained, centre=word2vec.centre)
    return Space(given or words, trained, words) if warm_start else Space(words, None, None)
