import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senselib.match import passages
from senselib.match.candidates import Candidates
from senselib.match.finder import Finder
from senselib.match.index import index_spellings, index_terms
from senselib.match.spellings import INFLECTED
from tests.in_memory import linker_of

INPUTS = Path(__file__).parent / "inputs" / "linking"
CASES = [json.loads(line) for line in (INPUTS / "mentions.jsonl").read_text("utf-8").splitlines()]


def finder_of(labels, pos=None, exact=False, language="en"):
    table = pa.table({"written": labels, "pos": [pos] * len(labels), "exact": [exact] * len(labels)})
    return Finder(index_terms(table, language), language)


def mentions(finder, text):
    """The token and candidates of each match that is left when overlaps are settled."""
    found = finder.find([text])
    numbers = found["sense" if "sense" in found.pairs else "label"]
    return [
        (text[found.start[at] : found.end[at]], numbers[found.offsets[at] : found.offsets[at + 1]].tolist())
        for at in found.longest().nonzero()[0]
    ]


@pytest.fixture(scope="module")
def glossary():
    with (INPUTS / "glossary.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    labels = [(row["id"], label) for row in rows for label in [row["label"], *row["synonyms"].split("|")] if label]
    concepts, written = zip(*labels, strict=True)
    return concepts, linker_of(written, concepts).lexicon


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_the_glossary_is_found(glossary, case):
    concepts, finder = glossary
    found = mentions(finder, case["text"])
    assert [token for token, _ in found] == [mention["token"] for mention in case["expected"]]
    for (_, labels), mention in zip(found, case["expected"], strict=True):
        assert mention["concept_id"] in [concepts[label] for label in labels]


# Labels, and a text with each mention between ⟦ and ⟧.
KINDS = {
    "punctuation": [
        ("C|C#|F#|C++", "⟦C#⟧, ⟦F#⟧; (⟦C++⟧), ⟦C#⟧/⟦C⟧ and ⟦c++⟧."),
        ("C|R|T", "At 37 °C, R&D at AT&T saw a C-section in 50 B.C. with c and C# but ⟦R⟧."),
        (".NET|Node.js", "ASP.NET is no end. Net gains at the node. JS is (⟦.NET⟧)."),
        ("Diabetes Mellitus, Type 2", "⟦Diabetes Mellitus, Type 2⟧, ⟦diabetes mellitus type 2⟧"),
        ("Diabetes Mellitus, Type 2", "He has ⟦type 2 diabetes mellitus⟧, not diabetes mellitus, type 2.5."),
        ("iron(III) chloride|poly(vinyl chloride)", "⟦iron (III) chloride⟧, iron(II) chloride, ⟦poly(vinyl chloride)⟧"),
        ("Mercury (planet)|chromium (VI)", "⟦Mercury⟧ has no chromium."),
        ("Chronic kidney disease (CKD)", "Her ⟦CKD⟧ is a ⟦chronic kidney disease⟧."),
        ("research & development|Washington, D.C.", "⟦Research and development⟧ in ⟦Washington, DC⟧"),
        ("U.S.|Acme Inc.|no.", "the ⟦US⟧, ⟦U.S.⟧ and ⟦Acme Inc⟧, but no us"),
        ("St. John's wort|E. coli", "⟦St Johns wort⟧, ⟦St. John’s wort⟧ and ⟦E.coli⟧"),
        ("Crohn's disease|Down syndrome", "⟦Crohn disease⟧ and ⟦Down's syndrome⟧"),
        ("IL-21|B12|CA2", "IL-2-1, IL 2 1, ⟦IL 21⟧, ⟦il21⟧, ⟦B-12⟧, plan B 12, Ca2+"),
        ("don|Java", "I don't use ⟦Java⟧™ or ⟦Java⟧²."),
    ],
    "gaps": [
        ("email|hind limb|forelimb", "an ⟦e-mail⟧ on ⟦hindlimbs⟧ and ⟦fore limbs⟧"),
        ("therapist|forage|a head|has-been", "the rapist, for age, ahead, has been, ⟦has-been⟧"),
        ("heart failure", "heart - failure, heart—failure, heart, failure, heart\n- failure, heart\r\n\r\nfailure"),
        ("heart failure", "The heart\nFailure is near. ⟦Heart\r\nFailure⟧ and ⟦heart\tfailure⟧"),
        ("tension|hyper|insulin", "hyper-\r\n  tension, ⟦insu\u00adlin⟧, ⟦insu\u00ad\nlin⟧ and ⟦insulin⟧-like"),
        ("beta cell|TNF-α|mug", "⟦β-cells⟧, ⟦TNF alpha⟧, ⟦TNFα⟧ and 5 μg"),
        ("café|Straße|encyclopaedia|ABC", "⟦cafe\u0301⟧ ⟦STRASSE⟧ ⟦encyclopædia⟧ ⟦ＡＢＣ⟧"),
    ],
    "number": [
        ("analysis|index|fungus|ganglion", "⟦analyses⟧ ⟦indices⟧ ⟦indexes⟧ ⟦fungi⟧ ⟦ganglia⟧"),
        ("child|knife|battery|woman|virus", "⟦children⟧'s ⟦knives⟧ ⟦batteries⟧ ⟦women⟧ ⟦viruses⟧"),
        ("Bacteria|Teeth|Allergies|Diagnoses|Boxes", "⟦bacterium⟧ ⟦tooth⟧ ⟦allergy⟧ ⟦diagnosis⟧ ⟦box⟧"),
        ("corpus luteum|attorney general|Bills of Lading", "⟦corpora lutea⟧, ⟦attorneys general⟧, ⟦bill of lading⟧"),
        ("news|physics|lens|doe|bus|ammonium|AIDS", "new physic len does bi ammonia AID"),
        ("rock|park", "They rocked while parking."),
        ("retina|embryo|vertex|locus", "⟦retinal⟧, ⟦embryonic⟧, vertical, local"),
        ("tumour|esophagus|data center", "⟦tumors⟧ of the ⟦oesophagus⟧ at ⟦Data Centres⟧"),
    ],
    "case": [
        ("LED|DES|US|CAN", "Des led us to a can of ⟦LEDs⟧ and ⟦DES⟧ in the ⟦US⟧. Led by Des."),
        ("LED|WHO|CKD", "THE MAN WHO LED THEM HAD ⟦CKD⟧\nThe ⟦WHO⟧ agreed."),
        ("IT", "It said: DO NOT SWITCH IT OFF. Its ITS and its ⟦IT⟧ failed."),
        ("IT|US|AIDS|HIV", "the ⟦US⟧ ⟦IT⟧ sector\n⟦HIV⟧, ⟦AIDS⟧"),
        ("SQL|HTML|NASA|iPhone", "⟦sql⟧, ⟦Html⟧, ⟦Nasa⟧, ⟦iphone⟧"),
        ("cat|aid", "a CAT scan for AIDS"),
        ("May|A band|IT support", "May we? In ⟦May⟧ it may. A band saw the ⟦A band⟧. Does it support ⟦IT support⟧?"),
        ("vitamin C|T cell", "⟦vitamin c⟧ and ⟦t cells⟧"),
        ("in|will|The Who", "It will be in the who of ⟦The Who⟧."),
    ],
    "addresses": [
        ("java|example|Amazon.com", "www.java.se, example.com/java, a.java@b.se, (http://x.se/?q=java) ⟦java⟧"),
        ("Amazon.com|ASP.NET|数据库", "⟦Amazon.com⟧ uses ⟦asp.net⟧. 见https://a.cn/x⟦数据库⟧"),
    ],
    "abbreviations": [
        ("heart failure", "⟦HF⟧ kills. ⟦Heart failure⟧ (⟦HF⟧; see below) is not hf, HFX or Hf."),
        ("stem cell", "⟦Stem cells⟧ (⟦SCs⟧) divide. One ⟦SC⟧ did."),
        ("heart failure", "⟦HF⟧ (⟦heart failure⟧) kills, and ⟦HF⟧ is common."),
        ("heart failure", "⟦heart failure⟧ [⟦HF⟧], or ⟦heart failure⟧ (“⟦HTF⟧”)"),
        ("beats per minute", "60 ⟦beats per minute⟧ (⟦bpm⟧), then 80 ⟦bpm⟧"),
        ("encephalomyelitis", "experimental autoimmune ⟦encephalomyelitis⟧ (EAE) and EAE"),
        ("ridge|AER", "The apical ectodermal ⟦ridge⟧ (⟦AER⟧) grows. The ⟦AER⟧ thins."),
        ("DNA", "Deoxyribonucleic acid (⟦DNA⟧) was extracted. The ⟦DNA⟧ was frozen, and the ⟦DNAs⟧ compared."),
        ("SQL|NASA", "⟦SQL⟧ (Structured Query Language) at the National Aeronautics and Space Administration (⟦NASA⟧)"),
        ("limb", "The Lower Income Mortgage Bank (LIMB) lent. LIMB lost a ⟦limb⟧."),
        ("heart failure", "high frequency (HF): HF. Then ⟦heart failure⟧ (⟦HF⟧): ⟦HF⟧."),
        ("insulin|WHO", "They gave ⟦insulin⟧ (⟦WHO⟧) and ⟦insulin⟧ (II)."),
        ("information technology", "⟦information technology⟧ (⟦IT⟧) is it.\nTURN IT OFF"),
    ],
    "no spaces": [
        ("糖尿病|2型糖尿病|癌", "他有⟦2型糖尿病⟧，没有⟦癌⟧。糖。尿病⟦糖\n尿病⟧"),
        ("データベース|パン|Java|か", "これが⟦データベース⟧サーバーで⟦Java⟧とパンダと⟦パン⟧と⟦ﾃﾞｰﾀﾍﾞｰｽ⟧"),
    ],
}


@pytest.mark.parametrize(
    "text",
    [
        "high frequency (HF) and HF",
        "⟦HF⟧ alone",
        "the human immunodeficiency type 1 virus (⟦HIV⟧), or ⟦HIV⟧",
        "Deoxyribonucleic acid (⟦DNA⟧), or ⟦DNA⟧",
    ],
)
def test_a_short_form_keeps_its_concept_unless_that_spells_it_out_otherwise(text):
    labels = ["HF", "heart failure", "HIV", "human immunodeficiency virus", "DNA", "genetic material"]
    finder = linker_of(labels, list("aabbcc")).lexicon
    assert marked(finder, text.replace("⟦", "").replace("⟧", "")) == text


def marked(finder, text):
    found, pieces, last = finder.find([text]), [], 0
    for at in found.longest().nonzero()[0]:
        pieces += [text[last : found.start[at]], "⟦", text[found.start[at] : found.end[at]], "⟧"]
        last = found.end[at]
    return "".join(pieces) + text[last:]


def unmarked(text):
    return text.replace("⟦", "").replace("⟧", "")


@pytest.mark.parametrize(
    ("labels", "text"), [pytest.param(*case, id=kind) for kind, cases in KINDS.items() for case in cases]
)
def test_each_kind_of_spelling(labels, text):
    assert marked(finder_of(labels.split("|")), unmarked(text)) == text


@pytest.mark.parametrize(
    ("labels", "options", "text"),
    [
        ("take_place|rock|be", {"pos": "v"}, "It ⟦took place⟧ and was ⟦rocking⟧ the rocker."),
        ("rock|glasses|blackbird", {"pos": "n"}, "⟦Rocks⟧ rocked a glass and a black bird."),
        ("big", {"pos": "a"}, "the ⟦biggest⟧"),
        ("Go|in|T cell", {"exact": True}, "⟦Go⟧ ⟦in⟧, go In, GO, T-cell, T cells, ⟦T\ncell⟧"),
        ("maladie cardiaque|porte|insuline", {"language": "fr"}, "Les ⟦maladies cardiaques⟧, l'⟦insuline⟧, portons"),
        ("cat|the", {"language": "none"}, "⟦The⟧ cats and a ⟦Cat⟧"),
        ("får|sjuksköterska", {"language": "none"}, "far, ⟦får⟧, ⟦sjukskoterska⟧, sjuk sköterska"),
        ("数据库", {"language": "zh"}, "查询⟦数据库⟧"),
    ],
)
def test_parts_of_speech_exact_labels_and_languages(labels, options, text):
    assert marked(finder_of(labels.split("|"), **options), unmarked(text)) == text


def candidates(finder, text):
    found = finder.find([text])
    return list(zip(found["label"].tolist(), found["form"] == INFLECTED, found["recased"], strict=True))


def test_the_most_exact_candidate_is_first_and_case_counts_only_where_it_says_something():
    finder = finder_of(["Windows", "window"])
    assert candidates(finder, "on Windows") == [(0, False, False), (1, True, True)]
    assert candidates(finder, "the windows") == [(1, True, False), (0, False, True)]
    for text in ("Windows open", "He left. Windows open", "How to Clean Your Windows", "CLEAN WINDOWS"):
        assert candidates(finder, text) == [(0, False, False), (1, True, False)]


def test_a_taxonomy_that_capitalises_everything_says_nothing_by_it():
    labels = ["Skin", "Liver", *(f"Body part {number}" for number in range(10))]
    for style in (str, str.upper):
        assert candidates(finder_of(list(map(style, labels))), "the skin") == [(0, False, False)]


def test_matches_overlap_and_are_sorted_and_an_abbreviation_holds_in_its_own_text():
    found = finder_of(["heart", "heart failure", "HF"]).find(["HF", "", "HF: heart failure (HF)"])
    rows = zip(found.text, found.start, found.end, found["label"], found["long_start"], strict=True)
    assert list(rows) == [(0, 0, 2, 2, -1), (2, 0, 2, 1, 4), (2, 4, 17, 1, -1), (2, 4, 9, 0, -1), (2, 19, 21, 1, 4)]


def test_a_long_text_gives_the_same_matches_however_it_is_cut(glossary, monkeypatch):
    texts = ["\n\n".join(case["text"] for case in CASES), "heart failure " * 300]
    whole = glossary[1].find(texts)
    monkeypatch.setattr(passages, "_CHARACTERS", 97)
    monkeypatch.setattr(passages, "_MARGIN", 150)
    assert np.count_nonzero(whole.text == 1) == 300
    cut = glossary[1].find(texts)
    np.testing.assert_equal((cut.offsets, cut.spans, cut.pairs), (whole.offsets, whole.spans, whole.pairs))


def test_indexes_can_be_stored_and_joined_and_a_finder_pickled(tmp_path):
    first = index_spellings(["cat", None, " - "], "en")
    pq.write_table(pa.concat_tables([first, index_spellings(["dog"], "en", first=7)]), tmp_path / "index")
    finder = pickle.loads(pickle.dumps(Finder(pq.read_table(tmp_path / "index"), "en")))
    assert mentions(finder, "dogs - cats") == [("dogs", [7]), ("cats", [0])]
    assert first["key"][0].as_py() == 13225522865600184727  # stored models hold these


def test_nothing_to_find():
    assert len(finder_of([]).find(["heart failure (HF)"])) == len(finder_of(["cat"]).find([])) == 0


ODD_TEXT = st.text(
    st.sampled_from("aAbB1 \n\r-.'(#+)ßİﬁβ癌パ\u0301\u3099\u00ad\u2029😀") | st.characters(), max_size=20
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(ODD_TEXT, max_size=3))
def test_any_label_is_found_in_itself_when_exact_and_no_text_is_an_error(texts):
    labels = [" ".join(text.encode(errors="replace").decode().split()) for text in texts]
    found = finder_of(labels).find(texts)
    assert all(0 <= a < b <= len(texts[row]) for row, a, b in zip(found.text, found.start, found.end, strict=True))
    found = finder_of(labels, exact=True).find(labels)
    pairs = set(zip(np.repeat(found.text, np.diff(found.offsets)), found["label"], strict=True))
    assert all((row, row) in pairs for row, label in enumerate(labels) if any(map(str.isalnum, label)))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 5), st.booleans()), unique=True))
def test_longest_is_the_greedy_choice(spans):
    kept = []
    for span in sorted(spans, key=lambda span: (not span[3], -span[2], span[1])):
        if all(
            span[0] != text or span[1] >= start + size or start >= span[1] + span[2] for text, start, size, _ in kept
        ):
            kept.append(span)
    text, start, size, preferred = np.array(spans, np.int64).reshape(-1, 4).T
    found = Candidates.at(text, start, start + size, preferred=preferred > 0, number=np.arange(len(text))).in_order()
    assert sorted(spans[at] for at in found["number"][found.longest(found["preferred"])]) == sorted(kept)
    places = found.index_of(text, start, start + size)
    assert [spans[at][:3] for at in found["number"][places]] == [span[:3] for span in spans]
    assert (found.index_of(text, start, start + 9) == -1).all()
