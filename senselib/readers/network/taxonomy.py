"""A taxonomy as one table: a row for each term, placed by its parent or by one column for each level."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.readers.files.listing import DataFile
from senselib.readers.network.cells import (
    BARS,
    COMMAS,
    MARKS,
    MARKS_OR_COMMAS,
    Separator,
    commas_separate,
    split,
    yes_or_no,
)
from senselib.readers.network.headers import TaxonomyTable
from senselib.readers.network.neutral import Network
from senselib.readers.network.snomed import read_snomed
from senselib.readers.network.terms import INEXACT_SCOPES, Taxonomy, name_of
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some

_RETIRED = ("obsolete", "deprecated", "retired", "inactive", "withdrawn", "deleted", "invalid")  # as a status
_NO_REASON = ("", "v", "valid", "null", "\\n", "none", "nan", "na")  # how exports write an empty `invalid_reason`
_NO_PARENT = ("0", "-1", "-", "null", "none", "nan", "n/a")  # unless a row has that id or term
_CODE = re.compile(r"[^\s\d]*\d\S*")
_TOP_CLASS = re.compile(r"(owl[#:]Thing|oboInOwl#ObsoleteClass)$")

Row = dict[str, str | None]


def read_taxonomy(files: list[DataFile], options: ReadOptions) -> Network:
    taxonomy = Taxonomy(files[0].location)
    layout = add_rows(taxonomy, files, options)
    if layout == "RF2":
        return read_snomed(taxonomy.path, files, options)
    if layout == "ESCO":
        taxonomy.warnings.append(f"{taxonomy.path}: is an ESCO table, which has no parents. Give ESCO's whole folder.")
    return taxonomy.network([file.location for file in files], None)


def add_rows(taxonomy: Taxonomy, files: list[DataFile], options: ReadOptions) -> str | None:
    """Adds a table's concepts and links. Returns the name of its layout, if that is a published one."""
    reader = TaxonomyTable(files, options, taxonomy.warnings)
    with Problems() as problems:
        for table in reader.tables(2**31, problems):
            if reader.layout != "RF2":
                _Rows(taxonomy, reader, _without_hidden_flag(taxonomy, table), problems).add_all()
    return reader.layout


def _without_hidden_flag(taxonomy: Taxonomy, table: pa.Table) -> pa.Table:
    """A column `Hidden` may say whether a shop shows the row, and "yes" is then no label."""
    cells = table["hidden"].drop_null().unique().to_pylist() if "hidden" in table.column_names else []
    if not cells or None in map(yes_or_no, cells):
        return table
    taxonomy.warnings.append(f"{taxonomy.path}: the column of hidden labels holds only yes and no, so it is ignored.")
    return table.drop_columns("hidden")


class _Rows:
    def __init__(self, taxonomy: Taxonomy, reader: TaxonomyTable, table: pa.Table, problems: Problems) -> None:
        roles = table.column_names
        if reader.row_per_name and "name_status" in roles:  # "P" marks the preferred name
            table = table.take(pc.sort_indices(pc.not_equal(pc.utf8_upper(table["name_status"]), "P")))
        self.taxonomy, self.reader, self.table, self.problems = taxonomy, reader, table, problems
        self.synonyms = [role for role in roles if role.startswith("synonyms")]
        self.scopes = [role for role in roles if role in INEXACT_SCOPES]
        listing = [role for role in roles if role in (*self.synonyms, *self.scopes, "hidden", "exact")]
        self.separators = {role: self._separator(role) for role in listing}
        levels = [role for role in roles if re.fullmatch(r"level\d+", role)]
        self.levels = [] if {"parent", "term"} <= set(roles) else sorted(levels, key=lambda role: int(role[5:]))
        self.ids = set(table["id"].drop_null().to_pylist()) if "id" in roles else set()
        self.by_term: dict[str, list[str]] = defaultdict(list)
        self.children: list[tuple[int, str, str]] = []  # row, concept, the cell that names its parents

    def add_all(self) -> None:
        if self.levels:
            self._add_by_levels()
        else:
            for at, row in self._rows():
                self._add_by_parent(at, row)
        self._link_parents()

    def _rows(self) -> Iterator[tuple[int, Row]]:
        batches = self.table.drop_columns(["file", "place"]).to_batches(2**14)
        return enumerate(row for batch in batches for row in batch.to_pylist())

    def _problem(self, at: int, problem: str) -> None:
        self.problems.add(f"{self.reader.where(self.table, at)}: {problem}")

    def _separator(self, role: str) -> Separator:
        """Unless the user says whether commas separate labels, the column must show it."""
        if self.reader.layout or role in self.reader.lists:
            return BARS
        if self.reader.commas:
            return MARKS_OR_COMMAS if self.reader.commas == "split" else MARKS
        rows = np.flatnonzero(pc.match_substring_regex(self.table[role], r"[|;\n,]").fill_null(False))
        cells = dict(zip(rows.tolist(), self.table[role].take(rows).to_pylist(), strict=True))
        marked = list(filter(MARKS.search, cells.values()))
        doubtful = {at: cell for at, cell in cells.items() if COMMAS.search(cell) and not MARKS.search(cell)}
        # Between other separators a comma is part of a name. What `exact` lists is checked against the row's labels.
        is_shown = any("," in cell for cell in marked) if marked else any(map(commas_separate, doubtful.values()))
        if doubtful and not is_shown and role != "exact":
            at, cell = next(iter(doubtful.items()))
            self._problem(
                at,
                f"{quote(cell)} may be one label or several. If commas separate labels in this file, "
                "give --network-column commas=split; if not, commas=keep. Or put '|' between labels.",
            )
        return MARKS if marked else COMMAS

    def _made_id(self, path: tuple[str, ...]) -> str:
        return self.taxonomy.made_id(path, self.ids)

    def _add_by_parent(self, at: int, row: Row) -> None:
        term, concept, parent = row["term"], row.get("id"), row.get("parent")
        if term:
            concept = concept or self._made_id((name_of(parent), name_of(term)) if parent else (name_of(term),))
            self._add_concept(at, row, concept, term)
        elif concept and self._is_obsolete(at, row):
            self.taxonomy.retire(concept)
        elif concept and self.reader.layout:
            self.taxonomy.add_concept(concept, [])
        else:
            self._problem(at, "term is empty. Fill it in, or remove the row.")
        if concept and parent:
            self.children.append((at, concept, parent))

    def _add_by_levels(self) -> None:
        paths = list(self._paths())
        given = {names[: at + 1]: own for *_, names, steps in paths for at, (_, own) in enumerate(steps) if own}
        self.ids.update(given.values())
        with_a_row = {names for _, _, names, _ in paths}
        for at, row, names, steps in paths:
            parent = None
            for depth, (term, own) in enumerate(steps, 1):
                concept = own or given.get(names[:depth]) or self._made_id(names[:depth])
                if depth == len(steps):
                    self._add_concept(at, row, concept, term)
                elif names[:depth] not in with_a_row:
                    self._add_concept(at, {}, concept, term)
                if parent:
                    self.taxonomy.links.append((concept, parent, "hypernym"))
                parent = concept

    def _paths(self) -> Iterator[tuple[int, Row, tuple[str, ...], list[tuple[str, str | None]]]]:
        """For each row, the names from the top down to its own, and the term and id of each."""
        above: list[tuple[str | None, str | None]] = []
        for at, row in self._rows():
            cells = [(row[level], row.get(f"{level}_id")) for level in self.levels]
            # In an outline, and under a merged cell, empty leading cells stand for those of the row above.
            indent = next((depth for depth, (term, _) in enumerate(cells) if term), 0)
            if indent and not (above and above[0][0]):
                self._problem(at, f"{quote(cells[indent][0])} has no term in the first level, here or above. Add one.")
                continue
            above = above[:indent] + cells[indent:]
            steps = [(term, own) for term, own in above if term]
            if (term := row.get("term")) and not (steps and name_of(steps[-1][0]) == name_of(term)):
                steps.append((term, None))
            if not steps:
                self._problem(at, "has no term in any level. Fill one in, or remove the row.")
                continue
            steps[-1] = steps[-1][0], row.get("id") or steps[-1][1]
            yield at, row, tuple(name_of(term) for term, _ in steps), steps

    def _add_concept(self, at: int, row: Row, concept: str, term: str) -> None:
        taxonomy, name, gloss = self.taxonomy, name_of(term), row.get("definition")
        earlier = taxonomy.labels.get(concept)
        if earlier is None and concept not in taxonomy.obsolete:
            self.by_term[name].append(concept)
        if self._is_obsolete(at, row):
            taxonomy.retire(concept)
            return
        if gloss and self.reader.layout == "BioPortal":
            gloss = gloss.partition("|")[0]
        terms = [term]
        if self.reader.row_per_name:
            terms = split(term, BARS)
        elif earlier and name_of(earlier) != name:
            self._problem(at, f"id {quote(concept)} is also that of {quote(earlier)}. Give each its own id.")
        elif gloss and taxonomy.glosses.get(concept) not in (None, gloss) and not self.reader.layout:
            self._problem(at, f"{quote(term)} already has another definition. Give each meaning its own parent or id.")
        synonyms = [label for role in self.synonyms for label in self._values(row, role)]
        # BioPortal lists synonyms of every scope together, and again by scope.
        for scope in self.scopes:
            inexact = self._values(row, scope)
            taxonomy.inexact += [(concept, scope, label) for label in inexact]
            synonyms = [label for label in synonyms if label not in inexact]
        labels, hidden = [*terms, *synonyms], self._values(row, "hidden")
        taxonomy.add_concept(concept, labels, gloss, hidden, self._exact(at, row, labels + hidden))

    def _values(self, row: Row, role: str) -> list[str]:
        return split(cell, self.separators[role]) if (cell := row.get(role)) else []

    def _is_obsolete(self, at: int, row: Row) -> bool:
        status, reason = ((row.get(role) or "").lower() for role in ("status", "invalid_reason"))
        is_marked = self._says(at, row, "obsolete") or self._says(at, row, "active") is False
        return is_marked or status in _RETIRED or reason not in _NO_REASON

    def _says(self, at: int, row: Row, role: str) -> bool | None:
        """Whether the row is `obsolete`, or is `active`. None for an empty cell."""
        if not (cell := row.get(role)):
            return None
        if cell.lower() in ("active", *_RETIRED):
            return (cell.lower() == "active") == (role == "active")
        if (answer := yes_or_no(cell)) is None:
            self._problem(at, f"{role} {quote(cell)} is not yes or no. Correct it, or rename the column.")
        return answer

    def _exact(self, at: int, row: Row, labels: list[str]) -> list[str]:
        """The labels that match only as written: all of the row's, or those that the cell names."""
        if (cell := row.get("exact")) in labels:
            return [cell]
        if (answer := yes_or_no(cell)) is not None:
            return labels if answer else []
        if not set(named := self._values(row, "exact")).issubset(labels):
            self._problem(at, f"exact {quote(cell)} is not yes, no or a label here. Correct it, or rename the column.")
        return named

    def _link_parents(self) -> None:
        parents_are_ids = any(parent in self.ids for *_, cell in self.children for parent in self._parents(cell))
        added: dict[str, None] = {}
        for at, concept, cell in self.children:
            for parent in self._parents(cell):
                if parent in self.ids or self.reader.layout:
                    found = [parent]
                elif name_of(parent) in self.by_term:
                    # Some tables make a root its own parent.
                    found = [other for other in self.by_term[name_of(parent)] if other != concept]
                    found = [other for other in found if other in self.taxonomy.labels] or found
                elif self.ids and parent.lower() in _NO_PARENT:
                    continue
                elif parents_are_ids:
                    self._problem(at, f"parent {quote(parent)} is not an id or a term. Add it, or correct it.")
                    continue
                else:
                    found = [self._made_id((name_of(parent),))]
                    self.taxonomy.add_concept(found[0], [parent])
                    added[parent] = None
                if len(found) > 1:
                    remedy = "Qualify those terms, as in 'Mercury (planet)', or give each an id and name that."
                    self._problem(at, f"parent {quote(parent)} could be {some(found)}. {remedy}")
                elif found and found[0] != concept:
                    self.taxonomy.links.append((concept, found[0], "hypernym"))
        if added and not self.ids and self.reader.unused and all(map(_CODE.fullmatch, added)):
            self.problems.add(
                f"{self.taxonomy.path}: the parents {some(added, 3)} look like ids, but there is no id column. "
                f"Name one of {some(self.reader.unused)} with --network-column id=HEADER, or give each parent a row."
            )
        elif added:
            warning = f"parents with no row of their own became top terms: {some(added)}."
            self.taxonomy.warnings.append(f"{self.taxonomy.path}: {warning}")

    def _parents(self, cell: str) -> list[str]:
        if cell in self.ids or name_of(cell) in self.by_term:
            return [cell]
        if self.ids.issuperset(listed := re.split(r"\s*,\s*", cell)):
            return listed
        return [parent for parent in split(cell, MARKS) if parent in self.ids or not _TOP_CLASS.search(parent)]
