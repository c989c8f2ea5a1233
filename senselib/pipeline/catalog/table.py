"""One table of the session's catalog: its name, properties and snapshot, and the statements that write it."""

import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from pyspark.errors import AnalysisException, PySparkException, SparkRuntimeException
from pyspark.sql import DataFrame, SparkSession

from senselib.errors import InputError
from senselib.pipeline.runtime.compat import setting
from senselib.storage import CATALOG_PREFIX

_PART = r"(?:\w+|`(?:[^`]|``)+`)"
_NAME = re.compile(rf"{_PART}(?:\.{_PART})*", re.ASCII)
NO_METASTORE = "This session has no metastore: give spark-submit --conf spark.sql.catalogImplementation=hive."


def identifier(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


@dataclass(frozen=True)
class CatalogTable:
    spark: SparkSession
    parts: tuple[str, ...]

    @classmethod
    def named(cls, spark: SparkSession, place: str) -> "CatalogTable":
        if not _NAME.fullmatch(name := place.removeprefix(CATALOG_PREFIX)):
            raise InputError(
                f"{place} is no table's name. Write table:NAME, table:SCHEMA.NAME or table:CATALOG.SCHEMA.NAME, with "
                "backticks around a part that has more than letters, digits and _."
            )
        parts = (part[1:-1].replace("``", "`") if part[0] == "`" else part for part in re.findall(_PART, name))
        return cls(spark, tuple(parts))

    def __str__(self) -> str:
        return CATALOG_PREFIX + ".".join(self.parts)

    @property
    def sql(self) -> str:
        return ".".join(map(identifier, self.parts))

    def exists(self) -> bool:
        with suppress(AnalysisException):  # the name has more parts than this catalog's tables do
            return self.spark.catalog.tableExists(self.sql)
        return False

    @property
    def is_forgotten(self) -> bool:
        """Whether it is in Spark's fallback for a catalog, which ends with the session."""
        catalog = self.parts[0] if len(self.parts) > 2 else self.spark.catalog.currentCatalog()
        is_built_in = all(
            setting(self.spark, f"spark.sql.catalog.{name}") in (None, "builtin") for name in (catalog, self.parts[0])
        )
        return is_built_in and setting(self.spark, "spark.sql.catalogImplementation", "managed") in (None, "in-memory")

    def properties(self) -> dict[str, str]:
        return {row[0]: row[1] for row in self.spark.sql(f"SHOW TBLPROPERTIES {self.sql}").collect()}

    def provider(self) -> str:
        """The format, as in `USING`. A view has none."""
        described = {row[0]: row[1] for row in self.spark.sql(f"DESCRIBE TABLE EXTENDED {self.sql}").collect()}
        return described.get("Provider", "").lower()

    def set_property(self, key: str, value: str) -> None:
        self.spark.sql(f"ALTER TABLE {self.sql} SET TBLPROPERTIES ({literal(key)} = {literal(value)})")

    def create(
        self, columns: dict[str, str], provider: str | None, properties: dict[str, str], partitioned_by: str = ""
    ) -> None:
        """In one statement with its properties, so that no kill leaves a table that we would take for the user's."""
        columns = columns | ({partitioned_by: "string"} if partitioned_by else {})
        listed = ", ".join(f"{identifier(name)} {kind}" for name, kind in columns.items())
        assigned = ", ".join(f"{literal(key)} = {literal(value)}" for key, value in properties.items())
        using = f"USING {identifier(provider)}" if provider else ""
        partitioning = f"PARTITIONED BY ({identifier(partitioned_by)})" if partitioned_by else ""
        try:
            self.spark.sql(f"CREATE TABLE {self.sql} ({listed}) {using} {partitioning} TBLPROPERTIES ({assigned})")
        except (AnalysisException, SparkRuntimeException) as error:
            raise InputError(f"{self} cannot be created: {str(error).splitlines()[0]}") from error

    def overwrite(self, rows: DataFrame, partition_clause: str = "") -> None:
        view = f"senselib_{uuid.uuid4().hex}"
        rows.createOrReplaceTempView(view)
        try:
            self.spark.sql(f"INSERT OVERWRITE TABLE {self.sql} {partition_clause} SELECT * FROM {view}")
        finally:
            self.spark.catalog.dropTempView(view)

    @cached_property
    def snapshot(self) -> tuple[int, str] | None:
        """The current version, and what tells it from that version of another table; if it can be read as the table.

        A table with a row filter or a mask cannot, nor one whose columns were renamed since its last write.
        """
        with suppress(PySparkException):
            if (newest := self._newest()) and self._as_of(newest[0]).schema == self.spark.table(self.sql).schema:
                return newest
        return None

    def _as_of(self, version: int) -> DataFrame:
        return self.spark.sql(f"SELECT * FROM {self.sql} VERSION AS OF {version}")

    def _newest(self) -> tuple[int, str] | None:
        with suppress(AnalysisException):  # the user may have no right to the history
            if (provider := self.provider()) == "delta":
                version, time = (
                    self.spark.sql(f"DESCRIBE HISTORY {self.sql} LIMIT 1")
                    .selectExpr("version", "unix_millis(timestamp)")
                    .collect()[0]
                )
                return version, f"{self} at {time}"
            if provider == "iceberg" and (snapshot := self.properties().get("current-snapshot-id", "")).isdigit():
                return int(snapshot), str(self)
        return None

    def rows(self) -> DataFrame:
        """Those of the snapshot if there is one, so that a job is not affected by writes while it runs."""
        if not self.exists():
            hint = f" {NO_METASTORE}" if self.is_forgotten else ""
            raise InputError(f"{self}: the catalog has no such table. Check the name and your access to it.{hint}")
        return self._as_of(self.snapshot[0]) if self.snapshot else self.spark.table(self.sql)
