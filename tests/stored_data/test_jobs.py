"""link, tag and embed as commands. Their corpora are small, so no JVM starts."""

import json
import re
import shutil
import subprocess
import sys
import uuid

import duckdb
import pandas as pd
import pytest


@pytest.fixture
def run(cli, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.jsonl").write_text('{"id": 7, "key": "k", "text": "jazz rock"}\n')
    shutil.copytree(stored.parent / "stored/outputs-1", tmp_path, dirs_exist_ok=True)

    def run(job, out, *more, model=stored, corpus="c.jsonl"):
        status, _, error = cli(job, model, "--corpus", corpus, "--out", out, *more)
        return status, error

    return run


def test_a_small_corpus_is_linked_without_importing_spark(stored, tmp_path):
    (tmp_path / "c.txt").write_text("the band played rock and jazz\n")
    program = "import sys; sys.modules['pyspark'] = None; from senselib.cli import main; main()"
    job = ["link", stored, "--corpus", tmp_path / "c.txt", "--out", tmp_path / "t"]
    subprocess.run([sys.executable, "-c", program, *job], check=True)
    links = pd.read_parquet(tmp_path / "t")
    assert " ".join(links) == "id start end token concept_id sense_id probability model_id label"
    assert links.set_index("token").loc["rock", ["id", "start", "end"]].tolist() == ["c.txt:1", 16, 20]


@pytest.mark.parametrize("job", ["link", "tag"])
def test_no_rows_make_a_table_with_its_columns(run, tmp_path, job):
    (tmp_path / "none.txt").write_text("zzz\n")
    assert run(job, "t", corpus="none.txt")[0] == 0
    assert (len(table := pd.read_parquet("t")), "concept_id" in table) == (0, True)


def test_the_users_file_in_the_folder_of_a_failed_job_is_not_deleted(run, tmp_path):
    (tmp_path / "broken.jsonl").write_text('{"text": "rock"}\n' * 300 + "{\n")
    assert run("tag", "t", corpus="broken.jsonl")[0] == 2
    (tmp_path / "t").mkdir(exist_ok=True)
    (tmp_path / "t/mine.parquet").write_text("mine")
    status, error = run("tag", "t", "--overwrite")
    assert (status, "mine.parquet" in error, (tmp_path / "t/mine.parquet").read_text()) == (2, True, "mine")


@pytest.mark.parametrize("name", ["review.parquet", f"part-00000-{uuid.UUID(int=1)}-c000.snappy.parquet"])
def test_a_table_is_not_replaced_beside_the_users_parquet_file(run, tmp_path, name):
    for _ in ("the first release's table", "this one's"):
        pd.DataFrame({"note": ["mine"]}).to_parquet(f"tags/{name}")
        status, error = run("tag", "tags", "--overwrite")
        assert (status, name[:20] in error) == (2, True)
        assert pd.read_parquet(f"tags/{name}")["note"].tolist() == ["mine"]
        (tmp_path / "tags" / name).rename("tags/_kept")
        assert run("tag", "tags", "--overwrite")[0] == 0
        assert (pd.read_parquet("tags")[["id", "concept_id"]].shape, (tmp_path / "tags/_kept").exists()) == (
            (1, 2),
            True,
        )


def test_files_that_cannot_be_told_from_the_first_releases_are_refused(run, tmp_path):
    shutil.copy(next(tmp_path.glob("tags/*.parquet")), f"tags/part-00000-{uuid.uuid4()}-c000.snappy.parquet")
    status, error = run("tag", "tags", "--overwrite")
    assert (status, "cannot tell" in error, len(pd.read_parquet("tags"))) == (2, True, 4)


def test_vectors_of_an_unrecorded_model_are_not_added_to_until_they_are_replaced(run):
    status, error = run("embed", "weekly-vectors", "--partition", "week=2")
    assert (status, "model that was not recorded" in error, len(pd.read_parquet("weekly-vectors"))) == (2, True, 2)
    assert run("embed", "weekly-vectors", "--partition", "week=1")[0] == 2
    assert run("embed", "weekly-vectors", "--partition", "week=1", "--overwrite")[0] == 0
    assert run("embed", "weekly-vectors", "--partition", "week=2")[0] == 0
    assert duckdb.sql("select week, id from 'weekly-vectors/*/*.parquet' order by 1").fetchall() == [(1, 7), (2, 7)]


def test_only_a_retry_replaces_a_partition_unasked(run, republish, tmp_path):
    week = ("link", "t", "--partition", "week=1")
    (tmp_path / "moved").mkdir()
    assert run(*week) == run(*week, corpus=shutil.copy("c.jsonl", "moved")) == (0, "")
    (tmp_path / "moved/c.jsonl").write_text('{"id": 8, "text": "jazz rock"}\n')
    for (status, error), origin in [
        (run(*week, corpus="moved/c.jsonl"), "another corpus"),
        (run(*week, "--text-column", "key"), "other options"),
        (run(*week, model=republish(tmp_path / "other")), "another model"),
    ]:
        assert (status, origin in error, set(pd.read_parquet("t")["id"])) == (2, True, {7})
    assert run(*week, "--overwrite", corpus="moved/c.jsonl") == run(*week, corpus="moved/c.jsonl") == (0, "")
    assert set(pd.read_parquet("t")["id"]) == {8}
    assert not any(str(tmp_path) in file.read_text() for file in tmp_path.glob("t/_senselib/**/*.json"))


def test_a_partition_with_no_recorded_corpus_needs_overwrite(run, tmp_path):
    run("link", "t", "--partition", "week=1")
    record = tmp_path / "t/_senselib/week-1/files.json"
    ((name, stamp),) = json.loads(record.read_text()).items()
    record.write_text(json.dumps({name: {key: stamp[key] for key in ("model_id", "space_id")}}))
    assert "corpus that was not recorded" in run("link", "t", "--partition", "week=1")[1]
    assert (
        run("link", "t", "--partition", "week=2") == run("link", "t", "--partition", "week=1", "--overwrite") == (0, "")
    )


def test_tags_of_two_models_are_reported(run, stored, republish, tmp_path):
    other = republish(tmp_path / "other")
    run("tag", "t", "--partition", "week=1")
    status, error = run("tag", "t", "--partition", "week=2", model=other)
    first = json.loads((stored / "manifest.json").read_text())["model_id"]
    assert (status, "'week=1' of" in error, f"from the model {first}" in error) == (0, True, True)
    error = run("tag", "t", "--partition", "week=3")[1]
    assert ("week=1" in error, "'week=2' of" in error, "from the model aaaa" in error) == (False, True, True)


def test_vectors_of_two_spaces_are_never_mixed(run, republish, tmp_path):
    first, kin, other = (republish(tmp_path / name, name * 16, space_id=space) for name, space in ["ax", "bx", "cy"])
    assert run("embed", "v", "--partition", "week=1", model=first) == (0, "")
    assert run("embed", "v", "--partition", "week=2", model=kin)[0] == 0
    status, error = run("embed", "v", "--partition", "week=3", model=other)
    assert (status, "another space" in error, (tmp_path / "v/week=3").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "tags"], "Add --overwrite"),
        (["tag", "tags", "--partition", "week=2"], "holds an unpartitioned table"),
        (["tag", "weekly-tags", "--overwrite"], "is partitioned by week"),
        (["tag", "weekly-tags", "--partition", "day=2"], "is partitioned by week"),
        (["link", "weekly-tags", "--partition", "week=2"], "rows of `tag`, not of `link`"),
        (
            ["embed", "weekly-vectors", "--partition", "week=2", "--id-column", "key"],
            "'id' (bigint), and this corpus has",
        ),
        (["embed", "tags", "--overwrite"], "rows of `tag`, not of `embed`"),
        (["tag", "weekly-tags", "--partition", "week=2"], "has no column 'concept_id'"),
        (["embed", "weekly-vectors", "--partition", "week=01"], "has week=1, which readers take for the same"),
        (["embed", "weekly-vectors", "--partition", "week=1.0"], "has week=1, which readers take for the same"),
        (["embed", "weekly-vectors/week=9"], "lies inside the table"),
        (["tag", "t", "--partition", f"week={'w' * 300}"], "the limit is 200"),
        (["tag", "t", "--partition", "week"], "write NAME=VALUE"),
        (["tag", "t", "--partition", "Token=1"], "already has a column"),
        (["tag", "tags/_SUCCESS"], "is a file"),
        (["tag", "."], "overlaps the input"),
    ],
)
def test_a_refusal_says_what_differs_before_spark_starts(run, monkeypatch, arguments, message):
    monkeypatch.setitem(sys.modules, "senselib.pipeline.apply_on_spark", None)
    status, error = run(*arguments, "--master", "local")
    assert (status, message in error) == (2, True)


@pytest.mark.parametrize(
    ("corpus", "status"), [("docs", 2), ("docs/**", 2), ("docs/*", 2), ("docs/**/*.json*", 2), ("docs/*.jsonl", 0)]
)
def test_a_table_that_would_become_part_of_the_corpus_is_refused(run, tmp_path, corpus, status):
    (tmp_path / "docs").mkdir()
    shutil.copy("c.jsonl", "docs")
    assert (run("tag", "docs/tags", corpus=corpus)[0], (tmp_path / "docs/tags").exists()) == (status, not status)


@pytest.mark.parametrize(("ids", "message"), [((2, 1, 1), "have the 'id' 1 "), ((1, None, None), "2 of the documents")])
def test_repeated_and_null_ids_are_refused_and_the_remedy_works(run, tmp_path, ids, message):
    lines = (json.dumps({"id": value, "row": row, "text": "rock"}) for row, value in enumerate(ids))
    (tmp_path / "c.jsonl").write_text("\n".join(lines))
    status, error = run("link", "t")
    assert (status, message in error.replace("'1'", "1"), (tmp_path / "t").exists()) == (2, True, False)
    assert run("link", "t", "--id-column", "row") == (0, "")


def test_empty_rows_of_a_sheet_are_not_documents_without_an_id(run, tmp_path):
    (tmp_path / "c.csv").write_text("id,text\n1,rock\n,\n\n2,rock\n,\n")
    assert run("link", "t", corpus="c.csv")[0] == 0
    assert list(map(int, pd.read_parquet("t")["id"])) == [1, 2]


def test_embed_reads_the_topic_column_only_if_asked(run, republish, stored, tmp_path):
    model = republish(tmp_path / "model", topic_column="key")
    topics = pd.read_parquet(stored / "topics")["name"][:2]
    pd.DataFrame({"text": "jazz rock granite", "key": topics}).to_csv("labelled.csv", index=False)
    assert run("embed", "a", model=model, corpus="labelled.csv") == (0, "")
    assert run("embed", "b", "--topic-column", "key", model=model, corpus="labelled.csv") == (0, "")
    assert [len(set(map(tuple, pd.read_parquet(table)["vector"]))) for table in "ab"] == [1, 2]


@pytest.mark.parametrize("job", ["link", "tag"])
def test_an_id_column_named_like_one_of_the_output_is_refused(run, tmp_path, job):
    (tmp_path / "c.jsonl").write_text('{"concept_id": "mine", "text": "jazz rock"}\n')
    assert "like a column of the output" in run(job, "t", "--id-column", "concept_id")[1]


@pytest.mark.parametrize(
    ("failure", "message"),
    [(MemoryError(), "out of memory"), (OSError(28, "No space left on device"), "disk is full")],
)
def test_a_job_without_spark_gets_a_remedy_without_spark(run, monkeypatch, failure, message):
    def failing(*_):
        raise failure

    monkeypatch.setattr("senselib.pipeline.apply.output_rows", failing)
    status, error = run("link", "t")
    assert (status, message in error, re.findall("[Ss]park\\W|worker|stages|word2vec", error)) == (1, True, [])


@pytest.mark.parametrize(("job", "table"), [("link", "weekly-links"), ("embed", "weekly-vectors")])
def test_a_week_joins_a_table_that_79b858a_wrote(run, stored, job, table):
    released = stored.with_name("stored") / "79b858a"
    before = pd.read_parquet(shutil.copytree(released / table, f"released-{table}"))
    assert run(job, f"released-{table}", "--partition", "week=2", model=released / "model")[0] == 0
    after = pd.read_parquet(f"released-{table}")
    assert (list(after), set(after["week"]), sum(after["week"] == 1)) == (list(before), {1, 2}, len(before))
