"""From a path, folder or glob to the data files that it names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from wcmatch import fnmatch, glob

from senselib.errors import InputError
from senselib.readers.files.copies import true_copies
from senselib.readers.files.delta import USE_CATALOG, DeltaFile, live_files
from senselib.readers.files.logs import DELTA, SINK, UNREAD, committed_names, logs_above, logs_below, uncommitted
from senselib.readers.problems import some
from senselib.storage import Location

# Left by Spark, Hadoop, editors and desktops; never data.
_LITTER = re.compile(
    r"(^|/)(_SUCCESS|_(common_)?metadata|_(committed|started)_\w+|\.DS_Store|Thumbs\.db|desktop\.ini|\.git\w+|\.keep"
    r"|(\._|~\$|\.~lock\.)[^/]*|[^/]*(\.crc|\.swp|_\$folder\$)|deletion_vector_[^/]*)$"
    rf"|(^|/)(\.git|__MACOSX|{DELTA}|{SINK})/"
)
# Probably not data, so passed over with a warning.
_ASIDE = re.compile(
    r"""(^|/)(\.[^/]+|_temporary|__magic[^/]*)/
    | (^|/)(readme|licen[cs]e|citation)(\.(md|txt|rst|bib|cff|html?))?$
    | \.(_copying_|te?mp|part|partial|filepart|crdownload|pending|pendingset|in-?progress(\.[^/]*)?)$  # in flight
    | (~|\.(bak|backup|old|orig|swo))$ | (^|/)(\#[^/]*\#|\.\#[^/]*)$  # backups
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class DataFile:
    location: Location
    root: Location  # the folder that the user named, or the one that holds the file or the glob
    size: int
    delta: DeltaFile | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        """The path below the root."""
        return _relative(self.location, self.root)

    def partition_values(self) -> dict[str, str | None]:
        """The columns that `name=value` folders below the root, or a Delta log, give to each row."""
        if self.delta:
            return self.delta.partition
        pairs = (map(unquote, folder.split("=", 1)) for folder in self.name.split("/")[:-1] if "=" in folder)
        return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}


def list_files(path: Location, warnings: list[str], applies_delta: bool = False) -> list[DataFile]:
    """The data files at a path, in order. A path that exists is never taken for a glob.

    Of a Delta table, the live files. Unless the caller `applies_delta`, one that needs `DataFile.delta` is refused.
    """
    try:
        named = path.info().is_file
        root = path.parent if named else _root(path)
        places = [path] if named else list(_expand(root, _relative(path, root)))
        found = {file.location: file for place in places for file in _files_at(place, root)}
        if not found and root != path:
            raise InputError(f"{path}: no such file or folder, and no file matches it as a glob. Check the path.")
        # A file of another format that is named by its own path is no part of a table, wherever it lies.
        files = list(found.values())
        if not named or path.name.endswith(".parquet"):
            files = _follow_logs(files, places, root, warnings)
    except OSError as error:
        raise InputError(f"{path}: cannot be listed ({error}). Check the path and your access to it.") from error
    if not named:
        files = _data_only(path, files, warnings)
    if not files:
        others = f", only {some([file.name for file in found.values()])}" if found else ""
        raise InputError(f"{path}: holds no data files{others}. {' '.join(warnings[-1:]) or 'Check the path.'}")
    if not applies_delta and any(file.delta and not file.delta.is_plain for file in files):
        raise InputError(f"{path}: only a corpus may have Delta's deletion vectors or column mapping. {USE_CATALOG}")
    return files


def would_list(path: Location, file: Location) -> bool:
    """Whether a folder or glob would name this file as data, if it were written."""
    if urlsplit(path.uri)[:2] != urlsplit(file.uri)[:2] or not (root := _root(path)).contains(file):
        return False
    pattern = _relative(path, root) or "*"
    if not root.scheme:  # either may be reached through a link
        root, file = (Location(os.path.realpath(place.uri)) for place in (root, file))
    name = _relative(file, root)
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    return glob.globmatch(name, [pattern, f"{pattern}/**"], flags=flags) and not _ASIDE.search(name)


def _root(path: Location) -> Location:
    """The path, or what exists of it before a glob."""
    while not path.exists() and path.parent != path and path.parent.path:
        path = path.parent
    return path


def _relative(place: Location, folder: Location) -> str:
    return place.uri.removeprefix(folder.uri).strip("/")


def _is_below(place: Location, folder: Location) -> bool:
    return f"{place.uri}/".startswith(f"{folder.uri.rstrip('/')}/")


def _expand(root: Location, pattern: str) -> Iterator[Location]:
    """The places that a glob matches. It is taken a level at a time, so that nothing else of a lake is listed."""
    first, _, rest = pattern.partition("/")
    if braces := re.search(r"\{([^{}]*)\}", pattern):  # a choice may span levels
        for choice in braces[1].split(","):
            yield from _expand(root, pattern[: braces.start()] + choice + pattern[braces.end() :])
    elif not pattern:
        yield root
    elif root.is_folder():
        if first == "**":
            yield from _expand(root, rest)
        names = (child.name for child in root.children())
        for name in fnmatch.filter(names, first, flags=fnmatch.DOTMATCH | fnmatch.FORCEUNIX):
            yield from _expand(root / name, pattern if first == "**" else rest)


def _files_at(place: Location, root: Location) -> list[DataFile]:
    if (info := place.info()).is_file:
        return [DataFile(place, root, info.size)]
    return [DataFile(place / name, root, info.size) for name, info in place.files().items()]


def _follow_logs(files: list[DataFile], places: list[Location], root: Location, warnings: list[str]) -> list[DataFile]:
    """Where a folder has a log, the log says which of its files are data."""
    logs = logs_above(places) | logs_below(root, (file.name for file in files))
    for log in sorted(logs, key=str):
        table = log.parent
        if log.name in UNREAD:
            if table / DELTA in logs:  # UniForm keeps such a log beside Delta's
                continue
            raise InputError(f"{table}: is {UNREAD[log.name]}, whose files include deleted rows. {USE_CATALOG}")
        inside = [file for file in files if _is_below(file.location, table) and not _LITTER.search(file.name)]
        files = [file for file in files if not _is_below(file.location, table)]
        if log.name == SINK:
            committed = committed_names(log)
            live = [file for file in inside if file.location.name in committed]
        else:
            live = _delta_files(table, places, root)
        kept = {file.location for file in live}
        others = [file.name for file in inside if file.location not in kept]
        if log.name == DELTA and live:  # it keeps its replaced files for a while, which is no news
            others = [name for name in others if not name.endswith(".parquet")]
        if others:
            warnings.append(f"{table}: passed over {some(others)}, which its log does not list.")
        files += live
    ruled_out = uncommitted(file.location for file in files if not file.delta)
    if others := [file.name for file in files if file.location in ruled_out]:
        warnings.append(f"{root}: passed over {some(others)}, which Databricks did not commit or has overwritten.")
    return [file for file in files if file.location not in ruled_out]


def _delta_files(table: Location, places: list[Location], root: Location) -> list[DataFile]:
    live = live_files(table)
    if not any(_is_below(table, place) for place in places):
        if any(file.partition and "=" not in _relative(place, table) for place, file in live.items()):
            raise InputError(f"{table}: this Delta table does not keep each partition in one folder. Give all of it.")
        given, folders = set(places), [place for place in places if not place.name.endswith(".parquet")]
        live = {at: file for at, file in live.items() if at in given or any(_is_below(at, each) for each in folders)}
    return [DataFile(place, root, file.size, file) for place, file in live.items()]


def _data_only(path: Location, files: list[DataFile], warnings: list[str]) -> list[DataFile]:
    by_name = {file.name: file for file in files if not _LITTER.search(file.name)}
    names = sorted(by_name)
    if aside := [name for name in names if _ASIDE.search(name)]:
        warnings.append(f"{path}: passed over {some(aside)}. Give a file's own path to have it read.")
    files = [by_name[name] for name in names if not _ASIDE.search(name)]
    originals = true_copies({file.location: file.size for file in files if not file.delta})
    if copies := [file.name for file in files if file.location in originals]:
        twin = originals[by_name[copies[0]].location].name
        warnings.append(f"{path}: passed over {some(copies)}, with the same content as another file such as {twin!r}.")
    return [file for file in files if file.location not in originals]
