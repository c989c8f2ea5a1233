"""The stages of the topic method."""

from typing import NamedTuple

from senselib.errors import InputError
from senselib.link.linker import LinkerSettings
from senselib.maths.induction import Splitting
from senselib.pipeline.corpus.steps import BuildPlan, ReadCorpus, Space
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.network.labels import LABEL_TABLES
from senselib.pipeline.topics.align import align_topics
from senselib.pipeline.topics.assign import assign_sentences
from senselib.pipeline.topics.describe import describe_topics
from senselib.pipeline.topics.gmm import smooth_words
from senselib.pipeline.topics.induce import induce_senses
from senselib.pipeline.topics.lda import fit_topics
from senselib.pipeline.topics.train import train_topics
from senselib.pipeline.topics.words import gather_word_uses
from senselib.plan.refusals import too_few_for_topics
from senselib.store.work import Stage, Work


class Topics(NamedTuple):
    corpus: ReadCorpus
    model: Stage
    assigned: Stage


class Induced(NamedTuple):
    vocabulary: Stage
    aligned: Stage
    smoothed: Stage
    described: Stage
    counted: Stage | None = None  # each word's uses with their topics, in the buckets of `smoothed`


def find_topics(work: Work, plan: BuildPlan, corpus: ReadCorpus | None, previous: Stage | None = None) -> Topics | None:
    topics, labelled = plan.settings.topics, bool(plan.options.topic_column)
    if not (corpus and topics.count):
        return None
    documents, passages, tokens = (corpus.sentences[name] for name in ("documents", "passages", "tokens"))
    if not labelled and (problem := too_few_for_topics(documents, passages, tokens, topics.count, topics.min_tokens)):
        raise InputError(problem)
    model = work.run(
        "lda",
        fit_topics,
        vocabulary=corpus.vocabulary,
        count=None if labelled else topics.count,
        sample_tokens=topics.sample_tokens,
        seed=plan.settings.seed,
        **({"previous": previous} if previous else {}),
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
    return Topics(corpus, model, assigned)


def topic_method(
    work: Work,
    plan: BuildPlan,
    found: Topics | None,
    space: Space,
    sample: Stage | None,
    keys: Stage | None,
    encoder: Stage | None,
    earlier: Stage | None,
) -> Induced | None:
    """`earlier` has the senses of a previous model in the same space."""
    if not found:
        return None
    (corpus, model, assigned), settings, topics = found, plan.settings, plan.settings.topics
    vocabulary = corpus.vocabulary
    unaligned = work.run(
        "topic_word2vec",
        train_topics,
        vocabulary=vocabulary,
        assigned=assigned,
        warm_start=space.trained,
        settings=corpus.word2vec,
        min_count=topics.min_count,
        max_size_ratio=topics.max_size_ratio,
        seed=settings.seed,
    )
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
    smoothed = work.run(
        "gmm",
        smooth_words,
        vocabulary=vocabulary,
        aligned=aligned,
        dimensions=settings.word2vec.dimensions,
        settings=settings.gmm,
        partitions=settings.partitions,
        language=settings.text.language if sample else None,
    )
    described = work.run_here(
        "topics", describe_topics, vocabulary=vocabulary, model=model, assigned=assigned, aligned=aligned
    )
    if not sample:
        return Induced(vocabulary, aligned, smoothed, described)
    tables = {"words": space.words, "topics": described, "topic_model": described} | (
        dict.fromkeys(LABEL_TABLES, keys) if keys else {}
    )
    uses = sample_words(work, plan, sample, vocabulary, tables, smoothed, encoder)
    induced = work.run(
        "induce",
        induce_senses,
        vocabulary=vocabulary,
        words=space.words,
        aligned=aligned,
        smoothed=smoothed,
        uses=uses,
        earlier=earlier,
        most=settings.gmm.max_components,
        splitting=Splitting().for_corpus(corpus.sentences["passages"], corpus.sentences["tokens"]),
    )
    return Induced(vocabulary, aligned, induced, described, induced)


def sample_words(
    work: Work,
    plan: BuildPlan,
    sample: Stage,
    vocabulary: Stage,
    tables: dict[str, Stage],
    smoothed: Stage | None = None,
    encoder: Stage | None = None,
) -> Stage:
    settings = plan.settings
    needed = LinkerSettings(
        settings.text, encoder_window=settings.encoder.window, has_topic_column=bool(plan.options.topic_column)
    )
    return work.run(
        "word_uses",
        gather_word_uses,
        sample=sample,
        vocabulary=vocabulary,
        smoothed=smoothed if encoder else None,
        staged=StagedLinker(tables, needed, encoder=encoder),
        most=settings.learning.uses,
        sentences=settings.encoder.uses if encoder else 0,
        store_text=settings.induction.store_text,
        seed=settings.seed,
    )
