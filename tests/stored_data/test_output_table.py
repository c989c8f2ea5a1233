import shutil
import uuid

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from senselib import SenselibError
from senselib.storage import Location
from senselib.store import lock
from senselib.store.exchange import UNFINISHED
from senselib.store.folder import ModelFolder
from senselib.store.output_table import OutputTable

COLUMNS = {"id": "bigint", "start": "int"}


def write(out, model, partition, ids, then=lambda draft: None):
    """A file for each id."""

    def write_draft(draft):
        for value in ids:
            with (draft / f"part-{uuid.uuid4().hex}.parquet").create() as sink:
                pq.write_table(pa.table({"id": [value], "start": [0]}), sink)
        then(draft)

    table = OutputTable(Location.of(out), partition, True, "link", model)
    table.check(COLUMNS, [])
    return table.write(COLUMNS, write_draft)


def ids_in(folder):
    return sorted(pq.read_table(folder)["id"].to_pylist())


@pytest.fixture
def model(stored):
    return ModelFolder(Location.of(stored))


@pytest.mark.parametrize("partition", [None, "week=1"])
@pytest.mark.parametrize(("old", "new"), [([1], [3]), ([1, 2], [3, 4])])
def test_a_kill_at_any_step_never_shows_a_mix_and_a_rerun_leaves_only_the_new(
    model, kills, tmp_path, monkeypatch, partition, old, new
):
    monkeypatch.setattr(lock, "_is_running", lambda *_: False)
    write(tmp_path / "old", model, partition, old)
    seen = []
    for killed in kills.each_step():
        out = shutil.copytree(tmp_path / "old", tmp_path / str(len(seen)) / "table")
        target = out / (partition or "")
        killed(lambda out=out: write(out, model, partition, new))
        if (target / UNFINISHED).exists():
            assert not kills.exchanges and len(new) > 1
            with pytest.raises(pa.ArrowInvalid, match=UNFINISHED):
                ids_in(out)
            with pytest.raises(duckdb.Error, match=UNFINISHED):
                duckdb.sql(f"from '{target}/*.parquet'").fetchall()
            seen.append(None)
        else:
            seen.append(ids_in(out))
            assert seen[-1] in (old, new)

        assert write(out, model, partition, new) == len(new)
        assert (ids_in(out), len(list(out.parent.rglob("*.parquet")))) == (new, len(new))
        assert (target / "_SUCCESS").exists()
    assert (seen[0], seen[-1]) == (old, new)


def test_a_job_that_lost_its_lease_leaves_the_table_and_its_successors_draft(model, tmp_path):
    def taken_over(draft):
        shutil.rmtree(tmp_path / "t/_senselib/table/locks")
        (draft.parent / "successor/part.parquet").write_bytes(b"")

    write(tmp_path / "t", model, None, [1])
    with pytest.raises(SenselibError, match="took over"):
        write(tmp_path / "t", model, None, [2], taken_over)
    assert ids_in(tmp_path / "t") == [1]
    assert [draft.name for draft in tmp_path.glob("t/_senselib/table/drafts/*")] == ["successor"]
