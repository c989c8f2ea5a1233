"""The network method's part of the model: its senses, their profiles, and the edges."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.model.schema import NETWORK, TABLES
from senselib.pipeline.network.load import LEMMAS
from senselib.pipeline.network.sweeps import STATE
from senselib.pipeline.runtime.tables import read, spark_uri, write_published
from senselib.pipeline.work import Facts, Stage
from senselib.readers.network.neutral import EDGES
from senselib.storage import Location

_EDGES_A_FILE = 20_000_000


def publish_network(
    spark: SparkSession, out: Location, network: Stage, lemmas: Stage, swept: Stage, dimensions: int
) -> Facts:
    lexicon = read(spark, lemmas / "lemmas", LEMMAS)
    senses = read(spark, swept / "senses", STATE).join(lexicon, "index")
    senses = senses.withColumns(
        {"source": F.lit(NETWORK), "topics": F.lit(None).cast("array<int>"), "novelty": F.lit(None).cast("double")}
    )
    for table in ("senses", "profiles"):
        write_published(senses, table, out / table, lemmas["senses"], dimensions)

    edges = read(spark, network / "edges", EDGES)
    for end in ("source", "target"):
        names = lexicon.select(F.col("row").alias(end), "sense_id")
        edges = edges.join(names, end).drop(end).withColumnRenamed("sense_id", end)
    files = 1 + network["edges"] // _EDGES_A_FILE
    edges.select(*TABLES["edges"].names).coalesce(files).write.mode("overwrite").parquet(spark_uri(out / "edges"))
    return {"senses": lemmas["senses"]}
