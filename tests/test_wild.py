"""Text and labels as they really come. Each case stands for a kind of fault, and is linked by its glossary alone."""

import json
from functools import cache
from pathlib import Path

import pytest

from senselib import SenseModel

WILD = Path(__file__).parent / "inputs/wild"
LANGUAGES = ("en", "de", "fr", "ru", "tr", "ar")
MISSED = {
    "en-mojibake": "text that was decoded wrongly is not repaired",
    "fr-other-word-same-form": "without a corpus, nothing tells the verb from the noun",
    "وصل المريض إلى المستشفى صباحا.": "with its article the word is found, but is so common that it is refused",
}


@cache
def model_of(language):
    return SenseModel.from_network(WILD / language / "glossary.csv", settings={"text.language": language})


def cases():
    for language in LANGUAGES:
        for case in map(json.loads, (WILD / language / "mentions.jsonl").read_text("utf-8").splitlines()):
            why = MISSED.get(name := f"{language}-{case['kind']}", MISSED.get(case["text"]))
            marks = [pytest.mark.xfail(bool(why), strict=True, reason=why or ""), pytest.mark.xdist_group("wild")]
            yield pytest.param(language, case, id=name, marks=marks)


@pytest.mark.parametrize(("language", "case"), list(cases()))
def test_each_text_gets_its_mentions(language, case):
    found = [{"token": link.token, "concept_id": link.concept_id} for link in model_of(language).link(case["text"])]
    assert found == case["expected"]
