"""Which models and corpora wrote each partition of a catalog's table."""

import hashlib
import time
from dataclasses import dataclass, replace
from functools import cached_property

from senselib.errors import InputError
from senselib.pipeline.catalog.swap import JOB
from senselib.pipeline.catalog.table import CatalogTable, literal

# Spark hides a property if its key or value holds "url", "token" or the like, as "hourly" does. So a partition's key
# has a hash of its value.
_BY_HASH = "senselib.stamps."
_BY_VALUE = "senselib.models."  # in tables that did not yet record the corpus
_COLUMNS = {"partition_hash": "string", "stamps": "string", "written": "bigint"}


def hashed(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()


@dataclass(frozen=True)
class Stamps:
    """They are the table's properties, but for Delta. There a changed property fails the jobs that are writing other
    partitions and stops streams that read the table, so they are rows appended to a small table beside it."""

    table: CatalogTable

    @cached_property
    def _log(self) -> CatalogTable | None:
        *schema, name = self.table.parts
        log = replace(self.table, parts=(*schema, f"{name}_senselib_stamps"))
        if self.table.provider() != "delta":
            return None
        if log.exists() and log.properties().get(JOB) != "stamps":
            raise InputError(f"{log} is a table that senselib did not write, and needs the name of. Use another --out.")
        return log

    def read(self) -> dict[str, str]:
        """The text of each partition's stamps, by the hash of its value."""
        properties = self.table.properties()

        def under(prefix: str) -> dict[str, str]:
            return {key.removeprefix(prefix): text for key, text in properties.items() if key.startswith(prefix)}

        stamps = {hashed(value): text for value, text in under(_BY_VALUE).items()} | under(_BY_HASH)
        if self._log and self._log.exists():
            stamps |= {key: text for key, text, _ in self._log.spark.table(self._log.sql).orderBy("written").collect()}
        return stamps

    def write(self, key: str, text: str) -> None:
        if not (log := self._log):
            return self.table.set_property(_BY_HASH + key, text)
        if not log.exists():
            log.create(_COLUMNS, "delta", {JOB: "stamps"})
        log.spark.sql(f"INSERT INTO {log.sql} VALUES ({literal(key)}, {literal(text)}, {time.time_ns()})")
