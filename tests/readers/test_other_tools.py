"""Vocabularies and labels as other tools save them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from senselib import InputError
from senselib.readers import ReadOptions
from senselib.readers.examples import check_examples, read_examples, with_concept_ids
from senselib.storage import Location

INPUTS = Path(__file__).parents[1] / "inputs"
WILD = INPUTS / "wild/examples"
LABELS = [("crane", "E1"), ("crane", "E2"), ("marsh", "E3"), ("building site", "E4"), ("disease", "MESH:D1")]


def labels(path):
    examples = with_concept_ids(read_examples(Location.of(path), ReadOptions()), LABELS)
    check_examples(examples, {}, {concept for _, concept in LABELS})
    return [tuple(row.values()) for row in examples.table.select(["text", "start", "end", "concept_id"]).to_pylist()]


@pytest.mark.parametrize(
    "name", ["brat", "pubtator.txt", "label-studio.json", "doccano.jsonl", "prodigy.jsonl", "medcat-trainer.json"]
)
def test_each_tool_gives_the_same_examples(name):
    expected = pd.read_json(WILD / "corpus.jsonl", lines=True).merge(pd.read_csv(WILD / "expected.csv"))
    assert labels(WILD / name) == list(
        expected[["text", "start", "end", "concept_id"]].itertuples(index=False, name=None)
    )


def medcat(*spans):
    document = {"text": "a crane", "annotations": [{"start": 2, "end": 7, "validated": True} | span for span in spans]}
    return {"projects": [{"documents": [document]}]}


SPAN = {"start": 2, "end": 7}


@pytest.mark.parametrize(
    ("record", "concepts"),
    [
        (medcat({"cui": "E1", "deleted": True}), [None]),
        (medcat({"cui": "E1", "deleted": True}, {"cui": "E2", "manually_created": True}), ["E2"]),
        (medcat({"cui": "E1", "validated": False}, {"cui": "D1"}), ["MESH:D1"]),
        ({"text": "a crane", "spans": [SPAN | {"label": "ANIMAL"}], "accept": ["E2"], "answer": "accept"}, ["E2"]),
        ({"text": "a crane", "spans": [SPAN], "accept": ["NIL_other"], "answer": "accept"}, [None]),
        ({"text": "a crane", "entities": [{"start_offset": 2, "end_offset": 7, "label": "E1"}]}, ["E1"]),
        ({"text": "🌱 crane", "label": [[2, 7, "E1"]]}, ["E1"]),
        (
            {
                "text": "🌱 crane",
                "annotation_id": 1,
                "label": [{"start": 3, "end": 8, "text": "crane", "labels": ["E1"]}],
            },
            ["E1"],
        ),
    ],
)
def test_only_what_a_person_said_counts(tmp_path, record, concepts):
    (file := tmp_path / "export.json").write_text(json.dumps(record))
    assert [row[1:] for row in labels(file)] == [(2, 7, concept) for concept in concepts]


def annotation(concept):
    return {"result": [{"value": SPAN | {"labels": [concept]}}]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (
            {"text": "a crane", "spans": [SPAN | {"label": "E1"}], "answer": "reject"},
            "holds no examples.*1 spans are left out",
        ),
        ({"text": "a crane", "label": [[2, 7, "DISEASE"]]}, "no concept 'DISEASE'"),
        ({"text": "a crane", "label": [[2, 70, "E1"]]}, "the span ends at 70"),
        (
            {"data": {"text": "a crane"}, "annotations": [annotation("E1"), annotation("E2")]},
            "labels as 'E2' the mention",
        ),
        ({"sentence": "a crane"}, "record 1: is not an export"),
    ],
)
def test_an_export_that_is_not_understood_is_refused(tmp_path, record, message):
    (file := tmp_path / "export.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=message):
        labels(file)


def test_a_table_may_name_a_concept_by_its_label(tmp_path):
    (file := tmp_path / "examples.csv").write_text("text,start,end,concept_id\na marsh,2,7,Marsh\n")
    assert labels(file) == [("a marsh", 2, 7, "E3")]
    file.write_text("text,start,end,concept_id\na crane,2,7,crane\n")
    with pytest.raises(InputError, match="label of the concepts 'E1', 'E2'"):
        labels(file)


def parents(read):
    return dict(zip(*read.concepts.select(["concept_id", "parents"]).to_pydict().values(), strict=True))


@pytest.mark.parametrize(
    ("name", "child", "parent"),
    [
        ("garden-paths.txt", "3052", "214"),
        ("breads.json", "http://example.org/obo/BREADX_0000003", "http://example.org/obo/BREADX_0000002"),
        ("games.jsonld", "http://example.org/games/g2", "http://example.org/games/g1"),
    ],
)
def test_a_vocabulary_keeps_its_hierarchy(network, name, child, parent):
    assert parents(network(INPUTS / "taxonomies" / name))[child] == [parent]


def test_a_list_keeps_its_first_line_and_its_commas(write, network):
    read = network(write("list.txt", "\ufeffsalt, coarse\r\n\r\npepper\r\nname\r\nSpice > mace\r\n"))
    assert read.concepts["label"].to_pylist() == ["salt, coarse", "pepper", "name", "Spice", "mace"]
    assert network(write("headed.txt", "term\npepper\n")).concepts["label"].to_pylist() == ["pepper"]
    with pytest.raises(InputError, match="no column 'term'"):
        network(write("table.txt", "kod;nazwa\n1;pieprz\n2;sól\n"))


def test_umls_takes_definitions_and_parents_from_beside_its_names(write, network):
    names = write("meta/MRCONSO.RRF", (INPUTS / "taxonomies/MRCONSO.RRF").read_text())
    write("meta/MRDEF.RRF", "C9200002|A9200004|AT1||LOCAL|A spasm.|N||\n")
    write("meta/MRREL.RRF", "C9200002|A1|AUI|PAR|C9200001|A2|AUI||R1||LOCAL|LOCAL|||N||\n")
    read = network(names.parent)
    assert (parents(read)["C9200002"], read.concepts["gloss"].to_pylist()) == (["C9200001"], [None, "A spasm.", None])
    assert network(names, language="es").concepts["label"].to_pylist() == ["estornudo"]


@pytest.mark.parametrize(
    "context",
    [
        "context.json",
        ["context.json"],
        [["context.json"]],
        {"@import": "context.json"},
        {"x": {"@context": "context.json"}},
    ],
)
def test_json_ld_fetches_no_context(write, network, context):
    with pytest.raises(InputError, match="fetches nothing"):
        network(write("games.jsonld", json.dumps({"@context": context, "@id": "x:1"})))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("paths.txt", "x:1\xa0–\xa0owls\n"),
        ("annif.tsv", '"<x:1>"\t"owls"\n'),
        ("annif.tsv", " <x:1> \t owls \t598.9\n"),
    ],
)
def test_a_list_is_read_as_an_editor_saves_it(write, network, name, content):
    assert network(write(name, content)).concepts.select(["concept_id", "label"]).to_pylist() == [
        {"concept_id": "x:1", "label": "owls"}
    ]
