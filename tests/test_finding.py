import csv
import json
from pathlib import Path

import pytest

from senselib.text.finding import Finder, index_terms, longest

INPUTS = Path(__file__).parent / "inputs" / "linking"
CASES = [json.loads(line) for line in (INPUTS / "mentions.jsonl").read_text("utf-8").splitlines()]


def finder_of(labels, pos=None, exact=False, language="en"):
    return Finder(index_terms(labels, [pos] * len(labels), [exact] * len(labels), language), language)


def mentions(finder, text):
    """The token and candidates of each match that is left when overlaps are settled."""
    found = finder.find([text])
    return [
        (text[found.start[at] : found.end[at]], found.labels[found.offsets[at] : found.offsets[at + 1]].tolist())
        for at in longest(found.text, found.start, found.end).nonzero()[0]
    ]


@pytest.fixture(scope="module")
def glossary():
    with (INPUTS / "glossary.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    labels = [(row["id"], label) for row in rows for label in [row["label"], *row["synonyms"].split("|")] if label]
    return [concept for concept, _ in labels], finder_of([label for _, label in labels])


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_the_glossary_is_found(glossary, case):
    concepts, finder = glossary
    found = mentions(finder, case["text"])
    assert [token for token, _ in found] == [mention["token"] for mention in case["expected"]]
    for (_, labels), mention in zip(found, case["expected"], strict=True):
        assert mention["concept_id"] in [concepts[label] for label in labels]
