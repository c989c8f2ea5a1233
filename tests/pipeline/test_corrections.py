"""The commands of docs/corrections.md, run as written, with a sheet corrected between them."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd

from senselib import SenseModel
from senselib.link.model import Model
from tests import planted

PAGE = Path(__file__).parents[2] / "docs/corrections.md"
TAXONOMY = """id,term,parent,misspellings,definition
music,music,,,
007,rock,music,rokc,song played by a band with guitar and drum
1.10,rock,,,hard mineral from a cliff or quarry
jazz,jazz band,music,,
"""
DEFINING = "A jazz band (JB) has a guitar. The JB has a drum."
PROPOSING = "Old jazz band tunes are played by a jazz band."


def test_a_corrected_sheet_is_obeyed_explained_and_not_asked_again(spark, cli, tmp_path, monkeypatch):
    def run(*arguments):
        status, out, error = cli(*arguments)
        assert status == 0, error
        return out

    def run_block(text):
        for line in text.splitlines():
            run(*shlex.split(line)[1:], *(quick if " build " in line else []))

    def read(sheet):
        return pd.read_csv(sheet, dtype=str, keep_default_na=False)

    def explained(document, offset):
        return json.loads(run("show", "model", "--corpus", corpus, "--id", document, "--offset", offset, "--json"))

    monkeypatch.chdir(tmp_path)
    quick = planted.set_flags(planted.SETTINGS | {"topics.count": 0})
    corpus = planted.write_corpus(Path("corpus.jsonl"), 60)
    added = [json.dumps({"id": 60 + at, "text": text}) for at, text in enumerate([DEFINING, PROPOSING])]
    corpus.write_text(corpus.read_text() + "\n".join(added))
    Path("taxonomy.csv").write_text(TAXONOMY)
    first, second, showing = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    run_block(first)

    run(*shlex.split(second.splitlines()[0])[1:])
    assert not len(Model.open("model").folder.read("examples"))

    written = read("corrections/1.csv")
    sheet = written.query("token == 'rock'")[:10]
    assert set(sheet["concept_id"]) <= {"'007", "'1.10", ""}
    verdicts = ["none", "jazz", *("'007" if int(name) % 4 == 0 else "1.10" for name in sheet["id"][2:])]
    written.loc[sheet.index, "verdict"] = verdicts
    written.to_csv("corrections/1.csv", sep=";", index=False)
    Path("corrections/proposed.csv").write_text("id,start,end,concept_id,verdict\n61,0,13,,none\n")
    Path("corrections/own.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])
    Path("corrections/more.csv").write_text(
        "id,start,end,concept_id\n60,2,11,music\n60,23,29,007\n61,36,45,jazz\n61,41,45,music\n"
    )
    run_block(second)
    run_block(showing)
    assert read("corrections/2.csv").merge(sheet, on=["id", "start"]).empty

    run("link", "model", "--corpus", corpus, "--out", "links", "--with-none")
    run("tag", "model", "--corpus", corpus, "--out", "tags")
    tables = {name: pd.read_parquet(f"{name}s").set_index(["id", "start"]).fillna("") for name in ("link", "tag")}
    labelled = [(int(row.id), int(row.start)) for row in sheet.itertuples()]
    assert tables["link"].loc[labelled, "concept_id"].tolist() == ["", *(name.lstrip("'") for name in verdicts[1:])]
    assert labelled[0] not in tables["tag"].index
    nested = tables["link"].loc[61, "concept_id"]
    assert nested.to_dict() == {4: "jazz", 36: "jazz", 41: "music"}
    assert explained(61, 41)["link"]["concept_id"] == "music"
    places = Model.open("model").folder.read("examples")["place"].to_pylist()
    assert sum(place.startswith("1.csv, line") for place in places) == len(verdicts)
    for place in [*labelled[:3], *tables["link"].index[:2], *((60, at) for at in (2, 23, 35))]:
        found = explained(*place)
        for name, table in tables.items():
            row = table.loc[place].to_dict() if place in table.index else None
            assert (found[name] is None) == (row is None)
            assert all((found[name][key] or "") == row[key] for key in ("end", "sense_id", "probability") if row)

    assert explained(*labelled[0])["link"]["example"]["place"] == f"1.csv, line {sheet.index[0] + 2}"
    short = explained(60, 35)["link"]
    assert (short["concept_id"], short["long_form"]["token"], short["example"]["start"]) == ("music", "jazz band", 2)
    nearest = explained(*labelled[2])["link"]["nearest_examples"][0]
    assert (int(nearest["document"]), nearest["start"], round(nearest["cosine"], 3)) == (*labelled[2], 1)
    assert f"1.csv, line {sheet.index[2] + 2}" in run(
        "show", "model", "--corpus", corpus, "--id", labelled[2][0], "--offset", labelled[2][1]
    )

    concept = run("show", "model", "007")
    assert all(part in concept for part in ("parents  music", "terms    rock (", "learnt   guitar", "uses     about"))
    assert "rokc" not in concept
    assert "007#rock" in run("show", "model", "rokc")


def test_a_sheet_of_verdicts_does_not_make_its_documents_complete(stored, tmp_path):
    (tmp_path / "whole.csv").write_text("text,start,end,concept_id\nrock and jazz,0,4,stone\n")
    (tmp_path / "picked.csv").write_text("text,start,end,concept_id,verdict\nrock by a drum,0,4,stone,yes\n")
    model = SenseModel.load(stored).teach(examples=tmp_path, settings={"examples.complete": True})
    rows = model._model.tables.read("examples").to_pandas()
    assert rows.loc[~rows["listed"], ["start", "end"]].values.tolist() == [[9, 13]]
