"""Counting a large table of links in Spark SQL."""

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.curate.counting import MOST_ROWS
from senselib.pipeline.catalog.table import CatalogTable, identifier
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import literal_uri
from senselib.storage import Location
from senselib.store.parquet import parquet_files


class LinksOnSpark:
    """As `LinksHere`."""

    def __init__(self, rows: DataFrame, partitions: list[str]) -> None:
        self._rows, self.columns, self._document = rows, rows.columns, [*rows.columns[:1], *partitions]

    @classmethod
    def of_folder(cls, spark: SparkSession, folder: Location) -> "LinksOnSpark":
        first = next(iter(parquet_files(folder)), "")
        partitions = [part.partition("=")[0] for part in first.split("/")[:-1] if "=" in part]
        stored = spark.read.parquet(literal_uri(folder / first if first else folder)).schema
        for name in partitions:  # else 2026-01 and 007 would be read as other things
            stored.add(name, "string")
        return cls(spark.read.schema(stored).parquet(literal_uri(folder)), partitions)

    @classmethod
    def of_table(cls, table: CatalogTable) -> "LinksOnSpark":
        columns = table.spark.catalog.listColumns(table.sql)
        return cls(table.rows(), [column.name for column in columns if column.isPartition])

    def _linked(self) -> DataFrame:
        return self._rows.where(F.col("concept_id").isNotNull())

    def counted(self, by: list[str], above: pa.Table) -> pa.Table:
        keys, sums = list(map(identifier, dict.fromkeys([*by, *self._document]))), ("mentions", "expected")
        rows = self._linked().groupBy(*keys, "concept_id")
        own = rows.agg(F.count("*").alias("mentions"), F.sum("probability").alias("expected"))
        joined = own.join(self._rows.sparkSession.createDataFrame(above.to_pandas()), "concept_id", "left")
        totals = [F.sum(name).alias(name) for name in sums]
        in_documents = joined.groupBy(*keys, "above", "is_own").agg(*totals)
        counts = in_documents.groupBy(*map(identifier, by), "above", "is_own").agg(
            *totals, F.count("*").alias("documents")
        )
        return compat.to_arrow(counts.limit(MOST_ROWS + 1))

    def of_documents(self, ids: list[str], by: list[str]) -> pa.Table:
        identity, *others = map(identifier, dict.fromkeys([self.columns[0], "start", "end", "concept_id", *by]))
        name = F.col(identity).cast("string")
        return compat.to_arrow(self._linked().where(name.isin(ids)).select(name.alias(self.columns[0]), *others))
