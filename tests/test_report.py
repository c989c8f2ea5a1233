"""The report in Chromium, on the stored model of format 1. tests/pipeline/test_demo.py has today's models."""

import csv
import json
import re
import shlex
import shutil
import subprocess

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from senselib import SenseModel
from senselib.curate.discovery import discover, examples_of
from senselib.link.model import Model
from senselib.readers import ReadOptions
from senselib.readers.examples import check_examples, read_examples
from senselib.report import pictures
from senselib.storage import Location
from senselib.store.checksums import checksums_of
from senselib.store.folder import read_manifest
from senselib.text.tokens import key_of
from tests import browsing
from tests.browsing import saved_examples, search, views_of

browser, report = browsing.browser, browsing.report

NASTY = """</script><img src=x onerror="document.title='hit'"> 'a' & "b" $(touch hit) <!--"""
DOCUMENTS = {
    "=1+1": "🎸𝄞 The jazz band played a rock song on the guitar.",
    "007": f"=cmd|' /C calc'!A0 a rock of granite,\r\n\"from\" a quarry {NASTY}",
    "__proto__": "The bank gave a loan.",
}
# The least ratio of contrast between any text and what lies behind it.
CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
    const value = channels(colour)[at] / 255;
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  }, 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return channels(colour)[3] === 0 ? behind(node.parentElement) : colour;
  };
  const worded = [...document.querySelectorAll("header *, main *")].filter((node) => node.innerText);
  return Math.min(...worded.map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture
def corpus(tmp_path):
    file = tmp_path / "my corpus.jsonl"
    file.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in DOCUMENTS.items()))
    return file


def edited(stored, folder, **changes):
    """A copy of the stored model, with a function applied to each of some tables."""
    model = shutil.copytree(stored, folder)
    manifest = read_manifest(Location.of(model))
    for table, change in changes.items():
        for file in (model / table).iterdir():
            pq.write_table(change(pq.read_table(file)), file)
            manifest.files[table][file.name] = file.stat().st_size
            manifest.checksums[f"{table}/{file.name}"] = checksums_of(Location.of(file))
    (model / "manifest.json").write_text(json.dumps(manifest.sealed()))
    return model


def setting(where, **values):
    def change(table):
        chosen = pc.equal(table[where[0]], where[1])
        for name in values.keys() & table.column_names:
            column = pc.if_else(chosen, pa.scalar(values[name], table[name].type), table[name])
            table = table.set_column(table.schema.get_field_index(name), name, column)
        return table

    return change


def test_every_view_of_a_format_1_model_and_no_text_unasked(report, stored, corpus, tmp_path):
    everything = {"", "concepts", "concept", "fix", "correct", "words", "word", "topics", "topic", "build"}
    page = report(stored)
    assert views_of(page) == everything
    assert "played a" not in (tmp_path / "report.html").read_text()
    page.goto("about:blank")
    assert views_of(report(stored, "--corpus", corpus)) == everything
    assert "The jazz band played a" in (tmp_path / "report.html").read_text()


def test_search_addresses_and_focus(report, stored):
    page = report(stored)
    title = page.locator("h1")
    for query, word in (("Rocks", "rock"), ("ice-creams", "ice cream"), ("quarries", "quarry")):
        search(page, query)
        expect(title).to_have_text(re.compile(f"^{word}$", re.I))
        expect(title).to_be_focused()
    page.go_back()
    page.go_back()
    page.reload()
    expect(title).to_have_text("rock")

    search(page, "roc")
    expect(title).to_have_text("Search: roc")
    expect(page.get_by_role("status")).to_contain_text("Not on this page")
    expect(page.locator("#search")).to_be_focused()
    page.locator(".chips").get_by_role("link", name="rock", exact=True).click()
    expect(page.locator("main")).to_contain_text("song played by a band")
    assert page.locator("svg").count() == 3
    for address in ("word/constructor", "concept/__proto__", "topic/99", "word/%E0%A4", "nothing"):
        page.evaluate("address => { location.hash = '#/' + address }", address)
        expect(title).to_be_focused()


def test_the_offered_command_adds_the_word(report, stored, corpus, cli, tmp_path, monkeypatch):
    model = shutil.copytree(stored, tmp_path / "-work" / "models" / "model")
    monkeypatch.chdir(tmp_path / "-work")
    page = report(model, "--corpus", corpus, "--skip-malformed", "--words", "plain1x1")
    absent = page.evaluate("words => words.find((word) => !isOnPage(word))", [f"plain{n}x2" for n in range(12)])
    search(page, absent)
    command = shlex.split(page.locator("pre").first.inner_text())
    assert cli(*command[1:])[0] == 0
    page.reload()
    for word in ("plain1x1", absent):
        search(page, word)
        expect(page.locator("main")).to_contain_text("Senses induced from the corpus")
    assert page.evaluate("uses.documents") == len(DOCUMENTS)


def test_each_topic_shows_its_leading_sense_and_one_meaning_has_one_colour(report, stored):
    page = report(stored, at="word/rock")
    marks = [sense.sense_id for sense in SenseModel.load(stored).senses("rock")]
    mixes = pq.read_table(stored / "topic_mixes").to_pandas().query("sense_id in @marks")
    names = dict(zip(*pq.read_table(stored / "topics", columns=["topic", "name"]).to_pydict().values(), strict=True))
    leading = mixes.sort_values("weight").groupby("topic").last()
    assert leading["sense_id"].nunique() == 2
    for topic, sense in leading.iterrows():
        bar = page.locator(".mix li", has_text=names[topic]).locator(".stack > span").first
        expect(bar).to_have_text(f"{marks.index(sense['sense_id']) + 1} · {sense['weight']:.0%}")

    def colours(gloss):
        return {row.get_attribute("style") for row in page.locator(".sense", has_text=gloss).all()}

    assert page.locator(".sense", has_text="song played by a band").count() == 2
    assert len(colours("song played by a band")) == len(colours("hard mineral")) == 1
    assert colours("song played by a band") != colours("hard mineral")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_can_be_read(report, stored, scheme):
    page = report(stored)
    page.emulate_media(color_scheme=scheme)
    assert page.evaluate(CONTRAST) >= 4.5
    search(page, "rock")
    expect(page.locator(".stack").first).to_be_visible()
    assert page.evaluate(CONTRAST) >= 4.5
    assert (page.evaluate("getComputedStyle(document.body).color") == "rgb(228, 232, 238)") == (scheme == "dark")


def test_a_topic_with_hardly_any_text_is_flagged(report, stored, tmp_path):
    page = report(edited(stored, tmp_path / "model", topics=setting(("topic", 2), tokens=100)))
    page.locator(".warn li", has_text="has very little text").get_by_role("link").click()
    expect(page).to_have_url(re.compile("#/topic/2$"))


def test_users_text_stays_text(report, stored, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spoil = setting(("lemma", "café"), lemma=NASTY, written=NASTY, gloss=NASTY, key=key_of(NASTY))
    model = edited(
        stored, tmp_path / "<b>model", senses=spoil, profiles=spoil, topics=setting(("topic", 0), name=NASTY)
    )
    page = report(model, "--corpus", corpus)
    views_of(page)
    search(page, NASTY)
    expect(page.locator("h1")).to_have_text(NASTY)
    expect(page.locator(".sense").first).to_contain_text(NASTY)
    assert (page.title(), page.locator("img").count()) == (f"{NASTY} · <b>model · senselib", 0)

    search(page, f"{NASTY}!")
    command = page.locator("pre").last.inner_text().replace("senselib", r"printf '%s\n'", 1)
    printed = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["show", "./<b>model", "--", f"{NASTY}!"]


def question(page, words, token):
    return page.locator(".rows > li", has_text=words).filter(has=page.locator("mark", has_text=token))


def answer(page, words, token, concept):
    question(page, words, token).locator(f"input[value='{concept}']").check()


def sheet(file, *columns):
    with open(file, encoding="utf-8-sig", newline="") as lines:
        return sorted(tuple(row[name] for name in columns) for row in csv.DictReader(lines))


@pytest.mark.parametrize("as_text", [False, True])
def test_corrections_are_saved_as_examples(report, stored, corpus, tmp_path, as_text):
    page = report(stored, "--corpus", corpus, at="correct")
    answers = [("played a", "rock", "stone"), ("calc", "rock", ""), ("gave a", "bank", "slope")]
    question(page, "played a", "jazz").locator("input").first.check()
    question(page, "played a", "jazz").get_by_role("button", name="Take back").click()
    for given in answers:
        answer(page, *given)
    expect(page.get_by_role("checkbox")).to_be_checked()  # the model was built on another corpus
    page.get_by_role("checkbox").set_checked(as_text)
    page.reload()
    expect(page.get_by_role("checkbox")).to_be_checked(checked=as_text)

    file = saved_examples(page, tmp_path)
    examples = read_examples(Location.of(file), ReadOptions())
    check_examples(examples, {} if as_text else DOCUMENTS, {"stone", "slope"})
    rows = examples.table.to_pylist()
    found = {((row["text"] or DOCUMENTS[row["id"]])[row["start"] : row["end"]], row["concept_id"]) for row in rows}
    assert (len(rows), found) == (3, {("rock", "stone"), ("rock", None), ("bank", "slope")})
    with open(file, encoding="utf-8-sig", newline="") as lines:
        assert [cell for row in csv.reader(lines) for cell in row if cell.startswith(("=", "007"))] == []


def test_verdicts_on_terms_are_saved_as_rules(report, stored, corpus, tmp_path):
    page = report(stored, "--corpus", corpus, at="fix/doubtful_terms")
    rock, bank, jazz = (page.get_by_role("group", name=f"Your verdict on {term}") for term in ("rock", "bank", "jazz"))
    rock.get_by_label("Block").check()
    jazz.get_by_label("Keep").check()
    bank.get_by_text("Another concept", exact=True).click()
    bank.get_by_role("textbox").fill("granite")
    bank.get_by_role("textbox").blur()
    page.reload()
    expect(rock.get_by_label("Block")).to_be_checked()
    taught = SenseModel.load(stored).teach(rules=saved_examples(page, tmp_path, "Save rules"))
    found = [(link.concept_id, link.probability) for link in taught.link("rock, jazz and a bank")]
    assert found == [("jazz", 1), ("granite", 1)]


def test_labels_stand_beside_ids_as_text(report, stored, corpus, tmp_path):
    page = report(stored, "--corpus", corpus, at="correct")
    page.evaluate("conceptsById.get('slope').label = '=bank'")
    answer(page, "gave a", "bank", "slope")
    answer(page, "calc", "rock", "")
    assert sheet(saved_examples(page, tmp_path), "concept_id", "label") == [("", "(none)"), ("slope", "'=bank")]


def test_two_tabs_share_their_answers(report, stored, corpus, tmp_path):
    first = report(stored, "--corpus", corpus, at="correct")
    second = first.context.new_page()
    second.goto(first.url)
    answer(first, "played a", "rock", "stone")
    answer(first, "calc", "rock", "")
    answer(second, "gave a", "bank", "slope")
    expect(question(first, "gave a", "bank").locator("input[value='slope']")).to_be_checked()
    question(second, "calc", "rock").get_by_role("button", name="Take back").click()
    expect(first.locator("footer")).to_contain_text("2 answers")
    first.reload()
    for page in (first, second):
        assert sheet(saved_examples(page, tmp_path), "token", "concept_id") == [("bank", "slope"), ("rock", "stone")]


def test_answers_outlive_the_report_the_model_and_the_corpus(report, stored, corpus, tmp_path):
    page = report(stored, "--corpus", corpus, at="correct")
    answer(page, "played a", "rock", "stone")
    answer(page, "gave a", "bank", "slope")

    # One document moves to another id, and its id goes to a new text with a mention at the same place.
    documents = {"moved": DOCUMENTS["=1+1"], "__proto__": "The bank was steep and muddy."}
    corpus.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in documents.items()))
    page.goto("about:blank")
    report((stored.with_name("stored") / "format-2"), "--corpus", corpus, at="correct")
    page.get_by_role("checkbox").uncheck()
    assert sheet(saved_examples(page, tmp_path), "id", "concept_id") == [("moved", "stone")]
    earlier = saved_examples(page, tmp_path, "Save 1 earlier answer")
    assert sheet(earlier, "id", "start", "end", "concept_id") == [("__proto__", "4", "8", "slope")]

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Forget my answers").click()
    page.reload()
    expect(page.locator("footer")).to_be_hidden()


def test_answers_that_an_earlier_release_kept_come_back(report, stored, corpus, tmp_path):
    page = report(stored, "--corpus", corpus, at="correct")
    name = page.evaluate("`senselib ${overview.model_id} ${overview.corpus.fingerprint}`")
    page.evaluate("item => localStorage.setItem(...item)", [name, json.dumps([['["__proto__",4]', "slope"]])])
    page.reload()
    assert sheet(saved_examples(page, tmp_path), "token", "concept_id") == [("bank", "slope")]
    question(page, "gave a", "bank").get_by_role("button", name="Take back").click()
    page.reload()
    expect(page.locator("footer")).to_be_hidden()


def test_answers_are_saved_by_a_browser_that_keeps_nothing(report, stored, corpus, tmp_path):
    page = report(stored, "--corpus", corpus, at="correct")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    answer(page, "gave a", "bank", "slope")
    assert sheet(saved_examples(page, tmp_path), "token", "concept_id") == [("bank", "slope")]


def test_two_answers_for_one_sentence_are_both_saved(report, stored, tmp_path):
    twice = "We all know that the bank gave them a loan."
    (tmp_path / "two.txt").write_text(f"{twice} It was large.\n{twice} It was small.\n")
    page = report(stored, "--corpus", tmp_path / "two.txt", at="correct")
    for number, concept in enumerate(["slope", ""]):
        question(page, "gave them", "bank").nth(number).locator(f"input[value='{concept}']").check()
    assert sheet(saved_examples(page, tmp_path), "text", "concept_id") == [(twice, ""), (twice, "slope")]


def page_data(file):
    return json.loads(re.search('type="application/json">(.*?)</script>', file.read_text())[1])


def test_a_mention_with_two_concepts_leaves_the_others_to_correct(cli, released, tmp_path):
    corpus, examples, page = tmp_path / "c.csv", tmp_path / "e.csv", tmp_path / "report.html"
    corpus.write_text("id,text\na,the rock is here\nb,a rock and a guitar\nc,granite rock\n")
    examples.write_text("id,start,end,concept_id\na,4,8,rock-music|stone\n")
    SenseModel.load(released / "79b858a/model").teach(examples=examples, corpus=corpus).save(tmp_path / "model")
    assert cli("report", tmp_path / "model", "--corpus", corpus, "--out", page)[0] == 0
    assert "and a guitar" in page.read_text()


@pytest.mark.parametrize("with_corpus", [False, True])
def test_the_ids_of_the_builds_documents_are_not_on_the_page(cli, stored, corpus, tmp_path, with_corpus):
    model, out = (stored.with_name("stored") / "format-2"), tmp_path / "report.html"
    assert any(example["id"] for example in examples_of(discover(Model.open(model), 50)))
    assert cli("report", model, "--out", out, *(["--corpus", corpus] if with_corpus else []))[0] == 0
    data = page_data(out)
    of_senses = [one for word in data["words"] for sense in word["senses"] for one in sense.get("examples", ())]
    assert {name for example in [*examples_of(data["findings"]), *of_senses] for name in example} <= {"quote"}


@pytest.mark.parametrize("working", ["/", "elsewhere"])
def test_no_absolute_path_is_on_the_page(cli, stored, corpus, tmp_path, monkeypatch, working):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / working)
    out, data = tmp_path / "out" / "report.html", tmp_path / "mentions.csv"
    data.write_text("id,start,end,concept_id\n__proto__,4,8,slope\n")
    assert (
        cli("report", (stored.with_name("stored") / "format-2"), "--out", out, "--corpus", corpus, "--data", data)[0]
        == 0
    )
    for folder in (tmp_path, stored.parent, "/tmp/planted"):
        assert str(folder).lstrip("/") not in out.read_text()
    assert page_data(out)["overview"]["inputs"]["corpus"]["names"] == ["corpus.jsonl"]
    assert page_data(out)["commands"]["show"] == "senselib show PATH_TO/format-2"


def test_warnings_lose_their_folders_and_the_names_of_documents(cli, released, tmp_path):
    warnings = {
        "/home/Ann Lee/terms, v2/a.csv: left out 3 obsolete concepts.": "a.csv: left out 3 obsolete concepts.",
        "/home/ann/a.xml, line 7: is like /srv/ann/b.xml.": "a.xml, line 7: is like b.xml.",
        "s3://lake/a.owl: imports 'http://x.org/y'.": "s3://lake/a.owl: imports 'http://x.org/y'.",
        """/c/notes: 'Ann 2.txt', "O'Neil.txt" may repeat a file's text.""": "notes: …, … may repeat a file's text.",
    }
    model = shutil.copytree(released / "format-1", tmp_path / "model")
    manifest = json.loads((model / "manifest.json").read_text())
    manifest["stages"]["network"]["warnings"] = list(warnings)[:3]
    (model / "manifest.json").write_text(json.dumps(manifest | {"warnings": list(warnings)}))
    assert cli("report", model, "--out", tmp_path / "report.html")[0] == 0
    assert page_data(tmp_path / "report.html")["overview"]["warnings"] == list(warnings.values())


def test_a_corpus_with_no_term(report, stored, tmp_path):
    (tmp_path / "other.txt").write_text("Nothing of note.\n")
    page = report(stored, "--corpus", tmp_path / "other.txt")
    expect(page.locator(".warn")).to_contain_text("No term occurs in the corpus")
    assert "correct" in views_of(page)


def test_the_picture_keeps_the_lemma_a_mix_of_its_senses():
    senses, centroids = np.random.default_rng(0).normal(size=(2, 3, 20))
    weights = np.array([0.6, 0.3, 0.1])
    points = pictures.derivation(weights, senses, centroids, np.arange(3))
    assert np.ptp(points["senses"]) > 100
    np.testing.assert_allclose(weights @ points["senses"], points["lemma"], atol=1)


def test_a_report_replaces_only_a_report(cli, stored, tmp_path):
    page = tmp_path / "index.html"
    page.write_bytes((stored.parent / "stored/report-1.html").read_bytes())
    assert [cli("report", stored, "--out", page)[0] for _ in range(2)] == [0, 0]
    written = page.read_bytes()
    refused = (["--words", "zzz"], ["--corpus", tmp_path / "absent"], ["--data", tmp_path / "absent"])
    assert [cli("report", stored, "--out", page, *flags)[0] for flags in refused] == [2, 2, 2]
    assert page.read_bytes() == written
    page.write_text("<!doctype html><title>Why we use senselib</title>")
    assert [cli("report", stored, "--out", out)[0] for out in (page, page / "a.html")] == [2, 2]
    assert page.read_text() == "<!doctype html><title>Why we use senselib</title>"


def test_back_finds_a_list_as_it_was_left(report, stored):
    page = report(stored, at="concepts")
    page.evaluate("document.querySelector('.more').after(folded('Opened by the reader', link('on', 'words')))")
    page.get_by_text("Opened by the reader").click()
    page.get_by_role("link", name="on", exact=True).click()
    expect(page.locator("h1")).to_have_text("Words")
    page.go_back()
    expect(page.get_by_role("link", name="on", exact=True)).to_be_visible()
    page.get_by_role("link", name="Words", exact=True).click()
    page.locator("nav").get_by_role("link", name="Concepts").click()
    expect(page.locator("h1")).to_have_text("Concepts")
    expect(page.get_by_text("Opened by the reader")).to_have_count(0)


def test_search_finds_what_the_corpus_writes_and_the_end_of_an_id(report, tmp_path):
    (taxonomy := tmp_path / "taxonomy.csv").write_text("id,term\nU:0002113,embryo\nU:0000001,kidney\n")
    (corpus := tmp_path / "corpus.txt").write_text("Embryonic growth was slow.\n")
    SenseModel.from_network(taxonomy).save(tmp_path / "model")
    for query in ("embryonic", "0002113"):
        search(page := report(tmp_path / "model", "--corpus", corpus), query)
        expect(page.locator("h1")).to_have_text("embryo")


def test_a_word_that_is_not_on_the_page_is_no_link(report, stored):
    page = report(stored)
    assert page.evaluate("['rock', 'unheard'].map((word) => wordLink(word).tagName)") == ["A", "SPAN"]


def test_a_list_that_is_cut_says_so_and_its_command_runs(report, stored, corpus, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("senselib.report.uses._DOUBTFUL_TERMS", 1)
    monkeypatch.setattr("senselib.report.findings._OF_EACH_LIST", 1)
    monkeypatch.chdir(tmp_path)
    page = report(shutil.copytree(stored, tmp_path / "model"), "--corpus", corpus, at="fix")
    expect(page.locator("main")).to_contain_text(re.compile(r"Doubtful terms \(the first 1 of \d+\)"))
    commands = {tuple(shlex.split(text)[1:]) for text in page.locator("pre").all_inner_texts()}
    assert {command[0]: cli(*command)[0] for command in commands} == {"review": 0, "discover": 0}


def test_a_mention_is_corrected_to_a_concept_that_is_no_candidate(report, stored, corpus, tmp_path):
    page = report(stored, "--corpus", corpus, at="correct")
    page.get_by_label("Another concept").first.fill("oven")
    page.locator("[value=oven]").check()
    page.reload()
    expect(page.locator("[value=oven]")).to_be_checked()
    examples = read_examples(Location.of(saved_examples(page, tmp_path)), ReadOptions())
    assert examples.table["concept_id"].to_pylist() == ["oven"]
