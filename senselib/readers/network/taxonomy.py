"""A taxonomy as one table of terms, parents and synonyms."""

import re
from collections import defaultdict

from senselib.readers.files.listing import DataFile
from senselib.readers.files.tables import TableReader
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.text.tokens import fold

_ROLES = {
    "term": ("preferred term", "label", "pref label", "name"),
    "parent": ("parent id", "parents", "parent term", "broader", "broader term"),
    "synonyms": ("synonym", "aliases", "alt labels", "alt label"),
    "id": ("concept id", "term id"),
    "definition": ("gloss", "description"),
}


def read_taxonomy(files: list[DataFile], options: ReadOptions) -> Network:
    lexicon = Taxonomy(files[0].location)
    reader = TableReader(files, options, _ROLES, ("term",), lexicon.warnings)
    by_term: dict[str, dict[str, None]] = defaultdict(dict)
    by_id: dict[str, str] = {}
    children = []
    with Problems() as problems:
        for table in reader.tables(2**31, problems):
            for at, row in enumerate(table.to_pylist()):
                if not (term := row["term"]):
                    continue
                concept = row["id"] or "/".join(map(_name, filter(None, (row["parent"], term))))
                if row["id"] and _name(by_id.setdefault(concept, term)) != _name(term):
                    problem = f"id {quote(concept)} is also that of {quote(by_id[concept])}. Give each its own id."
                    problems.add(f"{reader.where(table, at)}: {problem}")
                elif row["definition"] and lexicon.glosses.get(concept) not in (None, row["definition"]):
                    problem = f"{quote(term)} already has another definition. Give each meaning its own parent or id."
                    problems.add(f"{reader.where(table, at)}: {problem}")
                synonyms = row["synonyms"] or ""
                labels = re.split(r"[|;\n]" if re.search(r"[|;\n]", synonyms) else ",", synonyms)
                lexicon.add_concept(concept, [term, *labels], row["definition"])
                by_term[_name(term)][concept] = None
                if row["parent"]:
                    children.append((reader.where(table, at), concept, row["parent"]))
        parents_are_ids = any(parent in by_id for _, _, parent in children)
        added: dict[str, None] = {}
        for where, concept, cell in children:
            for parent in [cell] if cell in by_id or _name(cell) in by_term else re.split(r"\s*[|;]\s*", cell):
                found = [parent] if parent in by_id else [c for c in by_term.get(_name(parent), ()) if c != concept]
                if len(found) > 1:
                    problems.add(
                        f"{where}: parent {quote(parent)} could be {some(found)}. Qualify those terms, as in "
                        "'Mercury (planet)', or add an id column and give the parent's id."
                    )
                elif not found and parents_are_ids:
                    problems.add(f"{where}: parent {quote(parent)} is not an id or a term. Add it, or correct it.")
                elif parent and (found or _name(parent) not in by_term):  # some tables make a root its own parent
                    if not found:
                        lexicon.add_concept(_name(parent), [parent], None)
                        added[parent] = None
                    lexicon.links.append((concept, found[0] if found else _name(parent), "hypernym"))
    if added:
        lexicon.warnings.append(f"{lexicon.path}: parents with no row of their own became top terms: {some(added)}.")
    return lexicon.network([file.location for file in files], None)


def _name(term: str) -> str:
    return fold("_".join(term.split()))
