"""The stages that gather what `discover` proposes."""

from senselib.link.linker import LinkerSettings
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.network.labels import LABEL_TABLES
from senselib.pipeline.proposals.phrases import gather_phrases
from senselib.pipeline.proposals.propose import propose_terms
from senselib.store.work import Stage, Work


def proposal_tables(
    work: Work, plan: BuildPlan, staged: StagedLinker, sample: Stage | None, pieces: Stage | None
) -> dict[str, Stage]:
    if not (sample and pieces):
        return {}
    phrases = work.run("phrases", gather_phrases, sample=sample, language=plan.settings.text.language)
    # Nothing that was learnt, so that new examples or weights leave the proposals alone.
    tables = {name: staged.tables[name] for name in ("words", "concepts", *LABEL_TABLES)}
    unlearnt = StagedLinker(
        tables | {"profiles": work.stages["lemmas"], "pieces": pieces}, LinkerSettings(plan.settings.text)
    )
    return {"proposals": work.run("proposals", propose_terms, phrases=phrases, staged=unlearnt)}
