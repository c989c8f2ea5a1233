import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senselib.errors import InputError
from senselib.text import batches
from senselib.text.batches import Part, as_text, in_parts
from senselib.text.sentences import sentence_ends
from senselib.text.tokens import fold, key_of
from senselib.text.word_index import WordIndex
from senselib.vectors.analyzer import MAX_SENTENCE_WORDS, WordRows
from tests.in_memory import linker_of

LEMMAS = ["ice cream", "ice cream cone", "take place", "U.S.", "in on", "glasses", "Banks", "bank"]
ANALYZER = linker_of(LEMMAS, pos=list("nnvnrnnn")).space.analyzer


def sentences_of(analyzer, text):
    found = analyzer.sentences([text])
    return [sentence.tolist() for sentence in np.split(found.words, found.sentences[1:])[:-1]]


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Li, e.g. J. Li, left.| “Why?”| It was 2.5 m long.|",
        "a line\nwraps\n \n|a paragraph ends",
        "tokenised text .| 雨が降る。|次",
    ],
)
def test_where_sentences_end(marked):
    assert sentence_ends(marked.replace("|", "")) == np.cumsum(list(map(len, marked.split("|")))).tolist()[:-1]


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
    assert sentences_of(ANALYZER, text) == sentences


def test_a_multiword_does_not_span_two_texts():
    assert ANALYZER.sentences(["ice", "", "cream"]).words.tolist() == ["ice", "cream"]


def test_a_very_long_line_loses_no_tokens(monkeypatch):
    monkeypatch.setattr(batches, "_GROUP_CHARACTERS", 20_000)
    words = [f"w{number}" for number in range(25_000)]
    parts = [part for group in in_parts([" ".join(words)]) for part in group]
    sentences = [sentence for part in parts for sentence in sentences_of(ANALYZER, part.text)]
    assert len(parts) > 1
    assert max(map(len, sentences)) == MAX_SENTENCE_WORDS
    assert [word for sentence in sentences for word in sentence] == words


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n.'İß😀e\u0301\u2003")), max_size=4))
def test_offsets_point_at_the_token_in_the_original_text(texts):
    tokens = ANALYZER.tokens([Part(row, 0, text) for row, text in enumerate(texts)])
    for number, text in enumerate(texts):
        for at in range(*tokens.offsets[number : number + 2]):
            start, end = tokens.start[at] - (number << 32), tokens.end[at] - (number << 32)
            assert text[start:end] == tokens.written[tokens.token[at]]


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
    return linker_of(written).space.analyzer


def words_of(analyzer, text):
    return analyzer.sentences([text]).words.tolist()


def test_a_capitalised_plural_is_a_word_unless_it_may_be_the_plural_of_another_lemma():
    analyzer = analyzer_of("Windows", "Languages", "AIDS", "aid")
    assert words_of(analyzer, "Windows, languages, AIDS, aids. Aids") == ["windows", "languages", "aids", "aid", "aid"]
    tokens = analyzer.tokens([Part(0, 0, "on AIDS, aids")])
    assert WordRows(analyzer, WordIndex(["aid", "aids"])).of(tokens)[0].tolist() == [-1, 1, 0]
    assert WordRows(analyzer, WordIndex(["aid"])).of(tokens)[0].tolist() == [-1, 0, 0]


def test_a_multiword_crosses_no_paragraph_and_only_its_own_punctuation():
    analyzer = analyzer_of("ice cream", "Washington, D.C.", "poly(vinyl chloride)", "Yahoo! Mail")
    assert words_of(analyzer, "ice\r\n\r\nCream ice\ncream") == ["ice", "cream", "ice_cream"]
    assert words_of(analyzer, "Washington, D.C. or Washington D.C.") == ["washington_d_c", "or", "washington_d_c"]
    assert words_of(analyzer, "poly(vinyl chloride) poly vinyl, chloride")[:2] == ["poly_vinyl_chloride", "poly"]
    assert sentences_of(analyzer, "Yahoo! Mail! Go") == [["yahoo_mail"], ["go"]]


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
