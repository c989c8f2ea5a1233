import uuid
from types import SimpleNamespace

import pytest
from pyspark.errors import AnalysisException

from senselib import InputError, SenselibError, SenseModel
from senselib.pipeline.catalog import inputs
from senselib.pipeline.catalog.output import CatalogOutput
from senselib.pipeline.catalog.table import CatalogTable
from senselib.pipeline.corpus.documents import FrameDocuments
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.session import stage_conf
from senselib.pipeline.runtime.tables import spark_uri
from senselib.readers import ReadOptions, read_network
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint_files
from senselib.store.folder import ModelFolder
from tests import planted

TEXTS = ["jazz and rock", "granite rocks by the bank"]


@pytest.fixture(scope="module")
def schema(spark, tmp_path_factory):
    name = f"lake_{uuid.uuid4().hex}"
    spark.sql(f"create schema {name} location '{tmp_path_factory.mktemp('the lake')}'")
    view(spark, "texts", list(enumerate(TEXTS)), "id, text")
    spark.sql(f"create table {name}.tickets using parquet as select * from texts")
    yield name
    spark.sql(f"drop schema {name} cascade")


def view(spark, name, rows, columns):
    spark.sql(f"select * from values {str(rows)[1:-1]} as t({columns})").createOrReplaceTempView(name)
    return f"table:{name}"


def test_a_partition_is_replaced_and_another_models_is_named(spark, cli, stored, schema, tmp_path):
    other = planted.copy_with(stored, tmp_path / "other", model_id="b" * 16)
    job = ["--corpus", f"table:{schema}.tickets", "--out", f"table:{schema}.links", "--partition"]
    assert [cli("link", stored, *job, "day=hourly-1")[0] for _ in range(2)] == [0, 0]
    status, _, said = cli("link", other, *job, "day=2")
    assert (status, f"came from the model {ModelFolder(Location.of(stored)).manifest.model_id}" in said) == (0, True)
    fewer = view(spark, "fewer", [(0, TEXTS[0])], "id, text")
    assert "rows of another corpus" in cli("link", other, "--corpus", fewer, *job[2:], "day=2")[2]
    rows = spark.table(f"{schema}.links").select("day", "id", "start", "concept_id").collect()
    found = [(at, m.start, m.concept_id) for at, text in enumerate(TEXTS) for m in SenseModel.load(stored).link(text)]
    assert sorted(rows) == [(day, *row) for day in ("2", "hourly-1") for row in found] != []
    assert not spark.sql(f"show tables in {schema} like '*senselib*'").collect()
    assert "rows of `link`" in cli("tag", stored, *job, "day=3")[2]
    assert "is partitioned by day" in cli("link", stored, *job[:-1])[2]


def test_a_table_whose_properties_spark_hides_is_added_to(spark, stored, schema):
    """The properties are those of the release that kept a partition's value in the key, and no corpus."""
    model, table = ModelFolder(Location.of(stored)), CatalogTable.named(spark, f"table:{schema}.hidden")
    stamps = {
        f"senselib.models.{run}": f"{model.manifest.model_id}/{model.manifest.space_id}" for run in ("a", "hourly")
    }
    columns = {"id": "int", "vector": "array<float>"}
    table.create(columns, "parquet", {"senselib.job": "embed", "senselib.partitioned_by": "url"} | stamps, "url")
    spark.sql(f"insert into {table.sql} values (1, null, 'a'), (2, null, 'hourly')")

    def output(run, overwrite=False):
        return CatalogOutput(table, f"url={run}", overwrite, "embed", model, "corpus")

    for run, message in [("a", "corpus that was not recorded"), ("b", "url=hourly are from a model that was not")]:
        with pytest.raises(InputError, match=message):
            output(run).check(columns, [])
    output("hourly", overwrite=True).check(columns, [])
    output("hourly", overwrite=True).write(spark.sql("select 3 as id, array(1f) as vector"))
    output("b").check(columns, [])
    assert sorted(spark.table(table.sql).select("id", "url").collect()) == [(1, "a"), (3, "hourly")]


@pytest.mark.parametrize("partition", [None, "day=1"])
def test_a_kill_during_the_swap_leaves_the_old_rows_or_the_new(spark, stored, schema, monkeypatch, partition):
    table, sql = CatalogTable.named(spark, f"table:{schema}.killed_{bool(partition)}"), spark.sql
    output = CatalogOutput(table, partition, True, "link", ModelFolder(Location.of(stored)), "corpus")

    def state():
        folders = {file.rpartition("/")[0] for file in spark.table(table.sql).inputFiles()}
        return [row.id for row in spark.table(table.sql).collect()], folders

    def write(value, killed_after):
        """A killed copy leaves its folder empty."""

        def watched(statement):
            is_last = killed_after in statement
            result = sql(f"{statement} WHERE false" if is_last and "DIRECTORY" in statement else statement)
            if is_last:
                raise KeyboardInterrupt
            return result

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(spark, "sql", watched)
            output.write(spark.range(value, value + 1))
        return state()[0]

    output.write(spark.range(1))
    _, home = state()
    assert write(1, "INSERT OVERWRITE TABLE") == [0]
    assert write(2, "SET LOCATION") == [2]
    assert write(3, "INSERT OVERWRITE DIRECTORY") == [3]
    output.write(spark.range(4, 5))
    assert state() == ([4], home)
    assert not sql(f"show tables in {schema} like '*senselib*'").collect()


def test_a_job_gives_way_to_a_later_one_on_the_same_rows(spark, stored, schema, monkeypatch):
    table, overwrite = CatalogTable.named(spark, f"table:{schema}.Raced"), CatalogTable.overwrite
    output = CatalogOutput(table, None, True, "link", ModelFolder(Location.of(stored)))

    def overtaken(*arguments):
        overwrite(*arguments)
        monkeypatch.undo()
        output.write(spark.range(2, 3))

    monkeypatch.setattr(CatalogTable, "overwrite", overtaken)
    with pytest.raises(InputError, match="later job"):
        output.write(spark.range(1, 2))
    assert spark.table(table.sql).collect() == [(2,)]


def test_a_table_that_would_end_with_the_command_is_refused(spark, cli, stored, schema, monkeypatch):
    monkeypatch.setattr("senselib.pipeline.runtime.session.start_spark", lambda *_, **__: spark)
    monkeypatch.setattr(type(spark), "getActiveSession", lambda: None)
    status, _, said = cli("link", stored, "--corpus", f"table:{schema}.tickets", "--out", f"table:{schema}.lost")
    assert (status, "would be forgotten" in said) == (2, True)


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

    def fingerprint_at(version, as_of="select 'rock' as text"):
        answers = {
            "DESCRIBE TABLE EXTENDED `t`": f"select 'Provider', '{provider}'",
            "DESCRIBE HISTORY `t` LIMIT 1": f"select {version} as version, timestamp'2026-01-31' as timestamp",
            "SHOW TBLPROPERTIES `t`": f"select 'current-snapshot-id', '{version}'",
            f"SELECT * FROM `t` VERSION AS OF {version}": as_of,
        }
        session = SimpleNamespace(
            sql=lambda text: spark.sql(answers[text]),
            table=lambda _: spark.sql("select 'rock' as text"),
            catalog=SimpleNamespace(tableExists=bool),
        )
        return FrameDocuments(CatalogTable.named(session, "table:t"), ReadOptions()).describe()["fingerprint"]

    assert fingerprint_at(7) == fingerprint_at(7) != fingerprint_at(8)
    # A mask forbids time travel, and a snapshot has a column's former name. The table is then known by its content.
    assert fingerprint_at(7, "select * from forbidden") == fingerprint_at(8, "select 'rock' as body")


def test_a_job_changes_no_property_of_a_delta_table(spark, cli, stored, schema, monkeypatch):
    """That would fail the jobs on other partitions. Parquet stands in for Delta."""
    create = CatalogTable.create
    monkeypatch.setattr(CatalogTable, "provider", lambda _: "delta")
    monkeypatch.setattr(CatalogTable, "snapshot", None)
    monkeypatch.setattr(
        CatalogTable, "create", lambda table, columns, _, *rest: create(table, columns, "parquet", *rest)
    )
    monkeypatch.setattr(CatalogTable, "set_property", lambda *_: pytest.fail("Metadata changed since last commit"))
    job = "--out", f"table:{schema}.delta_links", "--partition", "day=1"
    assert [cli("link", stored, "--corpus", f"table:{schema}.tickets", *job)[0] for _ in range(2)] == [0, 0]
    fewer = view(spark, "fewer", [(0, TEXTS[0])], "id, text")
    assert "rows of another corpus" in cli("link", stored, "--corpus", fewer, *job)[2]
    spark.sql(f"drop table {schema}.delta_links_senselib_stamps")


def test_a_platform_may_refuse_to_show_or_change_its_settings(spark):
    def refuse(*_):
        raise AnalysisException("[CONFIG_NOT_AVAILABLE] Configuration is not available.")

    statements, catalog = [], SimpleNamespace(currentCatalog=lambda: "main")
    conf = SimpleNamespace(get=refuse, set=refuse, unset=refuse)
    serverless = SimpleNamespace(conf=conf, version=spark.version, catalog=catalog, sql=statements.append)
    with stage_conf(serverless):
        assert compat.hadoop_setting(serverless, "fs.s3a.endpoint") is None
    table = CatalogTable.named(serverless, "table:t")
    assert not table.is_forgotten
    table.create({"id": "int"}, compat.setting(serverless, "spark.sql.sources.default", ""), {"a": "b"})
    assert "USING" not in statements[0]


def test_databricks_gets_its_mounts_as_it_names_them(monkeypatch):
    places = list(map(Location.of, ("/Volumes/a/b", "/dbfs/x", "/Workspace/y")))
    assert spark_uri(places[0]) == "file:///Volumes/a/b"
    monkeypatch.setenv("DATABRICKS_RUNTIME_VERSION", "17.3")
    assert list(map(spark_uri, places)) == ["/Volumes/a/b", "dbfs:/x", "file:///Workspace/y"]


def test_spark_3_on_java_21_is_refused():
    system = SimpleNamespace(getProperty=lambda _: "21")
    old = SimpleNamespace(version="3.5.10", sparkContext=SimpleNamespace(_jvm=SimpleNamespace(System=system)))
    with pytest.raises(SenselibError, match="fails on Java 21"):
        compat.check_version(old)


def test_a_glossary_may_have_a_column_that_cannot_be_sorted(spark):
    spark.sql("select 'rock' as term, parse_json('{\"a\": 1}') as extra").createOrReplaceTempView("with_variant")
    assert len(read_network(inputs.as_files(spark, "table:with_variant"), ReadOptions()).senses) == 1
