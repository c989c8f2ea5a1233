"""What the report says about the model as a whole: what it was built from, and whether anything needs attention."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow.compute as pc

from senselib.link.model import Model
from senselib.plan.inputs import CorpusFiles
from senselib.readers.examples import read_examples
from senselib.report.request import ReportRequest
from senselib.settings import flatten
from senselib.store.manifest import Manifest, without_local_folders
from senselib.store.schema import NETWORK, TOPICS
from senselib.text.sampling import digest

# Round figures, at which a reader should look closer.
_FEW_TOKENS, _FEW_TOKENS_FOR_TOPICS = 200_000, 10_000_000
_MUCH_DOUBT = 0.2
_QUOTED = re.compile(r"""(?<!\w)(['"]).*?(?:\1(?!\w)|\.\.\.)""")  # a long value ends in dots

Data = dict[str, Any]  # the other parts of the page


class Caution(NamedTuple):
    fault: str
    remedy: str
    view: str = ""  # the part of the page that shows it


def overview(model: Model, request: ReportRequest, data: Data, scores: dict[str, list] | None) -> dict[str, Any]:
    manifest = model.manifest
    facts = ("model_id", "format_version", "sources", "built", "seconds", "libraries")
    return {name: getattr(manifest, name) for name in facts} | {
        "inputs": manifest.inputs,
        "warnings": list(_warnings(manifest, request)),
        "figures": list(_figures(model, data)),
        "cautions": [*_about_links(model, data, scores), *_about_vectors(model, data)],
        "scores": scores and scores | _already_taught(model, request),
        "examples": manifest.stages.get("examples", {}).get("examples", 0),
        "corpus": _describe_corpus(model, request) if request.corpus else None,
        "stages": [(name, summary["seconds"]) for name, summary in manifest.stages.items()],
        "sweeps": manifest.stages.get("sweeps"),
        "settings": list(flatten(manifest.settings.model_dump())),
    }


def _warnings(manifest: Manifest, request: ReportRequest) -> Iterator[str]:
    of_network = manifest.stages.get("network", {}).get("warnings", ())
    for text in manifest.warnings:
        # The others may quote a document's id, or the file's name that serves as one.
        yield text if request.corpus or text in of_network else _QUOTED.sub("…", text)


def _figures(model: Model, data: Data) -> Iterator[tuple[str, str]]:
    stages = model.manifest.stages
    if concepts := data["concepts"]:
        yield f"{concepts['total']:,}", f"concepts, with {len(model.lexicon.labels):,} terms"
        if concepts["basis"]:
            yield f"{concepts['used'] / concepts['total']:.0%}", f"of concepts are used ({concepts['basis']})"
        if ambiguous := stages["lemmas"]["ambiguous_lemmas"]:
            yield f"{ambiguous:,}", "terms have several senses"
    if uses := data["uses"]:
        yield f"{uses['links']:,}", f"links in {uses['documents']:,} documents"
        yield f"{uses['refused']:,}", "matches refused"
    if corpus := stages.get("sentences"):
        yield f"{corpus['tokens']:,}", f"tokens learnt from, in {corpus['documents']:,} documents"
    yield f"{len(model.space.words):,}", f"word vectors of {model.dimensions} dimensions"
    if TOPICS in model.sources:
        senses = pc.value_counts(model.senses.filter(pc.field("source") == TOPICS)["key"]).field("counts")
        yield (
            f"{pc.greater(senses, 1).true_count:,}",
            f"words have several induced senses, in {len(data['topics'])} topics",
        )


def _about_links(model: Model, data: Data, scores: dict[str, list] | None) -> Iterator[Caution]:
    if NETWORK not in model.sources:
        return
    if scores and (accuracy := scores["labelled_spans"][0])["score"] < accuracy["baseline"]:
        yield Caution(
            "On your labelled mentions the model does worse than the finder alone.",
            "Mend the definitions of the concepts in its commonest errors, or give it examples of them.",
        )
    if not model.tables.has("learnt"):
        yield Caution(
            "The model learnt nothing from the uses of its terms, so it tells their meanings apart poorly.",
            "Build it with --corpus and the default settings.",
        )
    concepts = data["concepts"]
    if 2 * concepts["glossed"] < concepts["total"]:
        yield Caution(
            f"{concepts['total'] - concepts['glossed']:,} of {concepts['total']:,} concepts have no definition.",
            "Senses are told apart, and matches refused, mostly by definitions. Add them, for ambiguous terms first.",
            "concepts",
        )
    if uses := data["uses"]:
        matches = uses["links"] + uses["refused"]
        if not matches:
            yield Caution("No term occurs in the corpus.", "Check --text-column, and the language of the terms.")
        elif uses["doubtful"] > _MUCH_DOUBT * matches:
            yield Caution(
                f"{uses['doubtful'] / matches:.0%} of the answers are doubtful.",
                "Correct some on this page, and build again with them as --examples.",
                "correct",
            )


def _about_vectors(model: Model, data: Data) -> Iterator[Caution]:
    stages = model.manifest.stages
    few = _FEW_TOKENS_FOR_TOPICS if TOPICS in model.sources else _FEW_TOKENS
    if "word2vec" in stages and stages["sentences"]["tokens"] < few:
        rough = "induced senses and the vectors" if TOPICS in model.sources else "the vectors"
        yield Caution(
            f"The corpus is small, so {rough} of all but common words are rough.", "Add text of the same kind."
        )
    if (lemmas := stages.get("lemmas")) and 2 * lemmas["ambiguous_lemmas_with_vector"] < lemmas["ambiguous_lemmas"]:
        yield Caution(
            "Most terms with several senses have no word vector, so only definitions and relatives tell them apart.",
            "If those terms matter to you, add text that uses them.",
        )
    for topic in data["topics"]:
        if topic["fault"]:
            fewer = "merge it with another" if model.manifest.topic_column else "lower topics.count"
            yield Caution(
                f"The topic “{topic['name']}” {topic['fault']}.",
                f"Distrust senses that rest on it. Add text, or {fewer}.",
                f"topic/{topic['topic']}",
            )


def _already_taught(model: Model, request: ReportRequest) -> dict[str, int]:
    """How many mentions were scored, and how many of them are examples that the model was built with."""
    assert request.data
    taught = model.tables.read("examples", ["document", "digest", "start", "end"]).to_pylist()
    places = {(row[name], row["start"], row["end"]) for row in taught for name in ("document", "digest")}
    scored = read_examples(request.data, request.reading).table.to_pylist()
    known = sum((row["id"] or digest(row["text"]), row["start"], row["end"]) in places for row in scored)
    return {"mentions": len(scored), "taught": known}


def _describe_corpus(model: Model, request: ReportRequest) -> dict[str, Any]:
    """If it is the build's, the next build will know the ids of its documents."""
    given = without_local_folders(CorpusFiles(request.corpus, request.reading).describe(), map(str, request.corpus))
    built = model.manifest.inputs.get("corpus", {})
    is_the_builds = any(given[name] == built.get(name) for name in ("fingerprint", "names"))
    return {"fingerprint": given["fingerprint"], "is_the_builds": is_the_builds}
