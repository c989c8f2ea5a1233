import shutil
import sys

import duckdb
import numpy as np
import pytest
from deltalake import DeltaTable, convert_to_deltalake
from numpy.testing import assert_allclose
from pyarrow import fs

from senselib import SenseModel
from senselib.model.folder import ModelFolder
from senselib.storage import Location
from tests import planted
from tests.cluster.conftest import ROOT, SPARK_HOME, kill, running, wait_until

MODEL = "s3a://lake/model"
SETTINGS = planted.set_flags(planted.SETTINGS | {"word2vec.shards": 2, "partitions": 2, "network.max_sweeps": 4})
BUILD = ["--corpus", "s3a://lake/in/corpus.jsonl", "--network", "s3a://lake/in/lexicon", "--out", MODEL, *SETTINGS]


def download(uri, folder):
    source = Location.of(uri)
    for name in source.files():
        Location.of(folder / name).write_bytes((source / name).read_bytes())
    return folder


@pytest.fixture(scope="module")
def inputs(s3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    planted.write_corpus(folder / "corpus.jsonl")
    planted.write_lexicon(folder / "lexicon")
    fs.copy_files(str(folder), "lake/in", destination_filesystem=Location.of(MODEL).fs)
    return folder


@pytest.fixture(scope="module")
def resumed(cluster, inputs):
    """The log of a build that went on after its first run lost an executor in training and was killed in a sweep."""
    with cluster.submit("build", *BUILD) as job:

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
        wait_until(lambda: reached("sweeps: sweep 3"), 900)
    assert not (Location.of(MODEL) / "manifest.json").exists()
    return cluster.run("build", *BUILD)


def test_a_killed_build_resumes_from_its_last_sweep(resumed):
    assert "word2vec: already done" in resumed
    assert "sweeps: sweep 2" not in resumed


def test_the_model_equals_that_of_an_unharmed_local_build(resumed, inputs, tmp_path):
    arguments = [
        "--corpus",
        inputs / "corpus.jsonl",
        "--network",
        inputs / "lexicon",
        "--out",
        tmp_path / "model",
        *SETTINGS,
    ]
    submit = [
        SPARK_HOME / "bin/spark-submit",
        "--properties-file",
        ROOT / "conf/local.properties",
        "--conf",
        "spark.ui.enabled=false",
    ]
    with running([*submit, ROOT / "jobs/build.py", *arguments], tmp_path / "log", PYSPARK_PYTHON=sys.executable) as job:
        assert job.wait(900) == 0, (tmp_path / "log").read_text()[-6000:]
    folders = ModelFolder(Location.of(MODEL)), ModelFolder(Location.of(tmp_path / "model"))
    assert folders[0].manifest["model_id"] == folders[1].manifest["model_id"]
    for name, key in (("words", "word"), ("senses", "sense_id")):
        there, here = (folder.read(name).sort_by(key) for folder in folders)
        assert there[key] == here[key]
        assert_allclose(folders[0].vectors(there), folders[1].vectors(here), atol=1e-4)
    assert max(map(len, folders[0].manifest["files"].values())) <= 2


def test_tags_reach_a_partition_that_other_tools_read(cluster, resumed, tmp_path):
    job = (
        "tag",
        MODEL,
        "--corpus",
        "s3a://lake/in/corpus.jsonl",
        "--out",
        "s3a://lake/tags",
        "--partition",
        "day=2026-01-31",
    )
    cluster.run(*job)
    cluster.run(*job)
    tags = download("s3a://lake/tags", tmp_path)
    query = f"select start, \"end\", sense_id, id from '{tags}/day=*/*.parquet' order by id, start"
    rows, text = duckdb.sql(query).fetchall(), next(planted.documents())["text"]
    assert len(set(rows)) == len(rows) > 1000
    start, end, sense_id, _ = rows[0]
    assert SenseModel.load(MODEL).disambiguate([text[:start], text[start:end], text[end:]], 1)[0][0] == sense_id

    convert_to_deltalake(tags / "day=2026-01-31")
    assert DeltaTable(tags / "day=2026-01-31").to_pyarrow_dataset().count_rows() == len(rows)


def test_embed_runs_in_a_packed_environment(cluster, resumed, tmp_path):
    cluster.run(
        "embed", MODEL, "--corpus", "s3a://lake/in/corpus.jsonl", "--out", "s3a://lake/vectors", shipping="archive"
    )
    rows = duckdb.sql(
        f"select vector from '{download('s3a://lake/vectors', tmp_path)}/*.parquet' order by id"
    ).fetchall()
    expected = SenseModel.load(MODEL).embed(document["text"] for document in planted.documents())
    assert_allclose(np.array(rows)[:, 0], expected, atol=1e-5)
    for worker in ("one", "two"):
        shutil.rmtree(cluster.folder / worker, ignore_errors=True)  # each holds a copy of the environment


def test_a_missing_s3_jar_is_named(cluster, inputs):
    assert "hadoop-aws" in cluster.run("build", *BUILD, jars=False, status=2)
