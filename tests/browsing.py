"""Fixtures that open a report in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 360, "height": 700}
# Follows links from the first view, a few of each kind, and gives what is amiss in each view that it reaches.
_CRAWL = """async () => {
  const found = {}, waiting = ["#/"], kinds = {};
  for (const hash of waiting) {
    if (location.hash !== hash) {
      await new Promise((done) => { addEventListener("hashchange", done); location.hash = hash; });
    }
    for (const details of document.querySelectorAll("details")) details.open = true;
    const text = document.body.innerText.replace(/, null|null, /g, "");  // in a list, it is a word of the corpus
    const wrong = text.match(/.*(undefined|NaN|\\bnull\\b|\\[object|No such (concept|topic)).*/);
    found[hash] = wrong?.[0] ?? (document.documentElement.scrollWidth > innerWidth ? "too wide" : null);
    for (const { hash } of document.querySelectorAll("a")) {
      const kind = hash.split("/")[1];
      if (!waiting.includes(hash) && (kinds[kind] = (kinds[kind] ?? 0) + 1) <= 8) waiting.push(hash);
    }
  }
  return found;
}"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)  # for a busy machine
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def report(browser, cli, tmp_path):
    """Writes a model's page and opens it on a phone. The page must give no error, and request nothing."""
    errors, requests, file = [], set(), tmp_path / "report.html"
    page = browser.new_context(viewport=PHONE).new_page()
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))

    def open_report(model, *flags, at=""):
        status, _, error = cli("report", model, "--out", file, *flags)
        assert status == 0, error
        page.goto(f"{file.as_uri()}#/{at}")
        return page

    yield open_report
    page.context.close()
    assert (errors, requests) == ([], {file.as_uri()}), (errors, requests)


def views_of(page):
    """The kinds of view that links lead to, of which none may be broken or wider than the screen."""
    faults = page.evaluate(_CRAWL)
    assert not any(faults.values()), {address: fault for address, fault in faults.items() if fault}
    return {address.split("/")[1] for address in faults}


def search(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")


def saved_examples(page, folder, button="Save examples"):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(folder / "examples.csv")
    return folder / "examples.csv"
