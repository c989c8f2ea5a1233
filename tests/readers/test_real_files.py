"""Whole published files, against their published counts."""

import tarfile

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from senselib.errors import InputError
from senselib.storage import Location


def relation_count(network, relation):
    return sum(pc.equal(batch["relation"], relation).true_count for batch in network.edges())


def sense(network, sense_id):
    (row,) = network.senses.filter(pc.equal(network.senses["sense_id"], sense_id)).to_pylist()
    return row


def test_princeton_wordnet_gives_the_same_keys_without_its_sense_index(network, wordnet, tmp_path):
    for file in (*wordnet.glob("data.*"), *wordnet.glob("index.*"), wordnet / "cntlist.rev"):
        if file.name != "index.sense":
            (tmp_path / file.name).symlink_to(file)
    senses = network(tmp_path).senses
    assert (len(senses), len(senses["concept_id"].unique())) == (206_941, 117_659)
    published = (line.split() for line in (wordnet / "index.sense").read_text().splitlines())
    found = zip(*(senses[name].to_pylist() for name in ("sense_id", "rank", "count")), strict=True)
    assert set(found) ^ {(key, int(rank), int(count)) for key, _, rank, count in published} == set()


def test_open_english_wordnet(network, data):
    read = network(data / "oewn")
    assert [len(read.senses[name].unique()) for name in ("sense_id", "concept_id")] == [212_478, 120_630]
    assert pc.all(pc.match_substring(read.senses["sense_id"], "%")).as_py()
    assert sense(read, "km/h%1:28:00::")["lemma"] == "km/h"
    assert sense(read, "rock%1:27:00::")["rank"] == 2
    assert (relation_count(read, "derivation"), read.warnings) == (74_646, [])


# Counted in the files themselves: live concepts, the distinct links to a live parent, and what is left out.
@pytest.mark.parametrize(
    "path, concepts, parents, warnings",
    [
        ("craft/UBERON.obo.gz", 13_080, 21_719, ["994 obsolete", "1,222 broad"]),
        ("craft/CL.obo.gz", 2068, 2869, ["96 obsolete", "137 broad"]),
        ("taxonomies/UAT.rdf.gz", 2275, 2645, ["97 obsolete"]),
        ("taxonomies/physh.ttl.gz", 3839, 3622, ["8 obsolete"]),
        ("taxonomies/Content Taxonomy 3.1.tsv", 704, 667, ["above the header"]),
        ("taxonomies/esco", 3007 + 619, 3616, ["left out 1 relations"]),
        ("taxonomies/esco/ISCOGroups_en.csv", 619, 0, ["whole folder"]),
    ],
)
def test_published_taxonomies(network, data, path, concepts, parents, warnings):
    read = network(data / path)
    assert (len(read.concepts), len(pc.list_flatten(read.concepts["parents"]))) == (concepts, parents)
    assert all(part in warning for part, warning in zip(warnings, read.warnings, strict=True))
    assert len(read.senses["sense_id"].unique()) == len(read.senses)


def test_saldo(network, data):
    read = network(data / "saldo" / "saldo_150526.xml.gz")
    assert (len(read.senses), read.language) == (131_019, "sv")
    # All but the relations to the root, which has no lemma, and repeats.
    assert [relation_count(read, name) for name in ("primary", "secondary")] == [130_978, 61_004]


def test_every_french_row_finds_its_synset(network, data, wordnet):
    read = network(data / "omw" / "fra", wordnet=Location.of(wordnet))
    assert (len(read.senses), read.language, read.warnings) == (102_647, "fr", [])


@pytest.mark.parametrize(
    "name, senses", [("mini-lmf-1.0", 16), ("mini-lmf-1.1", 6), ("mini-lmf-1.4", 8), ("wn-verb.weather", 146)]
)
def test_lmf_samples(network, data, name, senses):
    assert len(network(data / "wn-lmf-samples" / f"{name}.xml").senses) == senses


@pytest.mark.parametrize(
    "name, shape",
    [("word2vec_pre_kv_c", (1750, 10)), ("euclidean_vectors.bin", (2747, 10)), ("test_glove.txt", (76, 50))],
)
def test_vector_shapes(vectors, data, name, shape):
    read = vectors(data / "vector-formats" / name)
    assert (len(read), *set(map(len, read.values()))) == shape


def test_latin1_vectors_need_their_encoding(vectors, data):
    path = data / "vector-formats" / "pang_lee_polarity_fasttext.vec"
    assert len(vectors(path, encoding="latin-1")) == 1694
    with pytest.raises(InputError, match=r"line 150.*--vectors-encoding"):
        vectors(path)


def test_a_fasttext_model_matches_its_own_export(vectors, data):
    model, exported = (vectors(data / "vector-formats" / f"crime-and-punishment.{kind}") for kind in ("bin", "vec"))
    assert model == {word: pytest.approx(row, abs=1e-4) for word, row in exported.items()}


def test_newsgroups_test_set(documents, data, tmp_path):
    with tarfile.open(data / "20newsgroups" / "20news-bydate.tar.gz") as archive:
        for member in (member for member in archive if member.isfile() and "-test/" in member.name):
            file = tmp_path.joinpath(*member.name.split("/")[-2:])
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())
    topics = pa.array(documents(tmp_path, documents="file", encoding="latin-1", topic_column="folder", column="topic"))
    assert (len(topics), len(topics.unique())) == (7532, 20)
