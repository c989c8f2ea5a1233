"""The phrases that the network lacks, ranked and placed."""

import pandas as pd
from pyspark.sql import SparkSession

from senselib.model.parts import Parts
from senselib.model.schema import TABLES
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.proposals.placing import place
from senselib.pipeline.proposals.ranking import most_like_labels
from senselib.pipeline.proposals.taxonomy import Taxonomy
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location
from senselib.stored.tables import part, read_file, write_here
from senselib.stored.work import Stage, Summary

MOST_PROPOSALS = 1000


def propose_terms(spark: SparkSession, out: Location, phrases: Stage, draft: Draft) -> Summary:
    def write(_: int) -> int:
        proposed = pd.DataFrame()
        if phrases["phrases"]:
            proposed = propose(draft.open(), read_file(part(phrases / "phrases", 0)).to_pandas())
        rows = [proposed.assign(uses=proposed["uses"] / phrases["share"])] if len(proposed) else []
        write_here(out / "proposals", TABLES["proposals"], rows)
        return len(proposed)

    return {"proposals": run_tasks(spark, 1, write)[0]}


def propose(parts: Parts, phrases: pd.DataFrame) -> pd.DataFrame:
    taxonomy = Taxonomy.of(parts)
    chosen = most_like_labels(taxonomy, phrases).head(MOST_PROPOSALS).reset_index(drop=True)
    return chosen.assign(**place(taxonomy, chosen)) if len(chosen) else chosen
