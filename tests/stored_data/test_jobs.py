"""link, tag and embed as commands. Their corpora are small, so no JVM starts."""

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
    shutil.copytree(stored.parent / "outputs-1", tmp_path, dirs_exist_ok=True)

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
    assert " ".join(links) == "id start end token concept_id sense_id probability model_id"
    assert links.set_index("token").loc["rock", ["id", "start", "end"]].tolist() == ["c.txt:1", 16, 20]


@pytest.mark.parametrize("job", ["link", "tag"])
def test_no_rows_make_a_table_with_its_columns(run, tmp_path, job):
    (tmp_path / "none.txt").write_text("zzz\n")
    assert run(job, "t", corpus="none.txt")[0] == 0
    assert (len(table := pd.read_parquet("t")), "concept_id" in table) == (0, True)


def test_the_users_file_in_the_folder_of_a_failed_job_is_not_deleted(run, tmp_path):
    (tmp_path / "broken.jsonl").write_text('{"text": "rock"}\n' * 300 + "{\n")
    assert run("tag", "t", corpus="broken.jsonl")[0] == 2
    (tmp_path / "t/mine.parquet").write_text("mine")
    status, error = run("tag", "t", "--overwrite")
    assert (status, "mine.parquet" in error, (tmp_path / "t/mine.parquet").read_text()) == (2, True, "mine")


@pytest.mark.parametrize("name", ["review.parquet", f"part-00000-{uuid.UUID(int=1)}-c000.snappy.parquet"])
def test_overwriting_a_table_of_the_first_release_keeps_the_users_files(run, tmp_path, name):
    pd.DataFrame({"note": ["mine"]}).to_parquet(f"tags/{name}")
    for _ in range(2):
        status, error = run("tag", "tags", "--overwrite")
        assert (status, name[:20] in error) == (0, True)
    assert pd.read_parquet(f"tags/{name}")["note"].tolist() == ["mine"]
    (tmp_path / "tags" / name).unlink()
    assert pd.read_parquet("tags")[["id", "concept_id"]].shape == (1, 2)


def test_files_that_cannot_be_told_from_the_first_releases_are_refused(run, tmp_path):
    shutil.copy(next(tmp_path.glob("tags/*.parquet")), f"tags/part-00000-{uuid.uuid4()}-c000.snappy.parquet")
    status, error = run("tag", "tags", "--overwrite")
    assert (status, "several Spark jobs" in error, len(pd.read_parquet("tags"))) == (2, True, 4)


@pytest.mark.parametrize(("job", "table"), [("tag", "weekly-tags"), ("embed", "weekly-vectors")])
def test_a_weekly_table_of_the_first_release_stays_one_table(run, job, table):
    columns = list(pd.read_parquet(table))
    for week in (0, 2, 2):
        assert run(job, table, "--partition", f"week={week}")[0] == 0
    for rows in (pd.read_parquet(table), duckdb.sql(f"from read_parquet('{table}/*/*.parquet')").df()):
        assert (list(rows), sorted(rows["week"])) == (columns, [0, 1, 1, 2])
    assert run(job, table, "--partition", "week=1")[0] == 0
    assert pd.read_parquet(table)["id"].tolist() == [7, 7, 7]


def test_tags_of_two_models_are_reported(run, republish, tmp_path):
    other = republish(tmp_path / "other")
    status, error = run("tag", "weekly-tags", "--partition", "week=2", model=other)
    assert (status, "'week=1' of" in error, "from the model e049cded0dd45708" in error) == (0, True, True)
    error = run("tag", "weekly-tags", "--partition", "week=3")[1]
    assert ("week=1" in error, "'week=2' of" in error, "from the model aaaa" in error) == (False, True, True)


def test_vectors_of_two_spaces_are_never_mixed(run, republish, tmp_path):
    first, kin, other = (republish(tmp_path / name, name * 16, space_id=space) for name, space in ["ax", "bx", "cy"])
    assert run("embed", "v", "--partition", "week=1", model=first) == (0, "")
    assert run("embed", "v", "--partition", "week=2", model=kin)[0] == 0
    for table in ("v", "weekly-vectors"):
        status, error = run("embed", table, "--partition", "week=3", model=other)
        assert (status, "another space" in error, (tmp_path / table / "week=3").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "tags"], "Add --overwrite"),
        (["tag", "tags", "--partition", "week=2"], "holds an unpartitioned table"),
        (["tag", "weekly-tags", "--overwrite"], "is partitioned by week"),
        (["tag", "weekly-tags", "--partition", "day=2"], "is partitioned by week"),
        (["link", "weekly-tags", "--partition", "week=2"], "rows of `tag`, not of `link`"),
        (["tag", "weekly-tags", "--partition", "week=2", "--id-column", "key"], "'id' (bigint), and this corpus has"),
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


def test_a_table_inside_the_corpus_folder_is_refused(run, tmp_path):
    (tmp_path / "docs").mkdir()
    shutil.copy("c.jsonl", "docs")
    assert (run("tag", "docs/tags", corpus="docs")[0], (tmp_path / "docs/tags").exists()) == (2, False)


def test_repeated_and_null_ids_are_reported(run, tmp_path):
    (tmp_path / "c.jsonl").write_text("".join(f'{{"id": {i}, "text": "rock"}}\n' for i in (2, 1, 1, "null", "null")))
    error = run("link", "t")[1]
    assert ("no 'id': 2." in error, "share: 1, such as" in error) == (True, True)


def test_embed_says_when_it_reads_the_topic_column_unasked(run, republish, tmp_path):
    model = republish(tmp_path / "model", topic_column="key")
    assert "depend on the column 'key'" in run("embed", "a", model=model)[1]
    assert run("embed", "b", "--topic-column", "key", model=model) == (0, "")


def test_documents_may_still_be_identified_by_a_concept_id(run, tmp_path):
    (tmp_path / "c.jsonl").write_text('{"concept_id": "mine", "text": "jazz rock"}\n')
    assert run("tag", "t", "--id-column", "concept_id")[0] == 0
    assert pd.read_parquet("t")["concept_id"].tolist() == ["mine"]
    assert run("link", "u", "--id-column", "concept_id")[0] == 2
