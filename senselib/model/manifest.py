"""A model's manifest: what it lists, and whether it is still as the build wrote it."""

import json
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, ValidationError

from senselib.errors import InputError
from senselib.model.checksums import REMEDY, crc
from senselib.model.schema import FORMAT_VERSION, MANIFEST, NETWORK, TOPICS, WORK
from senselib.storage import Location

Manifest = dict[str, Any]
_FORMAT_1_TABLES = {
    NETWORK: {"profiles", "edges", "keys"},
    TOPICS: {"topics", "topic_vectors", "topic_model", "alignments"},
}


class _Text(BaseModel):
    language: str
    lemmatise: bool
    multiwords: bool


class _Word2Vec(BaseModel):
    dimensions: int


class _Settings(BaseModel):
    text: _Text
    word2vec: _Word2Vec
    topics: dict
    network: dict


class _Required(BaseModel, strict=True):
    """What readers rely on in every format."""

    model_id: str
    sources: list[str]
    dimensions: int
    topic_column: str | None
    settings: _Settings
    files: dict[str, dict[str, int]]


def sealed(manifest: Manifest) -> Manifest:
    """With a CRC of each key's value. A key that is added later does no harm."""
    return manifest | {"seal": {key: _crc_of(value) for key, value in manifest.items() if key != "seal"}}


def _crc_of(value: Any) -> str:
    as_stored = json.loads(json.dumps(value))  # numbers as keys become text, which sorts differently
    return crc(json.dumps(as_stored, sort_keys=True).encode())


def plain_file_path(name: str, model_id: str) -> str:
    """Where a plain file lies. The model's id keeps it apart from that of the model which it replaces."""
    path = PurePosixPath(name)
    return str(path.with_stem(f"{path.stem}-{model_id}"))


def file_sizes(manifest: Manifest) -> dict[str, int]:
    """Every file of the model but the manifest, by its path in the folder."""
    sizes = {f"{table}/{name}": size for table, files in manifest["files"].items() for name, size in files.items()}
    plain = manifest.get("plain_files", {})
    return sizes | {plain_file_path(name, manifest["model_id"]): size for name, size in plain.items()}


def read_manifest(location: Location) -> Manifest:
    file = location / MANIFEST
    if not (location.is_folder() and file.exists()):
        if location.is_folder() and (location / WORK).exists():
            raise InputError(f"{location} has no {MANIFEST}: its build did not finish. Run the same build again.")
        raise InputError(f"{location} is not a model: it has no {MANIFEST}. Give the --out folder of a build.")
    try:
        manifest = json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file} is damaged: it is not JSON ({error}). {REMEDY}") from error
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{file} is damaged or not senselib's: it has no format_version. {REMEDY}")
    if version > FORMAT_VERSION:
        raise InputError(f"{file} has format_version {version}; this senselib reads {FORMAT_VERSION}. Upgrade it.")
    if fault := _fault(manifest):
        raise InputError(f"{file} is damaged: {fault}. {REMEDY}")
    return manifest


def _fault(manifest: Manifest) -> str | None:
    try:
        _Required.model_validate(manifest)
    except ValidationError as error:
        return f"`{'.'.join(map(str, error.errors()[0]['loc']))}` is missing or of the wrong type"
    if manifest["format_version"] > 1 or "seal" in manifest:
        seal = manifest.get("seal")
        if not isinstance(seal, dict):
            return "`seal` is missing"
        changed = (
            key
            for key in ("files", "checksums", *seal)
            if key not in manifest or seal.get(key) != _crc_of(manifest[key])
        )
        return next((f"`{key}` was changed after the build" for key in changed), None)
    # Format 1 has no seal, but it says some things twice.
    if manifest["dimensions"] != manifest["settings"]["word2vec"]["dimensions"]:
        return "`dimensions` disagrees with `settings`"
    sources = [source for source, tables in _FORMAT_1_TABLES.items() if tables & manifest["files"].keys()]
    if sources != manifest["sources"]:
        return "`sources` disagrees with `files`"
    expected = {"words", "senses"}.union(*(_FORMAT_1_TABLES[source] for source in sources))
    if len(sources) == 2:
        expected.add("topic_mixes")
    return next((f"`files` lacks {table}" for table in sorted(expected - manifest["files"].keys())), None)
