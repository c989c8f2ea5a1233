"""The order of a build's stages. Each branch has a package, whose `steps` says which settings its stages see.

docs/architecture.md draws the main ones. With --previous, `lineage` either stands in for the stages from `sentences`
to `topics`, or steers them and renames their senses.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.steps import BuildPlan, load_vectors, read_corpus, word_space
from senselib.pipeline.corpus.word2vec import ONE_SHARD_TOKENS
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.steps import learn_senses, load_encoder, load_examples, sample_corpus, teach
from senselib.pipeline.lineage import steps as lineage
from senselib.pipeline.network.pieces import words_of_network
from senselib.pipeline.network.steps import (
    Solved,
    find_lemmas,
    load_labels,
    load_network,
    profile_senses,
    solve_senses,
    train_pieces,
)
from senselib.pipeline.proposals.steps import find_phrases, find_proposals
from senselib.pipeline.senses.steps import induced_tables
from senselib.pipeline.topics.steps import Induced, Topics, find_topics, topic_method
from senselib.storage import Location
from senselib.store.manifest import Scoring
from senselib.store.parquet import parquet_files
from senselib.store.work import Stage, Work
from senselib.vectors.encoding import MODEL_FILE, TOKENIZER_FILE

A = TypeVar("A")
B = TypeVar("B")


class Built(NamedTuple):
    words: Stage
    tables: dict[str, list[Location]]  # the files of each table of the model
    plain_files: dict[str, Location]
    same_space: bool  # as that of --previous
    scoring: Scoring  # as examples have left it


def run_stages(work: Work, plan: BuildPlan) -> Built:
    """A step gives None if the build lacks its input. Those that check an input come early."""
    network = load_network(work, plan)
    examples = load_examples(work, plan)
    encoder = load_encoder(work, plan)
    earlier = lineage.previous_words(work, plan)
    kept = lineage.kept_corpus(work, plan)
    given = None if earlier and not plan.retraining.words else load_vectors(work, plan)
    lemmas = find_lemmas(work, plan, network, given)
    keys, pieces = load_labels(work, plan), None
    if plan.is_network_alone:
        pieces = train_pieces(work, plan, network)
        given = work.run_here(
            "words", words_of_network, network=network, pieces=pieces, analysis=Analysis(keys, plan.settings.text)
        )
    given = given or lineage.kept_words(work, plan, earlier, keys)
    corpus = kept or read_corpus(work, plan, keys)
    lemmas = lemmas or find_lemmas(work, plan, network, given or (corpus.vocabulary if corpus else None))

    # Most stages of a small corpus are one task, which leaves a core for the other branch.
    is_small = corpus and corpus.vocabulary["tokens"] < ONE_SHARD_TOKENS

    def both(first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
        if not is_small:
            return first(), second()
        work.session()  # in this thread, since Spark keeps the active session for each thread
        return work.side_by_side(first, second)

    training, earlier_topics = None if kept else corpus, lineage.previous_topics(work, plan)

    def beside_words() -> tuple[Topics | None, Stage | None, Stage | None, Stage | None]:
        topics, sample = find_topics(work, plan, training, earlier_topics), sample_corpus(work, plan, corpus)
        return topics, sample, find_phrases(work, plan, sample), pieces or train_pieces(work, plan, network)

    found, space = both(beside_words, partial(word_space, work, plan, training, given))
    topics, sample, phrases, pieces = found
    space, same_space = lineage.in_previous_space(work, plan, space, earlier)

    def induce() -> tuple[Induced | None, dict[str, Stage]]:
        if kept:
            return lineage.kept_topics(work, plan, space.words, sample, keys)
        return topic_method(
            work, plan, topics, space, sample, keys, encoder, earlier_topics if same_space else None
        ), {}

    def network_method() -> tuple[Solved, StagedLinker] | tuple[None, None]:
        if not (network and keys and lemmas):
            return None, None
        profiled = profile_senses(work, plan, network, keys, lemmas, space.words)
        learnt = learn_senses(work, plan, profiled, space.words, sample, encoder)
        solved = solve_senses(work, plan, profiled, learnt.senses)
        staged = learnt.staged.plus(solved.published, "profiles", "senses").plus(network, "edges")
        return solved, teach(work, plan, staged.plus(pieces, "pieces") if pieces else staged, examples, same_space)

    def beside_network() -> tuple[Stage | None, tuple[Induced | None, dict[str, Stage]]]:
        return find_proposals(work, plan, network, keys, lemmas, space.words, phrases), induce()

    (proposals, (induced, of_topics)), (solved, staged) = both(beside_network, network_method)

    tables = list(staged.tables.items()) if staged else [("words", space.words)]
    if proposals:
        tables.append(("proposals", proposals))
    if induced:
        of_topics |= induced_tables(work, plan, space.words, induced, solved)
    tables += lineage.with_lineage(work, plan, solved.published if solved else None, of_topics, same_space).items()
    files: dict[str, list[Location]] = {name: [] for name, _ in tables}
    for name, stage in tables:
        files[name] += [stage / name / file for file in parquet_files(stage / name)]
    plain_files = {name: encoder / name for name in (MODEL_FILE, TOKENIZER_FILE)} if encoder else {}
    return Built(space.words, files, plain_files, same_space, staged.scoring if staged else plan.scoring)
