"""One self-contained page about a model. Python gathers its data, and the scripts in `page` draw it."""

import re
from importlib import resources
from typing import Any

import jinja2

from senselib.errors import InputError
from senselib.link.model import Model
from senselib.report.concepts import Concepts
from senselib.report.findings import Findings
from senselib.report.overview import overview
from senselib.report.request import ReportRequest
from senselib.report.searching import inflected_forms
from senselib.report.topics import topic_rows
from senselib.report.uses import Uses
from senselib.report.words import Words
from senselib.storage import Location
from senselib.store.schema import NETWORK

__all__ = ["ReportRequest", "check_request", "write_report"]

_START = re.compile(r"<!doctype html>.*default-src 'none'.*<title>[^<]* · senselib</title>\s*<style>", re.S)
_SCRIPTS = "data elements corrections verdicts concepts pictures words topics fixing overview search app"


def check_request(model: Model, request: ReportRequest) -> None:
    """Refuse what can be refused before any work is done."""
    out = request.out
    if model.folder.location.contains(out) or out.is_folder() or not out.name.lower().endswith((".html", ".htm")):
        raise InputError(f"--out {out} must be an .html file outside the model's folder.")
    if out.exists() and not _may_replace(out):
        raise InputError(f"--out {out} exists and is not a senselib report. Delete it, or give another name.")
    if unknown := [word for word in request.words if not len(model.rows_of_word(word))]:
        raise InputError(f"--words: the model has no senses for {', '.join(map(repr, unknown))}.")


def write_report(model: Model, request: ReportRequest, scores: dict[str, list] | None = None) -> None:
    """`scores` are those of `evaluate links` on the request's `data`."""
    page = _render(model.folder.location.name, _gather(model, request, scores))
    try:
        request.out.write_bytes(page.encode(errors="replace"))
    except OSError as error:
        raise InputError(
            f"Cannot write --out {request.out} ({error}). Give a file in a folder that can be written."
        ) from error


def _may_replace(file: Location) -> bool:
    """An empty file, or a page that starts as every report has."""
    try:
        with file.open() as source:
            start = source.read(4096)
    except OSError:
        return False
    return not start or bool(_START.match(start.decode(errors="replace")))


def _gather(model: Model, request: ReportRequest, scores: dict[str, list] | None) -> dict[str, Any]:
    corpus, topics, findings = request.open_corpus(model), topic_rows(model), Findings(model)
    concepts = Concepts(model) if NETWORK in model.sources else None
    uses = Uses(model, concepts, corpus) if concepts and corpus else None
    linked_to = [*findings.words, *(word for topic in topics for word in topic["top_words"])]
    words = Words(model, request.words, [*linked_to, *(uses.doubtful_terms if uses else ())])
    if corpus:
        findings.add_sentences(corpus, words.add_examples())

    data: dict[str, Any] = {"topics": topics, "findings": findings.lists, "words": words.pages}
    data |= {"concepts": None, "uses": None}
    names = [page["word"] for page in words.pages]
    if concepts:
        data["uses"] = uses and uses.describe()
        counts = uses.counts if uses else concepts.estimated_counts()
        wanted = [*words.concept_ids, *findings.concept_ids, *(uses.concept_ids if uses else ())]
        data["concepts"] = held = concepts.describe(counts, wanted)
        names += [label for labels in held["terms"] for label in labels]
    return data | {
        "overview": overview(model, request, data, scores),
        "forms": inflected_forms(names, model.space.language),
        "commands": request.commands(model),
    }


def _render(name: str, data: dict[str, Any]) -> str:
    def read(file: str) -> str:
        return (resources.files(__name__) / "page" / file).read_text("utf-8")

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    script = "\n".join(read(f"{script}.js") for script in _SCRIPTS.split())
    template = environment.from_string(read("index.html"))
    return template.render(name=name, style=read("style.css"), script=script, data=data)
