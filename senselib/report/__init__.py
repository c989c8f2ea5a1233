"""One self-contained page about a model."""

import re
from collections.abc import Sequence
from importlib import resources

import jinja2

from senselib.errors import InputError
from senselib.model.parts import Parts
from senselib.report.overview import overview
from senselib.report.words import word_pages
from senselib.storage import Location

_START = re.compile(r"<!doctype html>.*default-src 'none'.*<title>[^<]* · senselib</title>\s*<style>", re.S)


def write_report(parts: Parts, out: Location, words: Sequence[str] = ()) -> None:
    try:
        _check_output(parts, out)
        out.write_bytes(_page(parts, words).encode())
    except OSError as error:
        raise InputError(f"Cannot write --out {out} ({error}). Give a file in a folder that can be written.") from error


def _check_output(parts: Parts, out: Location) -> None:
    if parts.folder.location.contains(out) or out.is_folder() or not out.name.lower().endswith((".html", ".htm")):
        raise InputError(f"--out {out} must be an .html file outside the model's folder.")
    if out.exists() and not _may_replace(out):
        raise InputError(f"--out {out} exists and is not a senselib report. Delete it, or give another name.")


def _page(parts: Parts, words: Sequence[str]) -> str:
    if unknown := [word for word in words if not len(parts.rows_of_word(word))]:
        raise InputError(f"--words: the model has no senses for {', '.join(map(repr, unknown))}.")
    facts = overview(parts)
    found = [row["word"] for row in facts["shifting_words"]] + [row["lemma"] for row in facts["missing_senses"] or ()]
    files = {name: (resources.files(__name__) / f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")}
    template = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined).from_string(
        files["html"]
    )
    return template.render(facts, css=files["css"], js=files["js"], words=word_pages(parts, words, found))


def _may_replace(file: Location) -> bool:
    """An empty file, or a page that starts as every report has."""
    with file.open() as source:
        start = source.read(4096)
    return not start or bool(_START.match(start.decode(errors="replace")))
