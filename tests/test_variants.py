"""Mentions that spell a label otherwise, in other cases than those of test_wild.py; and mentions that nest."""

import pytest

from senselib import InputError, SenseModel
from senselib.match.substitutions import learn_substitutions
from senselib.text.markup import unmarked

TAXONOMY = """id,term,synonyms,narrow,broad
hf,heart failure,,,
heart,heart,,,
lt,lung transplant,,,
vt,liver transplant,,,
hip,pelvis fracture,,,
mucolipidosis,"Mucolipidosis type IV, unspecified",,,
whoop,Pertussis [whooping cough],,,
span,span,,,
beta,beta cell,,,
neoplasm,neoplasm,,hepatoblastoma,growth anomaly
testis,testis,,testes,
"""


def model_of(folder, taxonomy, language="en"):
    (file := folder / "taxonomy.csv").write_text(taxonomy, "utf-8")
    return SenseModel.from_network(file, settings={"text.language": language})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return model_of(tmp_path_factory.mktemp("variants"), TAXONOMY)


def matched(model, text, **options):
    return [link.token for link in model.link(text, with_none=True, **options)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('<span class="x">Heart</span>&nbsp;failure', ["Heart</span>&nbsp;failure"]),
        ("<li>lung</li><li>transplant</li>", []),
        ("<script>heart failure</script><!-- beta cell -->", []),
        ("if a < heart failure and b > c", ["heart failure"]),
        ("a **lung** transplant", ["lung** transplant"]),
        ("[more](https://example.org/heart) on it", []),
        (r"the $\beta$ cell, see \cite{heart}", [r"\beta$ cell"]),
        ("lung and liver transplants", ["lung", "liver transplants"]),
        ("lung, pre- and heart", ["heart"]),
        ("lung and liver\ntransplants", ["lung", "liver\ntransplants"]),
        ("a fracture of the pelvis", ["fracture of the pelvis"]),
        ("type 4 mucolipidosis", ["type 4 mucolipidosis"]),
        ("They had pertussis.", ["pertussis"]),
        ("a hepatoblastoma, a growth anomaly", ["hepatoblastoma"]),
    ],
)
def test_a_variant_is_matched_at_its_place_in_the_original(model, text, tokens):
    assert matched(model, text) == tokens
    assert len(unmarked(text)) == len(text)


def test_a_narrow_synonym_is_trusted_less_than_the_label(model):
    def chance(text):
        (link,) = model.link(text, with_none=True)
        return link.probability if link.concept_id else 1 - link.probability

    assert chance("a hepatoblastoma") < chance("a neoplasm") - 0.2
    assert [link.sense_id for link in model.link("both testes")] == ["testis#testis"]  # it is the label's plural too


@pytest.mark.parametrize(
    ("language", "label", "text", "token"),
    [
        ("es", "enfermedad renal", "Las enfermedades renales crecen.", "enfermedades renales"),
        ("nl", "chronische ziekte", "Veel chronische ziekten komen voor.", "chronische ziekten"),
        ("de", "Bäcker/Bäckerin", "Wir suchen eine Baeckerin.", "Baeckerin"),
        ("fr", "ophtalmologue", "Chez l'ophtalmologue.", "ophtalmologue"),
        ("tr", "ışık", "IŞIK geldi", "IŞIK"),
    ],
)
def test_a_language_is_matched_by_its_own_data(tmp_path, language, label, text, token):
    assert matched(model_of(tmp_path, f"id,term\n1,{label}\n", language), text) == [token]


@pytest.mark.parametrize("language", ["de", "fr", "es", "nl"])
def test_numbers_beside_a_slash_are_not_two_genders(tmp_path, language):
    assert matched(model_of(tmp_path, "id,term\n1,24/7\n", language), "24 Autos, 7 Autos, 24/7") == ["24/7"]


def test_a_substitution_is_learnt_only_if_it_keeps_the_concept():
    heads = ("failure", "stone", "cyst", "artery")
    alike = [(f"{word} {head}", head) for word in ("renal", "kidney") for head in heads]
    assert learn_substitutions(alike, "en") == {"renal": ["kidney"], "kidney": ["renal"]}
    apart = [("renal pelvis", "a"), ("kidney pelvis", "b"), ("renal bean", "c"), ("kidney bean", "d")]
    assert learn_substitutions(alike + apart, "en") == {}


def test_nested_adds_an_inner_mention_of_another_concept(tmp_path):
    model = model_of(tmp_path, "id,term,synonyms\na,myocardium rupture,\nb,myocardium,\nc,ileum wall,ileum\n")
    text = "A myocardium rupture, and the ileum wall."
    assert matched(model, text) == ["myocardium rupture", "ileum wall"]
    assert matched(model, text, nested=True) == ["myocardium rupture", "myocardium", "ileum wall"]


def test_an_example_may_give_a_mention_several_concepts(model, tmp_path):
    (sheet := tmp_path / "examples.csv").write_text("text,start,end,concept_id\nlung/liver graft,0,16,lt|vt\n")
    links = model.teach(examples=sheet).link("lung/liver graft")
    assert sorted((link.start, link.end, link.concept_id) for link in links) == [(0, 16, "lt"), (0, 16, "vt")]
    sheet.write_text("text,start,end,concept_id\nlung/liver graft,0,16,lt|kidney\n")
    with pytest.raises(InputError, match="kidney"):
        model.teach(examples=sheet)
