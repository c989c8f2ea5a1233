import datetime

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LinearSVC

import senselib.spark
from senselib import InputError, SenseModel

TEXTS = ["😀 Jazz and ROCK; ice  cream", None, "granite rocks by the cafe\u0301"]


def test_tag_keeps_the_id_and_gives_exact_offsets(spark, stored):
    days = [datetime.date(2020, 1, day) for day in (1, 2, 3)]
    frame = spark.createDataFrame(zip(days, TEXTS, strict=True), "`the.day` date, body string")
    tags = senselib.spark.tag(frame, stored, text_column="body", id_column="the.day")
    assert tags.columns == ["the.day", "start", "end", "token", "lemma", "sense_id", "probability", "model_id"]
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


def test_a_partition_is_added_and_a_retry_does_not_duplicate_it(spark, cli, stored, tmp_path):
    (tmp_path / "c.txt").write_text("jazz rock\ngranite rock\n")
    job = ("tag", stored, "--corpus", tmp_path / "c.txt", "--out", tmp_path / "tags")
    for day in (1, 2, 2):
        assert cli(*job, "--partition", f"day={day}")[:2] == (
            0,
            f"Wrote 2 rows for 2 documents to {tmp_path / 'tags'}\n",
        )
    assert sorted(pd.read_parquet(tmp_path / "tags")["day"]) == [1, 1, 2, 2]
    assert spark.read.parquet(str(tmp_path / "tags")).count() == 4
    status, _, error = cli(*job, "--overwrite")
    assert (status, "partitioned by day" in error) == (2, True)


def test_a_malformed_record_is_named_and_leaves_the_old_table(spark, cli, stored, tmp_path):
    lines = '{"id": 7, "text": "jazz"}\n' * 3000
    (tmp_path / "c.jsonl").write_text(lines)
    job = ("embed", stored, "--corpus", tmp_path / "c.jsonl", "--out", tmp_path / "vectors")
    assert [cli(*job)[0], cli(*job)[0]] == [0, 2]
    (tmp_path / "c.jsonl").write_text(lines + "{broken\n")
    status, _, error = cli(*job, "--overwrite")
    assert (status, "line 3001" in error, "Traceback" in error) == (2, True, False)
    assert pd.read_parquet(tmp_path / "vectors")["id"].tolist() == [7] * 3000
    assert "1 malformed" in cli(*job, "--overwrite", "--skip-malformed")[2]
