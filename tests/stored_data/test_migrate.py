"""Models that earlier releases wrote open whole. Each has a file of what it answered then."""

import json

import pandas as pd
import pyarrow as pa
import pytest

from senselib import SenseModel
from senselib.link.model import Model
from senselib.store.schema import TABLES
from tests import planted
from tests.test_model import calls

OLD = {"format-1": "format-1.json", "format-2": "format-2.json", "79b858a/model": "79b858a/answers.json"}


@pytest.mark.parametrize("name", OLD)
def test_its_senses_vectors_and_answers_are_as_they_were(released, name):
    then, model = json.loads((released / OLD[name]).read_text()), SenseModel.load(released / name)
    now = calls(model)
    for call in ("senses", "neighbours"):
        assert dict(now[call]) == pytest.approx(dict(then[call]), abs=1e-4)
    assert dict(now["numbers"][1:]) == pytest.approx(dict(then["numbers"][1:]), abs=1e-4)  # `embed`
    assert (now["network"][0][0], now["topics"][0][0]) == (then["network"][0][0], then["topics"][0][0])
    if "links" in then:
        texts = [next(planted.documents())["text"][:300], "A cliff of rock and granite. The bank gave a loan of coin."]
        links = [f"{link.start} {link.token} {link.sense_id}" for text in texts for link in model.link(text, True)]
        assert links == [link for link, _ in then["links"]]
        labelled = model.link("The cradle began to rock by the ledge.")
        assert [[link.token, link.probability] for link in labelled] == then["labelled"]


@pytest.mark.parametrize("name", OLD)
def test_every_table_reads_in_the_present_form_and_no_path_shows(released, name):
    model = Model.open(released / name)
    model.folder.verify()
    tables = {table: model.tables.read(table) for table in TABLES}
    for table in set(model.manifest.files) & set(TABLES):
        assert len(tables[table]) == len(pd.read_parquet(released / name / table))
    assert set(tables["concepts"]["concept_id"].to_pylist()) == {sense[3] for sense in planted.SENSES}
    assert tables["learnt"]["log_ratio"].null_count == tables["examples"]["source"].null_count == 0
    assert "/tmp" not in model.manifest.model_dump_json() + str(tables["examples"].to_pylist())


def test_a_concept_of_format_1_has_the_parents_that_its_edges_give(released):
    model = Model.open(released / "format-1")
    edges = {"source": ["guitar.1"], "target": ["jazz.1"], "weight": [1.0], "relation": ["hypernym"]}
    model.tables.files.pop("edges")
    model.tables.held["edges"] = pa.table(edges)
    concepts = model.tables.read("concepts").to_pandas().set_index("concept_id")
    assert concepts.loc["guitar", ["label", "parents"]].map(str).tolist() == ["guitar", "['jazz']"]
