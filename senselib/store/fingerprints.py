"""Short names for values and files, which are equal if their content is."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pydantic_core import to_jsonable_python

from senselib.storage import Location

_SALT = "0.1.0"  # never changes: a build recognises its inputs in the manifest of any earlier release
_HASHED_BYTES = 4 << 30


def fingerprint(value: Any) -> str:
    described = json.dumps([_SALT, to_jsonable_python(value)], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def fingerprint_table(table: pa.Table) -> str:
    digest = hashlib.sha256()
    for batch in table.combine_chunks().to_batches(65_536):
        digest.update(repr(batch.to_pydict()).encode())
    return digest.hexdigest()[:32]


def fingerprint_files(files: Sequence[Location]) -> dict[str, Any]:
    """By content where reading it is quick; past that, by each file's place, size and time of change."""
    infos = [file.info() for file in files]
    size = sum(info.size for info in infos)
    digest = hashlib.sha256()
    for file, info in zip(files, infos, strict=True):
        digest.update(f"{file.name}\0{info.size}\0".encode())
        if size > _HASHED_BYTES or (file.scheme and len(files) > 1000):
            digest.update(f"{file}\0{info.mtime_ns}".encode())
        else:
            with file.open() as source:
                while block := source.read(8 << 20):
                    digest.update(block)
    return {"files": len(files), "bytes": size, "fingerprint": digest.hexdigest()[:32]}
