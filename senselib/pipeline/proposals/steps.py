"""The stages that gather what `discover` proposes."""

from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.proposals.phrases import gather_phrases
from senselib.pipeline.proposals.propose import propose_terms
from senselib.stored.work import Stage, Work


def proposal_tables(work: Work, plan: BuildPlan, draft: Draft, sample: Stage | None) -> dict[str, Stage]:
    if not sample:
        return {}
    phrases = work.run("phrases", gather_phrases, sample=sample, language=plan.settings.text.language)
    # Nothing that was learnt, so that new examples or weights leave the proposals alone.
    tables = {name: draft.tables[name] for name in ("words", "keys", "concepts", "terms")}
    bare = Draft(tables | {"profiles": work.stages["lemmas"]}, {"text": draft.settings["text"]}, {})
    return {"proposals": work.run("proposals", propose_terms, phrases=phrases, draft=bare)}
