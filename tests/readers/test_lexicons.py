import pytest

from senselib.errors import InputError
from senselib.readers.files import xml_stream
from senselib.storage import Location

WORDNET = {
    "data.noun": """  1 WordNet 3.0 Copyright 2006
00000010 13 n 02 ice_cream 0 Gelato 1 001 @ 00000020 n 0000 | a frozen dessert; "a scoop of ice cream"
00000020 13 n 02 Sweet 0 sweet 0 001 + 00000010 a 0201 | a dessert (as in "afters")
""",
    "data.adj": """00000010 00 a 01 sweet(p) 0 001 & 00000020 a 0000 | tasting of sugar: "sweet tea"
00000020 00 s 01 sugary(ip) 2 001 & 00000010 a 0000 | too sweet
""",
    "data.verb": "",
    "data.adv": "",
    "index.noun": "gelato n 1 1 @ 1 0 00000010\nice_cream n 1 1 @ 1 1 00000010\nsweet n 1 0 1 0 00000020\n",
    "index.adj": "sugary a 2 1 & 2 1 00000099 00000020\nsweet a 1 1 & 1 0 00000010\n",
    "cntlist.rev": "ice_cream%1:13:00:: 1 7\nsugary%5:00:02:sweet(p):00 2 4\n",
}
SENSE_INDEX = """gelato%1:13:01:: 00000010 1 0
ice_cream%1:13:00:: 00000010 1 7
sugary%5:00:02:sweet:00 00000020 2 4
sweet%1:13:00:: 00000020 1 0
sweet%3:00:00:: 00000010 1 0
"""


@pytest.fixture
def folder(write, tmp_path):
    for name, content in WORDNET.items():
        write(f"wn/dict/{name}{'.gz' * (name == 'data.adj')}", content)
    return tmp_path / "wn"


@pytest.mark.parametrize("indexed", [True, False])
def test_wordnet_senses(write, network, folder, indexed):
    if indexed:
        write("wn/dict/index.sense", SENSE_INDEX)
        write("wn/dict/cntlist.rev", "")
    assert [tuple(row.values())[:7] for row in network(folder, encoding="utf-16").senses.to_pylist()] == [
        ("ice_cream%1:13:00::", "ice_cream", "n", "00000010-n", "a frozen dessert", 7, 1),
        ("gelato%1:13:01::", "Gelato", "n", "00000010-n", "a frozen dessert", 0, 1),
        ("sweet%1:13:00::", "Sweet", "n", "00000020-n", 'a dessert (as in "afters")', 0, 1),
        ("sweet%3:00:00::", "sweet", "a", "00000010-a", "tasting of sugar", 0, 1),
        ("sugary%5:00:02:sweet:00", "sugary", "a", "00000020-a", "too sweet", 4, 2),
    ]


def test_wordnet_edges_join_senses_both_ways(network, edges, folder):
    both_ways = [("ice_cream", "Gelato", "synonym"), ("Sweet", "sweet", "derivation"), ("sweet", "sugary", "similar")]
    expected = both_ways + [(b, a, relation) for a, b, relation in both_ways]
    for dessert in ("ice_cream", "Gelato"):
        expected += [(dessert, "Sweet", "hypernym"), ("Sweet", dessert, "hyponym")]
    assert edges(network(folder), by="lemma") == sorted(expected)


def test_synsets_are_concepts(network, folder):
    first = network(folder).concepts.to_pylist()[0]
    assert list(first.values()) == ["00000010-n", "ice cream", "a frozen dessert", ["00000020-n"], ["00000020-n"]]


def test_the_sentences_after_a_definition_are_illustrations_and_a_quotation_inside_it_is_not(network, folder):
    assert network(folder).illustrations.to_pydict() == {
        "concept_id": ["00000010-n", "00000010-a"],
        "text": ["a scoop of ice cream", "sweet tea"],
    }


def test_a_cut_wordnet_line_is_named(write, network, folder):
    write("wn/dict/data.noun", WORDNET["data.noun"][:-60])
    with pytest.raises(InputError, match=r"data.noun, line 3"):
        network(folder)


OMW = "# Test\tswe\n00000010-n\tswe:lemma\tglass\n00000020-n\tswe:lemma\tefterrätt\n00000020-n\tswe:def\t0\tsöt mat\n"


def test_omw_words_take_princetons_relations(write, network, edges, folder):
    read = network(write("swe.tab", OMW + "00000020-s\tswe:lemma\tGAP!\n"), wordnet=Location.of(folder))
    assert (read.language, read.senses["gloss"].to_pylist()) == ("sv", [None, "söt mat"])
    assert edges(read, by="lemma") == [("efterrätt", "glass", "hyponym"), ("glass", "efterrätt", "hypernym")]


def test_omw_undoes_debians_shift_even_where_an_offset_exists(write, network, edges, folder):
    rows = ["00613036 31 v 01 a 0 001 @ 02422967 v 0000", "00613054 31 v 01 b 0 000", "02422967 31 v 01 c 0 000"]
    write("wn/dict/data.verb", "".join(f"{row} | gloss\n" for row in rows))
    tab = write("x.tab", "00613018-v\tlemma\tA\n00613036-v\tlemma\tB\n02422967-v\tlemma\tC\n")
    assert edges(network(tab, wordnet=Location.of(folder)), by="lemma") == [
        ("A", "C", "hypernym"),
        ("C", "A", "hyponym"),
    ]


def test_omw_refuses_the_wrong_wordnet(write, network, folder, tmp_path):
    with pytest.raises(InputError, match="--wordnet"):
        network(write("swe.tab", OMW), wordnet=Location.of(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"line 5: 1 rows.*'00000030-n'"):
        network(write("swe.tab", OMW + "00000030-n\tswe:lemma\tkaka\n"), wordnet=Location.of(folder))
    write("wn/dict/data.noun", WORDNET["data.noun"].replace("3.0", "3.1"))
    with pytest.raises(InputError, match=r"is WordNet 3\.1"):
        network(write("swe.tab", OMW), wordnet=Location.of(folder))


LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "absent.dtd">
<LexicalResource><Lexicon id="x" language="en-GB">
<LexicalEntry id="e1"><Lemma writtenForm="km/h" partOfSpeech="n"/>
  <Sense id="x-km-sl-h__1.28.00.." synset="s1"><Count>2</Count><Count>3</Count></Sense></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="deus-ex-machina" partOfSpeech="s"/>
  <Sense id="x-deus-ex-machina__5.00.00.used-sp-to.01" synset="s2" n="2"/>
  <Sense id="plain" synset="s3" n="1"><SenseRelation relType="domain_topic" target="s1"/></Sense></LexicalEntry>
<Synset id="s1"><Definition>a
  speed</Definition><Example>at 5 km/h</Example><SynsetRelation relType="hypernym" target="elsewhere"/></Synset>
<Synset id="s2"/><Synset id="s3"/>
</Lexicon></LexicalResource>
"""


def test_lmf(write, network, edges):
    read = network(write("wn.xml.xz", LMF))
    assert [tuple(row.values())[:7] for row in read.senses.to_pylist()] == [
        ("km/h%1:28:00::", "km/h", "n", "s1", "a speed", 5, 1),
        ("deus-ex-machina%5:00:00:used_to:01", "deus-ex-machina", "a", "s2", None, None, 2),
        ("plain", "deus-ex-machina", "a", "s3", None, None, 1),
    ]
    assert edges(read) == [("km/h%1:28:00::", "plain", "has_domain_topic"), ("plain", "km/h%1:28:00::", "domain_topic")]
    assert read.illustrations.to_pylist() == [{"concept_id": "s1", "text": "at 5 km/h"}]
    assert read.language == "en" and "'elsewhere'" in read.warnings[0]


def test_one_language_of_several_can_be_chosen(write, network):
    entry = '<LexicalEntry id="f"><Lemma writtenForm="eau"/><Sense id="f1" synset="f2"/></LexicalEntry>'
    path = write(
        "wn.xml",
        LMF.replace("</Lexicon>", f'</Lexicon><Lexicon id="y" language="fr">{entry}</Lexicon>'),
    )
    assert len(network(path).senses) == 4 and "'en', 'fr'" in network(path).warnings[0]
    assert network(path, language="fr").senses["lemma"].to_pylist() == ["eau"]
    assert len((read := network(path, language="de")).senses) == 4 and "'de'" in read.warnings[-1]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('<Synset id="s2"/>', '<Synset id="s2">', "line 12: is not well-formed"),
        (' synset="s2"', "", "line 7: <Sense> has no synset"),
        (">3<", ">many<", "line 5: 'many'"),
        ('"plain"', '"x-km-sl-h__1.28.00.."', "line 8: .* is repeated"),
        ('SYSTEM "absent.dtd"', '[<!ENTITY a "aa"><!ENTITY b "&a;&a;">]', "the XML entity 'b'"),
        ('SYSTEM "absent.dtd"', '[<!ENTITY a SYSTEM "other.txt">]', "the XML entity 'a'"),
        ("LexicalResource", "html", "not a network"),
    ],
)
def test_bad_xml_is_refused(write, network, old, new, message):
    with pytest.raises(InputError, match=message):
        network(write("wn.xml", LMF.replace(old, new)))


def test_xml_reads_no_other_file(write, network):
    outside = write("outside.dtd", '<!ENTITY word "leaked">').as_uri()
    for doctype in (f'SYSTEM "{outside}"', f'[<!ENTITY % more SYSTEM "{outside}">%more;]'):
        with pytest.raises(InputError, match=r"'(word|more)'"):
            network(write("wn.xml", LMF.replace('SYSTEM "absent.dtd"', doctype).replace("speed", "&word;")))


@pytest.mark.parametrize(
    "lemma, escaped",
    [
        ("well-being", "well--being"),
        ("well-being", "well-being"),
        ("km/h", "km-sol-h"),
        ("rock 'n' roll", "rock_-apos-n-apos-_roll"),
        ("C++", "c-plus--plus-"),
        ("C++", "c-pl--pl-"),
        ("non-plus-ultra", "non--plus--ultra"),
        ("non-plus-ultra", "non-plus-ultra"),
        ("2:1-~", "2-colon-1---tilde-"),
    ],
)
def test_sense_keys_of_both_escaping_schemes(write, network, lemma, escaped):
    read = network(write("wn.xml", LMF.replace("km/h", lemma).replace("km-sl-h", escaped)))
    assert read.senses["sense_id"][0].as_py() == f"{lemma.lower().replace(' ', '_')}%1:28:00::"


ENGLISH = """<Lexicon id="en" language="en"><Synset id="e1" ili="i1"/>
<Synset id="e2" ili="i2"><SynsetRelation relType="hypernym" target="e1"/></Synset>
<Synset id="e3" ili="i3"><SynsetRelation relType="hypernym" target="e2"/></Synset>
<Synset id="e4" ili="i4"><SynsetRelation relType="hypernym" target="e1"/></Synset></Lexicon>"""
FRENCH = """<Lexicon id="fr" language="fr"><Requires id="en" version="1"/>
<LexicalEntry id="a"><Lemma writtenForm="animal"/><Sense id="a1" synset="f1"/></LexicalEntry>
<LexicalEntry id="b"><Lemma writtenForm="chat"/><Sense id="b1" synset="f3"/></LexicalEntry>
<LexicalEntry id="c"><Lemma writtenForm="oiseau"/><Sense id="c1" synset="f4"/></LexicalEntry>
<Synset id="f1" ili="i1"/><Synset id="f3" ili="i3"/><Synset id="f4" ili="i4"/></Lexicon>"""


def test_a_required_lexicon_supplies_the_relations(write, network, edges):
    french, english, both = (
        write(f"{at}.xml", f"<LexicalResource>{body}</LexicalResource>")
        for at, body in enumerate([FRENCH, ENGLISH, FRENCH + ENGLISH])
    )
    for read in (network(french, wordnet=Location.of(english)), network(both, language="fr")):
        assert edges(read, by="lemma") == [("animal", "oiseau", "hyponym"), ("oiseau", "animal", "hypernym")]
        assert (read.concepts["parents"].to_pylist(), read.warnings) == ([[], ["f1"], ["f1"]], [])
    with pytest.raises(InputError, match=r"lexicon 'en'.*--wordnet"):
        network(french)


def test_an_endless_xml_element_is_refused(write, network, monkeypatch):
    monkeypatch.setattr(xml_stream, "MAX_RECORD_CHARACTERS", 100_000)
    with pytest.raises(InputError, match="over 100,000 bytes"):
        network(write("wn.xml.gz", LMF.replace("speed", "x" * 10**6)))


def test_saldo(write, network, edges):
    def entry(sense, forms, target=None):
        feats = (f'<feat att="writtenForm" val="{form}"/><feat att="partOfSpeech" val="nn"/>' for form in forms)
        lemma = "".join(f"<FormRepresentation>{feat}</FormRepresentation>" for feat in feats)
        link = f'<SenseRelation targets="{target}"><feat att="label" val="primary"/></SenseRelation>' * bool(target)
        return f'<LexicalEntry><Lemma>{lemma}</Lemma><Sense id="{sense}">{link}</Sense></LexicalEntry>'

    body = entry("PRIM..1", []) + entry("ljud..1", ["ljud"], "PRIM..1") + entry("cd..1", ["CD", "cd"], "ljud..1")
    xml = f'<LexicalResource><Lexicon><feat att="language" val="swe"/>{body}</Lexicon></LexicalResource>'
    read = network(write("saldo.xml", xml))
    assert edges(read, by="lemma") == [("cd", "ljud", "primary"), ("ljud", "cd", "primary_of")]
    assert read.language == "sv" and "PRIM..1" in read.warnings[0]


TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:t:> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
:all a skos:ConceptScheme ; skos:prefLabel "Scheme"@en .
:hg skos:prefLabel "Mercury (metal)"@en, "mercure"@fr ; skos:altLabel "Hg" ; skos:broader :m ;
    skos:definition "un métal"@fr, "a liquid metal"@en .
:m xl:prefLabel [ xl:literalForm "metal"@en-GB ] .
"""
RDF_XML = """<?xml version="1.0"?><!DOCTYPE r:RDF [<!ENTITY t "urn:t:">]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept r:about="&t;m"><prefLabel xml:lang="en">metal</prefLabel><narrower r:resource="&t;hg"/></Concept>
<Concept r:about="&t;hg"><prefLabel xml:lang="en">Mercury (metal)</prefLabel><altLabel>Hg</altLabel>
<prefLabel xml:lang="fr">mercure</prefLabel><definition>a liquid metal</definition></Concept></r:RDF>
"""


@pytest.mark.parametrize("name, content", [("t.ttl.gz", TURTLE), ("t.rdf", RDF_XML), ("t.xml", RDF_XML)], ids=range(3))
def test_skos(write, network, edges, name, content):
    read = network(path := write(name, content))
    assert read.senses.select(["sense_id", "lemma", "gloss"]).to_pydict() == {
        "sense_id": ["urn:t:hg#mercury", "urn:t:hg#hg", "urn:t:m#metal"],
        "lemma": ["Mercury", "Hg", "metal"],
        "gloss": ["a liquid metal", "a liquid metal", None],
    }
    assert edges(read, by="lemma")[:2] == [("Hg", "Mercury", "synonym"), ("Hg", "metal", "hypernym")]
    assert read.language == "en" and "'fr'" in read.warnings[0]
    assert network(path, language="fr").senses["lemma"].to_pylist() == ["mercure", "Hg"]
    assert (other := network(path, language="de")).senses == read.senses and "'de'" in other.warnings[0]


def test_broken_turtle_is_refused_with_its_line(write, network):
    with pytest.raises(InputError, match=r"t.ttl: is not valid Turtle.*line 4"):
        network(write("t.ttl", TURTLE.replace("skos:broader", "unbound:broader")))
