"""What a person said of a row of a review sheet. A row that they did not touch says nothing."""

import re
from collections.abc import Collection, Iterable, Mapping

from senselib.readers.problems import quote, some

SAID = "model_said"  # the column that repeats `concept_id` and `label` as they were written, so that an edit shows

_YES = {"yes", "y", "ok", "okay", "correct", "right", "true", "x", "✓", "✔"}
_NONE = {"none", "nil", "none of these"}
_NO = {"no", "n", "wrong", "incorrect", "false"}
_UNSURE = "?"
_CHOICES = "Write yes, none, or the id or label of the concept that is meant."
# Where `review` left no place for a verdict, a candidate's chance is written (0.93) or (perhaps).
_CHANCE = re.compile(r" \((?:(?P<without_verdict>\d\.\d\d|perhaps)|\d+%|maybe)\) ")

Cells = Mapping[str, str | None]


def said(concept_id: str | None, label: str | None) -> str:
    return f"{concept_id} = {label}" if concept_id else "none"


def has_verdicts(rows: list[Cells]) -> bool:
    """In a sheet that `review` wrote with no place for a verdict, a column of that name is the person's own."""
    if SAID in rows[0] or "verdict" not in rows[0]:
        return SAID in rows[0]
    chances = (_CHANCE.search(row.get("candidates") or "") for row in rows)
    return not any(first and first["without_verdict"] for first in chances)


def judged(cells: Cells) -> Cells | None:
    """The row with the person's answer as its `concept_id`, or None if they gave none."""
    verdict, concept = (cells.get("verdict") or "").strip(), cells["concept_id"]
    word = word_of(verdict)
    if word in _NO:
        raise ValueError(
            f"the verdict {quote(verdict)} does not say what is right. {_CHOICES} "
            "If this is an id, put it in concept_id and write yes. If the column is for your own notes, rename it."
        )
    if word == _UNSURE:
        return None
    if word in _NONE:
        concept = None
    elif verdict and word not in _YES:
        concept = verdict
    elif not (_is_edited(cells) or verdict):
        return None
    return {**cells, "concept_id": concept, "verdict": verdict}


def word_of(cell: str) -> str:
    return " ".join(cell.replace("_", " ").split()).casefold()


def _is_edited(cells: Cells) -> bool:
    """Whether `concept_id` was changed, as far as the sheet can tell. A change of the label alone is refused."""
    if SAID not in cells:
        return False
    concept, label = cells["concept_id"] or "", cells.get("label")
    written = cells[SAID] or said(None, None)  # a row that the person added has none
    if not (written.startswith(f"{concept} =") if concept else written == said(None, None)):
        return True
    if label and word_of(label) != word_of(written.removeprefix(f"{concept} =")):
        raise ValueError(f"the label was changed to {quote(label)}, but not concept_id. Write it under verdict.")
    return False


def look_up(verdicts: Iterable[str], labels: Iterable[tuple[str, str]]) -> tuple[set[str], dict[str, set[str]]]:
    """From pairs of a label and its concept: all the concepts, and those that each verdict is a label of."""
    ids, named = set(), {word_of(verdict): set[str]() for verdict in verdicts}
    for label, concept in labels:
        ids.add(concept)
        if named and (word := word_of(label)) in named:
            named[word].add(concept)
    return ids, named


def verdict_meant(verdict: str, concept: str | None, ids: Collection[str], labels: dict[str, set[str]]) -> str | None:
    """The id that a verdict stands for, where `judged` took it for `concept`. A word goes before a label."""
    if word_of(verdict) in _YES | _NONE:
        if verdict in ids and verdict != concept:
            raise ValueError(
                f"the verdict {quote(verdict)} is also a concept's id. For that concept, put its id in concept_id. "
                "Then write a verdict that is no id, such as yes, ok, none or nil."
            )
        return concept
    if verdict not in ids and not labels[word_of(verdict)]:
        raise ValueError(
            f"the verdict {quote(verdict)} names no concept. {_CHOICES} If the column is for your own notes, rename it."
        )
    return concept_meant(verdict, ids, labels)


def concept_meant(name: str, ids: Collection[str], labels: dict[str, set[str]]) -> str:
    """The id that is `name`, or that of the one concept which has this label."""
    if name in ids:
        return name
    named = sorted(labels[word_of(name)])
    if len(named) > 1:
        raise ValueError(f"{quote(name)} is a label of the concepts {some(named)}. Write the id of one.")
    if not named:
        raise ValueError(f"the taxonomy has no concept {quote(name)}. Give an id or a label.")
    return named[0]
