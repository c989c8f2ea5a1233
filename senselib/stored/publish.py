"""Putting a finished model in place, so that a kill at any moment leaves the old one or the new one."""

import json
from collections.abc import Mapping, Sequence

from senselib.errors import InputError
from senselib.model.folder import NEXT_MODEL
from senselib.model.schema import MANIFEST, TABLES, WORK
from senselib.storage import Location
from senselib.stored.tables import parquet_files

_MARKER = f"{WORK}/senselib"  # tells our `_work` from somebody else's


def check_output(out: Location, inputs: Sequence[Location]) -> None:
    """Refuse an --out where building could harm files that are not senselib's."""
    for file in inputs:
        if out.contains(file):
            raise InputError(f"The input {file} lies inside --out {out}. Give --out a folder of its own.")
    if out.exists() and not out.is_folder():
        raise InputError(f"--out {out} is a file. Give a folder that is new, empty or holds a model.")
    strangers = [name for name in out.files() if not name.startswith((f"{WORK}/.senselib", ".DS_Store"))]
    if strangers and not (out / _MARKER).exists() and not _has_our_manifest(out):
        raise InputError(
            f"--out {out} is not empty and not a model (it holds {strangers[0]}). senselib deletes nothing that it "
            "did not write: give a new or empty folder."
        )


def claim(out: Location) -> None:
    (out / _MARKER).write_bytes(b"Finished stages of builds. Deleting this folder does not harm a finished model.\n")


def _has_our_manifest(out: Location) -> bool:
    try:
        return {"format_version", "model_id", "files"} <= json.loads((out / MANIFEST).read_bytes()).keys()
    except (OSError, ValueError, AttributeError):
        return False


def assemble(out: Location, parts: Mapping[str, Sequence[Location]], manifest: dict) -> None:
    """Copy each table's files to `_work/next`. Its manifest, written last, commits the build."""
    waiting = out / NEXT_MODEL
    waiting.delete()
    files: dict[str, dict[str, int]] = {}
    for table, folders in parts.items():
        (waiting / table).make_folder()
        files[table] = {}
        for folder in folders:
            for source, size in parquet_files(folder).items():
                # The model's id in the name keeps a reader of the old model from opening a file of the new one.
                name = f"part-{len(files[table]):05}-{manifest['model_id']}.parquet"
                out.fs.copy_file((folder / source).path, (waiting / table / name).path)
                files[table][name] = size
    (waiting / MANIFEST).write_bytes(json.dumps(manifest | {"files": files}, indent=1, ensure_ascii=False).encode())


def swap_in(out: Location) -> None:
    """Replace the model with the committed one, if any is waiting. Running this again finishes an interrupted swap."""
    waiting = out / NEXT_MODEL
    if not (waiting / MANIFEST).exists():
        return
    files = json.loads((waiting / MANIFEST).read_bytes())["files"]
    (out / MANIFEST).delete()
    for table in TABLES:
        if table not in files:
            (out / table).delete()
            continue
        for name in (waiting / table).files():
            (waiting / table / name).move_to(out / table / name)
        for name in (out / table).files().keys() - files[table].keys():
            (out / table / name).delete()
    (waiting / MANIFEST).move_to(out / MANIFEST)
    waiting.delete()
