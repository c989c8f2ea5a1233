import gc
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from senselib import SenselibError
from senselib.model.folder import ModelFolder
from senselib.model.linking import link
from senselib.model.parts import Parts
from senselib.model.sharing import Scratch
from senselib.model.tagging import tag
from senselib.storage import Location
from senselib.text import numbering


def test_a_value_is_made_once_and_its_arrays_are_mapped(tmp_path):
    made = []

    def make():
        made.append(1)
        return np.arange(100_000), pa.array(["rock", None] * 50_000), {}

    allocated = pa.total_allocated_bytes()
    with ThreadPoolExecutor(4) as threads:
        values = list(threads.map(lambda _: Scratch(tmp_path / "s", "model").value("v", make), range(4)))
    assert (len(made), pa.total_allocated_bytes() <= allocated) == (1, True)
    for numbers, texts, rest in values:
        assert (numbers[-1], numbers.flags.owndata, texts[-2:].to_pylist(), rest) == (99_999, False, ["rock", None], {})


def test_rows_that_one_reader_filled_are_not_read_by_another(stored, tmp_path):
    first, second = (Parts(ModelFolder(Location.of(stored), tmp_path / "s")).sense_vectors for _ in range(2))
    first.whole()
    second._groups = [None] * len(second._groups)
    assert_array_equal(second.whole(), Parts.open(stored).sense_vectors.whole())


@pytest.mark.parametrize("job", [link, tag])
def test_a_second_worker_gives_the_same_rows_without_reading_the_senses(job, stored, tmp_path, monkeypatch):
    def rows(parts):
        return pa.table(next(job(parts, ["jazz rocks and ice cream by the bank"])))

    plain = rows(Parts.open(stored))
    monkeypatch.setattr(numbering, "_MOST_IN_A_DICT", 0)
    first, second = (Parts(ModelFolder(Location.of(stored), tmp_path / "s")) for _ in range(2))
    read, tables = second.folder.read, set()
    monkeypatch.setattr(second.folder, "read", lambda table, *rest: tables.add(table) or read(table, *rest))
    assert rows(first) == rows(second) == rows(pickle.loads(pickle.dumps(first))) == plain
    assert (len(plain) >= 3, tables & {"profiles", "senses", "keys", "terms", "concepts"}) == (True, set())


def test_strings_are_numbered_alike_however_many(monkeypatch):
    strings = pa.array(["", "café", "漢", *map(str, range(1000))])
    few = numbering.numbered(strings)
    monkeypatch.setattr(numbering, "_MOST_IN_A_DICT", 0)
    many = numbering.numbered(strings)
    assert (dict(many), many.get("cafe"), "\ud800" in many, isinstance(many, dict)) == (few, None, False, False)


def test_a_copy_is_deleted_once_nobody_uses_it(tmp_path):
    used, unused = Scratch(tmp_path / "s", "used"), Scratch(tmp_path / "s", "unused")
    del unused
    gc.collect()
    Scratch(tmp_path / "s", "next")
    assert (sorted(os.listdir(tmp_path / "s")), used.value("v", int)) == ([".lock", "next", "used"], 0)


def test_a_folder_that_others_can_write_to_is_refused(tmp_path):
    tmp_path.chmod(0o777)
    with pytest.raises(SenselibError, match="only this user"):
        Scratch(tmp_path, "model")
