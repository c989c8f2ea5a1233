"""The phrases that the network lacks, ranked and placed."""

import pandas as pd
from pyspark.sql import SparkSession

from senselib.link.linker import Linker
from senselib.link.taxonomy import Taxonomy
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.proposals.placing import place
from senselib.pipeline.proposals.ranking import most_like_labels
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_file, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

MOST_PROPOSALS = 1000


def propose_terms(spark: SparkSession, out: Location, phrases: Stage, staged: StagedLinker) -> Summary:
    def write(_: int) -> int:
        proposed = pd.DataFrame()
        if phrases["phrases"]:
            proposed = propose(staged.open(), read_file(part(phrases / "phrases", 0)).to_pandas())
        rows = [proposed.assign(uses=proposed["uses"] / phrases["share"])] if len(proposed) else []
        write_here(out / "proposals", TABLES["proposals"], rows)
        return len(proposed)

    return {"proposals": run_tasks(spark, 1, write)[0]}


def propose(linker: Linker, phrases: pd.DataFrame) -> pd.DataFrame:
    taxonomy = Taxonomy.of(linker)
    chosen = most_like_labels(taxonomy, phrases).head(MOST_PROPOSALS).reset_index(drop=True)
    return chosen.assign(**place(taxonomy, chosen)) if len(chosen) else chosen
