"""The stages of the network method, before and after its senses are learnt from use."""

from typing import NamedTuple

from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.network.blocks import cut_blocks
from senselib.pipeline.network.lemmas import match_lemmas
from senselib.pipeline.network.load import import_keys, import_network
from senselib.pipeline.network.profiles import find_profiles
from senselib.pipeline.network.sweeps import run_sweeps
from senselib.pipeline.network.terms import index_labels
from senselib.pipeline.senses.tables import publish_network
from senselib.plan.lemmas import named_senses
from senselib.stored.fingerprints import fingerprint_table
from senselib.stored.work import Input, Stage, Work
from senselib.text.analyzer import analyzer_keys
from senselib.text.finding import REVISION
from senselib.text.labels import every_label


class LoadedNetwork(NamedTuple):
    loaded: Stage
    keys: Stage


class Profiled(NamedTuple):
    network: LoadedNetwork
    lemmas: Stage
    terms: Stage
    blocks: Stage
    profiles: Stage | None  # the exact mix needs none


class Solved(NamedTuple):
    lemmas: Stage
    swept: Stage
    published: Stage


def load_network(work: Work, plan: BuildPlan) -> LoadedNetwork | None:
    if not plan.network:
        return None
    source = Input(plan.network, plan.inputs["network"]["fingerprint"])
    loaded = work.run_here("network", import_network, network=source)
    keys = analyzer_keys(every_label(named_senses(plan.network)))
    return LoadedNetwork(loaded, work.run_here("keys", import_keys, keys=Input(keys, fingerprint_table(keys))))


def find_lemmas(work: Work, plan: BuildPlan, network: LoadedNetwork | None, words: Stage | None) -> Stage | None:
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


def profile_senses(work: Work, plan: BuildPlan, network: LoadedNetwork, lemmas: Stage, words: Stage) -> Profiled:
    settings, soft = plan.settings.network, plan.settings.network.mix == "soft"
    terms = work.run("terms", index_labels, lemmas=lemmas, language=plan.settings.text.language, finder=REVISION)
    blocks = work.run(
        "blocks",
        cut_blocks,
        network=network.loaded,
        lemmas=lemmas,
        words=words,
        glosses=Analysis(network.keys, plan.settings.text) if settings.gloss_weight else None,
        relation_weights=settings.relation_weights,
        use_counts=settings.use_counts,
        soft=soft,
        wordnet=plan.is_wordnet,
    )
    profiles = None
    if soft:
        profiles = work.run("profiles", find_profiles, blocks=blocks, lemmas=lemmas, wordnet=plan.is_wordnet)
    return Profiled(network, lemmas, terms, blocks, profiles)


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
