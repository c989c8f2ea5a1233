import json

import pandas as pd
import pytest

from senselib import InputError, SenseModel

TAXONOMY = """id,term,parent,synonyms,definition
C7,weather,,,
C8,storm cloud,C7,cloud,
C9,molecular cloud,,,
C1,cosmological constant,,lambda,
C2,Of quasars,,,
C3,quasar,,,
C12,lorry driver,,,
C40,medium,,,a way to send news to the public
C41,medium,,,a person who speaks with spirits of the dead
"""
HEADER = "term,action,concept_id,match\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "taxonomy.csv").write_text(TAXONOMY)
    SenseModel.from_network(folder / "taxonomy.csv").save(folder / "model")
    return folder


@pytest.fixture
def ruled(folder, tmp_path):
    def teach(rows, model=None, name="rules.csv"):
        (tmp_path / name).write_text(rows if rows.lower().startswith("term") else HEADER + rows)
        return (model or SenseModel.load(folder / "model")).teach(rules=tmp_path / name)

    return teach


def links(model, text):
    return [(link.token, link.concept_id) for link in model.link(text)]


def test_a_blocked_term_is_blocked_in_any_case_and_form_but_not_inside_a_longer_one(ruled):
    model = ruled("cloud,block,,\nof quasars,block,,\n")
    assert links(model, "CLOUDS, a cloud and a molecular cloud. Of quasars") == [
        ("molecular cloud", "C9"),
        ("quasars", "C3"),
    ]
    assert [(link.concept_id, link.probability) for link in model.link("a cloud", with_none=True)] == [(None, 1)]


def test_an_exact_rule_leaves_other_cases_and_is_an_exception_to_a_general_one(ruled):
    text = "with lambda and with Lambda"
    assert links(ruled("lambda,block,,exact\nLambda,keep,,\n"), text) == [("Lambda", "C1")]
    assert links(ruled("lambda,block,,\nLambda,link,C1,exact\n"), text) == [("Lambda", "C1")]


def test_a_term_that_is_blocked_for_one_concept_goes_to_the_other_and_so_does_its_mix(ruled):
    model = ruled("medium,block,C41,\n")
    assert links(model, "the medium speaks with spirits of the dead") == [("medium", "C40")]
    assert (model.senses("medium")[0].concept_id, model.senses("medium")[0].weight > 0.9) == ("C40", True)
    assert "C41" not in [row.concept_id for row in model.normalise("medium")]


def test_a_term_that_is_linked_to_a_third_concept_favours_neither_of_its_own(ruled, folder):
    before, after = (
        {sense.concept_id: sense.weight for sense in model.senses("medium")}
        for model in (SenseModel.load(folder / "model"), ruled("medium,link,C12,\n"))
    )
    assert after == pytest.approx(before, abs=0.01)


def test_a_blocked_branch_takes_all_below_it(ruled):
    model = ruled(",block,C7,\n")
    assert links(model, "weather, a storm cloud and a molecular cloud") == [("molecular cloud", "C9")]
    assert model.normalise("storm cloud")[0].concept_id == "C9"


def test_a_link_forces_a_term_or_adds_one_with_its_forms_and_abbreviations(ruled):
    model = ruled("cloud,link,molecular cloud,\nheavy goods trucker,link,C12,\n")
    found = links(model, "Heavy goods truckers (HGT) see clouds. An HGT sees a storm cloud.")
    assert [concept for _, concept in found] == ["C12", "C12", "C9", "C12", "C8"]
    assert [(row.concept_id, row.probability) for row in model.normalise("clouds")] == [("C9", 1)]


def test_an_example_beats_a_rule_at_its_own_place(ruled, tmp_path):
    (tmp_path / "examples.csv").write_text("text,start,end,concept_id\na cloud,2,7,C8\n")
    model = ruled("cloud,block,,\n").teach(examples=tmp_path / "examples.csv")
    assert (links(model, "a cloud"), links(model, "one cloud")) == ([("cloud", "C8")], [])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("cloud,block,,\nCloud,link,C9,\n", r"line 3: contradicts .*line 2"),
        ("cloud,link,C8,\ncloud,link,C9,\n", r"line 3: contradicts .*line 2"),
        ("fog,link,C8,\n,block,C7,\n", r"line 3: contradicts .*line 2"),
        ("cloud,ban,,\n", "line 2: the action 'ban' is unknown"),
        ("cloud,link,,\n", "line 2: does not say what"),
        (",block,,\n", "line 2: has no term"),
        ("cloud,link,C99,\n", "line 2: the taxonomy has no concept 'C99'"),
        ("cloud,link,medium,\n", "line 2: 'medium' is a label of the concepts"),
        ("cloud,block,,fuzzy\n", "line 2: match is 'fuzzy'"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(ruled, rows, message):
    with pytest.raises(InputError, match=message):
        ruled(rows)


def test_later_sheets_add_to_earlier_rules_and_an_edited_sheet_replaces_itself(ruled):
    first = ruled("cloud,block,,\nquasar,block,,\n")
    assert links(ruled("weather,block,,\n", first), "cloud, quasar, weather") == []
    assert links(ruled("cloud,link,C9,\n", first, "other.csv"), "cloud, quasar") == [("cloud", "C9")]
    assert links(ruled("cloud,block,,\n", first), "cloud, quasar") == [("quasar", "C3")]


def test_rules_hold_for_one_run_of_link_and_are_named_by_explain(cli, folder, ruled, tmp_path):
    ruled("quasar,block,,\n").save(tmp_path / "model")
    (tmp_path / "run.csv").write_text("Rules for this week\n\nTERM;Action;Concept ID\nfog;Link;C8\n")
    (corpus := tmp_path / "corpus.txt").write_text("a quasar in the fog\n")
    assert (
        cli("link", tmp_path / "model", "--corpus", corpus, "--rules", tmp_path / "run.csv", "--out", tmp_path / "out")[
            0
        ]
        == 0
    )
    assert pd.read_parquet(tmp_path / "out")["concept_id"].tolist() == ["C8"]
    shown = cli("show", tmp_path / "model", "quasar", "--context", "a quasar", "--explain")[1]
    assert "A rule decides this: block quasar (rules.csv, line 2)" in shown
    assert str(tmp_path) not in json.dumps(pd.read_parquet(tmp_path / "model/rules").values.tolist())


def test_a_sheet_of_terms_is_a_rules_file_once_it_has_verdicts(cli, folder, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text(
        "".join(f"{n} clouds hide a cloud, a quasar, the weather and a medium\n" for n in range(5))
    )
    sheet, review = tmp_path / "terms.csv", ("review", "--by", "term", "--corpus", corpus, "--out")
    assert cli(review[0], folder / "model", *review[1:], sheet)[0] == 0
    rows = pd.read_csv(sheet, dtype=str, index_col="term")
    assert (rows["label"]["cloud"], rows["sentence_3"].notna().all()) == ("storm cloud", True)
    assert rows["errors"].astype(float).is_monotonic_decreasing
    assert int(rows["links"]["cloud"]) + int(rows["refused"]["cloud"]) == 10
    rows["verdict"] = pd.Series({"cloud": "molecular cloud", "quasar": "Block", "weather": "keep"})
    rows.to_csv(sheet, sep=";")
    assert "Give it as --rules" in cli("teach", folder / "model", "--examples", sheet, "--out", tmp_path / "new")[2]
    assert cli("teach", folder / "model", "--rules", sheet, "--out", tmp_path / "new")[0] == 0
    found = SenseModel.load(tmp_path / "new").link("clouds, quasars and weather")
    assert [(link.concept_id, link.probability) for link in found] == [("C9", 1), ("C7", 1)]
    assert cli(review[0], tmp_path / "new", *review[1:], tmp_path / "next.csv")[0] == 0
    assert pd.read_csv(tmp_path / "next.csv")["term"].tolist() == ["medium"]
