import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senselib.errors import InputError
from senselib.text import analyzer as module
from senselib.text.analyzer import MAX_SENTENCE_WORDS, Analyzer, analyzer_keys, as_text, in_parts
from senselib.text.matching import WordIndex, token_rows
from senselib.text.tokens import fold, key_of

LEMMAS = ["ice_cream", "ice_cream_cone", "take_place", "u_s", "in_on", "glasses", "banks", "bank"]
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


def analyzer_of(*written):
    senses = {"written": written, "key": list(map(key_of, written)), "capitalised": [w[0].isupper() for w in written]}
    return Analyzer.from_keys(analyzer_keys(pa.table(senses)), "en", True, True)


def words_of(analyzer, text):
    return analyzer.words([text]).words.tolist()


def test_a_capitalised_plural_is_a_word_unless_it_may_be_the_plural_of_another_lemma():
    analyzer = analyzer_of("Windows", "Languages", "AIDS", "aid")
    assert words_of(analyzer, "Windows, languages, AIDS, aids. Aids") == ["windows", "languages", "aids", "aid", "aid"]
    tokens = analyzer.tokens(["on AIDS, aids"])
    assert token_rows(tokens, analyzer, WordIndex(["aid", "aids"])).tolist() == [-1, 1, 0]
    assert token_rows(tokens, analyzer, WordIndex(["aid"])).tolist() == [-1, 0, 0]


def test_a_multiword_crosses_no_paragraph_and_only_its_own_punctuation():
    analyzer = pickle.loads(
        pickle.dumps(analyzer_of("ice cream", "Washington, D.C.", "poly(vinyl chloride)", "Yahoo! Mail"))
    )
    assert words_of(analyzer, "ice\r\n\r\nCream ice\ncream") == ["ice", "cream", "ice_cream"]
    assert words_of(analyzer, "Washington, D.C. or Washington D.C.") == ["washington_d_c", "or", "washington_d_c"]
    assert words_of(analyzer, "poly(vinyl chloride) poly vinyl, chloride")[:2] == ["poly_vinyl_chloride", "poly"]
    assert list(analyzer.sentences("Yahoo! Mail! Go")) == [["yahoo_mail"], ["go"]]


def test_a_possessive_lemma_finds_the_word_that_training_made_of_it():
    words = words_of(analyzer_of("Alzheimer's", "Parkinson's disease"), "Alzheimer's, Parkinson’s disease")
    assert list(map(WordIndex(words).find, ["Alzheimer's", "Parkinson's disease"])) == [0, 1]


def test_a_missing_text_or_token_is_empty():
    assert [as_text(text) for text in (None, float("nan"), pd.NA, ["a", np.nan, None, "b"])] == ["", "", "", "a   b"]
    with pytest.raises(InputError, match="42 is not text"):
        as_text(42)


def test_a_run_without_spaces_is_one_word():
    run = "我们用机器学习" * 20_000
    assert words_of(ANALYZER, f"{run}。cats") == [run, "cat"]


def test_an_endless_run_of_marks_is_not_put_in_order():
    assert fold("e\u0301\u0323") == fold("e\u0323\u0301")
    assert fold(token := "e" + "\u0301\u0323" * 100) == token
