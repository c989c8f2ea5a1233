"""What a Delta table's log says: which files are live, and how to read their rows."""

import json
import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.problems import some
from senselib.storage import S3_SCHEMES, Location

USE_CATALOG = "Give it as table:NAME, or write its current rows as plain Parquet."

# The features of the protocol that are applied here, or that change nothing for a reader of text.
_FEATURES = {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck"}
_S3_OPTIONS = {
    "access_key": "aws_access_key_id",
    "secret_key": "aws_secret_access_key",
    "session_token": "aws_session_token",
    "anonymous": "aws_skip_signature",
    "region": "aws_region",
    "endpoint_override": "aws_endpoint_url",
}


@dataclass(frozen=True)
class DeltaFile:
    version: str  # the table's id and version
    size: int
    names: dict[str, str]  # of each stored column, its name in the table
    partition: dict[str, str | None]
    deleted: np.ndarray | None  # row numbers from 0

    @property
    def is_plain(self) -> bool:
        """Whether the Parquet file as stored holds the table's rows under the table's names."""
        return self.deleted is None and all(stored == name for stored, name in self.names.items())


def live_files(folder: Location) -> dict[Location, DeltaFile]:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(
            f"{folder}: is a Delta table, whose files include deleted rows. "
            "To have it read through its log, run: pip install 'senselib[delta]'"
        ) from None
    try:
        return _read_log(folder, DeltaTable(folder.uri, storage_options=_storage_options(folder)))
    except (DeltaError, OSError, pa.ArrowException) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{folder}: this Delta table's log cannot be read ({cause}). {USE_CATALOG}") from None


def _read_log(folder: Location, table: Any) -> dict[Location, DeltaFile]:
    metadata = table.metadata()
    unknown = {feature for feature in table.protocol().reader_features or () if feature not in _FEATURES}
    mapping = metadata.configuration.get("delta.columnMapping.mode", "none")
    if mapping == "id":
        unknown.add("column mapping by id")
    if unknown:
        raise InputError(
            f"{folder}: this Delta table uses {some(sorted(unknown))}, which only Spark reads. {USE_CATALOG}"
        )
    names = {
        field["metadata"]["delta.columnMapping.physicalName"] if mapping == "name" else field["name"]: field["name"]
        for field in json.loads(table.schema().to_json())["fields"]
    }
    # By the whole path, as Spark gives one task's files the same name in every partition.
    deleted = {
        _key(uri): np.flatnonzero(~kept.values.to_numpy(zero_copy_only=False))
        for batch in pa.RecordBatchReader.from_stream(table.deletion_vectors())
        for uri, kept in zip(batch["filepath"].to_pylist(), batch["selection_vector"], strict=True)
    }
    actions = pa.table(table.get_add_actions(flatten=True))
    values: dict[str, list] = {
        name: actions[f"partition.{name}"].cast(pa.string()).to_pylist() if len(actions) else []
        for name in metadata.partition_columns
    }
    files, version = {}, f"{metadata.id}@{table.version()}"
    for row, action in enumerate(actions.select(["path", "size_bytes"]).to_pylist()):
        path = action["path"]
        file = Location.of(path, folder.s3_options) if ":/" in path else folder / unquote(path)
        partition = {name: column[row] for name, column in values.items()}
        uri = path if ":/" in path else f"{table.table_uri.rstrip('/')}/{path}"
        files[file] = DeltaFile(version, action["size_bytes"], names, partition, deleted.pop(_key(uri), None))
    if deleted:
        raise InputError(f"{folder}: deletion vectors for {some(deleted)} match no file of the table. {USE_CATALOG}")
    return files


def _key(uri: str) -> str:
    return unquote(urlsplit(uri).path)


def _storage_options(folder: Location) -> dict[str, str] | None:
    if folder.scheme not in S3_SCHEMES:
        return None
    given = {"endpoint_override": os.environ.get("AWS_ENDPOINT_URL_S3")} | dict(folder.s3_options)
    given = {name: value for name, value in given.items() if value}
    scheme, is_virtual = given.pop("scheme", "https"), given.pop("force_virtual_addressing", False)
    if not given.keys() & {"region", "endpoint_override"} and (region := getattr(folder.fs, "region", None)):
        given["region"] = region
    if others := [name for name in given if name not in _S3_OPTIONS]:
        raise InputError(f"{folder}: a Delta log cannot be read with the S3 settings {some(others)}. {USE_CATALOG}")
    options = {_S3_OPTIONS[name]: str(value) for name, value in given.items()}
    if endpoint := options.get("aws_endpoint_url"):
        options["aws_endpoint_url"] = endpoint if "://" in endpoint else f"{scheme}://{endpoint}"
        options["aws_allow_http"] = str(options["aws_endpoint_url"].startswith("http:")).lower()
        if is_virtual:  # the library then wants the bucket in the endpoint
            options["aws_endpoint_url"] = options["aws_endpoint_url"].replace(
                "://", f"://{urlsplit(folder.uri).netloc}.", 1
            )
            options["aws_virtual_hosted_style_request"] = "true"
    return options
