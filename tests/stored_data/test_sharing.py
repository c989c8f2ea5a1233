"""The workers of an executor share one copy of a model's arrays."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from senselib import SenselibError
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.storage import Location
from senselib.store.folder import ModelFolder


def worker(stored, tmp_path):
    return Model(ModelFolder(Location.of(stored), tmp_path / "scratch"))


def test_workers_that_race_map_one_copy(stored, tmp_path):
    def values(_):
        tables = worker(stored, tmp_path).tables
        table = tables.shared("table", lambda: pa.table({"text": ["rock", None] * 50_000}))
        return tables.shared("array", lambda: np.arange(100_000)), table

    allocated = pa.total_allocated_bytes()
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(values, range(4)))
    assert pa.total_allocated_bytes() <= allocated
    assert sorted(file.name for file in tmp_path.glob("scratch/*/*")) == ["array", "table"]
    for numbers, table in found:
        assert (numbers[-1], numbers.flags.owndata, table["text"][-2:].to_pylist()) == (99_999, False, ["rock", None])


def test_rows_that_one_reader_filled_are_not_read_by_another(stored, tmp_path):
    first, second = (worker(stored, tmp_path).sense_vectors for _ in range(2))
    first.whole()
    second._groups = [None] * len(second._groups)
    assert_array_equal(second.whole(), Model.open(stored).sense_vectors.whole())


@pytest.mark.parametrize("job", ["link", "tag"])
def test_a_second_worker_gives_the_same_rows_without_reading_the_senses(job, stored, tmp_path, monkeypatch):
    def rows(model):
        return pa.table(next(answers(Job(job), model, ["jazz rocks and ice cream by the bank"])))

    plain, (first, second) = rows(Model.open(stored)), (worker(stored, tmp_path) for _ in range(2))
    read, tables = second.folder.read, set()
    monkeypatch.setattr(second.folder, "read", lambda table, *rest: tables.add(table) or read(table, *rest))
    assert rows(first) == rows(second) == rows(pickle.loads(pickle.dumps(first))) == plain
    assert (len(plain) >= 3, tables & {"profiles", "senses", "labels", "terms", "concepts"}) == (True, set())


def test_a_folder_that_others_can_write_to_is_refused(stored, tmp_path):
    tmp_path.chmod(0o777)
    with pytest.raises(SenselibError, match="only this user"):
        ModelFolder(Location.of(stored), tmp_path)
