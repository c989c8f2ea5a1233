"""The network's rows of `senses`, and its `profiles`. Each block writes its own files."""

import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.pipeline.network.lemmas import read_lemmas
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location
from senselib.store.arrays import columns_of
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, part, read_file, read_matrix, write_file
from senselib.store.schema import NETWORK, TABLES
from senselib.store.work import Stage


def publish_network(spark: SparkSession, out: Location, lemmas: Stage, swept: Stage, dimensions: int) -> Summary:
    """Both tables are in the order of `index` across their files, so a lemma's rows are together."""

    def write(block: int) -> None:
        solved = part(swept / "solved", block)
        rows = columns_of(read_lemmas(lemmas, block)) | columns_of(read_file(solved, ["weight", "prior"]))
        rows |= {"source": pa.repeat(NETWORK, len(rows["index"])), "topics": None, "novelty": None}
        for table, matrices in (("senses", ["vector"]), ("profiles", ["profile", "centroid"])):
            vectors = {name: read_matrix(solved, name, dimensions) for name in matrices}
            write_file(part(out / table, block), TABLES[table], [rows | vectors], QUERIED_ROWS)

    run_tasks(spark, len(lemmas["block_starts"]), write)
    return {"senses": lemmas["senses"]}
