import json
import pickle
import shutil

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from senselib import InputError
from senselib.storage import Location
from senselib.store import checksums
from senselib.store.folder import ModelFolder


def flip(file, position):
    content = bytearray(file.read_bytes())
    content[position] ^= 1
    file.write_bytes(content)


def test_a_read_gives_the_rows_of_the_files_and_nulls_for_newer_columns(released, stored, republish, tmp_path):
    for source, place in ((released / "format-1",) * 2, (stored, republish(tmp_path))):
        plain = pq.read_table(source / "senses", filters=pc.field("source") == "topics")
        folder = pickle.loads(pickle.dumps(ModelFolder(Location.of(place))))
        folder.verify()
        rows = folder.read("senses", ["vector", "hidden", "sense_id"], pc.field("source") == "topics")
        assert rows.select(["vector", "sense_id"]).to_pylist() == plain.select(["vector", "sense_id"]).to_pylist()
        assert rows["hidden"].null_count == (0 if source == stored else len(plain))
        assert len(folder.read("senses", ["hidden"])) == len(pq.read_table(source / "senses"))
        assert len(folder.read("lineage")) == 0
    assert folder.read_file("encoder/model.onnx") == bytes(range(256)) * 10_000


def test_one_wrong_bit_in_any_small_file_is_refused_on_opening(republish, tmp_path):
    out = republish(tmp_path)
    for file in tmp_path.glob("*/*.parquet"):
        flip(file, 100)
        with pytest.raises(InputError, match=f"{file.parent.name}/{file.name} is damaged"):
            ModelFolder(out)
        flip(file, 100)


def test_a_read_verifies_the_blocks_that_it_touches_and_no_others(republish, tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "BLOCK_BYTES", 512)
    monkeypatch.setattr("senselib.store.folder._END_BYTES", 1)
    out = republish(tmp_path)
    flip(next(tmp_path.glob("encoder/*")), 0)
    folder = ModelFolder(out)
    with pytest.raises(InputError, match="bytes 0 to 512"):
        folder.read_file("encoder/model.onnx")
    with pytest.raises(InputError, match="checksum"):
        folder.verify()
    flip(next(tmp_path.glob("words/*")), 10_000)
    assert len(folder.read("keys"))
    with pytest.raises(InputError, match=r"words/part.*checksum"):
        folder.read("words")


EDITS = {
    "no words": lambda manifest: manifest["files"].pop("words"),
    "no profiles": lambda manifest: manifest["files"].pop("profiles"),
    "no keys": lambda manifest: manifest["files"].pop("keys"),
    "a part fewer": lambda manifest: manifest["files"]["senses"].popitem(),
    "no dimensions": lambda manifest: manifest.pop("dimensions"),
    "no sources": lambda manifest: manifest.pop("sources"),
    "no settings": lambda manifest: manifest.pop("settings"),
    "no language": lambda manifest: manifest["settings"]["text"].pop("language"),
    "wrong dimensions": lambda manifest: manifest.update(dimensions=8),
    "wrong sources": lambda manifest: manifest.update(sources=[]),
    "files a list": lambda manifest: manifest.update(files=[]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_manifest_is_refused_in_both_formats(released, republish, tmp_path, edit):
    for out in (Location.of(shutil.copytree(released / "format-1", tmp_path / "1")), republish(tmp_path / "2")):
        manifest = json.loads((out / "manifest.json").read_bytes()) | {"a note": "does no harm"}
        (out / "manifest.json").write_bytes(json.dumps(manifest).encode())
        ModelFolder(out)
        EDITS[edit](manifest)
        (out / "manifest.json").write_bytes(json.dumps(manifest).encode())
        with pytest.raises(InputError, match=r"manifest\.json is damaged"):
            ModelFolder(out)
