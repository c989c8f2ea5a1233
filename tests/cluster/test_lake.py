import shutil

import duckdb
import pytest
from deltalake import DeltaTable, convert_to_deltalake
from pyarrow import fs

from senselib import SenseModel
from senselib.link.rows import Job
from senselib.pipeline import apply
from senselib.readers import ReadOptions
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from senselib.store.output_table import OutputTable
from tests import planted
from tests.cluster.conftest import SETTINGS, assert_same_model, kill, wait_until

pytestmark = pytest.mark.xdist_group("lake")
MODEL, FEW = "s3a://lake/model", "s3a://lake/in/few.jsonl"
GIVEN = {"--corpus": "corpus.jsonl", "--network": "lexicon", "--examples": "examples.csv"}
BUILD = [*(f"{flag}=s3a://lake/in/{name}" for flag, name in GIVEN.items()), "--out", MODEL, *SETTINGS]


def download(uri, folder):
    source = Location.of(uri)
    for name in source.files():
        Location.of(folder / name).write_bytes((source / name).read_bytes())
    return folder


@pytest.fixture(scope="module")
def uploaded(s3, inputs):
    fs.copy_files(str(inputs), "lake/in", destination_filesystem=Location.of(MODEL).fs)


@pytest.fixture(scope="module")
def resumed(cluster, uploaded):
    """The log of a build in a packed environment, whose first run lost an executor and was killed in a sweep."""
    with cluster.submit("build", *BUILD, cores=2) as job:

        def reached(line):
            assert job.poll() is None, cluster.log()[-6000:]
            return line in cluster.log()

        def busy_executor():
            return next(
                (
                    executor
                    for executor in cluster.executors()
                    if any(p.status() == "running" for p in executor.children(recursive=True))
                ),
                None,
            )

        wait_until(lambda: reached("word2vec: round 2"))
        kill(wait_until(busy_executor))
        wait_until(lambda: reached("sweeps: sweep 3"))
    assert not (Location.of(MODEL) / "manifest.json").exists()
    log = cluster.run("build", *BUILD, shipping="archive")
    for worker in ("one", "two"):
        shutil.rmtree(cluster.folder / worker, ignore_errors=True)  # it may hold a copy of the environment
    return log


def test_a_killed_build_resumes_from_its_last_sweep(resumed):
    assert "word2vec: already done" in resumed
    assert "sweeps: sweep 2" not in resumed


def test_the_model_equals_that_of_an_unharmed_build_from_tables_on_the_earlier_spark(resumed, reference):
    assert_same_model(MODEL, reference / "model")
    assert max(map(len, ModelFolder(Location.of(MODEL)).manifest.files.values())) <= 4  # two for each method


def test_tags_replace_a_partition_that_other_tools_read(cluster, resumed, tmp_path, monkeypatch):
    monkeypatch.setattr(apply, "_needs_spark", lambda *_: False)  # the earlier attempt need not start a JVM
    model, day = ModelFolder(Location.of(MODEL)), "day=2026-01-31"
    table = OutputTable(Location.of("s3a://lake/tags"), day, False, "tag", model)
    written, _ = apply.apply_to_files(Job("tag"), model, [Location.of(FEW)], ReadOptions(), table)
    cluster.run("tag", MODEL, "--corpus", FEW, "--out", table.out, "--partition", day)
    tags = download("s3a://lake/tags", tmp_path)
    query = f"select start, \"end\", sense_id, id from '{tags}/day=*/*.parquet' order by id, start"
    rows, text = duckdb.sql(query).fetchall(), next(planted.documents())["text"]
    assert len(set(rows)) == len(rows) == written > 100
    start, end, sense_id, _ = rows[0]
    assert SenseModel.load(MODEL).disambiguate([text[:start], text[start:end], text[end:]], 1)[0][0] == sense_id

    convert_to_deltalake(tags / "day=2026-01-31")
    assert DeltaTable(tags / "day=2026-01-31").to_pyarrow_dataset().count_rows() == len(rows)


def test_a_missing_s3_jar_is_named(cluster, uploaded):
    assert "hadoop-aws" in cluster.run("build", *BUILD, jars=False, status=2)
