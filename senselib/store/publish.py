"""Putting a finished model in place, so that a kill at any moment leaves the old one or the new one."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from senselib.errors import InputError
from senselib.storage import Location
from senselib.store.checksums import blocks, crc
from senselib.store.exchange import discard_leftovers, exchange, unreadable
from senselib.store.folder import read_manifest
from senselib.store.manifest import Manifest
from senselib.store.schema import MANIFEST, TABLES, WORK

_MARKER = "senselib"  # tells our folder of stages from somebody else's
_NEXT = f"{WORK}/next"  # a finished model waits here until it replaces the old one
_REPLACED = f"{WORK}/replaced.json"  # during a swap, the old model's files
_PART = re.compile(rf"({'|'.join(TABLES)})/part-\d{{5}}-[0-9a-f]{{16}}\.parquet")


def check_output(out: Location, inputs: Sequence[Location]) -> None:
    """Refuse an --out where building could harm files that are not senselib's."""
    for file in inputs:
        if out.contains(file):
            raise InputError(f"The input {file} lies inside --out {out}. Give --out a folder of its own.")
    if out.exists() and not out.is_folder():
        raise InputError(f"--out {out} is a file. Give a folder that is new, empty or holds a model.")
    names = [name for name in out.files() if not name.startswith(f"{WORK}/.senselib") and ".DS_Store" not in name]
    if _is_ours(out / MANIFEST) or any(map(_PART.fullmatch, names)):  # a model, whole or damaged
        in_the_way = [name for name in names if name in TABLES]
    elif f"{WORK}/{_MARKER}" in names:  # an unfinished build
        in_the_way = [name for name in names if name.partition("/")[0] in (MANIFEST, *TABLES)]
    else:
        in_the_way = names
    if in_the_way:
        raise InputError(
            f"--out {out} is not empty and not a model (it holds {in_the_way[0]}). senselib deletes nothing that it "
            "did not write: move that away, or give a new or empty folder."
        )


def check_kept_stages(keep: Location, out: Location) -> None:
    if out.contains(keep) or keep.contains(out):
        raise InputError(f"--work {keep} holds the corpus's text, so it must lie apart from --out {out}.")
    if not keep.exists() or (keep.is_folder() and (keep / _MARKER).exists()):
        return
    if not keep.is_folder() or any(not re.match(r"\.(senselib|DS_Store)", file.name) for file in keep.children()):
        raise InputError(f"--work {keep} is not empty, and no build made it. Give a new or empty folder.")


def claim(out: Location, keep: Location | None = None) -> None:
    for work in filter(None, (out / WORK, keep)):
        (work / _MARKER).write_bytes(
            b"A build's stages, with the corpus's text. A finished model does not need them.\n"
        )


def is_claimed(out: Location) -> bool:
    """Whether a build has begun at `out` and has yet to clear up."""
    return (out / WORK / _MARKER).exists()


def release(out: Location) -> None:
    """Remove `_work`, unless it holds more than the marker: another job's lease, or a file of the user's."""
    work = out / WORK
    (work / _MARKER if work.files().keys() - {_MARKER} else work).delete()


def _is_ours(manifest: Location) -> bool:
    try:
        return {"format_version", "model_id", "files"} <= json.loads(manifest.read_bytes()).keys()
    except (OSError, ValueError, AttributeError):
        return False


def assemble(
    out: Location,
    parts: Mapping[str, Sequence[Location]],
    manifest: Manifest,
    plain_files: Mapping[str, Location] | None = None,
) -> None:
    """Copy each table's files, and any plain ones, to `_work/next`. Its manifest, written last, commits the build."""
    waiting, model_id, checksums = out / _NEXT, manifest.model_id, {}
    (waiting / MANIFEST).delete()
    waiting.delete()
    (out / _REPLACED).delete()

    def copy(source: Location, path: str) -> int:
        crcs = []
        with (waiting / path).create() as sink:
            for block in blocks(source):
                sink.write(block)
                crcs.append(crc(block))
            checksums[path] = "".join(crcs)
            return sink.tell()

    files: dict[str, dict[str, int]] = {}
    for table, sources in parts.items():
        files[table] = {}
        for number, source in enumerate(sources):
            # The model's id in the name lets the new files lie beside the old until the manifest changes.
            name = f"part-{number:05}-{model_id}.parquet"
            files[table][name] = copy(source, f"{table}/{name}")
    plain = {name: copy(source, manifest.plain_file_path(name)) for name, source in (plain_files or {}).items()}
    whole = manifest.model_copy(update={"files": files, "plain_files": plain, "checksums": checksums}).sealed()
    (waiting / MANIFEST).write_bytes(json.dumps(whole, indent=1, ensure_ascii=False).encode())


def is_waiting(out: Location) -> bool:
    """Whether `swap_in` has an interrupted swap to finish."""
    return (out / _NEXT / MANIFEST).exists()


def swap_in(out: Location) -> None:
    """Replace the model with the committed one, if any is waiting. Running this again finishes an interrupted swap."""
    waiting = out / _NEXT
    discard_leftovers(out)
    if is_waiting(out):
        content = (waiting / MANIFEST).read_bytes()
        new = read_manifest(waiting).file_sizes()
        if not (out / _REPLACED).exists():
            (out / _REPLACED).write_bytes(json.dumps(_model_files(out)).encode())
        old = json.loads((out / _REPLACED).read_bytes())
        unmoved = [path for path in new if (waiting / path).exists()]
        if not (old and len(unmoved) == len(new) and exchange(waiting, out, [MANIFEST, *old], WORK)):
            tables = sorted({path.partition("/")[0] for path in [*old, *new]} & set(TABLES))
            # Without an old model, no manifest says that the tables are there to be read.
            with unreadable([out / table for table in tables] if old else []):
                for path in unmoved:
                    (waiting / path).move_to(out / path)
                (out / WORK / MANIFEST).write_bytes(content)  # a copy, since the waiting one says that work remains
                (out / WORK / MANIFEST).move_to(out / MANIFEST)
                for path in sorted(set(old) - new.keys()):
                    (out / path).delete()
            for path in [] if out.scheme else old:
                with suppress(OSError):  # unless it is empty
                    os.rmdir((out / path).parent.uri)
        (waiting / MANIFEST).delete()
    (out / _REPLACED).delete()
    waiting.delete()


def _model_files(out: Location) -> list[str]:
    """The files that the manifest lists and, in case it is damaged, those with the exact name of a model's part."""
    present, listed = out.files(), {}
    with suppress(InputError):
        listed = read_manifest(out).file_sizes()
    return [path for path in present if path in listed or _PART.fullmatch(path)]
