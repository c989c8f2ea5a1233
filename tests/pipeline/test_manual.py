"""The manual's commands and programs, run as written."""

import re
import shlex
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_tutorial_and_then_the_readme(spark, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, printed = {}, []
    for language, text in [*blocks("tutorial.md"), *blocks("../README.md")]:
        if language == "python":
            printed.clear()
            exec(
                text.replace('"senselib/', f'"{DOCS.parent}/senselib/'),
                names := names | {"print": lambda *words: printed.append(words)},
            )
        for line in text.splitlines() if language == "sh" else ():
            status, _, error = cli(*shlex.split(line)[1:])
            assert status == 0, error

    mentions, counts = names["mentions"], names["counts"]
    assert counts["space"] == mentions["concept_id"].str.startswith("space").sum() > 300
    apollo = mentions[mentions["token"] == "Apollo"]
    assert ((apollo["concept_id"] == "myth.apollo") == apollo["id"].isin(["Apollo", "Achilles"])).mean() > 0.9
    (shown,) = (text for language, text in blocks("../README.md") if language == "text")
    assert printed == [tuple(line.split()) for line in shown.splitlines()]


def test_the_python_page(corpus, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model").symlink_to(stored)
    names = {"documents": corpus.where("id < 20").selectExpr("*", "cast(domain = 'music' as double) as label")}
    for _, program in blocks("python.md"):
        exec(program.replace('"classifier"', repr(str(tmp_path / "classifier"))), names)  # the JVM has its own cwd
    assert (names["sense_id"], names["vectors"].count()) == ("rock.music", 20)
