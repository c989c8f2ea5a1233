"""The model's `senses` from both methods, and the network's `profiles`. Each block or bucket writes its own files."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.model.schema import NETWORK, TABLES, TOPICS
from senselib.pipeline.network.lemmas import read_lemmas
from senselib.pipeline.runtime.tables import run_tasks
from senselib.pipeline.senses.join import LABELS
from senselib.storage import Location
from senselib.stored.tables import QUERIED_ROWS, part, read_file, read_matrix, write_file
from senselib.stored.work import Stage, Summary


def publish_network(spark: SparkSession, out: Location, lemmas: Stage, swept: Stage, dimensions: int) -> Summary:
    """Both tables are in the order of `index` across their files, so a lemma's rows are together."""

    def write(block: int) -> None:
        solved = part(swept / "solved", block)
        rows = _columns(read_lemmas(lemmas, block)) | _columns(read_file(solved, ["weight", "prior"]))
        rows |= {"source": pa.repeat(NETWORK, len(rows["index"])), "topics": None, "novelty": None}
        for table, matrices in (("senses", ["vector"]), ("profiles", ["profile", "centroid"])):
            vectors = {name: read_matrix(solved, name, dimensions) for name in matrices}
            write_file(part(out / table, block), TABLES[table], [rows | vectors], QUERIED_ROWS)

    run_tasks(spark, len(lemmas["block_starts"]), write)
    return {"senses": lemmas["senses"]}


def publish_induced(spark: SparkSession, out: Location, smoothed: Stage, joined: Stage | None) -> Summary:
    """The induced senses, with their labels from the network if there is one."""

    def write(task: int) -> None:
        bucket = smoothed["filled_buckets"][task]
        induced = part(smoothed / "induced", bucket)
        rows = _columns(read_file(induced, ["word", "sense_id", "count", "weight", "topics"]))
        has_labels = joined and bucket in joined["filled_buckets"]
        labels = read_file(part(joined / "labels", bucket)) if joined and has_labels else LABELS.empty_table()
        rows = _columns(labels.take(pc.index_in(rows["sense_id"], labels["sense_id"].combine_chunks()))) | rows
        rows |= dict.fromkeys(("lemma", "written", "key"), rows["word"])
        rows |= {"source": pa.repeat(TOPICS, len(rows["word"])), "hidden": pa.repeat(False, len(rows["word"]))}
        rows |= {"vector": read_matrix(induced, "vector", smoothed["dimensions"]), "other_labels": None}
        write_file(part(out / "senses", bucket), TABLES["senses"], [rows], QUERIED_ROWS)

    run_tasks(spark, len(smoothed["filled_buckets"]), write)
    return {}


def _columns(table: pa.Table) -> dict:
    return dict(zip(table.column_names, table.columns, strict=True))
