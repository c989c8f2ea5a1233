"""From a path, folder or glob to the data files that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

from senselib.errors import InputError
from senselib.readers.problems import some
from senselib.storage import Location

# Left by Spark, Hadoop, editors and desktops; never data.
_LITTER = re.compile(
    r"(^|/)(_SUCCESS|_(common_)?metadata|_(committed|started)_\w+|\.DS_Store|Thumbs\.db|desktop\.ini|\.git\w+|\.keep"
    r"|(\._|~\$|\.~lock\.)[^/]*|[^/]*(\.crc|\.swp|_\$folder\$))$|(^|/)(\.git|__MACOSX)/"
)
# Probably not data, so passed over with a warning.
_ASIDE = re.compile(
    r"(^|/)(\.[^/]+|_temporary|_spark_metadata)/|(^|/)(readme|licen[cs]e|citation)(\.(md|txt|rst|bib|cff|html?))?$",
    re.IGNORECASE,
)
_TABLE_LOG = re.compile(r"(^|/)(_delta_log/|\.hoodie/|metadata/[^/]*\.metadata\.json$)")


@dataclass(frozen=True)
class DataFile:
    location: Location
    root: Location  # the folder that the user named, or the one that holds the file or the glob
    size: int

    def partition_values(self) -> dict[str, str | None]:
        """The columns that `name=value` folders below the root give to each row."""
        folders = self.location.uri.removeprefix(self.root.uri).split("/")[:-1]
        pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
        return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}


def list_files(path: Location, warnings: list[str]) -> list[DataFile]:
    """The data files at a path, in order. A path that exists is never taken for a glob."""
    try:
        if path.info().is_file:
            return [DataFile(path, path.parent, path.info().size)]
        root = path
        while not root.exists() and root.parent != root and root.parent.path:
            root = root.parent
        sizes = _sizes(root, path.uri.removeprefix(root.uri).strip("/"))
        _refuse_versioned_table(root, list(sizes))
    except OSError as error:
        raise InputError(f"{path}: cannot be listed ({error}). Check the path and your access to it.") from error
    if not sizes and root != path:
        raise InputError(f"{path}: no such file or folder, and no file matches it as a glob. Check the path.")
    names = [name for name in sorted(sizes) if not _LITTER.search(name)]
    if aside := [name for name in names if _ASIDE.search(name)]:
        warnings.append(f"{path}: passed over {some(aside)}. Give a file's own path to have it read.")
    files = [DataFile(root / name, root, sizes[name]) for name in names if not _ASIDE.search(name)]
    if not files:
        raise InputError(f"{path}: holds no data files{f', only {some(sizes)}' if sizes else ''}. Check the path.")
    return files


def _sizes(root: Location, pattern: str) -> dict[str, int]:
    sizes = {}
    for place in (match for choice in _choices(pattern) for match in _matches(root, choice.split("/"))):
        name = place.uri.removeprefix(root.uri).strip("/")
        if (info := place.info()).is_file:
            sizes[name] = info.size
        else:
            sizes |= {f"{name}/{inner}".lstrip("/"): info.size for inner, info in place.files().items()}
    return sizes


def _choices(pattern: str) -> list[str]:
    """`a{b,c}` gives `ab` and `ac`."""
    if not (braces := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [choice for option in braces[1].split(",") for choice in _choices(before + option + after)]


def _matches(place: Location, parts: list[str]) -> Iterator[Location]:
    if not any(parts):
        yield place
    elif place.is_folder():
        if parts[0] == "**":
            yield from _matches(place, parts[1:])
        for child in place.children():
            if fnmatchcase(child.name, parts[0]):
                yield from _matches(child, parts if parts[0] == "**" else parts[1:])


def _refuse_versioned_table(root: Location, names: list[str]) -> None:
    iceberg_data = root.name == "data" and (root.parent / "metadata").is_folder()
    siblings = [f"metadata/{file.name}" for file in (root.parent / "metadata").children()] if iceberg_data else []
    if any(map(_TABLE_LOG.search, names + siblings)) or (names and (root / "_delta_log").exists()):
        raise InputError(
            f"{root}: is a Delta, Iceberg or Hudi table, whose files include deleted and replaced rows. "
            "Read it with Spark and write the current rows as plain Parquet."
        )
