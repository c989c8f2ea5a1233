"""The stages that gather what `discover` proposes."""

from senselib.link.linker import LinkerSettings
from senselib.link.weights import PAPER
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.proposals.phrases import gather_phrases
from senselib.pipeline.proposals.propose import propose_terms
from senselib.store.work import Stage, Work


def find_phrases(work: Work, plan: BuildPlan, sample: Stage | None) -> Stage | None:
    if not (sample and plan.network) or plan.scoring == PAPER:
        return None
    return work.run("phrases", gather_phrases, sample=sample, language=plan.settings.text.language)


def find_proposals(
    work: Work,
    plan: BuildPlan,
    network: Stage | None,
    keys: Stage | None,
    lemmas: Stage | None,
    words: Stage,
    phrases: Stage | None,
) -> Stage | None:
    """They read nothing that was learnt, so that new examples or weights leave them alone."""
    if not (network and keys and lemmas and phrases):
        return None
    tables = {"words": words, "concepts": network, "keys": keys, "terms": keys, "profiles": lemmas, "labels": lemmas}
    unlearnt = StagedLinker(tables, LinkerSettings(plan.settings.text))
    return work.run("proposals", propose_terms, phrases=phrases, staged=unlearnt)
