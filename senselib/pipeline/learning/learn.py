"""Each term's senses from its uses, as a pandas UDF over buckets of terms."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.learning import Regularisation
from senselib.pipeline.learning.bucket import CorpusFacts, learn_bucket
from senselib.pipeline.learning.company import CONCEPT_WORDS, Company
from senselib.pipeline.learning.relatives import write_means
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import USES, as_floats
from senselib.pipeline.runtime.tables import RESULTS, collect_results, grouped, read, result_row
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, part, read_here, write_file, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_USES_A_BUCKET, _USES_OF_TWO_BUCKETS = 80_000, 5_000

LEARNT_TABLES = ("learnt", "clusters", "topic_ratios", "background")


def learn_terms(
    spark: SparkSession,
    out: Location,
    staged: StagedLinker,
    uses: Stage,
    concept_words: Stage,
    regularisation: Regularisation,
) -> Summary:
    rows, total, field = read(spark, uses / "uses", USES), uses["uses"], uses["field"]
    widths = {space: width for space, width in staged.widths.items() if width}

    def average(bucket: pd.DataFrame) -> pd.DataFrame:
        number, lexicon, bucket = int(bucket["bucket"][0]), staged.open().lexicon, distinct_uses(bucket)
        sums = {
            space: write_means(part(out / space, number), bucket, lexicon, space, widths[space]) for space in widths
        }
        return result_row(number, sums)

    def learn(bucket: pd.DataFrame) -> pd.DataFrame:
        number, means = int(bucket["bucket"][0]), {space: out / space for space in widths}
        linker = staged.open()
        company = Company(linker, read_here(concept_words / "concept_words", CONCEPT_WORDS))
        corpus = CorpusFacts(means, backgrounds, field, max(counted, 1))
        tables = learn_bucket(linker, distinct_uses(bucket), corpus, company, regularisation)
        for name, columns in tables.items():
            write_file(part(out / name, number), TABLES[name], [columns], QUERIED_ROWS)
        return result_row(number, {"terms": bucket["term"].nunique(), "senses": len(tables["learnt"]["term"])})

    sums = for_each_bucket(rows, total, average)
    backgrounds = {space: _mean([bucket[space] for bucket in sums], width) for space, width in widths.items()}
    counted = sum(bucket["static"][0] for bucket in sums)
    learnt = sum(map(Counter, for_each_bucket(rows, total, learn)), Counter[str]())
    vectors = {space: vector[None] for space, vector in backgrounds.items()}
    write_here(out / "background", TABLES["background"], [{"encoded": None, "field": [field]} | vectors])
    for space in widths:
        (out / space).delete()
    return {"terms": learnt["terms"], "senses": learnt["senses"]}


def for_each_bucket(rows: DataFrame, total: int, function: Callable[[pd.DataFrame], pd.DataFrame]) -> list:
    """The results of a UDF on buckets of terms, of which there are enough for `total` rows."""
    buckets = max(1 + total // _USES_A_BUCKET, 1 + (total > _USES_OF_TWO_BUCKETS))
    groups = grouped(rows.withColumn("bucket", F.col("term") % buckets), "bucket", buckets)
    return list(collect_results(groups.applyInPandas(function, from_arrow_schema(RESULTS))).values())


def distinct_uses(uses: pd.DataFrame) -> pd.DataFrame:
    """By term, in random order. Copies of a document count once."""
    place = ["term", "draw"]
    uses = uses.assign(weight=uses.groupby(place)["weight"].transform("sum"))
    return uses.sort_values([*place, "end", "document", "domain"]).drop_duplicates(place).reset_index(drop=True)


def _mean(sums: list[list], width: int) -> np.ndarray:
    total = np.sum([np.zeros(width), *(vector for _, vector in sums)], axis=0)
    return as_floats(total / max(sum(count for count, _ in sums), 1))
