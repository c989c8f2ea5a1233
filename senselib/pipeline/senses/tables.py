"""The induced rows of `senses`. Each bucket writes its own file."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.pipeline.runtime.tables import run_tasks
from senselib.pipeline.senses.join import LABELS
from senselib.storage import Location
from senselib.store.arrays import columns_of
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, part, read_file, read_matrix, write_file
from senselib.store.schema import TABLES, TOPICS
from senselib.store.work import Stage


def publish_induced(spark: SparkSession, out: Location, smoothed: Stage, joined: Stage | None) -> Summary:
    """The induced senses, with their labels from the network if there is one."""

    def write(task: int) -> None:
        bucket = smoothed["filled_buckets"][task]
        induced = part(smoothed / "induced", bucket)
        rows = columns_of(read_file(induced, ["word", "sense_id", "count", "weight", "topics"]))
        has_labels = joined and bucket in joined["filled_buckets"]
        labels = read_file(part(joined / "labels", bucket)) if joined and has_labels else LABELS.empty_table()
        rows = columns_of(labels.take(pc.index_in(rows["sense_id"], labels["sense_id"].combine_chunks()))) | rows
        rows |= dict.fromkeys(("lemma", "written", "key"), rows["word"])
        rows |= {"source": pa.repeat(TOPICS, len(rows["word"])), "hidden": pa.repeat(False, len(rows["word"]))}
        rows |= {"vector": read_matrix(induced, "vector", smoothed["dimensions"]), "other_labels": None}
        write_file(part(out / "senses", bucket), TABLES["senses"], [rows], QUERIED_ROWS)

    run_tasks(spark, len(smoothed["filled_buckets"]), write)
    return {}
