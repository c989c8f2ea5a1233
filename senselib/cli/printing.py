"""Models and senses as text for a terminal."""

import json
import re
import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from senselib.model.parts import Parts

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NEIGHBOURS = 6
_TOPICS_SHOWN = 3


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=1, ensure_ascii=False, allow_nan=False))


def build_summary(manifest: dict[str, Any], out: str) -> str:
    stages = manifest["stages"]
    words = (stages.get("vectors") or stages["words"])["words"]
    lines = [
        f"Model {manifest['model_id']} is at {out}, built in {manifest['seconds']:.0f} s.",
        f"  words    {words:,} in {manifest['dimensions']} dimensions",
    ]
    if corpus := stages.get("sentences"):
        lines.append(f"  corpus   {corpus['documents']:,} documents, {corpus['tokens']:,} tokens")
    if gmm := stages.get("gmm"):
        lines.append(
            f"  topics   {stages['topics']['topics']} topics, {gmm['senses']:,} senses of {gmm['words']:,} words, "
            f"{gmm['ambiguous_words']:,} with several"
        )
    if sweeps := stages.get("sweeps"):
        lemmas, ending = stages["lemmas"], "settled" if sweeps["converged"] else "NOT settled"
        lines.append(
            f"  network  {lemmas['senses']:,} senses of {lemmas['lemmas']:,} lemmas, "
            f"{lemmas['lemmas_with_vector']:,} with a word vector; {ending} after {len(sweeps['sweeps'])} sweeps"
        )
    if warnings := manifest["warnings"]:
        lines.append(f"  warnings {len(warnings)}, listed in manifest.json")
    return "\n".join(lines)


def describe_word(parts: "Parts", word: str, context: str | None) -> dict[str, Any]:
    """A word's senses with their neighbours; with a context, ranked by their probability in it."""
    rows = parts.rows_of_word(word)
    senses = parts.senses.take(rows).drop_columns("key").to_pylist()
    names = dict(zip(*parts.folder.read("topics", ["topic", "name"]).to_pydict().values(), strict=True))
    for row, sense in zip(rows, senses, strict=True):
        sense["neighbours"] = parts.nearest_words(parts.sense_vectors[row], _NEIGHBOURS, sense["lemma"])
        sense["topics"] = [names[topic] for topic in sense["topics"] or ()]
    if context is not None and senses:
        chances = _chances(parts, word, context)
        for sense in senses:
            sense["probability"] = chances.get(sense["sense_id"], 0.0)
        senses.sort(key=lambda sense: (sense["source"], -sense["probability"]))
    return {"word": word, "context": context, "senses": senses}


def _chances(parts: "Parts", word: str, context: str) -> dict[str, float]:
    from senselib.model.scoring import score

    chances: dict[str, float] = {}
    target = parts.space.find(word, context)
    for source in map(parts.source, parts.folder.sources):
        mentions = source.mentions(target)
        probabilities = score(source, mentions).probabilities.tolist()
        chances |= zip(source.sense_ids.take(mentions.senses).to_pylist(), probabilities, strict=True)
    return chances


def word_senses(described: dict[str, Any]) -> str:
    context = described["context"]
    lines, source = [described["word"] + (f' in "{context}"' if context is not None else "")], None
    for sense in described["senses"]:
        if sense["source"] != source:
            source = sense["source"]
            lines.append(f"  {source} senses, by {'weight' if context is None else 'probability'}")
        meaning = textwrap.shorten(sense["gloss"] or "", 80, placeholder=" ...")
        meaning = f"like: {meaning}" if meaning and sense["topics"] else meaning
        lines.append(f"    {sense.get('probability', sense['weight']):.2f}  {sense['sense_id']}  {meaning}".rstrip())
        if topics := sense["topics"]:
            more = f" and {len(topics) - _TOPICS_SHOWN} more" * (len(topics) > _TOPICS_SHOWN)
            lines.append(f"          topics: {'; '.join(topics[:_TOPICS_SHOWN])}{more}")
        lines.append(f"          near: {', '.join(sense['neighbours']) or '(no vector)'}")
    return "\n".join(map(printable, lines))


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


def printable(text: str) -> str:
    """With control characters spelt out, so that users' text cannot steer the terminal or break a table."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
