"""A catalog's table of tags, links or vectors. Its properties say that senselib wrote it, and with which models."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.pipeline.catalog.stamps import Stamps, hashed
from senselib.pipeline.catalog.swap import JOB, swapping
from senselib.pipeline.catalog.table import CatalogTable, identifier, literal
from senselib.pipeline.runtime.compat import setting
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint
from senselib.store.output import Columns, Output, Stamp, struct_of

_PARTITIONED_BY = "senselib.partitioned_by"  # Spark may hide its value, so the column's name is taken from the table
_UNKNOWN = "unknown"
_TRANSACTIONAL = ("delta", "hudi", "iceberg")
_log = logging.getLogger("senselib")


@dataclass(frozen=True)
class CatalogOutput(Output[CatalogTable]):
    def check(self, columns: Columns, inputs: Sequence[Location]) -> None:
        self._check_partition(columns)
        for warning in self._admit(columns):
            _log.warning(warning)

    def stored_columns(self) -> str | None:
        return struct_of(dict(self.out.rows().dtypes)) if self.out.exists() else None

    def _admit(self, columns: Columns) -> list[str]:
        """Refuse if the table cannot take this job's rows. Returns warnings."""
        if not self.out.exists():
            return []
        properties, rows = self.out.properties(), self.out.spark.table(self.out.sql)
        if JOB not in properties:
            raise InputError(f"--out {self.out} is a table that senselib did not write. Give a new name.")
        self._check_job(properties[JOB])
        old = rows.columns[-1] if properties.get(_PARTITIONED_BY) else None
        if old != self._partition_column:
            raise self._other_partitioning(old)
        self._check_columns(struct_of({name: kind for name, kind in rows.dtypes if name != old}), columns)
        if self.partition:
            stamps = Stamps(self.out).read()
            if not self._own_rows().isEmpty():
                self._check_retry(_parse(stamps.get(hashed(self._value), _UNKNOWN)))
            return self._compare_models(self._other_partitions(stamps, rows))
        if not self.overwrite and not rows.isEmpty():
            raise InputError(f"--out {self.out} already holds rows. Add --overwrite to replace them.")
        return []

    def write(self, rows: DataFrame) -> int:
        """Replace the table's rows or its partition's. Returns their number."""
        table, spark, column = self.out, self.out.spark, self._partition_column or ""
        if not table.exists():
            provider = setting(spark, "spark.sql.sources.default", "")
            provider = "parquet" if provider is None else provider  # if it is hidden, the platform chooses
            table.create(dict(rows.dtypes), provider, {JOB: self.job, _PARTITIONED_BY: column}, column)
        clause = f"PARTITION ({identifier(column)} = {literal(self._value)})" if self.partition else ""
        stamps, key, stamp = Stamps(table), hashed(self._value), "/".join(self._stamp.values())
        earlier = [] if self._own_rows().isEmpty() else stamps.read().get(key, _UNKNOWN).split()
        either = " ".join(dict.fromkeys([*earlier, stamp]))  # after a kill the rows may be either job's
        # The catalog learns of a new partition only once its files are all there.
        if table.provider() in _TRANSACTIONAL or (
            clause and spark.sql(f"SHOW PARTITIONS {table.sql} {clause}").isEmpty()
        ):
            stamps.write(key, either)
            table.overwrite(rows, clause)
        else:
            with swapping(table, clause, fingerprint(self.partition), rows):
                spark.catalog.refreshTable(table.sql)
                self._admit(dict(rows.dtypes))  # again, since other jobs may have written meanwhile
                stamps.write(key, either)
        if either != stamp:
            stamps.write(key, stamp)
        return self._own_rows().count()

    @property
    def _value(self) -> str:
        return (self.partition or "").partition("=")[2]

    def _own_rows(self) -> DataFrame:
        rows = self.out.spark.table(self.out.sql)
        return rows.where(F.col(self._partition_column) == self._value) if self._partition_column else rows

    def _other_partitions(self, stamps: dict[str, str], rows: DataFrame) -> dict[str, list[Stamp]]:
        """The stamps of those that hold rows, and that this model is not known to have written."""
        model, column = {self._stamp["model_id"]}, self._partition_column or ""
        ours = [key for key, text in stamps.items() if {stamp.get("model_id") for stamp in _parse(text)} == model]
        is_other = ~F.sha2(column, 256).isin([*ours, hashed(self._value)])
        values = sorted(value for (value,) in rows.where(is_other).select(column).distinct().collect())
        return {f"{column}={value}": _parse(stamps.get(hashed(value), _UNKNOWN)) for value in values}


def _parse(text: str) -> list[Stamp]:
    """A stamp that is unknown, or that Spark hides, is empty."""
    names = ("model_id", "space_id", "corpus")
    return [dict(zip(names, stamp.split("/"), strict=False)) if "/" in stamp else {} for stamp in text.split()]
