"""Writing a model whose tables are partly or wholly in memory."""

import tempfile

from senselib.errors import InputError
from senselib.storage import Location
from senselib.store import publish
from senselib.store.folder import ModelFolder
from senselib.store.lock import locked
from senselib.store.parquet import QUERIED_ROWS, parquet_files, write_here
from senselib.store.schema import FORMAT_VERSION, MANIFEST, TABLES, WORK


def check_save(out: Location, overwrite: bool, inputs: list[Location]) -> None:
    publish.check_output(out, inputs)
    if (out / MANIFEST).exists() and not overwrite:
        raise InputError(f"{out} holds a model already. Give a new folder, or replace it with --overwrite.")


def save_model(model: ModelFolder, out: Location, overwrite: bool) -> None:
    """It appears whole or not at all, in the present format."""
    check_save(out, overwrite, [])
    model.verify()
    publish.claim(out)
    with locked(out / WORK / "locks", out) as check_lock, tempfile.TemporaryDirectory() as temporary:
        publish.swap_in(out)
        files = dict(model.files)
        for name in model.held:
            write_here(folder := Location.of(temporary) / name, TABLES[name], model.stream(name), QUERIED_ROWS)
            files[name] = [folder / file for file in parquet_files(folder)]
        publish.assemble(out, files, model.manifest.model_copy(update={"format_version": FORMAT_VERSION}), model.plain)
        check_lock()
        publish.swap_in(out)
    publish.release(out)
