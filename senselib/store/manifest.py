"""What a model says of itself."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePath, PurePosixPath
from typing import Any

from pydantic import BaseModel

from senselib.settings import Settings
from senselib.store.checksums import crc

Summary = dict[str, Any]  # what a stage counted, or what an input was


# Each name is of a feature, or of several joined by "*" for their product. One that starts with "nil" counts for the
# answer that no candidate is meant, and the others for the candidates. Without any of the first kind, one always is.
Weights = dict[str, float]


class Scoring(BaseModel, frozen=True):
    """A model keeps its own weights, so that retuning changes none of its answers."""

    network: Weights = {}
    topics: Weights = {}
    names: Weights = {}  # of `normalise`
    subjects: Weights = {}
    untaught: Weights = {}  # those of the network before examples refitted them
    similarity: dict[str, float] = {}
    refusal: float = 0.5  # a match is refused where NIL is likelier than this


class Manifest(BaseModel, frozen=True, protected_namespaces=()):
    format_version: int  # as it was written
    model_id: str
    space_id: str  # vectors of two models can be compared only if this is equal
    built: str | None = None
    sources: list[str]
    dimensions: int
    topic_column: str | None
    settings: Settings
    scoring: Scoring
    inputs: dict[str, Summary]
    document_ids: str | None = None  # their fingerprint, if the model holds any
    libraries: dict[str, str | None]
    seconds: float
    stages: dict[str, Summary]
    warnings: list[str]
    files: dict[str, dict[str, int]] = {}  # the size of each file of each table
    plain_files: dict[str, int] = {}
    checksums: dict[str, str] = {}

    def plain_file_path(self, name: str) -> str:
        """Where a plain file lies. The model's id keeps it apart from that of the model which it replaces."""
        path = PurePosixPath(name)
        return str(path.with_stem(f"{path.stem}-{self.model_id}"))

    def file_sizes(self) -> dict[str, int]:
        """Every file of the model but the manifest, by its path in the folder."""
        sizes = {f"{table}/{name}": size for table, files in self.files.items() for name, size in files.items()}
        return sizes | {self.plain_file_path(name): size for name, size in self.plain_files.items()}

    def sealed(self) -> dict[str, Any]:
        """As it is stored, with a CRC of each key's value. A key that is added later does no harm."""
        stored = self.model_dump(mode="json")
        return stored | {"seal": {key: _crc_of(value) for key, value in stored.items()}}


def broken_seal(stored: dict[str, Any]) -> str | None:
    if not isinstance(seal := stored.get("seal"), dict):
        return "`seal` is missing"
    changed = (
        key for key in ("files", "checksums", *seal) if key not in stored or seal.get(key) != _crc_of(stored[key])
    )
    return next((f"`{key}` was changed after the build" for key in changed), None)


def _crc_of(value: Any) -> str:
    return crc(json.dumps(value, sort_keys=True).encode())


def without_local_folders(described: Any, paths: Iterable[str]) -> Any:
    """Plain data with the folders above these absolute paths cut from its text: they name users and projects."""
    folders = {f"{folder}/" for path in paths for folder in PurePath(path).parents[:-1]}
    above = re.compile(rf"(?<![\w./])(?:{'|'.join(map(re.escape, sorted(folders, key=len, reverse=True)))})")

    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cut(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(cut, value))
        return above.sub("", value) if isinstance(value, str) else value

    return cut(described)
