"""program.py INPUTS OUT SETTING...: all that a user does with Spark, in one session, leaving its results in OUT."""

import json
import sys
from pathlib import Path

from pyspark import TaskContext

import senselib.spark
from senselib.cli import main
from senselib.pipeline.runtime import session, tables

inputs, out = map(Path, sys.argv[1:3])
settings, model, few = sys.argv[3:], out / "model", inputs / "few.jsonl"
spark = session.start_spark()  # that of spark-submit or SPARK_REMOTE


def run(*arguments):
    try:
        main(list(map(str, arguments)))
    except SystemExit as stop:
        assert stop.code == 0, arguments


def rows(frame):
    return sorted(map(list, frame.collect()))


spark.sql("create schema lexicon")
for name in ("lexicon/senses", "lexicon/edges", "examples"):
    spark.read.csv(f"{inputs}/{name}.csv", header=True).write.saveAsTable(name.replace("/", "."))
spark.read.json(str(inputs / "corpus.jsonl"), "id long, text string").write.saveAsTable("corpus")
documents = spark.read.json(str(few), "id long, text string")
documents.createTempView("tickets")

given = "--corpus", "table:corpus", "--network", "table:lexicon", "--examples", "table:examples"
run("build", *given, "--out", model, *settings)
for _ in range(2):
    run("link", model, "--corpus", "table:tickets", "--out", "table:links", "--partition", "day=1")
run("tag", model, "--corpus", "table:tickets", "--out", out / "tags")
run("embed", model, "--corpus", few, "--out", "table:vectors")
run("count", model, "table:links", "--by", "day", "--out", out / "counts.parquet")
embedded = senselib.spark.SenseEmbedder(modelPath=model).transform(documents).select("id", "features")
groups = spark.range(100).selectExpr("cast(id % 5 as int) as topic")
results = {
    "version": spark.version,
    "session": type(spark).__module__,
    "tasks": tables.run_on_groups(groups, "topic", 5, lambda *_: TaskContext.get().partitionId()),
    "commands": {
        "link": rows(spark.table("links").drop("day")),
        "tag": rows(spark.read.parquet(str(out / "tags"))),
        "embed": rows(spark.table("vectors")),
    },
    "functions": {
        name: rows(getattr(senselib.spark, name)(documents, model))
        for name in ("link", "tag", "embed", "normalise", "subjects")
    },
    "transformer": sorted([number, vector.toArray().tolist()] for number, vector in embedded.collect()),
}
(out / "results.json").write_text(json.dumps(results))
