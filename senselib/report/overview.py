"""What the report says about the model as a whole."""

from typing import Any

from senselib.model.discovery import discover
from senselib.model.parts import Parts
from senselib.model.schema import TOPICS
from senselib.settings import flatten

_FINDINGS = 20
_LOW_COVERAGE = 0.5
_FEW_TOKENS = 10_000_000
_POOR_ALIGNMENT = 0.8  # unrelated unit vectors are at squared distance 2


def overview(parts: Parts) -> dict[str, Any]:
    manifest = parts.folder.manifest
    stages, topics = manifest["stages"], _topics(parts)
    found = (
        discover(parts, _FINDINGS) if TOPICS in parts.folder.sources else {"missing_senses": None, "shifting_words": []}
    )
    return found | {
        "name": parts.folder.location.name,
        "manifest": manifest,
        "figures": _figures(stages, manifest["dimensions"]),
        "warnings": manifest["warnings"] + _cautions(stages, topics),
        "topics": topics,
        "sweeps": stages.get("sweeps"),
        "seconds": {name: facts["seconds"] for name, facts in stages.items()},
        "settings": dict(flatten(manifest["settings"])),
    }


def _topics(parts: Parts) -> list[dict[str, Any]]:
    alignments = parts.folder.read("alignments", ["anchors", "error"]).to_pylist()
    return [
        topic | alignment for topic, alignment in zip(parts.folder.read("topics").to_pylist(), alignments, strict=True)
    ]


def _figures(stages: dict[str, Any], dimensions: int) -> list[tuple[str, str]]:
    figures = [(f"{(stages.get('vectors') or stages['words'])['words']:,}", f"words in {dimensions} dimensions")]
    if corpus := stages.get("sentences"):
        figures.append((f"{corpus['tokens']:,}", f"tokens in {corpus['documents']:,} documents"))
        figures.append((f"{stages['gmm']['ambiguous_words']:,}", f"of {stages['gmm']['words']:,} words split by topic"))
    if lemmas := stages.get("lemmas"):
        figures.append((f"{lemmas['senses']:,}", f"network senses of {lemmas['lemmas']:,} lemmas"))
        figures.append((f"{lemmas['lemmas_with_vector'] / lemmas['lemmas']:.0%}", "of lemmas have a word vector"))
        if ambiguous := lemmas["ambiguous_lemmas"]:
            figures.append(
                (f"{lemmas['ambiguous_lemmas_with_vector'] / ambiguous:.0%}", "of ambiguous lemmas have one")
            )
    return figures


def _cautions(stages: dict[str, Any], topics: list[dict[str, Any]]) -> list[str]:
    cautions = []
    if (corpus := stages.get("sentences")) and corpus["tokens"] < _FEW_TOKENS:
        cautions.append(
            "The corpus is small, so vectors of all but common words are rough. Tens of millions of tokens do better."
        )
    if (lemmas := stages.get("lemmas")) and lemmas["ambiguous_lemmas_with_vector"] < _LOW_COVERAGE * lemmas[
        "ambiguous_lemmas"
    ]:
        cautions.append("Most ambiguous lemmas have no word vector, so their senses rest on their neighbours alone.")
    if poor := [topic["name"] for topic in topics if topic["error"] > _POOR_ALIGNMENT]:
        cautions.append(f"These topics align badly with the global space, usually for want of text: {'; '.join(poor)}.")
    return cautions
