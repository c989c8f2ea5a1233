"""What a build settles before it starts Spark."""

import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import senselib
from senselib.link.linker import LinkerSettings
from senselib.pipeline.learning.staged import StagedLinker
from senselib.plan.inputs import without_secrets
from senselib.plan.lemmas import match_words
from senselib.settings import PRESETS, TextSettings, declared_settings, flatten
from senselib.storage import Location
from senselib.store.manifest import without_local_folders
from tests import planted


@pytest.fixture
def build(cli, released, lexicon, tmp_path, monkeypatch):
    """The command that built the stored model, run on a copy of that. Starting Spark fails the test."""
    monkeypatch.setattr("senselib.pipeline.runtime.session.start_spark", lambda *_: pytest.fail("Spark was started"))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(released / "format-1", "model")
    inputs = "--corpus", planted.write_corpus(tmp_path / "corpus.jsonl"), "--network", lexicon

    def run(*more, command="build"):
        return cli(
            command,
            *inputs,
            *planted.set_flags(planted.SETTINGS | {"network.max_sweeps": 30}),
            *more,
            *([] if "--out" in more else ["--out", "model"]),
        )

    return run


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize("more", [[], ["--set", "partitions=3"]])
def test_the_model_of_another_release_is_neither_passed_off_as_built_nor_replaced(build, command, more):
    before = {file: file.stat().st_mtime_ns for file in Path("model").rglob("*")}
    status, *said = build(*more, command=command)
    assert (status, bool(re.search("another release.*--overwrite", "".join(said)))) == (2, True)
    assert {file: file.stat().st_mtime_ns for file in Path("model").rglob("*")} == before


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--set", "seed=1", "--skip-malformed"], "it differs in --corpus.*seed.*--overwrite"),
        (["--set", "network.relation_weights.hypernim=2"], "no such relation"),
        (["--out", "."], "lies inside --out"),
        (["--work", "model/stages", "--overwrite"], "must lie apart from --out"),
        (["--work", "corpus.jsonl", "--overwrite"], "no build made it"),
        (["--work", "model", "--out", "other"], "no build made it"),
    ],
)
def test_build_and_check_refuse_alike(build, command, more, words):
    status, *said = build(*more, command=command)
    assert status == 2
    assert re.search(words, "".join(said))


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--previous", "nowhere"], "--previous: .*nowhere is not a model"),
        (["--previous", "model", "--set", "word2vec.dimensions=8"], "has 16 dimensions and this build 8"),
        (["--previous", "model", "--set", "seed=1"], r"it differs in seed\. Add --overwrite"),
    ],
)
def test_a_previous_model_that_cannot_serve_is_refused(build, command, more, words):
    status, *said = build(*more, command=command)
    assert status == 2
    assert re.search(words, "".join(said))


def test_a_damaged_model_is_not_taken_for_finished(build):
    file = next(Path("model/words").iterdir())
    file.write_bytes(bytes(file.stat().st_size))
    status, _, said = build()
    assert (status, "damaged" in said, "--overwrite" in said) == (2, True, True)


def test_vectors_that_share_no_word_with_the_network_are_refused_with_examples(cli, build, lexicon):
    Path("v.txt").write_text("roche 1 0\npierre 0 1\n")
    status, _, said = cli("build", "--network", lexicon, "--vectors", "v.txt", "--out", "other")
    assert status == 2
    assert re.search("'rock'.*'roche'", said)
    assert not Path("other/manifest.json").exists()


def test_a_lemma_named_like_a_word_has_its_vector():
    senses = pa.table({"written": ["Alzheimer's", "x", "y"], "key": ["alzheimer_'s", "odd", "y"], "pos": ["n"] * 3})
    lemmas, rows = match_words(senses, pa.array(["odd", "alzheimer_'s"]))
    assert (lemmas.to_pylist(), rows.tolist()) == (["alzheimer_'s", "odd", "y"], [1, 0, -1])


def test_the_paper_preset_spells_out_every_key_that_bears_on_the_result():
    spelt = {key for key, _ in flatten(PRESETS["paper"])} | {"network.relation_weights"}  # empty, so not flattened
    sections = {"seed", "text", "word2vec", "topics", "gmm", "network"}  # it turns the others off
    assert {key for key, _ in declared_settings() if key.partition(".")[0] in sections} <= spelt


def test_an_inputs_name_is_recorded_without_secrets():
    assert without_secrets(Location("s3a://key:se/cret@lake/docs/a?.txt")) == "s3a://lake/docs/a?.txt"
    assert without_secrets(Location("abfss://host/docs?sig=secret")) == "abfss://host/docs"


def test_local_folders_are_cut_from_what_a_manifest_says():
    said = {
        "names": ["/home/a b/data/c.csv", "s3a://home/a b/x"],
        "warnings": ["/home/a b/_log and /home/a b/data/d/e"],
    }
    assert without_local_folders(said | {"rows": 3}, ["/home/a b/data/c.csv"]) == {
        "names": ["c.csv", "s3a://home/a b/x"],
        "warnings": ["_log and d/e"],
        "rows": 3,
    }


def test_changing_how_the_encoder_reads_changes_the_stages_fingerprint():
    prints = [StagedLinker({}, LinkerSettings(TextSettings(), encoder_window=window)).fingerprint for window in (8, 64)]
    assert prints[0] != prints[1]


def test_only_compat_uses_what_some_sparks_lack():
    lacking = re.compile(r"repartitionById|toArrow|F\.arrow_udf|sparkContext|\._jvm|\._jsc|\.rdd\b")
    files = Path(senselib.__file__).parent.rglob("*.py")
    assert [file.name for file in files if lacking.search(file.read_text())] == ["compat.py"]
