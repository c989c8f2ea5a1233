"""The stages that gather what `discover` proposes."""

from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.learning.draft import Draft
from senselib.stored.work import Stage, Work


def proposal_tables(work: Work, plan: BuildPlan, draft: Draft, sample: Stage | None) -> dict[str, Stage]:
    return {}
