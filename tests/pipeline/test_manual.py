"""The manual's commands and programs, run as written."""

import re
import shlex
from pathlib import Path

import pandas as pd

from tests import planted

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_tutorial(spark, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted.write_corpus(tmp_path / "corpus.jsonl")
    for language, text in blocks("tutorial.md"):
        if language == "csv":
            Path("taxonomy.csv").write_text(text)
        elif language == "python":
            exec(text, {})
        for line in text.splitlines() if language == "sh" else ():
            status, _, error = cli(*shlex.split(line)[1:])
            assert status == 0, error
    tags = pd.read_parquet("tags")
    assert (tags["sense_id"].str.startswith("music") == (tags["id"] % 4 == 0)).mean() > 0.95
    assert pd.read_parquet("model/topics")["name"].tolist() == sorted(planted.DOMAINS)


def test_the_python_page(corpus, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model").symlink_to(stored)
    names = {"documents": corpus.where("id < 20").selectExpr("*", "cast(domain = 'music' as double) as label")}
    for _, program in blocks("python.md"):
        exec(program.replace('"classifier"', repr(str(tmp_path / "classifier"))), names)  # the JVM has its own cwd
    assert (names["sense_id"], names["vectors"].count()) == ("rock.music", 20)
