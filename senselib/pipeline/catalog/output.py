"""A catalog's table of tags, links or vectors. Its properties say that senselib wrote it, and with which models."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyspark.errors import AnalysisException, SparkRuntimeException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.pipeline.catalog.table import NO_METASTORE, CatalogTable, identifier
from senselib.storage import Location
from senselib.stored.fingerprints import fingerprint
from senselib.stored.output import Columns, Output, struct_of

_JOB, _PARTITIONED_BY, _MODELS = "senselib.job", "senselib.partitioned_by", "senselib.models"
_DRAFT = "draft"  # the job of a table that holds rows on their way
_TRANSACTIONAL = ("delta", "iceberg")
_log = logging.getLogger("senselib")


@dataclass(frozen=True)
class CatalogOutput(Output[CatalogTable]):
    def check(self, columns: Columns, inputs: Sequence[Location]) -> Columns:
        self._check_partition(columns)
        if self.out.is_forgotten:
            _log.warning("%s will be forgotten when the session ends. %s", self.out, NO_METASTORE)
        if not self.out.exists():
            return columns
        properties, rows = self.out.properties(), self.out.spark.table(self.out.sql)
        if _JOB not in properties:
            raise InputError(f"--out {self.out} is a table that senselib did not write. Give a new name.")
        if (old := properties[_PARTITIONED_BY] or None) != self._partition_column:
            raise self._other_partitioning(old)
        stored = {name: kind for name, kind in rows.dtypes if name != old}
        self._table_columns({"job": properties[_JOB], "columns": struct_of(stored)}, columns)
        if self.partition:
            for warning in self._compare_models(self._other_partitions(properties, rows)):
                _log.warning(warning)
        elif not self.overwrite and not rows.isEmpty():
            raise InputError(f"--out {self.out} already holds rows. Add --overwrite to replace them.")
        return stored

    def write(self, rows: DataFrame) -> int:
        """Replace the table's rows or its partition's. Returns their number."""
        table, spark = self.out, self.out.spark
        if not table.exists():
            _create(table, rows, self.job, self._partition_column)
        # Spark empties a table of plain files before it works out the new rows, so those are put aside first.
        draft = replace(table, parts=(*table.parts[:-1], f"{table.parts[-1]}_senselib_{fingerprint(self.partition)}"))
        _drop_draft(draft)
        if table.provider() not in _TRANSACTIONAL and not self._own_rows().isEmpty():
            _create(draft, rows, _DRAFT, None)
            _insert(draft, rows, "")
            rows = spark.table(draft.sql)
        key = f"{_MODELS}.{self._partition_value}" if self.partition else _MODELS
        stamp = f"{self.model.manifest['model_id']}/{self.model.space_id}"
        # After a kill the rows may be either model's.
        _set_property(table, key, " ".join(dict.fromkeys([*table.properties().get(key, "").split(), stamp])))
        column, value = identifier(self._partition_column or ""), _literal(self._partition_value)
        _insert(table, rows, f"PARTITION ({column} = {value})" if self.partition else "")
        _set_property(table, key, stamp)
        _drop_draft(draft)
        return self._own_rows().count()

    @property
    def _partition_value(self) -> str:
        return (self.partition or "").partition("=")[2]

    def _own_rows(self) -> DataFrame:
        rows = self.out.spark.table(self.out.sql)
        return rows.where(F.col(self._partition_column) == self._partition_value) if self._partition_column else rows

    def _other_partitions(self, properties: dict[str, str], rows: DataFrame) -> dict[str, list[dict[str, str]]]:
        """The stamps of those that another model wrote, and that the user has not dropped since."""
        stamps = {
            key.removeprefix(f"{_MODELS}."): [
                dict(zip(("model_id", "space_id"), stamp.split("/"), strict=True)) for stamp in value.split()
            ]
            for key, value in properties.items()
            if key.startswith(f"{_MODELS}.")
        }
        ours, column = {self.model.manifest["model_id"]}, self._partition_column or ""
        others = [value for value in stamps if {stamp["model_id"] for stamp in stamps[value]} != ours]
        present = rows.select(column).where(F.col(column).isin(others) & (F.col(column) != self._partition_value))
        return {f"{column}={value}": stamps[value] for (value,) in sorted(present.distinct().collect())}


def _create(table: CatalogTable, rows: DataFrame, job: str, partitioned_by: str | None) -> None:
    """In one statement with its properties, so that no kill leaves a table that we would take for the user's."""
    columns = dict(rows.dtypes) | ({partitioned_by: "string"} if partitioned_by else {})
    listed = ", ".join(f"{identifier(name)} {kind}" for name, kind in columns.items())
    clauses = [
        f"CREATE TABLE {table.sql} ({listed})",
        f"USING {identifier(table.spark.conf.get('spark.sql.sources.default') or 'parquet')}",
        f"PARTITIONED BY ({identifier(partitioned_by)})" if partitioned_by else "",
        f"TBLPROPERTIES ('{_JOB}' = {_literal(job)}, '{_PARTITIONED_BY}' = {_literal(partitioned_by or '')})",
    ]
    try:
        table.spark.sql(" ".join(clauses))
    except (AnalysisException, SparkRuntimeException) as error:
        raise InputError(f"--out {table} cannot be created: {str(error).splitlines()[0]}") from error


def _insert(table: CatalogTable, rows: DataFrame, partition_clause: str) -> None:
    view = f"senselib_{uuid.uuid4().hex}"
    rows.createOrReplaceTempView(view)
    try:
        table.spark.sql(f"INSERT OVERWRITE TABLE {table.sql} {partition_clause} SELECT * FROM {view}")
    finally:
        table.spark.catalog.dropTempView(view)


def _drop_draft(draft: CatalogTable) -> None:
    if draft.exists() and draft.properties().get(_JOB) == _DRAFT:
        draft.spark.sql(f"DROP TABLE {draft.sql}")


def _set_property(table: CatalogTable, key: str, value: str) -> None:
    table.spark.sql(f"ALTER TABLE {table.sql} SET TBLPROPERTIES ({_literal(key)} = {_literal(value)})")


def _literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
