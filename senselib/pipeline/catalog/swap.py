"""Replacing the rows of a table of plain files, so that a kill at any moment leaves the old rows or the new.

Spark's INSERT OVERWRITE first empties such a table. So the new rows go to a draft table, and the catalog sends readers
to the draft's folder while the table's own is written. Only SQL is used, as the driver may not reach those folders.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pyspark.sql import DataFrame

from senselib.errors import InputError
from senselib.pipeline.catalog.table import CatalogTable, identifier, literal

JOB = "senselib.job"
_DRAFT = "draft"  # the job of a table that holds rows on their way
_HOME = "senselib.home"  # the folder that they are bound for, in hex so that Spark does not redact it


@contextmanager
def swapping(table: CatalogTable, partition_clause: str, key: str, rows: DataFrame) -> Iterator[None]:
    """Write the rows aside, run the block, and then put them in place. `key` names the partition's drafts."""
    spark, provider, prefix = table.spark, table.provider(), f"{table.parts[-1]}_senselib_{key}"
    home, leftovers = _folder(table, partition_clause), _drafts(table, prefix)
    for leftover in leftovers:
        if _folder(leftover) == home:  # a killed job left readers at its draft
            home = bytes.fromhex(leftover.properties()[_HOME]).decode()

    def send_readers_to(folder: str) -> None:
        spark.sql(f"ALTER TABLE {table.sql} {partition_clause} SET LOCATION {literal(folder)}")

    draft = _beside(table, f"{prefix}_{uuid.uuid4().hex[:8]}")
    draft.create(dict(rows.dtypes), provider, {JOB: _DRAFT, _HOME: home.encode().hex()})
    try:
        aside = _folder(draft)
        draft.overwrite(rows)
        # A draft does not show whether its job is alive, so the later job takes over and the earlier gives way.
        known = {each.sql.lower() for each in (draft, *leftovers)}
        if not draft.exists() or any(other.sql.lower() not in known for other in _drafts(table, prefix)):
            raise InputError(f"A later job is writing the same rows of {table}, so this one wrote none.")
        yield
    except Exception:
        _drop(draft)
        raise
    send_readers_to(aside)
    for leftover in leftovers:
        _drop(leftover)
    spark.sql(f"INSERT OVERWRITE DIRECTORY {literal(home)} USING {identifier(provider)} SELECT * FROM {draft.sql}")
    send_readers_to(home)
    _drop(draft)


def _folder(table: CatalogTable, partition_clause: str = "") -> str:
    described = table.spark.sql(f"DESCRIBE TABLE EXTENDED {table.sql} {partition_clause}").collect()
    # A column may have this name too, but is no path. A partition's folder comes before its table's.
    folder = next(value for name, value, _ in described if name == "Location" and "/" in value)
    if "%" in folder:  # some releases of Spark 3.5 show it escaped, and take it back unescaped
        raise InputError(
            f"{table} lies in {folder}, whose name Spark may misread. Use a schema whose folder has no spaces or "
            "% in its path."
        )
    return folder


def _drafts(table: CatalogTable, prefix: str) -> list[CatalogTable]:
    schema = f"IN {replace(table, parts=table.parts[:-1]).sql}" if len(table.parts) > 1 else ""
    names = [row[1] for row in table.spark.sql(f"SHOW TABLES {schema} LIKE '*_senselib_*'").collect()]
    found = (_beside(table, name) for name in names if name.lower().startswith(prefix.lower()))
    return [draft for draft in found if draft.properties().get(JOB) == _DRAFT]


def _beside(table: CatalogTable, name: str) -> CatalogTable:
    return replace(table, parts=(*table.parts[:-1], name))


def _drop(draft: CatalogTable) -> None:
    draft.spark.sql(f"DROP TABLE IF EXISTS {draft.sql}")
