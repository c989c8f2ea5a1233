import json
import os
import subprocess
import sys

import pytest

from senselib.cli import app
from senselib.cli.printing import table
from tests import planted


@pytest.mark.parametrize("command", [command.callback.__name__ for command in app.registered_commands])
def test_every_help_has_an_example(cli, command):
    assert f"Example: senselib {command}" in cli(command, "--help")[1]


def test_show_prints_both_sources_and_ranks_by_context(cli, stored):
    out = cli("show", stored, "rock")[1]
    assert out.index("rock.music") < out.index("rock.stone  hard mineral") < out.index("rock#t1")
    shown = json.loads(cli("show", stored, "rock", "--context", "The quarry has granite (Rock!)", "--json")[1])
    assert shown["senses"][0]["sense_id"] == "rock.stone"


def test_users_text_cannot_steer_the_terminal_or_break_a_table(cli, stored):
    status, out, _ = cli("show", stored, "rock", "--context", "rock \x1b[2J")
    assert (status, "\x1b" in out, r"\x1b[2J" in out) == (0, False, True)
    assert table([{"topic": "two\nlines"}]).splitlines() == ["topic", r"two\nlines"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show {model} rokc", "It has rock"),
        ("show {tmp} rock", "not a model"),
        ("build --out {tmp}/m", "Give --network, --corpus"),
        ("build --out {tmp}/m --network {tmp}", "holds no data files"),
        ("build --out {tmp}/m --corpus {tmp} --network a.csv --network=b.csv", "--network is given 2 times"),
        ("link {model} --out {tmp}/m --corpus {tmp} --partition a=1 --partition b=2", "--partition is given 2 times"),
        ("build --out {tmp}/m --corpus {tmp}/missing", "missing"),
        ("build --out {tmp}/m --corpus {tmp} --set topics.cont=3", "topics.count"),
        ("build --out {tmp}/m --corpus {tmp} --set seed", "KEY=VALUE"),
        ("tag {model} --out {tmp}/m --corpus {tmp} --topic-column d", "without --topic-column"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, stored, tmp_path, arguments, message):
    status, out, error = cli(*(part.format(model=stored, tmp=tmp_path) for part in arguments.split()))
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in error


def test_missing_java_gets_one_line(tmp_path):
    corpus = planted.write_corpus(tmp_path / "c.jsonl", 2)
    command = [sys.executable, "-m", "senselib", "build", "--corpus", corpus, "--out", tmp_path / "m"]
    environment = os.environ | {"PATH": str(tmp_path), "JAVA_HOME": "", "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "apt-get install" in done.stderr


def test_a_terminal_gets_one_line_of_progress_and_keeps_the_warnings(cli, tmp_path, monkeypatch):
    (taxonomy := tmp_path / "terms.csv").write_text("term,colour\ngout,red\n")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    _, summary, shown = cli("build", "--network", taxonomy, "--out", tmp_path / "model")
    left = [line.rpartition("\r\x1b[K")[2] for line in shown.split("\n")]
    assert "Step 2: " in shown and [line[:8] for line in left] == ["Warning:", ""]
    assert "senselib review" in summary
