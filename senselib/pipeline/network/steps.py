"""The stages of the network method, before and after its senses are learnt from use."""

from functools import partial
from typing import Any, NamedTuple

from senselib.link.weights import PAPER
from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.network.blocks import cut_blocks
from senselib.pipeline.network.labels import LABELS_A_TASK, index_labels
from senselib.pipeline.network.lemmas import match_lemmas
from senselib.pipeline.network.load import import_network
from senselib.pipeline.network.pieces import find_pieces
from senselib.pipeline.network.profiles import find_profiles
from senselib.pipeline.network.publish import publish_network
from senselib.pipeline.network.sweeps import run_sweeps
from senselib.pipeline.runtime.tables import run_tasks
from senselib.plan.lemmas import named_senses, substitutions_in
from senselib.readers import network_warnings
from senselib.store.fingerprints import fingerprint, fingerprint_table
from senselib.store.work import Input, Stage, Work
from senselib.text.labels import distinct_labels


class Profiled(NamedTuple):
    network: Stage
    keys: Stage
    lemmas: Stage
    blocks: Stage
    profiles: Stage | None  # the exact mix needs none


class Solved(NamedTuple):
    lemmas: Stage
    swept: Stage
    published: Stage


def load_network(work: Work, plan: BuildPlan) -> Stage | None:
    if not plan.network:
        return None
    for warning in network_warnings(plan.network) if plan.scoring == PAPER else ():
        work.warn(warning)
    return work.run_here("network", import_network, network=Input(plan.network, plan.inputs["network"]["fingerprint"]))


def load_labels(work: Work, plan: BuildPlan) -> Stage | None:
    """Labels that fit one task are indexed here, while Spark and its workers start."""
    if not (network := plan.network):
        return None
    labels, language = distinct_labels(named_senses(network)).drop_columns("senses"), plan.settings.text.language

    def arguments() -> dict[str, Any]:
        substitutions = substitutions_in(network, language)
        return {
            "labels": Input(labels, fingerprint_table(labels)),
            "language": language,
            "substitutions": Input(substitutions, fingerprint(substitutions)),
        }

    if len(labels) > LABELS_A_TASK:
        return work.run("keys", index_labels, **arguments())
    return work.side_by_side(
        lambda: run_tasks(work.session(), 1, int),
        lambda: work.run_here("keys", partial(index_labels, None), **arguments()),
    )[1]


def train_pieces(work: Work, plan: BuildPlan, network: Stage | None) -> Stage | None:
    """The papers have none. A model without them trains them if `normalise` is called."""
    if not network or (plan.scoring == PAPER and not plan.is_network_alone):
        return None
    return work.run_here(
        "pieces", find_pieces, network=network, language=plan.settings.text.language, seed=plan.settings.seed
    )


def find_lemmas(work: Work, plan: BuildPlan, network: Stage | None, words: Stage | None) -> Stage | None:
    if not (network and words):
        return None
    return work.run_here(
        "lemmas",
        match_lemmas,
        network=network,
        words=words,
        dimensions=plan.settings.word2vec.dimensions,
        partitions=1 if plan.is_network_alone else plan.settings.partitions,
        given=plan.vectors is not None,
    )


def profile_senses(work: Work, plan: BuildPlan, network: Stage, keys: Stage, lemmas: Stage, words: Stage) -> Profiled:
    settings, soft = plan.settings.network, plan.settings.network.mix == "soft"
    blocks = work.run(
        "blocks",
        cut_blocks,
        network=network,
        lemmas=lemmas,
        words=words,
        glosses=Analysis(keys, plan.settings.text) if settings.gloss_weight else None,
        relation_weights=settings.relation_weights,
        use_counts=settings.use_counts,
        soft=soft,
        wordnet=plan.is_wordnet,
    )
    profiles = None
    if soft:
        profiles = work.run("profiles", find_profiles, blocks=blocks, lemmas=lemmas, wordnet=plan.is_wordnet)
    return Profiled(network, keys, lemmas, blocks, profiles)


def solve_senses(work: Work, plan: BuildPlan, profiled: Profiled, learnt: Stage | None) -> Solved:
    settings, lemmas, blocks = plan.settings.network, profiled.lemmas, profiled.blocks
    swept = work.run(
        "sweeps",
        run_sweeps,
        blocks=blocks,
        profiles=profiled.profiles,
        learnt=learnt,
        gloss_weight=settings.gloss_weight,
        max_sweeps=settings.max_sweeps,
        tolerance=settings.tolerance,
    )
    published = work.run("network_senses", publish_network, lemmas=lemmas, swept=swept, dimensions=blocks["dimensions"])
    return Solved(lemmas, swept, published)
