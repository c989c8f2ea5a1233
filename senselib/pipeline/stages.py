"""The order of a build's stages, and which settings each one sees."""

import difflib
import hashlib

import pyarrow as pa

from senselib.errors import InputError
from senselib.pipeline.corpus.documents import read_corpus
from senselib.pipeline.corpus.sentences import analyse, number_words
from senselib.pipeline.corpus.word2vec import train_global
from senselib.pipeline.corpus.words import import_vectors, words_of_corpus
from senselib.pipeline.inputs import Inputs
from senselib.pipeline.network import load as lexicon
from senselib.pipeline.network.blocks import cut_blocks
from senselib.pipeline.network.sweeps import run_sweeps
from senselib.pipeline.runtime.progress import log
from senselib.pipeline.senses.join import join_methods
from senselib.pipeline.senses.tables import publish_network
from senselib.pipeline.topics.align import align_topics
from senselib.pipeline.topics.gmm import publish_senses, smooth_words
from senselib.pipeline.topics.lda import assign_sentences, check_corpus_size, describe_topics, fit_topics
from senselib.pipeline.topics.train import train_topics
from senselib.pipeline.work import Facts, Stage, Work
from senselib.readers import Corpus
from senselib.settings import Settings
from senselib.storage import Location


def run_stages(work: Work, inputs: Inputs, prints: dict[str, Facts], settings: Settings) -> dict[str, list[Location]]:
    """The folders of each table of the model. Stages that can refuse an input come before those that take long."""
    network = keys = words = vocabulary = lemmas = None
    word2vec = settings.word2vec
    tables: dict[str, list[Location]] = {}
    if inputs.network:
        senses = lexicon.sense_keys(inputs.network)
        network = work.run("network", lexicon.import_network, (inputs.network, senses), source=prints["network"])
        _check_relations(network, settings)
        table = lexicon.analyzer_keys(senses)
        keys = work.run("keys", lexicon.import_keys, table, source=_hash_table(table))
    if inputs.vectors:
        words = work.run(
            "vectors", import_vectors, inputs.vectors, settings.network.normalise, source=prints["vectors"]
        )
        if network:
            lemmas = work.run("lemmas", lexicon.match_lemmas, network, words, word2vec.dimensions, settings.partitions)
    if inputs.corpus is not None:
        vocabulary = _read_corpus(work, inputs, prints["corpus"], keys, settings)
        if network and not lemmas:
            lemmas = work.run(
                "lemmas", lexicon.match_lemmas, network, vocabulary, word2vec.dimensions, settings.partitions
            )
        words, tables = _topic_method(work, vocabulary, words, bool(inputs.options.topic_column), settings)
    assert words
    tables["words"], tables["senses"] = [words / "words"], []
    if network and lemmas and keys:
        published = _network_method(work, network, keys, lemmas, words, settings)
        tables |= {name: [published / name] for name in ("senses", "profiles", "edges")} | {"keys": [keys / "keys"]}
    if vocabulary:
        smoothed, joined = work.stages["gmm"], None
        if network:
            both = (work.stages[name] for name in ("lemmas", "sweeps", "align", "gmm"))
            joined = work.run("join", join_methods, words, *both)
            tables["topic_mixes"] = [joined / "topic_mixes"]
        tables["senses"].append(work.run("topic_senses", publish_senses, smoothed, joined) / "senses")
    return tables


def _read_corpus(work: Work, inputs: Inputs, source: Facts, keys: Stage | None, settings: Settings) -> Stage:
    corpus, text, word2vec = inputs.corpus, settings.text, settings.word2vec
    for warning in corpus.warnings if isinstance(corpus, Corpus) else ():
        log.warning(warning)
    documents = read_corpus(work.spark, corpus) if isinstance(corpus, Corpus) else corpus
    sentences = work.run(
        "sentences", analyse, documents, keys if text.lemmatise or text.multiwords else None, text, source=source
    )
    if not inputs.options.topic_column:
        check_corpus_size(sentences, settings.topics.count, settings.topics.min_tokens)
    return work.run("vocabulary", number_words, sentences, word2vec.min_count, word2vec.max_words)


def _topic_method(
    work: Work, vocabulary: Stage, words: Stage | None, labelled: bool, settings: Settings
) -> tuple[Stage, dict[str, list[Location]]]:
    topics, word2vec, seed = settings.topics, settings.word2vec, settings.seed
    model = work.run("lda", fit_topics, vocabulary, None if labelled else topics.count, topics.sample_tokens, seed)
    assigned = work.run(
        "assign", assign_sentences, vocabulary, model, topics.threshold, topics.min_tokens, topics.document_prior
    )
    start = start_words = None
    if topics.warm_start or not words:
        trained = work.run("word2vec", train_global, vocabulary, word2vec, seed)
        own_words = work.run("words", words_of_corpus, vocabulary, trained, word2vec.centre)
        words = words or own_words
        if topics.warm_start:
            start, start_words = trained, own_words
    assert words
    unaligned = work.run(
        "topic_word2vec",
        train_topics,
        vocabulary,
        assigned,
        start,
        word2vec,
        topics.min_count,
        topics.max_size_ratio,
        seed,
    )
    aligned = work.run(
        "align",
        align_topics,
        vocabulary,
        words,
        start_words,
        assigned,
        unaligned,
        topics.anchors,
        topics.anchor_choice,
        topics.shrink,
        seed,
    )
    smoothed = work.run(
        "gmm", smooth_words, vocabulary, aligned, word2vec.dimensions, settings.gmm, settings.partitions
    )
    described = work.run("topics", describe_topics, vocabulary, model, assigned, aligned)
    stages = {"topics": described, "topic_model": described, "alignments": aligned, "topic_vectors": smoothed}
    return words, {table: [stage / table] for table, stage in stages.items()}


def _network_method(work: Work, network: Stage, keys: Stage, lemmas: Stage, words: Stage, settings: Settings) -> Stage:
    own = settings.network
    gloss_keys, soft = keys if own.gloss_weight else None, own.mix == "soft"
    choices = settings.text, own.relation_weights, own.use_counts, soft
    blocks = work.run("blocks", cut_blocks, network, lemmas, words, gloss_keys, *choices)
    swept = work.run("sweeps", run_sweeps, blocks, soft, own.gloss_weight, own.max_sweeps, own.tolerance)
    return work.run("network_senses", publish_network, network, lemmas, swept, words["dimensions"])


def _check_relations(network: Stage, settings: Settings) -> None:
    for name in settings.network.relation_weights.keys() - network["relations"].keys():
        nearest = difflib.get_close_matches(name, network["relations"], n=1, cutoff=0)
        remedy = f"Did you mean {nearest[0]!r}?" if nearest else "Its edges name no relations."
        raise InputError(f"Setting network.relation_weights.{name}: the network has no such relation. {remedy}")


def _hash_table(table: pa.Table) -> str:
    return hashlib.sha256(repr(table.to_pydict()).encode()).hexdigest()
