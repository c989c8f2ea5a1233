"""Folders whose files count only if a log names them: tables, streaming sinks and the output of Databricks' jobs."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from senselib.errors import InputError
from senselib.storage import Location

DELTA, SINK = "_delta_log", "_spark_metadata"
UNREAD = {".hoodie": "a Hudi table", "metadata": "an Iceberg table"}

_ICEBERG_VERSION = r"(v\d+|\d+-[\w-]+)(\.gz)?\.metadata\.json(\.gz)?$"
_LOG = re.compile(rf"(?:^|/)({DELTA}|{SINK}|\.hoodie|metadata(?=/{_ICEBERG_VERSION}))/")
_JOB = re.compile(r"-tid-(\d+)-")  # in the name of a file that Databricks wrote


def logs_below(folder: Location, names: Iterable[str]) -> set[Location]:
    """The logs among a folder's files, which are given by relative path."""
    return {folder / name[: log.end(1)] for name in names if (log := _LOG.search(name))}


def logs_above(places: Iterable[Location]) -> set[Location]:
    """The logs in every folder that holds one of the places, at any depth."""
    folders: set[Location] = set()
    for place in places:
        while (place := place.parent).path and place not in folders and not place.uri.endswith("://"):
            folders.add(place)
    logs = set()
    for log in (folder / name for folder in folders for name in (DELTA, SINK, *UNREAD)):
        with suppress(OSError):  # access is often granted to one prefix only
            if not log.is_folder():
                continue
            if log.name != "metadata" or any(re.match(_ICEBERG_VERSION, file.name) for file in log.children()):
                logs.add(log)
    return logs


def uncommitted(files: Iterable[Location]) -> set[Location]:
    """The files that Databricks' markers in their folders rule out: those of a failed job or task, or overwritten."""
    folders = {file.parent for file in files if _JOB.search(file.name) or file.name.startswith("_committed_")}
    return {folder / name for folder in folders for name in _ruled_out(folder)}


def _ruled_out(folder: Location) -> set[str]:
    names = {child.name for child in folder.children()}
    added, removed = set[str](), set[str]()
    for marker in (folder / name for name in names if name.startswith("_committed_")):
        try:
            commit = json.loads(marker.read_bytes() or "{}")
            added.update(commit.get("added", ()))
            removed.update(commit.get("removed", ()))
        except (ValueError, TypeError, AttributeError):
            raise InputError(f"{marker}: does not list the files of a commit. Write the folder again.") from None
    marked = {name.rpartition("_")[2] for name in names if name.startswith(("_started_", "_committed_"))}
    return removed | {name for name in names - added if (job := _JOB.search(name)) and job[1] in marked}


def committed_names(log: Location) -> set[str]:
    """The files of a streaming sink, by name alone: the log has absolute paths, and the folder may have moved."""
    batches = (batch for batch in log.children() if re.fullmatch(r"\d+(\.compact)?", batch.name))
    entries = (batch.read_bytes().decode(errors="replace") for batch in batches)
    return {name for text in entries for name in re.findall(r'"path": ?"[^"]*/([^"/]+)"', text)}
