"""The stages of a build with --previous. Each step gives None, or what it was given, in a build without it.

They read only the previous model's published tables, so its `_work` may be gone and its format older.
"""

import pyarrow.compute as pc

from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.steps import BuildPlan, ReadCorpus, Space
from senselib.pipeline.corpus.words import read_words
from senselib.pipeline.learning.steps import draw_documents
from senselib.pipeline.lineage.ids import inherit_ids
from senselib.pipeline.lineage.labels import SAMPLE_TOKENS, embed_labels
from senselib.pipeline.lineage.space import extend_words, import_words, rotate_words
from senselib.pipeline.lineage.table import write_lineage
from senselib.pipeline.lineage.topics import deal_uses, import_induced, import_topics
from senselib.pipeline.network.labels import LABEL_TABLES
from senselib.pipeline.topics.steps import Induced, sample_words
from senselib.store.fingerprints import fingerprint
from senselib.store.folder import ModelFolder
from senselib.store.parquet import read_here
from senselib.store.schema import TABLES, TOPICS
from senselib.store.work import Input, Stage, Work, log

_WORD_STAGES = ("vectors", "word2vec", "words")
_CORPUS_STAGES = ("sentences", "vocabulary")
_TOPIC_STAGES = ("lda", "assign", "topic_word2vec", "align", "gmm", "word_uses", "induce", "topics")


def _whole(previous: ModelFolder) -> Input:
    return Input(previous, previous.manifest.model_id)


def _keep(work: Work, previous: ModelFolder, names: tuple[str, ...]) -> None:
    stages = previous.manifest.stages
    if kept := [name for name in names if name in stages]:
        log.info("%s: reused from --previous", ", ".join(kept))
    for name in kept:
        work.keep(name, previous.manifest.model_id, stages[name])


def previous_words(work: Work, plan: BuildPlan) -> Stage | None:
    if not (previous := plan.previous):
        return None
    log.info("Changed since --previous: %s", ", ".join(plan.changes_from(previous)) or "nothing")
    for_words, for_topics = map(", ".join, plan.retraining)
    if for_words:
        log.info("words: not reused, since %s changed; the new ones are put in the previous space", for_words)
    if for_topics and previous.has("topics"):
        log.info("topics: not reused, since %s changed; they keep their numbers, and senses their ids", for_topics)
    # By content, so that what rests on the words alone is reused from one generation to the next.
    checksums = [crcs for path, crcs in previous.manifest.checksums.items() if path.startswith("words/")]
    return work.run_here(
        "previous_words", import_words, previous=Input(previous, [previous.manifest.space_id, checksums])
    )


def kept_words(work: Work, plan: BuildPlan, words: Stage | None, keys: Stage | None) -> Stage | None:
    """The previous words if nothing calls for others, with the labels that have been added since."""
    if not (plan.previous and words) or plan.retraining.words:
        return None
    text, topics = plan.settings.text, plan.settings.topics
    if plan.corpus and plan.retraining.topics and topics.count and topics.warm_start:
        log.info("words: reused from --previous; word2vec runs only for the topics to start from")
        _keep(work, plan.previous, ("vectors",))
    else:
        _keep(work, plan.previous, _WORD_STAGES)
    if plan.vectors or not (keys and (text.lemmatise or text.multiwords)):
        return words
    labels = read_here(keys / "keys", TABLES["keys"], ["key"])["key"]
    for known in (plan.previous.read("keys", ["key"])["key"], read_words(words)):
        labels = labels.filter(pc.invert(pc.is_in(labels, known)))
    if not len(labels):
        return words
    tokens = plan.previous.manifest.stages["sentences"]["tokens"]
    embedded = work.run(
        "new_labels",
        embed_labels,
        sample=draw_documents(work, plan, "label_sample", SAMPLE_TOKENS / tokens),
        analysis=Analysis(keys, text),
        words=words,
        labels=Input(labels.to_pylist(), fingerprint(labels.to_pylist())),
        min_count=plan.settings.word2vec.for_corpus(tokens).min_count,
        seed=plan.settings.seed,
    )
    return work.run_here("kept_words", extend_words, words=words, labels=embedded) if embedded["words"] else words


def kept_corpus(work: Work, plan: BuildPlan) -> ReadCorpus | None:
    """What the previous build counted, for a corpus that need not be analysed again. The stages have no files."""
    if not (plan.previous and plan.corpus) or plan.retraining.topics:
        return None
    for warning in plan.corpus.warnings:
        work.warn(warning)
    _keep(work, plan.previous, _CORPUS_STAGES + _TOPIC_STAGES)
    log.info("The other stages are no part of that model's training. They run unless --out has them already.")
    sentences, vocabulary = (work.stages[name] for name in _CORPUS_STAGES)
    return ReadCorpus(sentences, vocabulary, plan.settings.word2vec.for_corpus(sentences["tokens"]))


def kept_topics(
    work: Work, plan: BuildPlan, words: Stage, sample: Stage | None, keys: Stage | None
) -> tuple[Induced | None, dict[str, Stage]]:
    """The previous model's induced senses, and the tables that go with them. Uses are drawn again, to be counted."""
    if not (plan.previous and TOPICS in plan.previous.manifest.sources):
        return None, {}
    kept, counted = work.run_here("kept_topics", import_induced, previous=_whole(plan.previous)), None
    if sample and keys:
        tables = {"words": words, "topics": kept, "topic_model": kept} | dict.fromkeys(LABEL_TABLES, keys)
        uses = sample_words(work, plan, sample, kept, tables)
        counted = work.run("kept_uses", deal_uses, kept=kept, uses=uses)
    return Induced(kept, kept, kept, kept, counted), dict.fromkeys(kept["copied"], kept)


def previous_topics(work: Work, plan: BuildPlan) -> Stage | None:
    if not (plan.previous and TOPICS in plan.previous.manifest.sources and plan.retraining.topics):
        return None
    return work.run_here("previous_topics", import_topics, previous=_whole(plan.previous))


def in_previous_space(work: Work, plan: BuildPlan, space: Space, previous: Stage | None) -> tuple[Space, bool]:
    """The words to publish, and whether they are in the previous model's space."""
    if not (previous and plan.retraining.words):
        return space, previous is not None
    rotated = work.run_here("rotation", rotate_words, words=space.words, previous=previous)
    return (space._replace(words=rotated), True) if rotated["agrees"] else (space, False)


def with_lineage(
    work: Work, plan: BuildPlan, network: Stage | None, induced: dict[str, Stage], same_space: bool
) -> dict[str, Stage]:
    """The `induced` tables with the ids that they inherit, and the lineage of all senses."""
    if not plan.previous:
        return induced
    previous, matched = _whole(plan.previous), bool(induced and plan.retraining.topics)
    if matched:
        # The ids in `topic_mixes` are the network's.
        named = {name: induced[name] for name in induced if "sense_id" in TABLES[name].names and name != "topic_mixes"}
        renamed = work.run("sense_ids", inherit_ids, previous=previous, same_space=same_space, **named)
        induced = induced | dict.fromkeys(named, renamed)
    lineage = work.run_here(
        "lineage", write_lineage, previous=previous, network=network, induced=induced.get("senses"), matched=matched
    )
    return induced | {"lineage": lineage, "retired_ids": lineage}
