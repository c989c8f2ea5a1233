"""The network's labels, and an index of all their spellings, which serves training and linking alike."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.match.index import index_terms
from senselib.match.substitutions import Substitutions
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint_table
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_file, write_file, write_here
from senselib.store.schema import TABLES
from senselib.text.labels import analyzer_keys

LABEL_TABLES = ("keys", "labels", "terms")
LABELS_A_TASK = 80_000


def index_labels(
    spark: SparkSession | None, out: Location, labels: pa.Table, language: str, substitutions: Substitutions
) -> Summary:
    """A stage of its own, so that editing edges or glosses does not analyse the corpus again."""
    keys = analyzer_keys(labels)
    write_here(out / "keys", TABLES["keys"], [keys])
    starts = range(0, len(labels), LABELS_A_TASK)
    for number, start in enumerate(starts):
        rows = labels.slice(start, LABELS_A_TASK)
        write_file(part(out / "labels", number), TABLES["labels"], [rows.append_column("senses", pa.nulls(len(rows)))])

    def write(number: int) -> int:
        index = index_terms(read_file(part(out / "labels", number)), language, starts[number], substitutions)
        write_file(part(out / "terms", number), TABLES["terms"], [index])
        return len(index)

    # All that the analyzer reads. A new spelling of a listed word leaves it as it is.
    analyzed = [fingerprint_table(table) for table in (keys, labels.filter(pc.match_substring(labels["key"], "_")))]
    return {"labels": len(labels), "spellings": sum(run_tasks(spark, len(starts), write)), "analyzed": analyzed}
