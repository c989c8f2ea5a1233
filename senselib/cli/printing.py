"""Models and senses as text for a terminal."""

import json
import shlex
from typing import TYPE_CHECKING, Any

from senselib.text.printable import printable, short

if TYPE_CHECKING:
    from senselib.store.manifest import Manifest

_TOPICS_SHOWN = 3


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=1, ensure_ascii=False, allow_nan=False))


def build_summary(manifest: "Manifest", out: str) -> str:
    stages = manifest.stages
    words = (stages.get("vectors") or stages["words"])["words"]
    lines = [
        f"Model {manifest.model_id} is at {out}, built in {manifest.seconds:.0f} s.",
        f"  words    {words:,} in {manifest.dimensions} dimensions",
    ]
    if corpus := stages.get("sentences"):
        lines.append(f"  corpus   {corpus['documents']:,} documents, {corpus['tokens']:,} tokens")
    if induced := stages.get("induce") or stages.get("gmm"):
        lines.append(
            f"  topics   {stages['topics']['topics']} topics, {induced['senses']:,} senses of "
            f"{induced['words']:,} words, {induced['ambiguous_words']:,} with several"
        )
    if sweeps := stages.get("sweeps"):
        lemmas, unsettled = (
            stages["lemmas"],
            "" if sweeps["converged"] else "; not settled, so raise network.max_sweeps",
        )
        lines.append(
            f"  network  {lemmas['senses']:,} senses of {lemmas['lemmas']:,} lemmas, "
            f"{lemmas['lemmas_with_vector']:,} with a word vector{unsettled}"
        )
    if warnings := manifest.warnings:
        lines.append(f"  warnings {len(warnings)}, printed above and listed in manifest.json")
    if sweeps:
        steps = {
            "link": "mentions  # a row for each mention",
            "review": "terms.csv --by term  # the terms to check first",
            "report": "report.html  # counts, and sentences to read",
        }
        lines += [
            "Next:",
            *(f"  senselib {name} {shlex.quote(out)} --corpus TEXTS --out {rest}" for name, rest in steps.items()),
        ]
    return "\n".join(lines)


def word_senses(described: dict[str, Any]) -> str:
    context = described["context"]
    lines, source = [described["word"] + (f' in "{context}"' if context is not None else "")], None
    for sense in described["senses"]:
        if sense["source"] != source:
            source = sense["source"]
            lines.append(f"  {source} senses, by {'weight' if context is None else 'probability'}")
        meaning = short(sense["gloss"] or "")
        meaning = f"like: {meaning}" if meaning and sense["topics"] else meaning
        lines.append(f"    {sense.get('probability', sense['weight']):.2f}  {sense['sense_id']}  {meaning}".rstrip())
        if topics := sense["topics"]:
            more = f" and {len(topics) - _TOPICS_SHOWN} more" if len(topics) > _TOPICS_SHOWN else ""
            lines.append(f"          topics: {'; '.join(topics[:_TOPICS_SHOWN])}{more}")
        lines.append(f"          near: {', '.join(sense['neighbours']) or '(no vector)'}")
    return "\n".join(map(printable, lines))


def concept_lines(concept: dict[str, Any]) -> str:
    def counted(uses: int | None) -> str:
        return "" if uses is None else f" ({uses:,})"

    parents = [f"{parent['concept_id']} ({parent['label']})" for parent in concept["parents"]]
    facts = {
        "gloss": concept["gloss"],
        "parents": ", ".join(parents),
        "terms": ", ".join(term["term"] + counted(term["uses"]) for term in concept["terms"]),
        "learnt": ", ".join(concept["learnt_spellings"]),
        "uses": "not counted" if concept["uses"] is None else f"about {concept['uses']:,} in the build's corpus",
    }
    lines = [f"  {name:8} {value}" for name, value in facts.items() if value]
    return "\n".join(map(printable, [f"concept {concept['concept_id']}  {concept['label']}", *lines]))


def table(rows: list[dict[str, Any]]) -> str:
    """Rows as aligned columns under their keys."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [names, *([_cell(row.get(name)) for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else f"{value:g}" if isinstance(value, float) else printable(str(value))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
