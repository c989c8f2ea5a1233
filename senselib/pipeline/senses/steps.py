"""The stages that publish the induced senses, labelled by the network if there is one."""

from senselib.maths.learning import TAXONOMY, WORDNET
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.network.steps import Solved
from senselib.pipeline.senses.join import join_methods
from senselib.pipeline.senses.tables import publish_induced
from senselib.pipeline.topics.steps import Induced
from senselib.store.schema import INDUCED_TABLES
from senselib.store.work import Stage, Work


def induced_tables(
    work: Work, plan: BuildPlan, words: Stage, induced: Induced, solved: Solved | None
) -> dict[str, Stage]:
    tables = {"topics": induced.described, "topic_model": induced.described}
    tables |= {"alignments": induced.aligned, "topic_vectors": induced.smoothed}
    if induced.smoothed.summary.get("learnt"):
        tables |= dict.fromkeys(INDUCED_TABLES, induced.smoothed)
    joined = None
    if solved:
        joined = tables["topic_mixes"] = work.run(
            "join",
            join_methods,
            vocabulary=induced.vocabulary,
            words=words,
            lemmas=solved.lemmas,
            swept=solved.swept,
            aligned=induced.aligned,
            smoothed=induced.smoothed,
            counted=induced.counted,
            regularisation=WORDNET if plan.is_wordnet else TAXONOMY,
        )
    return tables | {"senses": work.run("topic_senses", publish_induced, smoothed=induced.smoothed, joined=joined)}
