import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal

from senselib.errors import InputError
from senselib.export import _one_cell, _solr_term, _synonyms, _vector_files, log
from senselib.storage import Location


@pytest.fixture
def senses(stored):
    return pd.read_parquet(stored / "senses")


@pytest.mark.parametrize("kind", ["word2vec", "word2vec-binary"])
def test_gensim_loads_word2vec_back_equal(cli, stored, senses, tmp_path, kind):
    assert cli("export", stored, "--format", kind, "--out", tmp_path / "v")[0] == 0
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v", binary=kind != "word2vec")
    assert loaded.index_to_key == [sense_id.replace(" ", "%20") for sense_id in senses["sense_id"]]
    assert_array_equal(loaded.vectors, np.stack(senses["vector"]))


def test_npy_rows_are_unit_vectors_in_the_order_of_the_id_table(cli, stored, senses, tmp_path):
    cli("export", stored, "--format", "npy", "--out", tmp_path / "v.npy", "--source", "topics")
    ids = pd.read_parquet(tmp_path / "v.ids.parquet")
    expected = np.stack(senses.set_index("sense_id").loc[ids["sense_id"], "vector"])
    assert set(ids["source"]) == {"topics"}
    assert_allclose(
        np.load(tmp_path / "v.npy")[ids["row"]], expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-6
    )


def test_projector_has_a_label_for_each_vector(cli, stored, senses, tmp_path):
    cli("export", stored, "--format", "projector", "--out", tmp_path)
    assert_array_equal(np.loadtxt(tmp_path / "vectors.tsv", np.float32), np.stack(senses["vector"]))
    assert pd.read_csv(tmp_path / "metadata.tsv", sep="\t")["sense_id"].tolist() == senses["sense_id"].tolist()
    assert 'tensor_path: "vectors.tsv"' in (tmp_path / "projector_config.pbtxt").read_text()


def test_the_users_projector_configuration_is_kept(cli, stored, tmp_path):
    (config := tmp_path / "projector_config.pbtxt").write_text("mine")
    status, _, error = cli("export", stored, "--format", "projector", "--out", tmp_path, "--overwrite")
    assert (status, "was kept" in error, config.read_text()) == (0, True, "mine")


def test_synonyms_follow_the_dominant_sense(cli, stored, tmp_path):
    cli("export", stored, "--format", "synonyms", "--out", tmp_path / "s.txt")
    # Here "rock" is mostly music, so it does not expand to "stone".
    assert (tmp_path / "s.txt").read_text().splitlines() == ["stone => stone, rock"]


def test_text_stays_text():
    assert _solr_term("#a, b => c\\ d") == r"\#a\, b \=> c\\ d"
    assert _one_cell("=1+1\tx\n") == "'=1+1 x"
    assert (_one_cell('"open'), _one_cell(float("nan"))) == ("'\"open", "")


def test_an_existing_file_is_kept(cli, stored, tmp_path):
    (tmp_path / "v").write_text("mine")
    status, _, error = cli("export", stored, "--format", "word2vec", "--out", tmp_path / "v")
    assert (status, "--overwrite" in error, (tmp_path / "v").read_text()) == (2, True, "mine")


@pytest.mark.parametrize("kind, out", [("projector", "v"), ("npy", "v/a/b")])
def test_a_file_in_place_of_a_folder_is_refused(cli, stored, tmp_path, kind, out):
    (tmp_path / "v").write_text("mine")
    status, _, error = cli("export", stored, "--format", kind, "--out", tmp_path / out, "--overwrite")
    assert (status, "cannot be written" in error, (tmp_path / "v").read_text()) == (2, True, "mine")


def synonyms(*concepts):
    """The rules for concepts that are each a list of terms. Those that start with _ are hidden."""
    rows = [
        {"lemma": term, "written": term, "hidden": term.startswith("_"), "concept_id": str(number), "weight": 1.0}
        for number, terms in enumerate(concepts)
        for term in terms
    ]
    return _synonyms(pd.DataFrame(rows))


def test_synonyms_leave_out_hidden_labels():
    assert synonyms(["car", "_carr", "auto"]) == ["auto => auto, car", "car => car, auto"]


@pytest.mark.parametrize(
    ("term", "others"), [("++", []), ("C++", []), (".NET", []), ("CD4+ cell", ["CD4- cell"]), ("AIDS", ["aids"])]
)
def test_no_rule_holds_a_term_that_the_analyzer_takes_for_another(monkeypatch, term, others):
    monkeypatch.setattr(log, "warning", lambda message, named: warned.append(named))
    warned = []
    assert synonyms([term, "a", "b"], others) == ["a => a, b", "b => b, a"]
    assert repr(term) in warned[0]


@pytest.mark.parametrize("pair", [("U.S.", "USA"), ("X-ray", "x ray"), ("Na+ pump", "sodium pump"), ("it's", "café")])
def test_signs_that_do_no_harm_keep_their_rules(pair):
    assert len(synonyms(pair)) == 2


def test_ids_that_word2vec_would_merge_are_refused(tmp_path):
    with pytest.raises(InputError, match="'a b', 'a%20b'"):
        _vector_files("word2vec", Location.of(tmp_path), pd.DataFrame({"sense_id": ["a b", "a%20b"]}), np.eye(2))
