"""The command that compares two models."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from senselib.cli import options as o
from senselib.cli.printing import print_json, table
from senselib.cli.showing import opened_corpus
from senselib.readers import ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa

    from senselib.link.model import Model

_ROWS, _WIDTH = 20, 60


@o.shared(reading=o.corpus_reading)
def diff(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier model's folder or URI.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later one's.")],
    corpus: o.Corpus = None,
    as_json: o.Json = False,
    *,
    reading: ReadOptions,
) -> None:
    """Show what changed between two models and, given a corpus, which links change."""
    from senselib.curate.comparing import compare
    from senselib.link.model import Model

    before, after = Model.open(old), Model.open(new)
    result = compare(before, after, _documents(before, after, corpus, reading) if corpus else None)
    if as_json:
        print_json(result)
    else:
        print("\n".join(_describe(result)))


def _documents(old: "Model", new: "Model", places: list[str], reading: ReadOptions) -> "Iterator[pa.RecordBatch]":
    import pyarrow.compute as pc

    corpus = opened_corpus(new if new.manifest.topic_column else old, places, reading)
    return (batch.filter(pc.invert(batch["skipped"])) for piece in corpus.pieces() for batch in piece.read())


def _describe(result: dict[str, Any]) -> Iterator[str]:
    space = "The vectors share a space." if result["same_space"] else "The vectors are in different spaces."
    yield f"From {result['old']} to {result['new']}. {space}"
    yield f"Inputs that changed: {', '.join(result['inputs']) or 'none'}"
    for name in ("settings", "concepts", "topics"):
        if (rows := result[name]) is not None:
            yield from _section(f"Changes to {name}: {len(rows):,}", rows)

    words = result["words"]
    title = "Words: {kept:,} kept, {added:,} added, {removed:,} removed".format_map(words)
    if words["median_cosine"] is not None:
        title += f". The common ones have a median cosine of {words['median_cosine']} with their old vectors"
    yield from _section(title, words["most_moved"])

    if senses := result["induced_senses"]:
        if senses["counts"]:
            counted = ", ".join(f"{count:,} {change}" for change, count in senses["counts"].items())
        else:
            counted = "{old:,} before, {new:,} now. NEW was not built with --previous OLD, so they are not matched"
        rows = [row | {"cosine": row["cosine"] and round(row["cosine"], 3)} for row in senses["changes"] or ()]
        yield from _section(f"Induced senses: {counted.format_map(senses)}", rows)

    if links := result["links"]:
        title = (
            "Links in {documents:,} documents: {old:,} before, {new:,} now; {added:,} added, {removed:,} removed, "
            "{changed:,} to another concept.\nOf the {away_from_edits:,} away from any edit, changes: "
            "{changed_away_from_edits:,}"
        )
        rows = [
            {name: row[name] for name in ("links", "token", "old", "old_label", "new", "new_label")}
            | {"example": row["example"]["context"]}
            for row in links["changes"]
        ]
        yield from _section(title.format_map(links), rows)


def _section(title: str, rows: list[dict[str, Any]]) -> Iterator[str]:
    yield f"\n{title}"
    if rows:
        shown = [_brief(row) for row in rows[:_ROWS]]
        yield textwrap.indent(table(shown), "  ")
    if len(rows) > _ROWS:
        yield f"  and {len(rows) - _ROWS:,} more, which --json lists"


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    """Two lists lose what they share, and two texts most of a common beginning."""
    old, new = row.get("old"), row.get("new")
    if isinstance(old, list) and isinstance(new, list):
        return row | {
            "old": [item for item in old if item not in new],
            "new": [item for item in new if item not in old],
        }
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _WIDTH:
        same = next((at for at, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
        start = max(0, same - _WIDTH // 4)
        return row | {"old": _cut(old, start), "new": _cut(new, start)}
    return row | {name: _cut(row[name], 0) for name in ("old", "new") if isinstance(row.get(name), str)}


def _cut(text: str, start: int) -> str:
    return "..." * (start > 0) + text[start : start + _WIDTH] + "..." * (len(text) > start + _WIDTH)


COMMANDS = {diff: "diff model-week-1 model-week-2 --corpus tickets.jsonl"}
