import json
import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect, sync_playwright

from senselib.text.tokens import key_of

NASTY = """</script><img src=x onerror="document.title='hit'"> 'a' & "b" <!--"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, cli, tmp_path):
    errors, requests = [], []

    def open_report(model, *flags):
        assert cli("report", model, "--out", tmp_path / "r.html", *flags)[0] == 0
        page = browser.new_page(viewport={"width": 375, "height": 700})
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        return page

    yield open_report
    assert (errors, len(requests)) == ([], 1)


def edited(stored, folder, change_senses, without=()):
    model = shutil.copytree(stored, folder)
    manifest = json.loads((model / "manifest.json").read_text())
    for file in (model / "senses").iterdir():
        pq.write_table(change_senses(pq.read_table(file)), file)
        manifest["files"]["senses"][file.name] = file.stat().st_size
    for part in ("files", "stages"):
        manifest[part] = {name: value for name, value in manifest[part].items() if name not in without}
    manifest["sources"] = sorted(set(pq.read_table(model / "senses")["source"].to_pylist()))
    (model / "manifest.json").write_text(json.dumps(manifest))
    return model


def test_search_and_pick_a_word_on_a_phone(report, stored):
    page = report(stored)
    page.fill("#search", "ROC")
    page.click("#matches button:text-is('rock')")
    expect(page.locator("#word")).to_contain_text("song played by a band")
    assert (page.locator("#word svg").count(), page.locator(".heat tr").count()) == (3, 3)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.fill("#search", "zzz")
    expect(page.locator("#matches")).to_contain_text("--words")


def test_users_text_stays_text(report, stored, tmp_path):
    def spoil(senses):
        chosen = pc.equal(senses["lemma"], "bank")
        for name, value in {"lemma": NASTY, "written": NASTY, "gloss": NASTY, "key": key_of(NASTY)}.items():
            senses = senses.set_column(
                senses.schema.get_field_index(name), name, pc.if_else(chosen, pa.scalar(value), senses[name])
            )
        return senses

    page = report(edited(stored, tmp_path / "<b>model", spoil))
    page.fill("#search", "</script>")
    page.press("#search", "Enter")
    expect(page.locator("#word > h3")).to_have_text(NASTY)
    expect(page.locator(".sense").first).to_contain_text(NASTY)
    assert (page.title(), page.locator("img").count()) == ("<b>model · senselib", 0)


@pytest.mark.parametrize(
    ("source", "without", "pictures"),
    [
        ("network", ["topics", "topic_vectors", "topic_mixes", "topic_model", "alignments", "sentences", "gmm"], 1),
        ("topics", ["profiles", "edges", "keys", "topic_mixes", "lemmas", "sweeps"], 2),
    ],
)
def test_either_method_alone(report, stored, tmp_path, source, without, pictures):
    model = edited(stored, tmp_path / "model", lambda senses: senses.filter(pc.field("source") == source), without)
    assert report(model, "--words", "rock,jazz").locator("#word svg").count() == pictures


def test_a_report_replaces_only_a_report(cli, stored, tmp_path):
    page = tmp_path / "index.html"
    assert [cli("report", stored, "--out", page)[0] for _ in range(2)] == [0, 0]
    page.write_text("<!doctype html><title>Why we use senselib</title>")
    assert [cli("report", stored, "--out", out)[0] for out in (page, page / "a.html")] == [2, 2]
    assert page.read_text() == "<!doctype html><title>Why we use senselib</title>"
