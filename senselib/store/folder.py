"""Opening a model's folder."""

import json
import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from senselib.errors import InputError, SenselibError
from senselib.storage import Location
from senselib.store import migrate
from senselib.store.checksums import COPY_BYTES, REMEDY, CheckedFile, crc
from senselib.store.manifest import Manifest, broken_seal
from senselib.store.schema import FORMAT_VERSION, MANIFEST, WORK
from senselib.store.tables import Tables

_END_BYTES = 1 << 20  # checked on opening: all of a small file, and the footer of a large one


class ModelFolder(Tables):
    """A finished model. Opening it checks the manifest, the sizes and each file's end; a read checks what it reads."""

    def __init__(self, location: Location, scratch: Path | None = None) -> None:
        self.location = location
        self.manifest = manifest = read_manifest(location)
        files = {table: [location / table / name for name in names] for table, names in manifest.files.items()}
        plain = {name: location / manifest.plain_file_path(name) for name in manifest.plain_files}
        super().__init__(manifest.dimensions, files, plain)
        self._sizes = {location / path: size for path, size in manifest.file_sizes().items()}
        self._checksums = {location / path: checksums for path, checksums in manifest.checksums.items()}
        self._check_sizes()
        for file in self._checksums:
            with self.reading(file), self._open(file) as opened:
                opened.seek(max(self._sizes[file] - _END_BYTES, 0))
                opened.read()
        migrate.add_tables(self, manifest, location)
        if scratch:
            scratch.mkdir(0o700, exist_ok=True)
            if scratch.lstat().st_uid != os.getuid() or scratch.lstat().st_mode & 0o077:
                raise SenselibError(f"{scratch} must be a folder that only this user can enter. Delete it.")
            # Two builds can have one id and yet differ by rounding.
            self.scratch = scratch / f"{manifest.model_id}-{crc(manifest.model_dump_json().encode())}"
            self.scratch.mkdir(exist_ok=True)

    def check_topic_column(self, column: str | None) -> None:
        if column and not self.manifest.topic_column:
            raise InputError(
                f"{self.location} was built without --topic-column, so it knows no values of {column!r}. Leave it out."
            )

    def read_whole(self) -> None:
        """Hold all the tables in memory, so that the folder may go."""
        self.held = {name: self.read(name) for name in self.files}
        self.files, self._checksums = {}, {}

    def verify(self) -> None:
        """Check every byte against its checksum or, where there are none, that every row can be read."""
        for file in self._checksums:
            with self.reading(file), self._open(file) as opened:
                while opened.read(COPY_BYTES):
                    pass
        for table in () if self._checksums else self.files:
            with self.reading(table):
                for parquet in self.parquet(table):
                    parquet.scan_contents()

    def _open(self, file: Location) -> Any:
        return CheckedFile(file, self._sizes[file], self._checksums[file]) if file in self._checksums else file.open()

    def _check_sizes(self) -> None:
        folders = [self.location / table for table in self.files if (self.location / table).is_folder()]
        found = {folder / name: info.size for folder in folders for name, info in folder.files().items()}
        for file, size in self._sizes.items():
            if (actual := found[file] if file in found else file.info().size) != size:
                fault = "is missing" if actual is None else f"has {actual} bytes instead of {size}"
                raise InputError(f"{file} {fault}. {REMEDY}")


def read_manifest(location: Location) -> Manifest:
    file = location / MANIFEST
    if not (location.is_folder() and file.exists()):
        if location.is_folder() and (location / WORK).exists():
            raise InputError(f"{location} has no {MANIFEST}: its build did not finish. Run the same build again.")
        raise InputError(f"{location} is not a model: it has no {MANIFEST}. Give the --out folder of a build.")
    try:
        stored = json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file} is damaged: it is not JSON ({error}). {REMEDY}") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{file} is damaged or not senselib's: it has no format_version. {REMEDY}")
    if version > FORMAT_VERSION:
        raise InputError(f"{file} has format_version {version}; this senselib reads {FORMAT_VERSION}. Upgrade it.")
    try:
        if not (fault := broken_seal(stored) if migrate.is_sealed(stored) else migrate.fault_of(stored)):
            return Manifest.model_validate(migrate.present_manifest(stored))
    except ValidationError as error:
        fault = f"`{'.'.join(map(str, error.errors()[0]['loc']))}` is missing or of the wrong type"
    except (KeyError, TypeError, AttributeError) as error:
        fault = f"something is missing or of the wrong type ({error})"
    raise InputError(f"{file} is damaged: {fault}. {REMEDY}")
