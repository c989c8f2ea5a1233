import json
from pathlib import Path

import pytest

from senselib.errors import InputError
from senselib.readers.network import hierarchy
from senselib.text.labels import every_label

INPUTS = Path(__file__).parents[1] / "inputs" / "taxonomies"
EXPECTED = json.loads((INPUTS / "expected.json").read_text("utf-8"))


def column(read, name="lemma"):
    return read.senses[name].to_pylist()


def concepts(read, name="parents"):
    return dict(zip(read.concepts["concept_id"].to_pylist(), read.concepts[name].to_pylist(), strict=True))


@pytest.fixture
def table(write, network):
    return lambda content, **options: network(write("t.csv", content), **options)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_layout(network, name):
    read, expected = network(INPUTS / name), EXPECTED[name]
    labels = {*zip(column(read, "concept_id"), column(read), strict=True), *((None, lemma) for lemma in column(read))}
    assert len(read.concepts) == expected["concepts"]
    assert set(map(tuple, expected["has"])) <= labels
    assert set(expected["lacks"]).isdisjoint(column(read))
    assert expected.get("definitions", {}).items() <= concepts(read, "gloss").items()


def test_spellings_of_a_concept_with_one_key_are_one_sense(table):
    read = table("id,term,synonyms\nC,IL-2,IL 2|IL-2|il2\nN,.NET,net\nmri,MRI,T1\nM2,MRI,T1\nU,copper,copper (II)\n")
    assert column(read) == ["IL-2", "il2", ".NET", "MRI", "T1", "MRI", "T1", "copper", "copper (II)"]
    ids = ["C#il_2", "C#il2", "N#net", "mri#mri", "mri#t1~T1", "M2#mri", "M2#t1", "U#copper", "U#copper~copper (II)"]
    assert column(read, "sense_id") == ids
    assert every_label(read.senses.rename_columns({"lemma": "written"}))["written"].to_pylist()[9:] == ["IL 2", "net"]
    assert (read.lemma_sizes["il_2"], read.lemma_sizes["mri"]) == (1, 2)


def test_a_sense_is_written_as_a_label_that_is_shown(table):
    read = table("id,term,synonyms,hidden,exact\nC,cytokine,,il 2,\nC,cytokine,IL-2,,IL-2\n")
    sense = read.senses.to_pylist()[1]
    assert (sense["lemma"], sense["exact"], sense["hidden"]) == ("IL-2", True, False)
    assert sense["other_labels"] == [{"written": "il 2", "exact": False, "hidden": True}]


def test_only_a_qualifier_is_dropped(table):
    names = ["iron(III) chloride", "poly(vinyl chloride)", "poly (lactic acid)", "copper (II)", "401 (k)", "Ca (2+)"]
    read = table("term\n" + "\n".join([*names, "Mercury (planet)", "Dune (1984)"]))
    assert column(read) == [*names, "Mercury", "Dune"]
    assert concepts(read, "label")["mercury_(planet)"] == "Mercury (planet)"


@pytest.mark.parametrize(
    "cell, labels",
    [
        ("club,stick, cudgel", ["club", "stick", "cudgel"]),
        ("IL-2,IL-3,T1,T2", ["IL-2", "IL-3", "T1", "T2"]),
        ("1,2-dichloroethane, EDC", ["1,2-dichloroethane", "EDC"]),
        ("N,N,N',N'-tetramethylurea,TMU", ["N,N,N',N'-tetramethylurea", "TMU"]),
        ("o,p'-DDT, cis,cis-muconate, α,β-enone", ["o,p'-DDT", "cis,cis-muconate", "α,β-enone"]),
        ("(2R,3S)-tartrate, benzo[a,h]pyrene, t(9;22)", ["(2R,3S)-tartrate", "benzo[a,h]pyrene", "t(9;22)"]),
        ("acetic acid, ethyl ester, EtOAc", ["acetic acid, ethyl ester", "EtOAc"]),
        ("benzene, 1,2-dichloro-", ["benzene, 1,2-dichloro-"]),
    ],
)
def test_commas_separate_only_between_names(table, cell, labels):
    assert column(table(f'term,synonyms\nx,"{cell}"\ny,"ab,cd"\n'))[1:-3] == labels


def test_commas_are_text_in_a_column_with_another_separator(table, write, network):
    read = table('term,synonyms\na,"Diabetes, Type 2|"\nd,"apnoea, sleep"\n')
    assert (column(read), read.warnings) == (["a", "Diabetes, Type 2", "d", "apnoea, sleep"], [])
    assert column(network(write("t.parquet", {"term": ["d"], "synonyms": [["e, f"]]}))) == ["d", "e, f"]


@pytest.mark.parametrize("other", ["b", "b|c", "b;c"])
@pytest.mark.parametrize("cell, pieces", [("apnoea, sleep", ["apnoea", "sleep"]), ("46,XX", ["46", "XX"])])
def test_commas_that_could_be_read_either_way_are_refused_until_the_user_says(table, other, cell, pieces):
    content = f'term,synonyms\nd,"{cell}"\na,{other}\n'
    with pytest.raises(InputError, match=f"line 2: '{cell}' may be one label or several.*commas=split"):
        table(content)
    rest = ["a", *other[::2]]
    assert column(table(content, columns=(("commas", "keep"),))) == ["d", cell, *rest]
    assert column(table(content, columns=(("commas", "split"),))) == ["d", *pieces, *rest]


def test_exact_and_hidden_labels(table, edges):
    read = table("term,synonyms,Hidden Labels,Match\nWHO,W.H.O.,,exact\nlamp,LED|light,,LED\nbank,,bnak|bank,\n")
    assert column(read, "exact") == [True, True, False, True, False, False, False]
    assert column(read, "hidden") == [False] * 6 + [True]
    assert [edge for edge in edges(read, by="lemma") if "bnak" in edge] == [("bnak", "bank", "synonym")]


def test_a_column_may_be_headed_by_its_role_but_a_flag_is_no_hidden_label(table):
    read = table("term,synonyms,hidden,broad\nbank,firm,bnak,firm\n")
    assert (column(read), column(read, "hidden")) == (["bank", "bnak"], [False, True])
    flagged = table("term,Hidden\nbank,yes\nlamp,FALSE\n")
    assert (column(flagged), "only yes and no" in flagged.warnings[0]) == (["bank", "lamp"], True)


@pytest.mark.parametrize(
    "header, options",
    [
        ("Concept ID,Preferred Label,Alt Labels,Acronym,Parent ID", {}),
        ("code,title,Synonym 1,Synonym 2,broader", {}),
        ("Nr,Begriff,Auch,Acronym,Name", {"id": "nr", "term": "Begriff", "synonyms": "Auch", "parent": "Name"}),
    ],
)
def test_usual_and_named_headers(table, header, options):
    read = table(f"{header}\n007,car,auto,,0\nb,jeep,,SUV,007\n", columns=tuple(options.items()))
    assert (column(read), concepts(read)) == (["car", "auto", "jeep", "SUV"], {"007": [], "b": ["007"]})
    assert read.warnings == []


@pytest.mark.parametrize(
    "content, options",
    [
        ("Level 1,Level 2,Level 3\nA,B,C\nA,B,D\nA,E,C\n", {}),
        ("Tier 1;Tier 2;Tier 3\nA;;\n;B;\n;;C\n;;D\n;E;\n;;C\n", {}),
        ("Category,Subcategory,Sub-subcategory\nA,B,C\n,,D\n,E,C\n", {}),
        ("Term,L2,L1\nC,B,A\nD,B,A\nE,E,A\nC,E,A\n", {}),
        ("Segment,Family,Class\nA,B,C\nA,B,D\nA,E,C\n", {"level1": "Segment", "level2": "Family", "level3": "Class"}),
    ],
)
def test_a_column_for_each_level(table, content, options):
    assert concepts(table(content, columns=tuple(options.items())), "ancestors") == {
        "a": [],
        "a/b": ["a"],
        "a/b/c": ["a/b", "a"],
        "a/b/d": ["a/b", "a"],
        "a/e": ["a"],
        "a/e/c": ["a/e", "a"],
    }


@pytest.mark.parametrize(
    "content", ["id,Level 1,Level 2,synonyms\n2,A,B,b2\n1,A,,\n", "L1 code,L1,L2 code,L2,synonyms\n1,A,2,B,b2\n"]
)
def test_levels_keep_the_files_ids(table, content):
    read = table(content)
    assert concepts(read) == {"1": [], "2": ["1"]}
    assert read.senses.to_pylist()[column(read).index("b2")]["concept_id"] == "2"


def test_a_slash_in_a_term_is_no_path(table):
    assert concepts(table("term,parent\nTCP/IP,\nTCP,\nIP,TCP\n")) == {"tcp/ip": [], "tcp": [], "tcp/ip~": ["tcp"]}


@pytest.mark.parametrize(
    "content", ["```csv\nterm,parent\na,\nb,a\n```\n", "| term | parent |\n|---|:---|\n| a | |\n| b | a |\n"]
)
def test_markdown_is_no_term(table, content):
    assert column(table(content)) == ["a", "b"]


def test_children_of_an_obsolete_row_take_its_parents(table, edges):
    read = table("id,term,parent,status\n1,a,,\n2,b,1,Retired\n3,c,2,draft\n")
    assert read.obsolete_ids == {"2"}
    assert concepts(read) == {"1": [], "3": ["1"]} and "1 obsolete" in read.warnings[0]
    assert edges(read, by="lemma") == [("a", "c", "hyponym"), ("c", "a", "hypernym")]


def test_bioportal_synonyms_lose_the_broad_ones(table):
    header = "Class ID,Preferred Label,Synonyms,Definitions,Obsolete,Parents,has_broad_synonym,label,label"
    read = table(f"{header}\nx:1,cello,violoncello|strings,One.|Two.,false,x:9,strings,,\n")
    assert (column(read), concepts(read, "gloss")) == (["cello", "violoncello"], {"x:1": "One."})
    assert "1 broad" in read.warnings[0] and "'x:9'" in read.warnings[1]


@pytest.mark.parametrize(
    "content, options, message",
    [
        ("term,exact\na,maybe\n", {}, "line 2: exact 'maybe'"),
        ("term,obsolete\na,soon\n", {}, "line 2: obsolete 'soon'"),
        ("id,term\n1,a\n2,\n", {}, "line 3: term is empty"),
        ("Level 1,Level 2\n,B\n", {}, "line 2: 'B' has no term in the first level"),
        ("```\nterm,parent\na,\n```\nAnything else?\n", {}, "line 5: follows the Markdown fence"),
        ("Wort,Oberbegriff\na,b\n", {}, "'Wort', 'Oberbegriff'.*--network-column term="),
        ("Nr,term,parent\n1,a,\n2,b,1\n", {}, "parents '1' look like ids.*'Nr' with --network-column id="),
        ("term,active\na,soon\n", {}, "line 2: active 'soon'"),
        ("id,Concept ID,term\n1,7,a\n", {}, "both an id and a concept id"),
        ("term\na\n", {"commas": "yes"}, "write commas=split or commas=keep"),
        ("term\na\n", {"colour": "x"}, "'colour' is no role"),
        ("term,up\na,b\n", {"parent": "above"}, "has no column 'above'"),
    ],
)
def test_an_unreadable_table_is_refused(table, content, options, message):
    with pytest.raises(InputError, match=message):
        table(content, columns=tuple(options.items()))


def test_too_many_ancestors_are_refused(table, monkeypatch):
    content = "term,parent\na,\nb,\nc,a|b\nd,a|b\ne,c|d\n"
    monkeypatch.setattr(hierarchy, "MAX_ANCESTORS", 8)
    assert sum(map(len, concepts(table(content), "ancestors").values())) == 8
    monkeypatch.setattr(hierarchy, "MAX_ANCESTORS", 7)
    with pytest.raises(InputError, match="over 7 ancestors"):
        concepts(table(content))


@pytest.mark.parametrize("top", ["", "c11999"])
def test_a_long_chain_or_cycle_is_refused_before_any_ancestors_are_listed(table, monkeypatch, top):
    read = table(f"term,parent\nc0,{top}\n" + "".join(f"c{at + 1},c{at}\n" for at in range(11_999)))
    monkeypatch.delattr(hierarchy, "_above")
    with pytest.raises(InputError, match="has 11,999 or more"):
        concepts(read)


@pytest.mark.parametrize(
    "header, live, retired",
    [
        ("invalid_reason", "", "D"),
        ("INVALID_REASON", "NULL", "U"),
        ("Active", "", "0"),
        ("Is Active", "active", "inactive"),
    ],
)
def test_other_marks_of_a_retired_row(table, header, live, retired):
    read = table(f"concept_id,concept_name,{header}\n1,Asthma,{live}\n2,Asthma,{retired}\n")
    assert (column(read, "concept_id"), read.obsolete_ids) == (["1"], {"2"})


def test_the_rows_of_a_cui_are_one_concept_named_by_its_preferred_row(table):
    read = table("cui,name,name_status,description\nC1,Pyrexia,,\nC1,Fever|Febrile state,P,Heat.\nC2,Itch,A,\n")
    assert (concepts(read, "label"), concepts(read, "gloss")["C1"]) == ({"C1": "Fever", "C2": "Itch"}, "Heat.")
    assert sorted(column(read)) == ["Febrile state", "Fever", "Itch", "Pyrexia"]


FULL_NAME, SYNONYM, DEFINITION = "900000000000003001", "900000000000013009", "900000000000550004"
DESCRIPTIONS = f"""id effectiveTime active moduleId conceptId languageCode typeId term caseSignificanceId
11 20020131 1 9 100 en {SYNONYM} Asthma 9
12 20200131 0 9 100 en {SYNONYM} Wheeze 9
12 20020131 1 9 100 en {SYNONYM} Wheeze 9
13 20020131 1 9 100 en {FULL_NAME} Asthma_(disorder) 9
14 20020131 1 9 100 en {SYNONYM} Bronchal_asthma 9
14 20100131 1 9 100 en {SYNONYM} Bronchial_asthma 9
15 20020131 1 9 100 sv {SYNONYM} astma 9
16 20020131 1 9 100 en {DEFINITION} Narrow_airways. 9
21 20020131 1 9 200 en {FULL_NAME} Disease_(disorder) 9
31 20020131 1 9 300 en {SYNONYM} Asthma_NOS 9
41 20020131 0 9 400 en {SYNONYM} Dropsy 9
"""
RELEASE = {
    "Description_Full-en": DESCRIPTIONS,
    "Concept_Full": "id effectiveTime active\n100 20020131 1\n200 20020131 1\n300 20020131 1\n300 20100131 0\n",
    "Relationship_Full": """id effectiveTime active sourceId destinationId typeId
1 20020131 1 100 200 116680003
2 20020131 1 200 100 116680003
2 20030131 0 200 100 116680003
3 20020131 1 200 100 363698007
""",
}


def rf2(rows):
    return rows.replace(" ", "\t").replace("_", " ").replace("\n", "\r\n")


def test_a_snomed_release(write, network, tmp_path):
    files = [write(f"Terminology/sct2_{name}_INT_20200131.txt", rf2(rows)) for name, rows in RELEASE.items()]
    write("Refset/der2_Refset_SimpleFull_INT_20200131.txt", "id\trefsetId\n")
    read = network(tmp_path)
    assert (column(read), read.language) == (["Asthma", "Bronchial asthma", "Disease"], "en")
    assert (concepts(read), read.obsolete_ids) == ({"100": ["200"], "200": []}, {"300", "400"})
    assert (concepts(read, "label")["100"], concepts(read, "gloss")["100"]) == ("Asthma (disorder)", "Narrow airways.")
    assert column(network(tmp_path, language="sv")) == ["astma"]
    with pytest.raises(InputError, match=r"which concepts are retired\. Give their folder"):
        network(files[0])


def test_snomed_descriptions_alone(write, network):
    read = network(write("terms.tsv", rf2(DESCRIPTIONS)))
    assert (column(read, "concept_id"), read.obsolete_ids) == (["100", "100", "200", "300"], {"400"})
    with pytest.raises(InputError, match=r"line 2: typeId '9E\+17'"):
        network(write("saved.tsv", rf2(DESCRIPTIONS.replace(SYNONYM, "9E+17"))))
    with pytest.raises(InputError, match="Give its Snapshot"):
        network(write("sct2_Description_Delta-en_INT_20200131.txt", rf2(DESCRIPTIONS)))


def test_an_esco_folder(write, network, tmp_path):
    header = "conceptType,conceptUri,preferredLabel,altLabels,status,definition,description\n"
    write("skills_de.csv", header + 'S,s1,backen,"kneten, formen",released,,Brot\nS,s2,alt,,obsolete,,\n')
    write("skillGroups_de.csv", header + "G,g1,kochen,,released,,\n")
    write("occupationSkillRelations_de.csv", "occupationUri,skillUri\no1,s1\n")
    assert "lacks 'broaderRelationsSkillPillar'" in network(tmp_path).warnings[0]
    write("broaderRelationsSkillPillar_de.csv", "conceptType,conceptUri,broaderType,broaderUri\nS,s1,G,g1\n")
    read = network(tmp_path)
    assert (column(read), read.language) == (["kochen", "backen", "kneten, formen"], "de")
    assert (concepts(read), concepts(read, "gloss")["s1"]) == ({"g1": [], "s1": ["g1"]}, "Brot")
    write("skills_en.csv", header + "S,s1,bake,,released,,\n")
    assert column(network(tmp_path, language="en")) == ["bake"]
    with pytest.raises(InputError, match=r"'de', 'en'\. Set text\.language"):
        network(tmp_path)


OBO = r"""format-version: 1.0
import: http://example.org/other.obo
! a comment

[Term]
id: X:1
exact_synonym: "a \"b\"\Wc ! d" []
name: Yahoo! {x} root\! {source="y"} ! comment
alt_id: X:10
synonym: "unscoped" []
unknown_tag: anything

[Term]
id: X:2
name: old
is_obsolete: true
replaced_by: X:1

[Instance]
id: X:9
name: an instance

[Term]
id: X:3
name: leaf
is_a: X:10
is_a: Y:1

[Term]
id: X:4
name: part
is_a: X:2 ! old

[Term]
id: X:4
relationship: part_of X:3 {cardinality=1}
"""


def test_obo(write, network, edges):
    read = network(write("x.obo", OBO))
    assert column(read) == ["Yahoo! {x} root!", 'a "b" c ! d', "leaf", "part", "unscoped"]
    assert (column(read, "scope")[-2:], column(read, "hidden")[-2:]) == ([None, "related"], [False, True])
    assert concepts(read) == {"X:1": [], "X:3": ["X:1"], "X:4": ["X:1"]}
    assert {("part", "leaf", "holo_part"), ("leaf", "part", "mero_part")} <= set(edges(read, by="lemma"))
    parts = ["other.obo", "1 obsolete", "'Y:1'"]
    assert all(part in warning for part, warning in zip(parts, read.warnings, strict=True))


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"unscoped" []', '"unsco', "line 10: .* lacks a text in double quotes"),
        ("id: X:3\n", "", r"line 23: this \[Term\] has 0 ids"),
        ("is_a: Y:1", "is_", "line 27: 'is_' is not `tag: value`"),
        ("X:3 {cardinality=1}", "", "line 36: .* lacks a value"),
        ("[Term]", "[Typedef]", r"has no \[Term\]"),
    ],
)
def test_broken_obo_is_refused(write, network, old, new, message):
    with pytest.raises(InputError, match=message):
        network(write("x.obo", OBO.replace(old, new)))


PREFIXES = """@prefix : <x:> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def test_owl_restrictions_are_edges_but_not_parents(write, network, edges):
    content = """:p a owl:ObjectProperty ; rdfs:label "part of" . :body a owl:Class ; rdfs:label "body" .
    :organ a owl:Class ; rdfs:label "organ" ; rdfs:subClassOf owl:Thing .
    :heart rdfs:label "heart" ; rdfs:comment "A pump." ;
        rdfs:subClassOf [ owl:intersectionOf ( :organ [ owl:onProperty :p ; owl:someValuesFrom :body ] ) ] ."""
    read = network(write("x.owl", PREFIXES + content))
    assert concepts(read) == {"x:body": [], "x:heart": ["x:organ"], "x:organ": []}
    assert ("heart", "body", "holo_part") in edges(read, by="lemma")
    assert (concepts(read, "gloss")["x:heart"], read.warnings) == ("A pump.", [])


@pytest.mark.parametrize(
    "axiom",
    [
        ":heart owl:equivalentClass [ owl:intersectionOf ( :organ PART ) ]",
        "[ owl:intersectionOf ( :organ PART ) ] owl:equivalentClass :heart",
        ":heart owl:intersectionOf ( :organ PART )",
        ":heart rdfs:subClassOf [ owl:intersectionOf ( [ owl:intersectionOf ( :organ PART ) ] owl:Thing ) ]",
        ":heart rdfs:subClassOf PART, [ owl:unionOf ( :organ :body ) ] . :organ owl:unionOf ( :heart )",
    ],
)
def test_a_defined_class_has_its_parents_and_edges(write, network, edges, axiom):
    classes = "".join(f':{name} a owl:Class ; rdfs:label "{name}" . ' for name in ("body", "heart", "organ"))
    axiom = axiom.replace("PART", "[ owl:onProperty :p ; owl:someValuesFrom :body ]")
    read = network(write("x.owl", f'{PREFIXES} :p rdfs:label "part of" . {classes} {axiom} .'))
    assert concepts(read) == {"x:body": [], "x:heart": ["x:organ"], "x:organ": []}
    assert ("heart", "body", "holo_part") in edges(read, by="lemma")


def test_a_defined_obo_term_has_its_parents_and_edges(write, network, edges):
    defined = OBO.replace("is_a: X:2", "intersection_of: X:2").replace("relationship:", "intersection_of:")
    assert edges(network(write("x.obo", defined))) == edges(network(write("y.obo", OBO)))


OWN_PROPERTIES = """@prefix ncit: <http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#> .
:p1 rdfs:label "FULL_SYN" . :p2 rdfs:subPropertyOf :p3 . :p3 rdfs:subPropertyOf s:altLabel .
:p4 rdfs:label "has broad synonym" ; rdfs:subPropertyOf s:altLabel . :p5 rdfs:label "Definition" .
:a a owl:Class ; rdfs:label "a" ; :p1 "b" ; :p2 "c" ; :p4 "wide" ; :p5 "First." ; :p6 "d" .
:e a owl:Class ; rdfs:label "e" ; ncit:P90 "f" ; ncit:P97 "Second." ."""


def test_a_files_own_properties_of_synonyms_and_definitions(write, network):
    file = write("x.owl", PREFIXES + OWN_PROPERTIES)
    read = network(file)
    assert (column(read), concepts(read, "gloss")) == (list("abcef"), {"x:a": "First.", "x:e": "Second."})
    assert "texts of 'x:p6'. " in read.warnings[0] and "1 broad" in read.warnings[1]
    named = network(file, columns=(("synonyms", "x:p6|has broad synonym"),))
    assert (sorted(column(named)), named.warnings) == ([*"abcdef", "wide"], [])
    with pytest.raises(InputError, match="uses no property 'x:p7'"):
        network(file, columns=(("synonyms", "x:p7"),))


def test_other_owl_syntaxes_are_named(write, network):
    with pytest.raises(InputError, match="Save it as RDF/XML or Turtle"):
        network(write("x.owl", "Prefix(:=<x:>)\nOntology(<x:>)\n"))


def test_a_replacement_takes_the_children_but_not_the_parents(write, network):
    content = """:a s:prefLabel "a" ; s:narrower :old . :new s:prefLabel "new" . :c s:prefLabel "c" .
    :old s:prefLabel "old" ; s:narrower :c ; owl:deprecated true ; <http://purl.org/dc/terms/isReplacedBy> :new ."""
    assert concepts(network(write("x.ttl", PREFIXES + content))) == {"x:a": [], "x:c": ["x:new"], "x:new": []}


def test_skos_links_across_an_untranslated_concept(write, network):
    content = """:a s:prefLabel "a"@en . :b s:prefLabel "b"@de ; s:broader :a . :Kind a owl:Class ; rdfs:label "Kind" .
    :c s:prefLabel "bank"@en ; s:hiddenLabel "bnak"@en ; s:broader :b ."""
    read = network(write("x.ttl", PREFIXES + content))
    assert (concepts(read), column(read, "hidden")) == ({"x:a": [], "x:c": ["x:a"]}, [False, False, True])
    assert "1 concepts that have no label in 'en': 'x:b'" in read.warnings[1]


@pytest.mark.parametrize(
    "language, labels",
    [
        ("zh-Hant", ["顏色"]),
        ("zh-CN", ["颜色"]),
        ("zh", ["yanse", "顏色", "颜色"]),
        ("en-GB", ["colour", "hue", "gray"]),
        ("en", ["hue", "color", "colour", "gray"]),
    ],
)
def test_a_full_language_tag_chooses_script_and_region(write, network, language, labels):
    content = """:a s:prefLabel "顏色"@zh-Hant, "颜色"@zh-Hans, "yanse"@zh-Latn,
    "color"@en-US, "colour"@en-GB, "hue"@en .
    :b s:prefLabel "gray"@en-US ."""
    read = network(write("x.ttl", PREFIXES + content), language=language)
    assert (column(read), read.language) == (labels, language[:2])


def test_a_sense_id_that_an_induced_sense_could_have_is_refused(write, network, tmp_path):
    write("senses.csv", "sense_id,lemma\nM2#t1,T1\nrock#t1,rock\n")
    write("edges.csv", "source,target\nM2#t1,rock#t1\n")
    with pytest.raises(InputError, match=r"^[^\n]*line 3: sense_id 'rock#t1' has the form of an induced"):
        network(tmp_path)
