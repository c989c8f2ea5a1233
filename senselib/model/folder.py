"""Opening a model folder: its manifest, and its tables on demand."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from senselib.errors import InputError
from senselib.model.arrays import to_matrix
from senselib.model.schema import FORMAT_VERSION, MANIFEST, NETWORK, TABLES, TOPICS, WORK
from senselib.storage import Location

NEXT_MODEL = f"{WORK}/next"  # a finished model waits here until it replaces the old one


class ModelFolder:
    """A finished model whose files are all there. Opening it reads the manifest alone."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.manifest = read_manifest(location)
        self._check_files()

    @property
    def dimensions(self) -> int:
        return self.manifest["dimensions"]

    @property
    def sources(self) -> list[str]:
        """The methods that the model was built by: `network`, `topics` or both."""
        return self.manifest["sources"]

    def choose_source(self, source: str | None) -> str:
        """The source asked for, or else the first that the model has."""
        if source not in (None, *self.sources):
            remedy = {NETWORK: "Build it with --network.", TOPICS: "Build it with --corpus."}.get(source or "", "")
            raise InputError(
                f"{self.location} has senses from {' and '.join(self.sources)}, not from {source}. {remedy}".strip()
            )
        return source or self.sources[0]

    def check_topic_column(self, column: str | None) -> None:
        if column and not self.manifest["topic_column"]:
            raise InputError(
                f"{self.location} was built without --topic-column, so it knows no values of {column!r}. Leave it out."
            )

    def has(self, table: str) -> bool:
        return bool(self.manifest["files"].get(table))

    def dataset(self, table: str) -> ds.Dataset:
        paths = [(self.location / table / name).path for name in self.manifest["files"].get(table, ())]
        return ds.dataset(paths, schema=TABLES[table], format="parquet", filesystem=self.location.fs)

    def read(self, table: str, columns: Sequence[str] | None = None, where: ds.Expression | None = None) -> pa.Table:
        """Rows of a table, in the same order on every call. A table that the model lacks has none."""
        try:
            return self.dataset(table).to_table(columns=list(columns) if columns else None, filter=where)
        except (pa.ArrowInvalid, OSError) as error:
            raise InputError(f"{self.location / table} is damaged ({error}). Copy or build the model again.") from error

    def vectors(self, table: pa.Table, column: str = "vector") -> np.ndarray:
        return to_matrix(table[column], self.dimensions)

    def _check_files(self) -> None:
        for table, sizes in self.manifest["files"].items():
            found = (self.location / table).files()
            for name, size in sizes.items():
                if name not in found or found[name].size != size:
                    fault = f"has {found[name].size} bytes instead of {size}" if name in found else "is missing"
                    raise InputError(f"{self.location / table / name} {fault}. Copy or build the model again.")


def read_manifest(location: Location) -> dict[str, Any]:
    file = location / MANIFEST
    if not (location.is_folder() and file.exists()):
        if location.is_folder() and (location / WORK).exists():
            raise InputError(f"{location} has no {MANIFEST}: its build did not finish. Run the same build again.")
        raise InputError(f"{location} is not a model: it has no {MANIFEST}. Give the --out folder of a build.")
    try:
        manifest = json.loads(file.read_bytes())
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{file} has format_version {version}; this senselib reads {FORMAT_VERSION}. Upgrade it.")
        manifest["files"].keys()
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged or not senselib's ({error!r}). Copy or build the model again.") from error
    return manifest
