"""One self-contained page about a model."""

from collections.abc import Sequence
from importlib import resources

import jinja2

from senselib.errors import InputError
from senselib.model.parts import Parts
from senselib.report.overview import overview
from senselib.report.words import word_pages
from senselib.storage import Location


def write_report(parts: Parts, out: Location, words: Sequence[str] = ()) -> None:
    if parts.folder.location.contains(out) or out.is_folder() or not out.name.lower().endswith((".html", ".htm")):
        raise InputError(f"--out {out} must be an .html file outside the model's folder.")
    if unknown := [word for word in words if not len(parts.rows_of_word(word))]:
        raise InputError(f"--words: the model has no senses for {', '.join(map(repr, unknown))}.")
    facts = overview(parts)
    found = [row["word"] for row in facts["shifting_words"]] + [row["lemma"] for row in facts["missing_senses"] or ()]
    files = {name: (resources.files(__name__) / f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")}
    template = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined).from_string(
        files["html"]
    )
    page = template.render(facts, css=files["css"], js=files["js"], words=word_pages(parts, words, found))
    out.write_bytes(page.encode())
