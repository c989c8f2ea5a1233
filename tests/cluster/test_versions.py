"""program.py under an earlier Spark's spark-submit, and through Spark Connect with the installed release."""

import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
from numpy.testing import assert_allclose

from senselib.link.model import Model
from senselib.link.rows import Job, output_rows
from tests import planted
from tests.cluster.conftest import (
    EARLIER,
    EARLIER_HOME,
    ENVIRONMENT,
    FEW_DOCUMENTS,
    ROOT,
    SMALL_SESSION,
    SPARK_HOME,
    as_flags,
    assert_same_model,
    free_port,
    is_listening,
    run_program,
    running,
    wait_until,
)


def assert_same_rows(ours, theirs):
    assert len(ours) == len(theirs) > 0
    for row, other in zip(ours, theirs, strict=True):
        for value, expected in zip(row, other, strict=True):
            if isinstance(expected, float | list):
                assert_allclose(value, expected, atol=1e-4)
            else:
                assert value == expected


def checked_results(out):
    """Every way gives the rows that the model gives without Spark, and each topic had its own task."""
    results, parts = json.loads((out / "results.json").read_text()), Model.open(out / "model")
    documents = pa.RecordBatch.from_pylist([row | {"topic": None} for row in planted.documents(FEW_DOCUMENTS)])
    for job, rows in results["functions"].items():
        batches = output_rows(Job(job, top=5 * (job in ("normalise", "subjects"))), parts, documents, "id")
        expected = sorted(list(row.values()) for batch in batches for row in batch.to_pylist())
        assert_same_rows(rows, expected)
        assert_same_rows(results["commands"].get(job, rows), expected)
    assert pd.read_parquet(out / "counts.parquet")["mentions"].sum() == len(results["commands"]["link"])
    assert_same_rows(results["transformer"], results["functions"]["embed"])
    assert results["tasks"] == list(range(5))
    return results


def test_an_earlier_spark_runs_with_its_own_pyspark_whichever_is_installed(reference):
    assert checked_results(reference)["version"] == EARLIER


def test_spark_connect_gives_the_same_model_to_a_client_without_java(inputs, tmp_path, request):
    port, server = free_port(), "org.apache.spark.sql.connect.service.SparkConnectServer"
    conf = {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    options = ["--master", "local[1]", *as_flags(conf | SMALL_SESSION), "--class", server]
    command = [SPARK_HOME / "bin/spark-submit", *options, "spark-internal"]
    with running(command, tmp_path / "server.log", PYSPARK_PYTHON=sys.executable, PYTHONPATH=str(ROOT)):
        wait_until(lambda: is_listening(port))
        client = {"SPARK_REMOTE": f"sc://127.0.0.1:{port}", "JAVA_HOME": str(tmp_path / "no-java")}
        run_program([sys.executable], inputs, tmp_path, **client)
    assert checked_results(tmp_path)["session"] == "pyspark.sql.connect.session"
    assert_same_model(tmp_path / "model", request.getfixturevalue("reference") / "model")  # the other process's work


def test_the_home_of_another_spark_is_named(tmp_path):
    command = [sys.executable, "-m", "senselib", "tag", "model", "--corpus", "table:t", "--out", tmp_path]
    environment = ENVIRONMENT | {"SPARK_HOME": str(EARLIER_HOME)}
    job = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (job.returncode, f"holds Spark {EARLIER}" in job.stderr) == (1, True)
