"""Inputs that may be tables. A corpus stays in Spark; a network or examples are copied for the readers of files."""

import atexit
import shutil
import tempfile
from dataclasses import dataclass, replace
from typing import TypeVar

import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.errors import InputError
from senselib.pipeline.catalog.table import CatalogTable, identifier
from senselib.pipeline.runtime import compat
from senselib.storage import Location, is_in_catalog

MOST_COPIED_ROWS = 10_000_000  # some gigabytes on the driver
_EDGE_TABLES = ("senses", "edges")

_Place = TypeVar("_Place")


@dataclass(frozen=True, repr=False)
class _Copy(Location):
    """A table's rows as a local file. Messages and the manifest name the table."""

    table: str = ""

    def __str__(self) -> str:
        return f"{self.table}.{name}" if (name := self.name.removesuffix(".parquet")) in _EDGE_TABLES else self.table


def as_corpus(spark: SparkSession, places: list[str]) -> list[str] | CatalogTable:
    """The table that `places` name. Files are returned as they are."""
    if not any(map(is_in_catalog, places)):
        return places
    if len(places) > 1:
        raise InputError("A table must be the only --corpus. To read it with others, give a view of their union.")
    return CatalogTable.named(spark, places[0])


def as_files(spark: SparkSession, place: _Place) -> _Place | Location:
    """A copy of a table, or of a schema's tables `senses` and `edges`. Any other place is returned as it is."""
    if not is_in_catalog(place):
        return place
    table = CatalogTable.named(spark, str(place))
    folder = _Copy(tempfile.mkdtemp(prefix="senselib-"), table=str(table))
    atexit.register(shutil.rmtree, folder.uri, ignore_errors=True)
    members = {name: replace(table, parts=(*table.parts, name)) for name in _EDGE_TABLES}
    if table.exists() or not all(member.exists() for member in members.values()):
        members = {"rows": table}
    for name, member in members.items():
        _copy(member, folder / f"{name}.parquet")
    return folder


def _copy(table: CatalogTable, file: Location) -> None:
    rows = table.rows()
    if rows.limit(MOST_COPIED_ROWS + 1).count() > MOST_COPIED_ROWS:
        raise InputError(f"{table}: has over {MOST_COPIED_ROWS:,} rows, which is the limit. Give it as Parquet files.")
    rows = rows.select(
        [
            F.col(identifier(name)).cast("string") if "variant" in kind else identifier(name)
            for name, kind in rows.dtypes
        ]
    )
    # A table has no order, and the same rows must give the same model.
    order = [identifier(name) for name, kind in rows.dtypes if "map<" not in kind]
    copied = compat.to_arrow(rows.orderBy(*order))
    pq.write_table(copied.combine_chunks().replace_schema_metadata(), file.path)
