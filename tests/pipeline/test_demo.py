"""The demo's answers, and the report of its model: whole, and as each other kind of build would have left it."""

import csv
import json
import re
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from senselib import SenseModel
from senselib.cli.reporting import demo as run_demo
from senselib.report import concepts, findings
from senselib.storage import Location
from senselib.store import publish
from senselib.store.folder import ModelFolder
from senselib.store.schema import TABLES
from senselib.text.english import FUNCTION_WORDS
from senselib.text.sampling import digest
from tests import browsing
from tests.browsing import saved_examples, search, views_of

browser, report = browsing.browser, browsing.report

OF_TOPICS = ["topics", "topic_vectors", "topic_model", "alignments", "induced_examples"]
OF_NETWORK = ["profiles", "concepts", "terms", "keys", "labels", "edges"]
LEARNT = ["learnt", "clusters", "topic_ratios", "background"]
NETWORK_STAGES = ["network", "keys", "lemmas", "blocks", "profiles", "sweeps", "network_senses"]
CORPUS_STAGES = ["sentences", "vocabulary", "word2vec", "words"]


@pytest.fixture(scope="module")
def demo(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with redirect_stdout(StringIO()) as printed:
        run_demo(str(folder / "model"), str(folder / "inputs"))
    corpus = folder / "inputs" / "wikipedia.jsonl"
    texts = {record["id"]: record["text"] for record in map(json.loads, corpus.read_text().splitlines())}
    return SimpleNamespace(printed=printed.getvalue(), model=folder / "model", corpus=corpus, texts=texts)


def variant(model, out, tables=None, stages=None, **replaced):
    """The model with only some of its tables and stages, and with some tables replaced."""
    manifest = ModelFolder(Location.of(model)).manifest
    folders = {
        name: Location.of(model / name).children() for name in manifest.files if name in (tables or manifest.files)
    }
    for name, table in replaced.items():
        (out.parent / name).mkdir()
        pq.write_table(table, out.parent / name / "part-00000.parquet", write_page_checksum=True)
        folders[name] = Location.of(out.parent / name).children()
    sources = [source for source, table in (("network", "profiles"), ("topics", "topics")) if table in folders]
    kept = {name: summary for name, summary in manifest.stages.items() if name in (stages or manifest.stages)}
    publish.claim(Location.of(out))
    publish.assemble(Location.of(out), folders, manifest.model_copy(update={"sources": sources, "stages": kept}), {})
    publish.swap_in(Location.of(out))
    return out


def test_the_demos_answers_are_right(demo):
    likeliest = re.findall(r"by probability\n +[\d.]+ +\S+ +(?:like: )?(the \w+)", demo.printed)
    assert likeliest == ["the NASA", "the NASA", "the Greek", "the Greek"]
    assert re.findall(r"^  (\w+) +(\S+) +[01]\.\d\d$", demo.printed, re.MULTILINE) == [
        ("Apollo", "myth.apollo"),
        ("Zeus", "myth.zeus"),
        ("oracle", "myth.oracle"),
        ("Apollo", "space.apollo"),
        ("astronauts", "space.astronaut"),
        ("Moon", "space.moon"),
        ("court", "(refused)"),
    ]


def test_function_words_and_numbers_have_one_induced_sense(demo):
    senses = pq.read_table(demo.model / "senses").to_pandas().query("source == 'topics'")["lemma"].value_counts()
    assert set(senses[senses.index.isin(FUNCTION_WORDS) | senses.index.str.isdigit()]) == {1}
    assert senses["apollo"] > 1


def test_the_page_counts_what_link_gives_and_sums_it_up_the_tree(demo, report):
    model = SenseModel.load(demo.model)
    counts = Counter(link.concept_id for text in demo.texts.values() for link in model.link(text))
    page = report(demo.model, "--corpus", demo.corpus, at="concept/space")
    below = sum(count for concept, count in counts.items() if concept.startswith("space"))
    assert 0 < counts["space"] < below
    assert page.locator(".figures b").all_inner_texts()[:2] == [f"{counts['space']:,}", f"{below:,}"]

    page.get_by_role("button", name="Below law").click()
    page.locator(".tree").get_by_role("link", name="court").click()
    expect(page.locator("section", has_text="Sure uses")).to_contain_text("in Appellate")
    expect(page.locator("section", has_text="Refused (")).to_contain_text("in Andre Agassi")
    expect(page.locator("section", has_text="Share in each topic").locator("li").first).to_contain_text("appe")
    search(page, "cosmonauts")
    expect(page.locator("main")).to_contain_text("a member of the crew of a spacecraft")
    page.goto(page.url.partition("#")[0] + "#/word/apollo/apollo%23t2")
    expect(page.locator(".marked mark").first).to_have_text("Apollo")
    assert {"concept", "word", "topic", "fix", "correct"} <= views_of(page)


def test_saved_examples_can_be_built_with_and_scored(demo, report, cli, tmp_path):
    page = report(demo.model, "--corpus", demo.corpus, at="correct")
    for question in page.locator("fieldset").all()[:5]:
        question.locator("input").first.check()
    examples = saved_examples(page, tmp_path)
    inputs = "--corpus", demo.corpus, "--network", demo.corpus.parent / "taxonomy.csv"
    assert cli("check", *inputs, "--examples", examples)[0] == 0

    with open(examples, encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines))
    labelled = [
        {"document": row["id"], "digest": digest(demo.texts[row["id"]]), "sense": -1, "listed": True}
        | {side: int(row[side]) for side in ("start", "end")}
        for row in rows[:2]
    ]
    table = pa.Table.from_pylist(labelled, TABLES["examples"]).sort_by("digest")
    page.goto("about:blank")
    report(variant(demo.model, tmp_path / "taught", examples=table), "--corpus", demo.corpus, "--data", examples)
    expect(page.locator("main")).to_contain_text(re.compile("No fair test: 2 of these.*your 5 labelled mentions"))
    views_of(page)


@pytest.mark.parametrize("with_corpus", [False, True])
@pytest.mark.parametrize(
    ("source", "tables", "stages", "views"),
    [
        ("network", OF_NETWORK, NETWORK_STAGES, {"concept"}),
        ("network", OF_NETWORK + LEARNT, [*NETWORK_STAGES, *CORPUS_STAGES, "sample", "uses", "learn"], {"concept"}),
        ("topics", OF_TOPICS, [*CORPUS_STAGES, "topics", "gmm"], {"topic"}),
    ],
    ids=["network and vectors", "no topics", "topics alone"],
)
def test_each_kind_of_model(demo, report, tmp_path, source, tables, stages, views, with_corpus):
    senses = pq.read_table(demo.model / "senses").filter(pc.field("source") == source)
    model = variant(demo.model, tmp_path / "model", ["words", *tables], stages, senses=senses)
    page = report(model, *(["--corpus", demo.corpus] if with_corpus else []))
    assert views_of(page) & {"concept", "topic", "word"} == views | {"word"}


def test_a_large_network_is_cut_to_its_most_used_concepts(demo, report, monkeypatch):
    monkeypatch.setattr(concepts, "HELD_WHOLE", 10)
    monkeypatch.setattr(concepts, "MOST_USED", 1)
    monkeypatch.setattr(findings, "_OF_EACH_LIST", 1)  # the page holds every concept that a list refers to
    page = report(demo.model, at="concepts")
    expect(page.locator("main")).to_contain_text(re.compile(r"\d+ of the \d+ concepts are here"))
    assert "concept" in views_of(page)
