import pytest

from senselib.errors import InputError
from senselib.readers import network_warnings
from senselib.readers.network import edge_tables as network_tables
from senselib.readers.network import formats as network_formats

SENSES = "sense_id,lemma,count\nbat.1,bat,3\nbat.2,bat,\nowl.1,owl,0\n"
EDGES = "source,target,weight\nbat.1,owl.1,1.5\nbat.2,bat.1,\n"


@pytest.mark.parametrize(
    "files",
    [
        {"senses.csv": SENSES, "edges.csv": EDGES},
        {"Senses.TSV": SENSES.replace(",", "\t"), "edges.csv.gz": EDGES.replace(",", ", ")},
        {
            "senses.csv": "\ufeffAnimals;;\r\n;;\r\nCount;LEMMA; Sense ID\r\n"
            "3,0;bat ;bat.1\r\n;;\r\n;bat;bat.2\r\n0;owl;owl.1",
            "edges.csv": "sep=;\nSource;Target;Weight;;\nbat.1;owl.1;1,500;;\nbat.2;bat.1\n",
        },
        {
            "senses.parquet": {
                "sense_id": ["bat.1", "bat.2", "owl.1"],
                "lemma": ["bat", "bat", "owl"],
                "count": [3, float("nan"), 0],
            },
            "edges/part-0.parquet": {"source": ["bat.1"], "target": ["owl.1"], "weight": [1.5]},
            "edges/part-1.parquet": {"source": ["bat.2"], "target": ["bat.1"]},
            "edges/_SUCCESS": "",
        },
    ],
)
def test_tables_are_used_as_given(write, network, edges, tmp_path, files):
    for name, content in files.items():
        write(name, content)
    read = network(tmp_path)
    assert read.senses.select(["lemma", "count"]).to_pydict() == {"lemma": ["bat", "bat", "owl"], "count": [3, None, 0]}
    for _ in range(2):
        assert edges(read, column="weight") == [("bat.1", "owl.1", 1.5), ("bat.2", "bat.1", 1)]
    assert [warning for warning in read.warnings if "above the header" not in warning] == network_warnings(read) == []


def test_integer_ids_and_partitioned_edges(write, network, edges, tmp_path):
    write("senses.csv", "sense_id,lemma\n1,null\n2,NA\n")
    write("edges/relation=hypernym/part-0.parquet", {"source": [1], "target": [2]})
    assert edges(network(tmp_path), by="lemma") == [("null", "NA", "hypernym")]


@pytest.mark.parametrize(
    "name, row, message",
    [
        ("senses.csv", "bat.1,owl,", "line 5: sense_id 'bat.1' is also in senses.csv, line 2"),
        ("senses.csv", "elk.1,,", "line 5: lemma is empty"),
        ("senses.csv", "elk.1,elk,2.5", "line 5: count '?2.5'? must be a whole"),
        ("senses.csv", "elk.1,elk,1.200", "line 5: count '1.200' could be thousands"),
        ("edges.csv", "bat.1,elk.1,1", "line 4: target 'elk.1' is not a sense_id"),
        ("edges.csv", "bat.1,owl.1,-2", "line 4: weight '-2' must be"),
        ("edges.csv", "bat.1,owl.1,1e999", "line 4: weight '1e999' must be"),
        ("edges.csv", "bat.1,owl.1,n/a", "line 4: weight 'n/a' is not a plain number"),
        ("edges.csv", 'bat.1,owl.1,"1,250"', "line 4: weight '1,250' could be thousands"),
        ("edges.csv", "bat.1,owl.1,1,5", "line 4: .* 4 cells"),
    ],
)
def test_a_bad_row_is_named(write, network, tmp_path, name, row, message):
    for table, content in (("senses.csv", SENSES), ("edges.csv", EDGES)):
        write(table, content + row * (table == name))
    with pytest.raises(InputError, match=f"{name}, {message}"):
        network(tmp_path)


def test_a_bad_edge_is_placed_across_parts_and_batches(write, network, tmp_path, monkeypatch):
    monkeypatch.setattr(network_tables, "_BATCH_EDGES", 4)
    write("senses.csv", SENSES)
    for part in range(3):
        write(f"edges/{part}.parquet", {"source": ["bat.1"] * 3, "target": ["owl.1", "owl.1", f"bat.{part + 1}"]})
    with pytest.raises(InputError, match=r"2.parquet, row 3: target 'bat.3'"):
        network(tmp_path)


def test_a_missing_table_and_a_misspelt_column_are_reported(write, network, tmp_path):
    write("senses.csv", SENSES)
    with pytest.raises(InputError, match="no table named edges"):
        network(tmp_path)
    write("edges.csv", EDGES.replace("weight", "wieght"))
    assert "edges.csv: ignored columns 'wieght'" in network(tmp_path).warnings[0]
    assert next(network(tmp_path, columns=(("weight", "wieght"),)).edges())["weight"].to_pylist() == [1.5, 1]


def test_parts_of_speech_become_letters(write, network, tmp_path):
    tags = ["noun", "NOUN", "n", "Verb", "adj.", "s", "RB", "", "nuon"]
    write("senses.csv", "sense_id,lemma,pos\n" + "".join(f"{at},rock,{tag}\n" for at, tag in enumerate(tags)))
    write("edges.csv", "source,target\n0,1\n")
    read = network(tmp_path)
    assert read.senses["pos"].to_pylist() == [*"nnnvaar", None, "nuon"]
    assert "pos 'nuon' is not" in read.warnings[0]


def test_concepts_of_tables_follow_hypernyms_and_survive_a_cycle(write, network, tmp_path):
    write("senses.csv", "sense_id,lemma,concept_id,gloss\na,cat,C,\nb,puss,C,a pet\nm,mammal,,\nz,animal,Z,\n")
    write("edges.csv", "source,target,relation\nb,m,hypernym\nz,m,Hyponym\nz,a,instance_hypernym\na,z,similar\n")
    assert [list(row.values()) for row in network(tmp_path).concepts.to_pylist()] == [
        ["C", "cat", "a pet", ["m"], ["m", "Z"]],
        ["m", "mammal", None, ["Z"], ["Z", "C"]],
        ["Z", "animal", None, ["C"], ["C", "m"]],
    ]


def test_a_pointless_network_gets_warnings(write, network):
    ambiguity, no_edges = network_warnings(network(write("terms.csv", "term\nbat\nowl\n")))
    assert "more than one sense" in ambiguity and "no edges" in no_edges


def test_too_many_senses_of_a_lemma(write, network, tmp_path, monkeypatch):
    monkeypatch.setattr(network_formats, "MAX_LEMMA_SENSES", 1)
    write("senses.csv", SENSES)
    write("edges.csv", EDGES)
    with pytest.raises(InputError, match="'bat' has 2 senses"):
        network(tmp_path)


def test_a_taxonomy_has_a_sense_for_each_place_of_a_term(write, network, edges):
    read = network(write("t.csv", "Our terms\nTerm,Parent,Synonyms\nBat,Gear,club|stick\nbat,animals\nAnimals\n"))
    assert read.lemma_sizes == {"bat": 2, "club": 1, "stick": 1, "animals": 1, "gear": 1}
    assert [edge[1:] for edge in edges(read) if edge[0].endswith("#bat")] == [
        ("animals#animals", "hypernym"),
        ("gear#gear", "hypernym"),
        ("gear/bat#club", "synonym"),
        ("gear/bat#stick", "synonym"),
    ]
    assert ("gear#gear", "gear/bat#club", "hyponym") in edges(read)
    assert "'Gear'" in read.warnings[-1]


@pytest.mark.parametrize(
    "content",
    [
        "id,term,parent\n1,bat,\n2,bat,\n3,vampire,2\n",
        "term;parent\nbat (gear);\nbat (animal);bat (animal)\nvampire;Bat (animal)\n",
        {
            "id": [1, 2, 3],
            "term": ["bat", "bat", "vampire"],
            "parent_id": [None, None, 2],
            "synonyms": [["bat"], [], None],
        },
    ],
)
def test_ids_or_qualifiers_settle_an_ambiguous_parent(write, network, content):
    read = network(write("t.parquet" if isinstance(content, dict) else "t.csv", content))
    assert read.senses["lemma"].to_pylist() == ["bat", "bat", "vampire"]
    assert [(edge["source"], edge["target"]) for batch in read.edges() for edge in batch.to_pylist()] == [
        (1, 2),
        (2, 1),
    ]


@pytest.mark.parametrize(
    "content, message",
    [
        ("term,parent\nbat,gear\nbat,animal\nvampire,bat\n", "line 4: parent 'bat' could be 'gear/bat', 'animal/bat'"),
        ("id,term,parent\n1,a,\n2,b,1\n3,c,9\n", "line 4: parent '9' is not an id"),
        ("id,term\n1,a\n1,b\n", "line 3: id '1' is also that of 'a'"),
        ("term,definition\nbat,a club\nbat,a mammal\n", "line 3: 'bat' already has another definition"),
        ("term,synonyms\na," + "|".join(map(str, range(1001))), "1,002 terms"),
    ],
    ids=range(5),
)
def test_an_unclear_taxonomy_is_refused(write, network, content, message):
    with pytest.raises(InputError, match=message):
        network(write("t.csv", content))
