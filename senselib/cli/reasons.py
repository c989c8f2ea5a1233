"""An explanation as text for a terminal."""

import textwrap
from collections.abc import Iterator
from typing import Any

from senselib.cli.printing import table
from senselib.text.printable import printable, short

_CANDIDATES, _WORDS = 5, 6
_SIDE = 200  # characters of context
_LEAST_TERM = 0.005

# A feature that is not here is printed by its name alone.
_FEATURES = {
    "prior": "how common the sense was thought to be",
    "share": "how much commoner the corpus shows it to be",
    "rare": "the corpus shows the sense to be rare",
    "preferred": "this is the concept's preferred label",
    "near": "the nearest words, against the sense's profile",
    "illustrations": "the nearest words, against the lexicon's own sentences",
    "wide": "the wider context, against the sense's profile",
    "uses": "the context, against the sense's other uses",
    "document": "the term's other mentions in this document",
    "topic": "the document's value of the topic column",
    "examples": "what the examples taught",
    "recased": "the case differs from the label's",
    "inflected": "the form differs from the label's",
    "reworded": "the label in another order, or with another numeral or article",
    "substituted": "the label with a word that the taxonomy uses alike",
    "narrow": "a narrow synonym",
    "related": "a related synonym",
    "counted": "the overlap is known",
    "name_in_lower_case": "a name, written in lower case",
    "common_word_capitalised": "a common word, written with a capital",
    "verb_cue": "the word before suggests a verb, or a noun",
    "encoded_gloss": "the encoder: the mention in its sentence against the gloss",
    "encoded_illustrations": "the encoder: the same against the lexicon's own sentences",
    "encoded_uses": "the encoder: the context against the sense's other uses",
    "encoded_examples": "the encoder: what the examples taught",
    "bias": "the base rate",
    "breadth": "the network lists much of the language",
    "candidates": "a term with many listed meanings seldom lacks one",
    "commonness": "a common word has other meanings",
    "part_of_label": "the term is a mere part of the preferred label",
    "heads": "narrower concepts are named after the term",
    "short_word": "how short the word is",
    "hyphenated": "a hyphen joins it to another word",
    "overlap": "the words around the term's uses, against the concept's own",
    "stray": "uses like this one are more like each other than like a sense",
}


def explanation(shown: dict[str, Any]) -> str:
    """The reasons of `link`, and those of `tag` where it answers otherwise."""
    linked, tagged = shown["link"], shown["tag"]
    if not (first := linked or tagged):
        return f"Neither link nor tag has a row at offset {shown['offset']}: no term is matched there."
    document = f" of document {shown['id']}" if "id" in shown else ""
    lines = [_quoted(first), f"  at {first['start']}-{first['end']}{document}", ""]
    if linked:
        lines += [
            f"link: {linked['concept_id'] or 'none'}, {linked['probability']:.3f}",
            *_reasons(linked, "concept_id"),
        ]
    else:
        lines.append("link: no row")
    if not tagged:
        lines += ["", "tag: no row, since it tags only words with several senses that no example labels as none"]
    else:
        lines += ["", f"tag: {tagged['sense_id']}, {tagged['probability']:.3f}"]
        lines += [] if linked else _reasons(tagged, "sense_id")
    return "\n".join(printable(line).rstrip() for line in lines)


def _quoted(place: dict[str, Any]) -> str:
    return f"{place['before'][-_SIDE:]}[[{' '.join(place['token'].split())}]]{place['after'][:_SIDE]}".strip()


def _reasons(found: dict[str, Any], key: str) -> Iterator[str]:
    candidates, none = found["candidates"], found["none"]
    if long_form := found["long_form"]:
        yield f"  It gets the answer of its long form, at {long_form['start']}: {_quoted(long_form)}"
    by_itself = " By itself the model would say:" if candidates else ""
    if example := found["example"]:
        yield f"  An example decides this: {_origin(example)}.{by_itself}"
    if rule := found["rule"]:
        said = " ".join(filter(None, [rule["action"], rule["term"], rule["concept_id"]]))
        yield f"  A rule decides this: {said} ({rule['place']}).{by_itself}"
    for candidate in candidates[:_CANDIDATES]:
        meaning = ": ".join(filter(None, [candidate["label"], candidate["gloss"]]))
        yield f"  {candidate['probability']:.3f}  {candidate[key]}  {short(meaning)}"
    if rest := candidates[_CANDIDATES:]:
        yield f"  {sum(candidate['probability'] for candidate in rest):.3f}  {len(rest)} more"
    if none:
        yield f"  {none['probability']:.3f}  none of these"

    if len(candidates) > 1:
        winner, runner_up = candidates[:2]
        yield from ("", f"  Log odds of {winner[key]} against the runner-up, {runner_up[key]}")
        yield from _terms({name: value - runner_up["terms"][name] for name, value in winner["terms"].items()})
        yield from _words(found["words"], "choice", winner[key], runner_up[key])
    if none:
        yield from ("", "  Log odds of none against a concept")
        yield from _terms(none["terms"])
        yield from _words(found["words"], "none", "none", "a concept")
    if examples := found["nearest_examples"]:
        yield from ("", "  Nearest examples, by cosine")
        for example in examples:
            where = f"at {example['start']} of " + (
                f"document {example['document']}" if example["document"] else "its text"
            )
            yield f"    {example['cosine']:+.2f}  {example['concept_id'] or 'none'}  {where} ({_origin(example)})"


def _origin(example: dict[str, Any]) -> str:
    return example["place"] or "left out of complete examples"


def _terms(terms: dict[str, float]) -> list[str]:
    counted = [name for name, value in terms.items() if abs(value) >= _LEAST_TERM or name == "prior"]
    rows = [
        {"value": f"{terms[name]:+6.2f}", "name": name, "meaning": _FEATURES.get(name)}
        for name in sorted(counted, key=lambda name: -abs(terms[name]))
    ]
    rows.append({"value": f"{sum(terms.values()):+6.2f}", "name": "in all"})
    return textwrap.indent(table(rows), "   ").splitlines()[1:]


def _words(words: list[dict[str, Any]], effect: str, *sides: str) -> Iterator[str]:
    for side, sign in zip(sides, (1, -1), strict=True):
        ranked = sorted((word for word in words if sign * word[effect] >= _LEAST_TERM), key=lambda w: -sign * w[effect])
        if counted := [f"{word['word']} {abs(word[effect]):.2f}" for word in ranked[:_WORDS]]:
            yield f"    words for {side}: {', '.join(counted)}"
