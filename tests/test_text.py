import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senselib.text import analyzer as module
from senselib.text.analyzer import MAX_SENTENCE_WORDS, Analyzer, in_parts
from senselib.text.matching import WordIndex
from senselib.text.tokens import fold, key_of

LEMMAS = ["ice_cream", "ice_cream_cone", "take_place", "u_s", "in_on", "glasses", "banks"]
ANALYZER = Analyzer("en", LEMMAS, names=["banks"])


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("The U.S. banks rocked. Glasses!", [["the", "u_s", "bank", "rock"], ["glasses"]]),
        ("Ice-cream cones, ice creams; ice, cream", [["ice_cream_cone", "ice_cream", "ice", "cream"]]),
        ("It took place in on C++", [["it", "take_place", "in", "on", "c++"]]),
        ("John’s line\nwraps\nNew", [["john", "'s", "line", "wrap"], ["new"]]),
        ("Cafe\u0301 ÅÄÖ Привет", [["café", "åäö", "привет"]]),
        (" . ", []),
    ],
)
def test_sentences(text, sentences):
    assert list(ANALYZER.sentences(text)) == sentences


def test_a_multiword_does_not_span_two_texts():
    assert ANALYZER.words(["ice", "", "cream"]).words.tolist() == ["ice", "cream"]


def test_a_very_long_line_loses_no_tokens(monkeypatch):
    monkeypatch.setattr(module, "_GROUP_CHARACTERS", 20_000)
    words = [f"w{number}" for number in range(25_000)]
    parts = [part for group in in_parts([" ".join(words)]) for part in group]
    sentences = [sentence for part in parts for sentence in ANALYZER.sentences(part.text)]
    assert len(parts) > 1
    assert max(map(len, sentences)) == MAX_SENTENCE_WORDS
    assert [word for sentence in sentences for word in sentence] == words


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n.'İß😀e\u0301\u2003")), max_size=4))
def test_offsets_point_at_the_token_in_the_original_text(texts):
    tokens = ANALYZER.tokens(texts)
    for number, text in enumerate(texts):
        for at in range(*tokens.offsets[number : number + 2]):
            assert fold(text[tokens.start[at] : tokens.end[at]]) == tokens.forms[tokens.form[at]]


def test_a_lemma_finds_its_word_as_written_before_any_other_case():
    index = WordIndex(["Turkey", "turkey", "Paris", "ice_cream", "run_VERB", "run_NOUN"])
    asked = [
        ("Turkey",),
        ("turkey",),
        ("TURKEY",),
        ("paris",),
        ("Ice cream",),
        ("run", "n"),
        ("run", "v"),
        ("nothing",),
    ]
    assert [index.find(*lemma) for lemma in asked] == [0, 1, 1, 2, 3, 5, 4, -1]
    assert key_of("km/h") == "km_h"
