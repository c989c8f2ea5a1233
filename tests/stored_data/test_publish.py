import shutil
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from senselib import InputError
from senselib.storage import Location
from senselib.store import publish
from senselib.store.folder import ModelFolder

OLD, NEW = "a" * 16, "b" * 16


def test_a_kill_at_any_step_leaves_a_whole_model_and_a_rerun_leaves_only_the_new(republish, kills, tmp_path):
    republish(tmp_path / "old", OLD, ["senses", "keys"])
    senses, seen = len(pq.read_table(tmp_path / "old/senses")), []
    for killed in kills.each_step():
        out = shutil.copytree(tmp_path / "old", tmp_path / str(len(seen)) / "model")
        killed(lambda out=out: republish(out, NEW, ["senses", "words"]))
        folder = ModelFolder(Location.of(out))
        folder.verify()
        seen.append(folder.manifest.model_id)
        if kills.exchanges:
            assert len(pq.read_table(out / "senses")) == senses
            assert (out / "keys").exists() != (out / "words").exists()
        else:
            with suppress(pa.ArrowInvalid):  # a plain reader is stopped, or else sees one model's rows
                assert len(pq.read_table(out / "senses")) == senses

        folder = ModelFolder(republish(out, NEW, ["senses", "words"]))
        folder.verify()
        left = {name for name in Location.of(out.parent).files() if "/_work/" not in name}
        assert left == {f"model/{path}" for path in ["manifest.json", *folder.manifest.file_sizes()]}
        assert not (out / "keys").exists()
    assert seen == sorted(seen) and set(seen) == {OLD, NEW}


@pytest.mark.parametrize("manifest", ["whole", "damaged"])
def test_overwriting_a_model_of_the_first_release_keeps_the_users_files(stored, republish, tmp_path, manifest):
    out = shutil.copytree(stored, tmp_path / "model")
    mine = ["notes.txt", "topics/labels.csv", "senses/reviewed.parquet", "edges/old/part-00000.parquet"]
    for name in mine:
        Location.of(out / name).write_bytes(b"mine")
    if manifest == "damaged":
        (out / "manifest.json").write_bytes(b"\0\0")
    folder = ModelFolder(republish(out, NEW, ["senses", "words"]))
    assert folder.location.files().keys() == {*mine, *folder.manifest.file_sizes(), "manifest.json", "_work/senselib"}
    assert {(out / name).read_bytes() for name in mine} == {b"mine"}


def test_publishing_the_same_model_again_mends_it(republish, tmp_path):
    republish(tmp_path / "model")
    file = next(tmp_path.glob("model/profiles/*"))
    file.write_bytes(bytes(file.stat().st_size))
    ModelFolder(republish(tmp_path / "model")).verify()


def test_a_link_to_the_model_stays_a_link_and_the_folder_keeps_its_permissions(republish, tmp_path):
    republish(tmp_path / "real")
    (tmp_path / "real").chmod(0o750)
    (tmp_path / "link").symlink_to("real")
    republish(tmp_path / "link", NEW)
    assert ModelFolder(Location.of(tmp_path / "real")).manifest.model_id == NEW
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "real").stat().st_mode & 0o777) == (True, 0o750)


@pytest.mark.parametrize("after_a_failed_build", [False, True])
@pytest.mark.parametrize("name", ["manifest.json", "topics/my_labels.csv", "words"])
def test_a_folder_with_no_model_and_the_users_files_in_the_way_is_refused(tmp_path, name, after_a_failed_build):
    out = Location.of(tmp_path)
    if after_a_failed_build:
        publish.claim(out)
    (out / name).write_bytes(b'{"name": "a web app"}')
    with pytest.raises(InputError, match=f"holds {name}"):
        publish.check_output(out, [])


def test_an_input_inside_the_model_is_refused(stored):
    with pytest.raises(InputError, match="inside --out"):
        publish.check_output(Location.of(stored), [Location.of(stored / "words")])
