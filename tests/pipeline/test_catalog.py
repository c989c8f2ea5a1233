import json
import shutil
import uuid
from types import SimpleNamespace

import pytest

from senselib import InputError, SenseModel
from senselib.pipeline.catalog import inputs
from senselib.pipeline.catalog.table import CatalogTable
from senselib.pipeline.corpus.documents import FrameDocuments
from senselib.readers import ReadOptions, read_network
from senselib.stored.fingerprints import fingerprint_files

TEXTS = ["jazz and rock", "granite rocks by the bank"]


@pytest.fixture(scope="module")
def schema(spark, tmp_path_factory):
    name = f"lake_{uuid.uuid4().hex}"
    spark.sql(f"create schema {name} location '{tmp_path_factory.mktemp('lake')}'")
    view(spark, "texts", list(enumerate(TEXTS)), "id, text")
    spark.sql(f"create table {name}.tickets using parquet as select * from texts")
    yield name
    spark.sql(f"drop schema {name} cascade")


def view(spark, name, rows, columns):
    spark.sql(f"select * from values {str(rows)[1:-1]} as t({columns})").createOrReplaceTempView(name)
    return f"table:{name}"


def test_a_partition_is_replaced_and_another_models_is_named(spark, cli, stored, schema, tmp_path):
    other = shutil.copytree(stored, tmp_path / "other")
    manifest = json.loads((other / "manifest.json").read_text())
    (other / "manifest.json").write_text(json.dumps(manifest | {"model_id": "b" * 16}))
    job = ["--corpus", f"table:{schema}.tickets", "--out", f"table:{schema}.links", "--partition"]
    assert [cli("link", stored, *job, "day=1")[0] for _ in range(2)] == [0, 0]
    status, _, said = cli("link", other, *job, "day=2")
    assert (status, f"came from the model {manifest['model_id']}" in said) == (0, True)
    rows = spark.table(f"{schema}.links").select("day", "id", "start", "concept_id").collect()
    found = [(at, m.start, m.concept_id) for at, text in enumerate(TEXTS) for m in SenseModel.load(stored).link(text)]
    assert sorted(rows) == [(day, *row) for day in "12" for row in found] != []
    assert not spark.sql(f"show tables in {schema} like '*senselib*'").collect()
    assert "rows of `link`" in cli("tag", stored, *job, "day=3")[2]
    assert "is partitioned by day" in cli("link", stored, *job[:-1])[2]


def test_rows_are_replaced_only_if_asked_and_outlive_a_failed_job(spark, cli, stored, schema, monkeypatch):
    job = ["embed", stored, "--corpus", f"table:{schema}.tickets", "--out", f"table:{schema}.vectors"]
    assert cli(*job)[:2] == (0, f"Wrote 2 rows for 2 documents to {job[-1]}\n")
    assert "Add --overwrite" in cli(*job)[2]

    def failing(*_):
        raise InputError("The worker gave up.")

    monkeypatch.setattr("senselib.pipeline.apply_on_spark.output_rows", failing)
    assert (cli(*job, "--overwrite")[0], spark.table(f"{schema}.vectors").count()) == (2, 2)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag MODEL --corpus table:S.tickets --out table:S.tickets --overwrite", "senselib did not write"),
        ("tag MODEL --corpus table:S.absent --out table:S.tags", "no such table"),
        ("tag MODEL --corpus table:S.tickets --out table:absent.tags", "cannot be created"),
        ("tag MODEL --corpus table:S.tickets --corpus more.txt --out table:S.tags", "the only --corpus"),
        ("tag MODEL --corpus table:S.tickets --out table:a;b", "no table's name"),
        ("check --corpus table:S.tickets", "reach a catalog"),
        ("evaluate links MODEL --data table:S.tickets", "reach a catalog"),
    ],
)
def test_what_cannot_be_done_with_a_table_is_refused(cli, stored, schema, command, message):
    status, _, said = cli(
        *(stored if word == "MODEL" else word.replace("S.", f"{schema}.") for word in command.split())
    )
    assert (status, message in said) == (2, True), said


def test_a_taxonomy_is_the_same_in_any_order_and_errors_name_its_table(spark):
    rows = [("c1", "bass"), ("c2", "bass"), ("c3", "trout")]
    copies = [inputs.as_files(spark, view(spark, "terms", given, "id, term")) for given in (rows, rows[::-1])]
    first, second = (read_network(copy, ReadOptions()) for copy in copies)
    assert sorted(first.concepts["concept_id"].to_pylist()) == ["c1", "c2", "c3"]
    assert fingerprint_files(first.files) == fingerprint_files(second.files)
    with pytest.raises(InputError, match=r"^table:terms\b"):
        read_network(inputs.as_files(spark, view(spark, "terms", rows, "colour, size")), ReadOptions())


@pytest.mark.parametrize("provider", ["delta", "iceberg"])
def test_a_corpus_is_read_and_fingerprinted_at_its_snapshot(spark, provider):
    """Neither format's jar is at hand, so a stand-in answers as their manuals say."""

    def fingerprint_at(version):
        answers = {
            "DESCRIBE TABLE EXTENDED `t`": f"select 'Provider', '{provider}'",
            "DESCRIBE HISTORY `t` LIMIT 1": f"select {version} as version, timestamp'2026-01-31' as timestamp",
            "SHOW TBLPROPERTIES `t`": f"select 'current-snapshot-id', '{version}'",
            f"SELECT * FROM `t` VERSION AS OF {version}": "select 'rock' as text",
        }
        session = SimpleNamespace(sql=lambda text: spark.sql(answers[text]), catalog=SimpleNamespace(tableExists=bool))
        return FrameDocuments(CatalogTable.named(session, "table:t"), ReadOptions()).describe()["fingerprint"]

    assert fingerprint_at(7) == fingerprint_at(7) != fingerprint_at(8)
