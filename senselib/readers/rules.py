"""Sheets of rules: block, link or keep a term. A sheet from `review --by term` is one, once it has verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.files.columns import find_column, missing_column
from senselib.readers.files.guarding import unguarded
from senselib.readers.files.listing import list_files
from senselib.readers.files.sheets import Sheet
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.readers.verdicts import SAID, concept_meant, judged, look_up
from senselib.storage import Location

BLOCK, LINK, KEEP = _ACTIONS = "block", "link", "keep"
RULES = pa.schema(
    {
        "term": pa.string(),  # null for a rule on a branch
        "action": pa.string(),
        "concept_id": pa.string(),
        "exact": pa.bool_(),
        "place": pa.string(),  # the file and line
    }
)
_ROLES = ("term", "action", "concept_id", "match", "verdict", "label", SAID)
_LAYOUT = "Rules have the columns term, action, concept_id and match."
_LONGEST_TERM = 1_000
_AS_VERDICTS = {KEEP: "yes", BLOCK: "none", "no": "none"}

Rule = dict[str, Any]  # a row of RULES


@dataclass
class RuleSheets:
    files: list[Location]
    warnings: list[str]
    rules: list[Rule]


def read_rules(path: Location, options: ReadOptions) -> RuleSheets:
    warnings: list[str] = []
    files, rules = [file.location for file in list_files(path, warnings)], []
    with Problems() as problems:
        for file in files:
            sheet = Sheet(file, options.for_input("examples"), _ROLES, [["term", "concept_id"], ["action", "verdict"]])
            columns = {role: column for role in _ROLES if (column := find_column(file, sheet.columns, role))}
            if (
                not sheet.found
                or not ("action" in columns or "term" in columns)
                or find_column(file, sheet.columns, "start")
            ):
                raise missing_column(file, "term" if "action" in columns else "action", sheet.columns, _LAYOUT)
            for number, cells in sheet.rows(pad=True, used=[columns.get(role) for role in _ROLES[:5]]):
                try:
                    if isinstance(cells, str):
                        raise ValueError(cells)
                    row = {role: unguarded(cells[sheet.columns.index(name)].strip()) for role, name in columns.items()}
                    if rule := _rule(dict.fromkeys(_ROLES[:4], "") | row, "action" in columns):
                        rules.append(rule | {"place": f"{file}, line {number}"})
                except ValueError as error:
                    problems.add(f"{file}, line {number}: {error}")
            warnings += sheet.warnings
    if not rules:
        warnings.append(f"{path}: no row has an action or a verdict, so it changes nothing.")
    return RuleSheets(files, warnings, rules)


def _rule(cells: Mapping[str, str], has_actions: bool) -> Rule | None:
    term, action, concept = " ".join(cells["term"].split()), cells["action"].casefold(), cells["concept_id"]
    if not has_actions:
        verdict = _AS_VERDICTS.get(cells["verdict"].casefold(), cells["verdict"])
        if not (answered := judged({**cells, "verdict": verdict})):
            return None
        is_kept = answered["concept_id"] == concept != verdict and cells.get(SAID, f"{concept} =").startswith(
            f"{concept} ="
        )
        concept = answered["concept_id"] or ""
        action = KEEP if is_kept else LINK if concept else BLOCK
    if action not in _ACTIONS:
        raise ValueError(f"the action {quote(cells['action'])} is unknown. Write block, link or keep.")
    if cells["match"].casefold() not in ("", "exact"):
        raise ValueError(f"match is {quote(cells['match'])}. Write exact, or leave it empty for any case and form.")
    if not term and (action != BLOCK or not concept):
        raise ValueError(
            f"has no term to {action}. Give one" + (", or a branch's concept_id." if action == BLOCK else ".")
        )
    if action == LINK and not concept:
        raise ValueError(f"does not say what to link {quote(term)} to. Give a concept_id.")
    if len(term) > _LONGEST_TERM:
        raise ValueError(f"the term has {len(term):,} characters, and the limit is {_LONGEST_TERM:,}. Shorten it.")
    concept = "" if action == KEEP else concept
    return {"term": term or None, "action": action, "concept_id": concept or None, "exact": bool(cells["match"])}


def checked_rules(
    given: list[Rule], earlier: pa.Table, labels: Iterable[tuple[str, str]], concepts: pa.Table
) -> tuple[pa.Table, list[str]]:
    """The `earlier` rules that still hold, then the `given` ones with ids in place of labels; and warnings.

    `labels` pairs each label of the taxonomy with its concept. A given rule replaces an earlier contrary one.
    """
    ids, by_label = look_up((rule["concept_id"] for rule in given if rule["concept_id"]), labels)
    with Problems() as problems:
        given = list(_with_ids(given, ids, by_label, problems))
    # Next week's sheet may well have last week's name, but it rules on other terms.
    subjects = set(map(_subject, given))
    edited = {_subject(rule)[0] for rule in earlier.to_pylist() if _subject(rule) in subjects}
    old = [rule for rule in earlier.to_pylist() if _subject(rule)[0] not in edited]
    gone = [rule["concept_id"] for rule in old if rule["concept_id"] and rule["concept_id"] not in ids]
    rules = [rule for rule in old if rule["concept_id"] not in gone]
    rules, count, replaced = rules + given, len(rules), set()
    with Problems() as problems:
        for first, second in _contradictions(rules, concepts):
            if first < count <= second and rules[first]["term"]:
                replaced.add(first)
            else:
                problems.add(f"{rules[second]['place']}: contradicts {rules[first]['place']}. Keep one.")
    # A model is shared, and the folders of its maker are not.
    rules = [rule | {"place": rule["place"].rpartition("/")[2]} for at, rule in enumerate(rules) if at not in replaced]
    warnings = [f"{len(gone):,} earlier rules end with their concepts: {some(set(gone))}."] if gone else []
    return pa.Table.from_pylist(rules, RULES), warnings


def _subject(rule: Rule) -> tuple[str, str]:
    """The name of its file, and what it rules on."""
    return rule["place"].rpartition("/")[2].rpartition(", ")[0], rule["term"] or rule["concept_id"]


def _with_ids(rules: list[Rule], ids: set[str], by_label: dict[str, set[str]], problems: Problems) -> Iterator[Rule]:
    for rule in rules:
        try:
            name = rule["concept_id"]
            yield rule | {"concept_id": concept_meant(name, ids, by_label)} if name else rule
        except ValueError as error:
            problems.add(f"{rule['place']}: {error}")


def _contradictions(rules: list[Rule], concepts: pa.Table) -> Iterator[tuple[int, int]]:
    """An exact rule is an exception to one for any case, and contradicts none."""
    by_term, branches = defaultdict(list), {}
    for at, rule in enumerate(rules):
        if rule["term"]:
            by_term[rule["exact"], rule["term"] if rule["exact"] else rule["term"].casefold()].append(at)
        else:
            branches[rule["concept_id"]] = at
    for numbers in by_term.values():
        distinct = {(rules[at]["action"], rules[at]["concept_id"]): at for at in numbers}
        for (one, first), (other, second) in combinations(distinct.items(), 2):
            if _conflict(one, other) or _conflict(other, one):
                yield min(first, second), max(first, second)
    linked = [(at, rule["concept_id"]) for at, rule in enumerate(rules) if rule["action"] == LINK]
    rows = pc.index_in(pa.array([concept for _, concept in linked], pa.string()), concepts["concept_id"])
    for (at, concept), above in zip(linked, concepts["ancestors"].take(rows).to_pylist(), strict=True):
        for branch in (branches[name] for name in [concept, *(above or ())] if name in branches):
            yield min(at, branch), max(at, branch)


def _conflict(one: tuple[str, str | None], other: tuple[str, str | None]) -> bool:
    if one == (BLOCK, None):
        return other[0] != BLOCK
    return one[0] == LINK and (other[0] == LINK or other == (BLOCK, one[1]))
