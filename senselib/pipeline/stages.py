"""The order of a build's stages, and which settings each one sees.

corpus ─ sentences ─ vocabulary ─┬─ word2vec ─ words ◄─ or vectors
                                 └─ lda ─ assign ─ topic_word2vec ─ align ─ gmm ─┬─ join ─ topic_senses
network ─ lemmas ─ blocks ─ profiles ─ sweeps ───────────────────────────────────┴─ network_senses
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from senselib.model.schema import TABLES
from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.corpus.sentences import analyse
from senselib.pipeline.corpus.vocabulary import number_words
from senselib.pipeline.corpus.word2vec import ONE_SHARD_TOKENS, train_global
from senselib.pipeline.corpus.words import import_vectors, words_of_corpus
from senselib.pipeline.network.blocks import cut_blocks
from senselib.pipeline.network.lemmas import match_lemmas
from senselib.pipeline.network.load import import_keys, import_network
from senselib.pipeline.network.profiles import find_profiles
from senselib.pipeline.network.sweeps import run_sweeps
from senselib.pipeline.senses.join import join_methods
from senselib.pipeline.senses.tables import publish_induced, publish_network
from senselib.pipeline.topics.align import align_topics
from senselib.pipeline.topics.assign import assign_sentences
from senselib.pipeline.topics.describe import describe_topics
from senselib.pipeline.topics.gmm import smooth_words
from senselib.pipeline.topics.lda import fit_topics
from senselib.pipeline.topics.train import train_topics
from senselib.plan import Plan
from senselib.plan.lemmas import named_senses
from senselib.plan.refusals import TooLittleText, too_few_for_topics
from senselib.storage import Location
from senselib.stored.fingerprints import fingerprint_table
from senselib.stored.work import Input, Stage, Work
from senselib.text.analyzer import analyzer_keys

# Raise a stage's number when it gives other results or files for the same arguments. Those after it then run again.
REVISIONS = {
    "network": 1,
    "keys": 1,
    "vectors": 1,
    "sentences": 1,
    "vocabulary": 1,
    "lemmas": 1,
    "word2vec": 1,
    "words": 1,
    "lda": 1,
    "assign": 1,
    "topic_word2vec": 1,
    "align": 1,
    "gmm": 1,
    "topics": 1,
    "blocks": 1,
    "profiles": 1,
    "sweeps": 1,
    "network_senses": 1,
    "join": 1,
    "topic_senses": 1,
}

BuildPlan = Plan[Documents]
A, B = TypeVar("A"), TypeVar("B")


class Built(NamedTuple):
    words: Stage
    tables: dict[str, list[Location]]  # the folders of each table of the model


class _Network(NamedTuple):
    loaded: Stage
    keys: Stage


class _Corpus(NamedTuple):
    sentences: Stage
    vocabulary: Stage


class _Space(NamedTuple):
    words: Stage
    trained: Stage | None  # the weights that the topics start from, if they do
    trained_words: Stage | None


class _Topics(NamedTuple):
    vocabulary: Stage
    model: Stage
    assigned: Stage


class _Induced(NamedTuple):
    vocabulary: Stage
    aligned: Stage
    smoothed: Stage
    described: Stage


class _Solved(NamedTuple):
    lemmas: Stage
    swept: Stage
    published: Stage


def run_stages(work: Work, plan: BuildPlan) -> Built:
    """A step gives None if the build lacks its input. Those that can refuse an input come before the slow ones."""
    network = _load_network(work, plan)
    given = _load_vectors(work, plan)
    lemmas = _match_lemmas(work, plan, network, given)
    corpus = _read_corpus(work, plan, network)
    lemmas = lemmas or _match_lemmas(work, plan, network, corpus.vocabulary if corpus else None)

    # Most stages of a small corpus are one task, which leaves a core for the other branch.
    both = work.side_by_side if corpus and corpus.vocabulary["tokens"] < ONE_SHARD_TOKENS else _in_turn
    topics, space = both(partial(_find_topics, work, plan, corpus), partial(_word_space, work, plan, corpus, given))
    induced, solved = both(
        partial(_topic_method, work, plan, topics, space), partial(_network_method, work, plan, network, lemmas, space)
    )

    tables = {"words": [space.words], "senses": []}
    if network and solved:
        tables |= {"keys": [network.keys], "edges": [network.loaded], "concepts": [network.loaded]}
        tables |= {"senses": [solved.published], "profiles": [solved.published]}
    if induced:
        joined = _join(work, space, induced, solved) if solved else None
        tables["senses"].append(work.run("topic_senses", publish_induced, smoothed=induced.smoothed, joined=joined))
        tables |= {"topics": [induced.described], "topic_model": [induced.described]}
        tables |= {"alignments": [induced.aligned], "topic_vectors": [induced.smoothed]}
        if joined:
            tables["topic_mixes"] = [joined]
    return Built(space.words, {table: [stage / table for stage in stages] for table, stages in tables.items()})


def _in_turn(first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    return first(), second()


def _load_network(work: Work, plan: BuildPlan) -> _Network | None:
    if not plan.network:
        return None
    source = Input(plan.network, plan.inputs["network"]["fingerprint"])
    loaded = work.run_here("network", import_network, network=source)
    keys = analyzer_keys(named_senses(plan.network)).select(TABLES["keys"].names)
    return _Network(loaded, work.run_here("keys", import_keys, keys=Input(keys, fingerprint_table(keys))))


def _load_vectors(work: Work, plan: BuildPlan) -> Stage | None:
    if not plan.vectors:
        return None
    source = Input(plan.vectors, plan.inputs["vectors"]["fingerprint"])
    return work.run_here("vectors", import_vectors, vectors=source, normalise=plan.settings.network.normalise)


def _match_lemmas(work: Work, plan: BuildPlan, network: _Network | None, words: Stage | None) -> Stage | None:
    if not (network and words):
        return None
    return work.run_here(
        "lemmas",
        match_lemmas,
        network=network.loaded,
        words=words,
        dimensions=plan.settings.word2vec.dimensions,
        partitions=plan.settings.partitions,
        given=plan.vectors is not None,
    )


def _read_corpus(work: Work, plan: BuildPlan, network: _Network | None) -> _Corpus | None:
    if not plan.corpus:
        return None
    for warning in plan.corpus.warnings:
        work.warn(warning)
    text, word2vec = plan.settings.text, plan.settings.word2vec
    keys = network.keys if network and (text.lemmatise or text.multiwords) else None
    source = Input(plan.corpus, plan.inputs["corpus"]["fingerprint"])
    sentences = work.run("sentences", analyse, corpus=source, analysis=Analysis(keys, text))
    vocabulary = work.run(
        "vocabulary",
        number_words,
        sentences=sentences,
        min_count=word2vec.min_count,
        max_words=word2vec.max_words,
        rare_words_will_do=plan.rare_words_will_do,
    )
    return _Corpus(sentences, vocabulary)


def _word_space(work: Work, plan: BuildPlan, corpus: _Corpus | None, given: Stage | None) -> _Space:
    settings = plan.settings
    warm_start = settings.topics.count and settings.topics.warm_start
    if given and not (corpus and warm_start):
        return _Space(given, None, None)
    assert corpus, "a build has vectors or a corpus"
    vocabulary, word2vec = corpus.vocabulary, settings.word2vec
    trained = work.run("word2vec", train_global, vocabulary=vocabulary, settings=word2vec, seed=settings.seed)
    words = work.run_here("words", words_of_corpus, vocabulary=vocabulary, word2vec=trained, centre=word2vec.centre)
    return _Space(given or words, trained, words) if warm_start else _Space(words, None, None)


def _skip_topics(work: Work, plan: BuildPlan, reason: TooLittleText) -> None:
    if not plan.topics_are_optional:
        raise reason
    work.warn(f"The model has the network's senses only. {reason} topics.count=0 asks for just that.")


def _find_topics(work: Work, plan: BuildPlan, corpus: _Corpus | None) -> _Topics | None:
    topics, labelled = plan.settings.topics, bool(plan.options.topic_column)
    if not (corpus and topics.count):
        return None
    documents, passages, tokens = (corpus.sentences[name] for name in ("documents", "passages", "tokens"))
    try:
        if not labelled and (
            problem := too_few_for_topics(documents, passages, tokens, topics.count, topics.min_tokens)
        ):
            raise TooLittleText(problem)
        model = work.run(
            "lda",
            fit_topics,
            vocabulary=corpus.vocabulary,
            count=None if labelled else topics.count,
            sample_tokens=topics.sample_tokens,
            seed=plan.settings.seed,
        )
        assigned = work.run(
            "assign",
            assign_sentences,
            vocabulary=corpus.vocabulary,
            model=model,
            threshold=topics.threshold,
            min_tokens=topics.min_tokens,
            document_prior=topics.document_prior,
        )
    except TooLittleText as reason:
        _skip_topics(work, plan, reason)
        return None
    return _Topics(corpus.vocabulary, model, assigned)


def _topic_method(work: Work, plan: BuildPlan, found: _Topics | None, space: _Space) -> _Induced | None:
    if not found:
        return None
    (vocabulary, model, assigned), settings, topics = found, plan.settings, plan.settings.topics
    unaligned = work.run(
        "topic_word2vec",
        train_topics,
        vocabulary=vocabulary,
        assigned=assigned,
        warm_start=space.trained,
        settings=settings.word2vec,
        min_count=topics.min_count,
        max_size_ratio=topics.max_size_ratio,
        seed=settings.seed,
    )
    try:
        aligned = work.run(
            "align",
            align_topics,
            vocabulary=vocabulary,
            words=space.words,
            warm_start=space.trained_words,
            assigned=assigned,
            unaligned=unaligned,
            anchors=topics.anchors,
            anchor_choice=topics.anchor_choice,
            shrink=topics.shrink,
            seed=settings.seed,
        )
    except TooLittleText as reason:
        _skip_topics(work, plan, reason)
        return None
    smoothed = work.run(
        "gmm",
        smooth_words,
        vocabulary=vocabulary,
        aligned=aligned,
        dimensions=settings.word2vec.dimensions,
        settings=settings.gmm,
        partitions=settings.partitions,
    )
    described = work.run_here(
        "topics", describe_topics, vocabulary=vocabulary, model=model, assigned=assigned, aligned=aligned
    )
    return _Induced(vocabulary, aligned, smoothed, described)


def _network_method(
    work: Work, plan: BuildPlan, network: _Network | None, lemmas: Stage | None, space: _Space
) -> _Solved | None:
    if not (network and lemmas):
        return None
    settings, soft = plan.settings.network, plan.settings.network.mix == "soft"
    blocks = work.run(
        "blocks",
        cut_blocks,
        network=network.loaded,
        lemmas=lemmas,
        words=space.words,
        glosses=Analysis(network.keys, plan.settings.text) if settings.gloss_weight else None,
        relation_weights=settings.relation_weights,
        use_counts=settings.use_counts,
        soft=soft,
    )
    profiles = work.run("profiles", find_profiles, blocks=blocks) if soft else None
    swept = work.run(
        "sweeps",
        run_sweeps,
        blocks=blocks,
        profiles=profiles,
        gloss_weight=settings.gloss_weight,
        max_sweeps=settings.max_sweeps,
        tolerance=settings.tolerance,
    )
    published = work.run("network_senses", publish_network, lemmas=lemmas, swept=swept, dimensions=blocks["dimensions"])
    return _Solved(lemmas, swept, published)


def _join(work: Work, space: _Space, induced: _Induced, solved: _Solved) -> Stage:
    return work.run(
        "join",
        join_methods,
        vocabulary=induced.vocabulary,
        words=space.words,
        lemmas=solved.lemmas,
        swept=solved.swept,
        aligned=induced.aligned,
        smoothed=induced.smoothed,
    )
