"""Which stages run again. Stubs stand in for them, so no Spark is needed."""

import logging
import subprocess
import sys
import threading

import pytest

from senselib import InputError
from senselib.settings import GmmSettings
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint_files
from senselib.store.work import Input, Work, discard_stages, read_progress, write_progress


@pytest.fixture
def build(tmp_path, caplog, monkeypatch):
    """Runs two stages, the second on the first. Returns the names of those that ran."""
    monkeypatch.setattr(logging.getLogger("senselib"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "senselib")

    def build(text="a", noise=1.5, revision=1):
        ran = []

        def stage(out, **arguments):
            ran.append(out.name.partition("-")[0])
            (out / "words/part-00000.parquet").write_bytes(b"rock")
            return {"given": arguments.get("source")}

        work = Work(Location.of(tmp_path), {"first": revision, "second": 1}, session=pytest.fail)
        first = work.run_here("first", stage, source=Input(text, text.lower()))
        work.run_here("second", stage, first=first, settings=GmmSettings(noise=noise))
        discard_stages(work.location, but=work.stages.values())
        return ran

    assert build() == ["first", "second"]
    return build


@pytest.mark.parametrize(
    ("change", "ran", "said"),
    [
        ({"text": "A"}, [], "second: already done"),
        ({"noise": 2}, ["second"], "second: not reused, since settings.noise changed"),
        ({"text": "b"}, ["first", "second"], "second: not reused, since source changed"),
        ({"revision": 2}, ["first", "second"], "second: not reused, since the code of first changed"),
    ],
)
def test_only_what_depends_on_a_change_runs_again_and_says_why(build, caplog, change, ran, said):
    assert build(**change) == ran
    assert said in caplog.messages


def test_a_damaged_stage_is_not_reused(build, tmp_path):
    next(tmp_path.glob("second-*/words/*")).write_bytes(b"rack")
    assert build() == ["second"]


def test_spent_stages_are_deleted_and_nothing_else(build, tmp_path):
    (tmp_path / "my-notes").mkdir()
    build(text="b")
    assert sorted(folder.name.partition("-")[0] for folder in tmp_path.iterdir()) == ["first", "my", "second"]


@pytest.mark.parametrize("noted", [True, False])
def test_an_interrupted_stage_keeps_its_files_only_if_it_noted_its_progress(tmp_path, noted):
    def interrupted(out):
        (out / "half").write_bytes(b"")
        if noted:
            write_progress(out, {"round": 3})
        raise KeyboardInterrupt

    work = Work(Location.of(tmp_path), {"stage": 1}, session=pytest.fail)
    with pytest.raises(KeyboardInterrupt):
        work.run_here("stage", interrupted)
    stage = work.run_here("stage", lambda out: {"found": [(out / "half").exists(), read_progress(out)]})
    assert stage["found"] == ([True, {"round": 3}] if noted else [False, None])


def test_branches_run_at_once_and_either_ones_error_is_raised(tmp_path):
    work, both_running = Work(Location.of(tmp_path), {}, session=object), threading.Barrier(2, timeout=30)
    assert sorted(work.side_by_side(both_running.wait, both_running.wait)) == [0, 1]

    def refuse():
        raise InputError("too small")

    for branches in ((refuse, int), (int, refuse)):
        with pytest.raises(InputError, match="too small"):
            work.side_by_side(*branches)


def test_what_is_logged_while_java_starts_is_seen_and_what_java_writes_is_not():
    program = """
import os, sys
from senselib.pipeline.runtime.session import _muted_stderr
with _muted_stderr(True):
    os.write(2, b"notice")
    print("keys ...", file=sys.stderr)
os.write(2, b"after")
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).stderr == b"keys ...\nafter"


def test_an_edit_that_keeps_the_size_changes_the_fingerprint(tmp_path):
    file = Location.of(tmp_path / "c.txt")
    prints = [file.write_bytes(text) or fingerprint_files([file]) for text in (b"rock", b"rack", b"rock")]
    assert prints[0] == prints[2] != prints[1]
