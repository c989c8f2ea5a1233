"""Answers in the format of the WSD framework's scorer, in a folder that may also hold the user's own key files."""

import hashlib
import logging

from senselib.storage import Location

_RECORDS = ".senselib-keys"  # an empty file for each key file written, named by its name and checksum


def write_keys(folder: Location, name: str, answers: dict[str, str]) -> None:
    """Replace a file only if it is as senselib wrote it."""
    content = "".join(f"{instance} {sense}\n" for instance, sense in answers.items()).encode()
    file = folder / f"{name}.key.txt"

    def record(content: bytes) -> Location:
        return folder / _RECORDS / f"{name}-{hashlib.sha256(content).hexdigest()}"

    if file.exists() and (there := file.read_bytes()) != content and not record(there).exists():
        beside = folder / f"{name}.{hashlib.sha256(content).hexdigest()[:8]}.key.txt"
        logging.getLogger("senselib").warning(f"{file} is not known to be senselib's. The keys are in {beside.name}.")
        if not beside.exists():
            beside.write_bytes(content)
    else:
        record(content).write_bytes(b"")
        file.write_bytes(content)
