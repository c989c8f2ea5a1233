"""Subjects, counts and audits; and links in pandas, spaCy and Label Studio."""

import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from negspacy.negation import Negex  # noqa: F401, it adds the component
from scipy import sparse

from senselib import InputError, SenseModel
from senselib.maths.auditing import right_links

TAXONOMY = """id,term,parent
007,disease,
flu,influenza,007
gout,gout,007
asthma,asthma,007
aspirin,aspirin,
"""
DOCUMENTS = [
    {"id": "a", "month": "01", "year": 2025, "text": "Influenza spreads. Influenza and gout, and influenza again."},
    {"id": "b", "month": "01", "year": 2025, "text": "Gout: aspirin for gout."},
    {"id": "c", "month": None, "year": 2026, "text": "Asthma, not influenza."},
    {"id": "d", "month": "02", "year": 2026, "text": "Nothing here."},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    (folder / "taxonomy.csv").write_text(TAXONOMY)
    (folder / "corpus.jsonl").write_text("".join(json.dumps(document) + "\n" for document in DOCUMENTS))
    SenseModel.from_network(folder / "taxonomy.csv").save(folder / "model")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return SenseModel.load(folder / "model")


@pytest.fixture
def run(cli, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(name, *arguments, status=0, corpus=folder / "corpus.jsonl"):
        code, out, error = cli(name, folder / "model", *(["--corpus", corpus] if name != "count" else []), *arguments)
        assert code == status, error
        return error if status else out

    return command


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_links_have_their_label_and_the_kept_columns(run, folder, model, kind):
    documents = pd.DataFrame(DOCUMENTS)
    documents.to_csv("corpus.csv", index=False)
    documents.to_parquet("corpus.parquet")
    shutil.copy(folder / "corpus.jsonl", ".")
    run("link", "--out", "links", "--keep", "month, year,text", corpus=f"corpus.{kind}")
    expected = model.link_all(documents, keep=["month", "year", "text"])
    pd.testing.assert_frame_equal(pd.read_parquet("links"), expected.astype({"year": str} if kind == "csv" else {}))
    assert expected.iloc[-1][["id", "label", "month", "year"]].tolist() == ["c", "influenza", None, 2026]
    assert "no column 'week'" in run("link", "--out", "other", "--keep", "week", corpus=f"corpus.{kind}", status=2)
    assert "has such a column" in run("link", "--out", "other", "--keep", "Token", status=2)


def test_a_list_or_a_frame_gives_the_rows_of_each_text(model):
    texts = [document["text"] for document in DOCUMENTS]
    for many, one in ((model.link_all, model.link), (model.subjects_all, model.subjects)):
        assert many(texts).to_dict("records") == [
            {"id": at, **vars(row)} for at, text in enumerate(texts) for row in one(text)
        ]
    titles = pd.DataFrame({"title": ["athsma", None]}, index=["x", "y"])
    assert model.normalise_all(titles, text_column="title", top=1)[["id", "label"]].values.tolist() == [["x", "asthma"]]
    assert list(model.link_all([]).columns) == list(model.link_all(texts).columns)
    with pytest.raises(InputError, match="link_all"):
        model.link(titles)


def test_a_subject_is_what_is_mentioned_early_and_often(run, model):
    run("subjects", "--out", "subjects", "--top", 1)
    first = pd.read_parquet("subjects").set_index("id")["label"]
    assert (list(first.index), first["a"], first["b"]) == (["a", "b", "c"], "influenza", "gout")
    assert [row.label for row in model.subjects(f"Asthma.{' And so on.' * 200} Influenza.")] == ["asthma", "influenza"]
    assert model.subjects("Nothing here.") == []


def test_labelled_documents_are_obeyed_refit_the_weights_and_are_carried_on(model, cli, tmp_path):
    """Here a document is about what it names last."""
    names, random = ["influenza", "gout", "asthma", "aspirin"], np.random.default_rng(0)
    orders = [random.permutation(names) for _ in range(200)]
    texts = [f"{(' and so on' * 60 + '. ').join(order)} {at}" for at, order in enumerate(orders)]
    pd.DataFrame({"text": texts}).to_csv(corpus := tmp_path / "corpus.csv", index_label="id")
    labels = pd.DataFrame({"concept_id": [order[-1] for order in orders]})
    labels[:180].to_csv(tmp_path / "train.csv", index_label="id")
    labels[180:].to_csv(tmp_path / "test.csv", index_label="id")
    (tmp_path / "rules.csv").write_text("term,action\ndisease,block\n")
    taught = model.teach(examples=tmp_path / "train.csv", corpus=corpus).teach(rules=tmp_path / "rules.csv")
    assert [(row.label, row.probability) for row in taught.subjects(texts[0])] == [(orders[0][-1], 1)]

    def score(model, name):
        model.save(tmp_path / name)
        flags = "--corpus", corpus, "--data", tmp_path / "test.csv", "--top", 1, "--json"
        return json.loads(cli("evaluate", "subjects", tmp_path / name, *flags)[1])["results"][-1]["score"]

    assert score(model, "before") < 20 < 80 < score(taught, "after")
    (tmp_path / "stray.csv").write_text("id,concept_id\n999,gout\n")
    with pytest.raises(InputError, match="line 2: the corpus has no document '999'"):
        model.teach(examples=tmp_path / "stray.csv", corpus=corpus)


def counts(file):
    rows = pd.read_parquet(file).fillna("-")
    return [list(row) for row in rows.drop(columns="label").itertuples(index=False)]


def test_counts_go_up_the_hierarchy_and_count_a_document_once(run):
    run("link", "--out", "links", "--keep", "month", "--with-none")
    run("count", "links", "--out", "all.parquet")
    assert counts("all.parquet")[:3] == [["007", 0, 0, 8, 3], ["flu", 4, 2, 4, 2], ["gout", 3, 2, 3, 2]]
    run("count", "links", "--by", "Month", "--out", "months.parquet")
    assert [row for row in counts("months.parquet") if row[1] == "007"] == [
        ["01", "007", 0, 0, 6, 2],
        ["-", "007", 0, 0, 2, 1],
    ]
    assert "link --keep year" in run("count", "links", "--by", "year", "--out", "years.csv", status=2)


def test_counts_replace_only_counts(run, tmp_path):
    run("link", "--out", "links")
    for name in ("counts.csv", "counts.parquet"):
        run("count", "links", "--out", name)
        run("count", "links", "--out", name, status=2)
        run("count", "links", "--out", name, "--overwrite")
    assert "'007,disease,0,0,8,3" in (tmp_path / "counts.csv").read_text()
    pq.write_table(pa.table({"mine": [1]}), "mine.parquet")
    run("count", "links", "--out", "mine.parquet", "--overwrite", status=2)


def audited(run):
    run("review", "--by", "random", "--out", "audit.csv")
    sheet = pd.read_csv("audit.csv", dtype=str)
    sheet.assign(verdict=np.where(sheet["label"] == "gout", "none", "yes")).to_csv("audit.csv", index=False)


def test_an_audit_of_every_link_gives_the_truth(run):
    run("link", "--out", "links")
    audited(run)
    said = run("count", "links", "--audit", "audit.csv", "--out", "counts.parquet")
    assert "about 6 are right (95%: 6 to 6)" in said and "missed" in said
    assert counts("counts.parquet")[0] == ["007", 0, 0, 8, 3, 0, 0, 0, 5, 5, 5]
    run("review", "--out", "doubts.csv")
    assert "picked for their doubt" in run("count", "links", "--audit", "doubts.csv", "--out", "other.csv", status=2)


def test_spark_counts_and_keeps_as_one_process_does(run, spark):
    for week in ("01", "02"):
        run(
            "link",
            "--out",
            "weeks",
            "--keep",
            "month,year",
            "--partition",
            f"week={week}",
            *["--master", "local"] * (week == "02"),
        )
    run("link", "--out", "links", "--keep", "month")
    audited(run)
    for at, flags in enumerate(
        [["weeks"], ["weeks", "--by", "week,year"], ["links", "--by", "month", "--audit", "audit.csv"]]
    ):
        run("count", *flags, "--out", f"here{at}.parquet")
        run("count", *flags, "--out", f"spark{at}.parquet", "--master", "local")
        assert counts(f"here{at}.parquet") == counts(f"spark{at}.parquet")
    assert counts("spark0.parquet")[0] == ["007", 0, 0, 16, 6]


def test_intervals_cover_the_truth_where_the_probabilities_are_far_out():
    random, concepts, covered = np.random.default_rng(0), np.arange(200), []
    links, sums = 1 + 2000 // (1 + concepts), sparse.vstack([np.ones((1, 200)), sparse.eye(200)], "csr")
    for _ in range(20):
        right = random.binomial(links, random.beta(0.5, 0.5, 200))
        seen = random.multivariate_hypergeometric(links, 100)
        _, low, high = right_links(
            concepts, links, 0.9 * links, seen, random.hypergeometric(right, links - right, seen), sums
        )
        covered.append((low <= sums @ right) & (sums @ right <= high))
    assert np.mean(covered, axis=0)[0] >= 0.85 and np.mean(covered) >= 0.9
    assert high[0] - low[0] < 0.25 * links.sum()


def test_the_spacy_component_sets_entities_that_negation_can_read(folder, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("senselib", config={"model": str(folder / "model")})
    nlp.to_disk(tmp_path / "pipeline")
    nlp = spacy.load(tmp_path / "pipeline")
    nlp.add_pipe("negex")
    _, doc = nlp.pipe(["", "She has 🤒 influenza. There is no sign of asthma."])
    assert [(span.kb_id_, span.label_, span._.negex) for span in doc.ents] == [
        ("flu", "influenza", False),
        ("asthma", "asthma", True),
    ]
    assert [span.text for span in doc.spans["senselib"]] == ["influenza", "asthma"]


def test_links_go_to_label_studio_and_come_back_as_examples(run, model, tmp_path):
    run("export", "--format", "label-studio", "--out", "tasks.json")
    tasks = {task["data"]["id"]: task for task in json.loads((tmp_path / "tasks.json").read_text())}
    assert {option["alias"] for option in tasks["b"]["data"]["options"]} == {"gout", "aspirin"}
    first, _deleted, last = tasks["b"]["predictions"][0]["result"]
    last["value"]["labels"] = ["asthma"]
    tasks["b"]["annotations"] = [{"result": [first, last]}]
    (tmp_path / "export.json").write_text(json.dumps(list(tasks.values())))
    taught = model.teach(examples=tmp_path / "export.json")
    assert [(link.concept_id, link.probability) for link in taught.link(DOCUMENTS[1]["text"])] == [
        ("gout", 1),
        ("asthma", 1),
    ]
    assert taught.link(DOCUMENTS[2]["text"])[0].probability < 1  # a prediction is nobody's word
