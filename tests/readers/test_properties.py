"""Whatever a standard writer writes is read back, and whatever damage a file takes gives a result or an InputError."""

import csv
import io
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from senselib.errors import InputError
from senselib.readers.network.builder import NetworkBuilder
from senselib.storage import Location

seeded = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

texts = st.lists(st.text("ab ,;\t|\"'\\\n\ré\u2028я😀"), min_size=1, max_size=6)
words = st.text('ab1.-#"é\xa0\x85я', min_size=1, max_size=5)
rows = st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=3, max_size=3)


@seeded
@given(texts, st.sampled_from(",;|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_csv_round_trip(write, documents, texts, separator, quoting):
    csv.writer(out := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [("id", "text"), *enumerate(texts)]
    )
    assert documents(write("a.csv", out.getvalue()), column="text") == texts


@seeded
@given(texts, st.booleans())
def test_json_round_trip(write, documents, texts, escaped):
    content = "\n".join(json.dumps({"text": text}, ensure_ascii=escaped) for text in texts)
    assert documents(write("a.jsonl", content), column="text") == texts


@seeded
@given(st.dictionaries(words, rows, min_size=1, max_size=5))
def test_vectors_round_trip(write, vectors, table):
    text = "".join(f"{word} {' '.join(map(repr, row))}\n" for word, row in table.items())
    packed = b"".join(word.encode() + b" " + np.array(row, "<f4").tobytes() for word, row in table.items())
    assert vectors(write("v.txt", text)) == table
    assert vectors(write("v.bin", b"%d 3\n" % len(table) + packed)) == table


@seeded
@given(st.lists(st.sampled_from("ABC"), min_size=1, max_size=8), st.lists(st.tuples(*[st.sampled_from("ABC0")] * 2)))
def test_expansion_matches_nested_loops(edges, concepts, links):
    lexicon = NetworkBuilder(Location.of("made"))
    members = {"0": ["0"], "A": [], "B": [], "C": []}
    for number, concept in enumerate(concepts):
        lexicon.add_sense(str(number), "word", concept)
        members[concept].append(str(number))
    lexicon.links = [(a, b, "hypernym") for a, b in links]
    expected = {(x, y, "synonym") for group in members.values() for x in group for y in group}
    for x, y in ((x, y) for a, b in links for x in members[a] for y in members[b]):
        expected |= {(x, y, "hypernym"), (y, x, "hyponym")}
    assert edges(lexicon.network([], None)) == sorted(edge for edge in expected if edge[0] != edge[1])


SAMPLES = {
    "c.csv": ("documents", b'id,text\n1,"a, b"\n2,c\n'),
    "c.jsonl": ("documents", b'{"id": 1, "text": "a"}\n{"id": 2, "text": ["b"]}\n'),
    "v.txt": ("vectors", b"2 2\na 1 2\nb 3e1 -4\n"),
    "v.bin": ("vectors", b"2 2\na \0\0\x80?\0\0\0@\nb \0\0\x80?\0\0\0@\n"),
    "t.csv": ("network", b"id,term,parent,synonyms\n1,a,,b|c\n2,d,1,\n"),
    "data.adj": ("network", b"00000010 00 s 01 a 0 001 & 00000020 a 0000 | x\n00000020 00 a 01 b 0 000 | y\n"),
    "t.ttl": (
        "network",
        b'@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n<a> s:prefLabel "x"@en; s:broader <b>.',
    ),
    "l.xml": (
        "network",
        b'<LexicalResource><LexicalEntry id="e"><Lemma writtenForm="a"/><Sense id="s" n="1" synset="c"/>'
        b"</LexicalEntry></LexicalResource>",
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(st.integers(0, 999), st.integers(0, 12), st.lists(st.sampled_from(b'\0\xff\n\t ",;0-a<{['), max_size=3))
def test_damage_never_gives_a_traceback(request, write, name, at, removed, inserted):
    reader, content = SAMPLES[name]
    at %= len(content)
    path = write(name, content[:at] + bytes(inserted) + content[at + removed :])
    with suppress(InputError):
        request.getfixturevalue(reader)(path.parent if name == "data.adj" else path)
