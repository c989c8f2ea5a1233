import json
import os
import shutil
import signal
import socket

import pytest

import senselib.spark
from senselib import InputError, SenselibError, SenseModel
from senselib.model.folder import ModelFolder
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.tables import run_tasks
from senselib.pipeline.work import fingerprint_files
from senselib.storage import Location
from senselib.stored import publish
from senselib.stored.lock import locked
from tests import planted


class Killed(BaseException):
    pass


def test_whichever_step_of_a_swap_is_the_last_a_whole_model_is_recovered(stored, tmp_path, monkeypatch):
    manifest = json.loads((stored / "manifest.json").read_text())
    tables = {name: [Location.of(stored / name)] for name in manifest["files"]}
    steps_left, recovered = -1, []

    def counted(step):
        def run(*arguments):
            nonlocal steps_left
            steps_left -= 1
            if steps_left == 0:
                raise Killed
            return step(*arguments)

        return run

    for name in ("move_to", "delete"):
        monkeypatch.setattr(Location, name, counted(getattr(Location, name)))
    while steps_left <= 0:
        out = Location.of(shutil.copytree(stored, tmp_path / str(len(recovered))))
        steps_left = len(recovered) + 1
        try:
            publish.assemble(out, tables, manifest | {"model_id": "new"})
            publish.swap_in(out)
        except Killed:
            publish.swap_in(out)
        folder = ModelFolder(out)
        assert {name: (out / name).files().keys() for name in tables} == {
            name: files.keys() for name, files in folder.manifest["files"].items()
        }
        recovered.append(folder.manifest["model_id"])
    assert (recovered[0], recovered[-1]) == (manifest["model_id"], "new")
    assert SenseModel.load(out.uri).senses("rock")


def test_a_folder_that_is_not_ours_or_that_holds_an_input_is_refused(stored, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with pytest.raises(InputError, match="not empty"):
        publish.check_output(Location.of(tmp_path), [])
    with pytest.raises(InputError, match="inside --out"):
        publish.check_output(Location.of(stored), [Location.of(stored / "words")])


def test_one_writer_at_a_time_and_a_dead_one_is_evicted(tmp_path):
    folder = Location.of(tmp_path)
    (tmp_path / "dead.json").write_text(json.dumps({"host": socket.gethostname(), "pid": 1, "started": 0}))
    with locked(folder, folder) as check:
        with pytest.raises(InputError, match="Another job"), locked(folder, folder):
            pass
        check()
        shutil.rmtree(tmp_path)
        with pytest.raises(SenselibError, match="took over"):
            check()


def test_an_edit_that_keeps_the_size_changes_the_fingerprint(tmp_path):
    file = Location.of(tmp_path / "c.txt")
    prints = [file.write_bytes(text) or fingerprint_files([file]) for text in (b"rock", b"rack", b"rock")]
    assert prints[0] == prints[2] != prints[1]


def test_a_full_disk_gets_a_remedy():
    with (
        pytest.raises(SenselibError, match="disk is full"),
        explained(Location.of("out")),
        open("/dev/full", "wb", 0) as full,
    ):
        full.write(b"x")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda _: os.kill(os.getpid(), signal.SIGKILL), "was killed"),
        (lambda _: bytearray(1 << 60), "ran out of memory"),
    ],
)
def test_a_worker_out_of_memory_gets_a_remedy(spark, harm, message):
    with pytest.raises(SenselibError, match=f"{message}.*partitions"), explained(Location.of("out")):
        run_tasks(spark, 1, harm)


def test_an_output_that_cannot_be_written_is_named(corpus, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SenselibError, match=r"Cannot write to .*file/model"):
        senselib.spark.build(corpus, out=tmp_path / "file/model")


def test_building_the_same_model_again_touches_nothing(built, corpus, lexicon):
    before = {file: file.stat().st_mtime_ns for file in built.rglob("*")}
    senselib.spark.build(corpus, network=lexicon, out=built, settings=planted.SETTINGS | {"word2vec.shards": 2})
    assert {file: file.stat().st_mtime_ns for file in built.rglob("*")} == before
