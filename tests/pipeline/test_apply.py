import datetime
import json

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LinearSVC

import senselib.spark
from senselib import InputError, SenseModel
from senselib.pipeline.apply_on_spark import merge_if_small
from senselib.storage import Location
from senselib.store.parquet import parquet_files
from tests import planted

TEXTS = ["😀 Jazz and ROCK; ice  cream", None, "granite rocks by the cafe\u0301"]


def test_tag_keeps_the_id_and_gives_exact_offsets(spark, stored):
    days = [datetime.date(2020, 1, day) for day in (1, 2, 3)]
    frame = spark.createDataFrame(zip(days, TEXTS, strict=True), "`the.day` date, body string")
    tags = senselib.spark.tag(frame, stored, text_column="body", id_column="the.day")
    assert " ".join(tags.columns) == "the.day start end token lemma sense_id probability model_id concept_id"
    rows = sorted(tags.collect())
    assert [row[:5] for row in rows] == [
        (days[0], 11, 15, "ROCK", "rock"),
        (days[0], 17, 27, "ice  cream", "ice_cream"),
        (days[2], 8, 13, "rocks", "rock"),
        (days[2], 21, 26, "cafe\u0301", "café"),
    ]
    sense_id, probability = SenseModel.load(stored).disambiguate(TEXTS[2].split(), 1)[0]
    assert rows[2][5:7] == (sense_id, pytest.approx(probability))


def test_embed_takes_token_arrays_and_agrees_with_the_model(spark, stored):
    tokens = [text and text.split() for text in TEXTS]
    rows = senselib.spark.embed(
        spark.createDataFrame(enumerate(tokens), "id long, text array<string>"), stored
    ).collect()
    assert_allclose([row.vector for row in sorted(rows)], SenseModel.load(stored).embed(TEXTS), atol=1e-6)


def test_a_wrong_column_lists_those_that_exist(corpus, stored):
    with pytest.raises(InputError, match="domain, id, text"):
        senselib.spark.tag(corpus, stored, text_column="body")


def test_the_transformer_feeds_a_classifier_and_survives_saving(corpus, stored, tmp_path):
    labelled = corpus.where("id < 40").selectExpr("text", "cast(domain = 'music' as double) as label")
    stages = [senselib.spark.SenseEmbedder(modelPath=stored, outputCol="v"), LinearSVC(featuresCol="v", maxIter=5)]
    Pipeline(stages=stages).fit(labelled).save(str(tmp_path / "pipeline"))
    assert PipelineModel.load(str(tmp_path / "pipeline")).transform(labelled).where("label = prediction").count() == 40


def test_link_gives_the_models_own_mentions(spark, stored):
    frame, model = spark.createDataFrame(enumerate(TEXTS), "id long, text string"), SenseModel.load(stored)
    rows = sorted(senselib.spark.link(frame, stored).collect())
    expected = [(at, m.start, m.end, m.token, m.concept_id) for at in (0, 2) for m in model.link(TEXTS[at])]
    assert [row[:5] for row in rows] == expected != []


def test_a_pipeline_saved_by_79b858a_loads(spark, stored):
    released = stored.with_name("stored") / "79b858a"
    (embedder,) = PipelineModel.load(str(released / "pipeline")).stages
    embedder.set(embedder.modelPath, str(released / "model"))
    row = embedder.transform(spark.createDataFrame([("jazz rock",)], "text string")).first()
    assert_allclose(row.features.toArray(), SenseModel.load(released / "model").embed(["jazz rock"])[0], atol=1e-6)


def test_a_pipeline_saved_by_the_first_release_loads(spark, stored, monkeypatch):
    monkeypatch.chdir(stored.parents[1])  # it names the model by a relative path
    pipeline = PipelineModel.load(str(stored.parent / "stored/outputs-1/pipeline"))
    row = pipeline.transform(spark.createDataFrame([("jazz rock",)], "text string")).first()
    assert_allclose(row.v.toArray(), SenseModel.load("tests/stored/format-1").embed(["jazz rock"])[0], atol=1e-6)


@pytest.mark.parametrize("job", ["tag", "link", "embed"])
def test_spark_and_one_process_write_the_same_table_and_warnings(spark, cli, stored, tmp_path, job):
    records = zip([1, 2, 3, 4, 5], [*TEXTS, "the band played rock", "rock"], strict=True)
    (tmp_path / "c.jsonl").write_text("".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in records) + "{\n")
    command = (job, stored, "--corpus", tmp_path / "c.jsonl", "--skip-malformed", "--out", tmp_path / "t")
    said = [cli(*command, "--partition", "by=here"), cli(*command, "--partition", "by=spark", "--master", "local")]
    here, there = ([line for line in error.splitlines() if line.startswith("Warning")] for *_, error in said)
    assert (said[0][:2], here, len(here)) == (said[1][:2], there, 1)
    here, there = (pq.read_table(tmp_path / "t" / name) for name in ("by=here", "by=spark"))
    assert here.schema.remove_metadata() == there.schema.remove_metadata()
    assert here.to_pylist() == there.to_pylist() != []
    assert spark.read.parquet(str(tmp_path / "t")).count() == 2 * len(here)


def test_spark_retries_a_partition_and_refuses_what_one_process_does(spark, cli, stored, tmp_path):
    corpus, table = tmp_path / "c.jsonl", tmp_path / "t"
    corpus.write_text(lines := "".join(f'{{"id": {number}, "text": "jazz rock"}}\n' for number in range(3000)))
    job = ("tag", stored, "--corpus", corpus, "--out", table, "--partition", "week=0")
    assert cli(*job)[0] == cli(*job, "--master", "local")[0] == 0
    for last, message in [
        ("{broken", "line 3001"),
        ('{"id": 7, "text": ""}', "told apart"),
        ('{"text": ""}', "no 'id'"),
    ]:
        corpus.write_text(f"{lines}{last}\n")
        status, _, error = cli(*job, "--overwrite", "--master", "local")
        assert (status, message in error, "Traceback" in error) == (2, True, False)
    by_duckdb = duckdb.sql(f"from read_parquet('{table}/*/*.parquet')").fetchall()
    assert len(spark.read.parquet(str(table)).collect()) == len(pd.read_parquet(table)) == len(by_duckdb) == 3000


def test_a_small_draft_for_an_object_store_becomes_one_file(spark, tmp_path):
    rows, draft = spark.range(10, numPartitions=2), Location.of(tmp_path / "draft [1]")
    rows.write.parquet(draft.uri)
    merge_if_small(rows, draft)
    (name,) = parquet_files(draft)
    assert sorted(pq.read_table((draft / name).path)["id"].to_pylist()) == list(range(10))


def test_embed_reads_a_dataframes_topic_column_only_if_asked(spark, stored, tmp_path):
    model = planted.copy_with(stored, tmp_path / "model", topic_column="label")
    rows = [(at, "jazz rock granite", name) for at, name in enumerate(pd.read_parquet(stored / "topics")["name"][:2])]
    frame = spark.createDataFrame(rows, "id long, text string, label string")
    tables = (senselib.spark.embed(frame, model, topic_column=column).collect() for column in (None, "label"))
    assert [len({tuple(row.vector) for row in table}) for table in tables] == [1, 2]
