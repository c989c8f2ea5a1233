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
from senselib.storage import Location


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


def test_links_are_the_same_and_a_pickled_model_leaves_the_scratch_behind(stored, tmp_path):
    shared = [Parts(ModelFolder(Location.of(stored), tmp_path / "s")) for _ in range(2)]
    models = [Parts.open(stored), *shared, pickle.loads(pickle.dumps(shared[0]))]
    plain, *others = (pa.table(next(link(parts, ["jazz rock by the bank"]))) for parts in models)
    assert others == [plain] * 3 and len(plain) == 3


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
