"""Which column of a taxonomy's table plays which role."""

import re
from collections.abc import Sequence

from senselib.errors import InputError
from senselib.readers.files.columns import column_key, find_column, missing_column
from senselib.readers.files.listing import DataFile
from senselib.readers.files.tables import TableReader, check_roles
from senselib.readers.network.terms import INEXACT_SCOPES
from senselib.readers.options import ReadOptions
from senselib.storage import Location


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _scope(name: str) -> tuple[str, ...]:
    iri = f"http://www.geneontology.org/formats/oboInOwl#has{name.title()}Synonym"
    return f"{name} synonyms", f"{name} synonym", f"has {name} synonym", iri


_TERM = _names("""term, preferred term, label, pref label, name, preferred label, preferred name, concept name,
    concept label, term name, term label, class name, display name, skos:prefLabel, rdfs:label, terms""")
# These also begin the lines above a header, so alone they do not make one.
_WEAK_TERM = _names("concept, title, keyword, descriptor, topic, tag, entity, category name, category")
_INEXACT = {scope: (*_scope(scope), scope) for scope in INEXACT_SCOPES}
# Of several columns for a role, the one whose name comes first here is used.
_USUAL = {
    "term": _TERM + _WEAK_TERM,
    "id": _names("""id, concept id, term id, unique id, class id, category id, node id, identifier, concept uri, uri,
        iri, curie, concept code, code, notation, cui"""),
    "parent": _names("""parent id, parent, parents, parent term, broader, broader term, parent ids, parent concept id,
        parent term id, parent category id, parent code, parent uri, broader id, broader uri, parent concept,
        parent label, parent name, parent category, broader terms, broader concept, skos:broader, is a, subclass of"""),
    "definition": _names("definition, gloss, description, definitions, skos:definition, scope note"),
    "synonyms": _scope("exact")
    + _names("""synonyms, synonym, aliases, alias, alt labels, alt label, alternative labels, alternative label,
        alternate labels, alternative names, alternate names, alt names, other names, alternative terms, entry terms,
        non-preferred terms, used for, also known as, variants, abbreviations, abbreviation, acronyms, acronym,
        skos:altLabel"""),
    "hidden": _names("hidden labels, hidden label, hidden synonyms, misspellings, skos:hiddenLabel, hidden"),
    "exact": _names("exact, exact match, case sensitive, match case, match, matching"),
    "obsolete": _names("obsolete, is obsolete, deprecated, is deprecated, owl:deprecated, retired"),
    "active": ("active", "is active"),
    "status": ("status", "validity"),
    "invalid_reason": ("invalid reason",),  # OMOP's
    "name_status": ("name status",),  # MedCAT's
} | _INEXACT
# Published layouts, whose other columns are of no use and may have any name.
_PUBLISHED: dict[str, dict[str, tuple[str, ...]]] = {
    "ESCO": {
        "id": ("conceptUri",),
        "term": ("preferredLabel",),
        "synonyms": ("altLabels",),
        "hidden": ("hiddenLabels",),
        "definition": ("description", "definition"),
        "status": ("status",),
    },
    "BioPortal": {
        "id": ("Class ID",),
        "term": ("Preferred Label",),
        "synonyms": ("Synonyms",),
        "definition": ("Definitions",),
        "obsolete": ("Obsolete",),
        "parent": ("Parents",),
    }
    | _INEXACT,
    "RF2": {"term": ("term",)},  # only to be recognised
}
_MARKS = {"ESCO": ("conceptUri", "preferredLabel"), "BioPortal": ("Class ID", "Preferred Label", "Obsolete", "Parents")}
_MARKS["RF2"] = ("id", "active", "conceptId", "languageCode", "typeId", "term")

_LEVEL = re.compile(r"(?:category)?(?:level|lvl|l|tier|category|cat)(\d\d?)(?:name|label|term|category|(id|code))?")
_SUBCATEGORY = re.compile(r"(?:main|top)?((?:sub)*)category")
_ROLE_OF = {column_key(name): role for role, names in _USUAL.items() for name in names}
TERM_HEADERS = {key for key, role in _ROLE_OF.items() if role == "term"}


def _level(name: str) -> str | None:
    """The role of a column for one level: "Tier 2" gives `level2`, and "Level 2 Code" gives `level2_id`."""
    key = column_key(name)
    if numbered := _LEVEL.fullmatch(key):
        return f"level{int(numbered[1])}{'_id' if numbered[2] else ''}"
    nested = _SUBCATEGORY.fullmatch(key)
    return f"level{nested[1].count('sub') + 1}" if nested else None


class TaxonomyTable(TableReader):
    """Its tables have a column only for each role found. Columns of synonyms are `synonyms0`, `synonyms1` and so on."""

    def __init__(self, files: Sequence[DataFile], options: ReadOptions, warnings: list[str]) -> None:
        named = {_level(role) or role: header for role, header in options.columns}
        check_roles([role for role in named if not _level(role)], [*_USUAL, "level1", "level2", "commas"])
        self.commas = named.pop("commas", None)
        if self.commas not in (None, "split", "keep"):
            raise InputError(f"--network-column commas={self.commas}: write commas=split or commas=keep.")
        super().__init__(files, options, _USUAL, (), warnings, named=named)
        self.layout: str | None = None
        self.row_per_name = False  # as in MedCAT's table, where the rows of a `cui` are the labels of one concept

    def is_header(self, cells: list[str]) -> bool:
        keys = set(map(column_key, cells))
        if given := [header for role, header in self.named.items() if role == "term" or _level(role)]:
            return keys.issuperset(map(column_key, given))
        known = keys & (_ROLE_OF.keys() | set(map(column_key, self.named.values())))
        has_weak_term = any(_ROLE_OF.get(key) == "term" for key in known) and len(known) > 1
        return has_weak_term or not keys.isdisjoint(map(column_key, _TERM)) or len(set(filter(_level, keys))) > 1

    def known_names(self) -> list[str]:
        return [*super().known_names(), "subcategory", *(f"{word}{n}" for word in ("level", "tier") for n in range(9))]

    def find_columns(self, file: Location, columns: list[str]) -> dict[str, str | None]:
        keys = set(map(column_key, columns))
        self.layout = next((name for name, marks in _MARKS.items() if keys.issuperset(map(column_key, marks))), None)
        chosen = self.named_columns(file, columns)
        free = [name for name in columns if name not in chosen.values()]
        if not self.layout and "id" not in chosen and {"id", "conceptid"} <= set(map(column_key, free)):
            raise InputError(f"{file}: has both an id and a concept id. Choose with --network-column id=HEADER.")
        levels = {} if self.layout else _levels(file, free)
        free = [name for name in free if name not in levels.values()]
        for role, names in (_PUBLISHED[self.layout] if self.layout else _USUAL).items():
            if role not in chosen and not (role == "term" and any(map(_level, chosen))):
                chosen[role] = find_column(file, free, *names)
        synonyms = [chosen.pop("synonyms", None)]
        if not self.layout:
            synonyms += [name for name in free if _ROLE_OF.get(column_key(name).rstrip("0123456789")) == "synonyms"]
        for at, name in enumerate(dict.fromkeys(filter(None, synonyms))):
            chosen[f"synonyms{at}"] = find_column(file, columns, name)
        chosen = levels | {role: name for role, name in chosen.items() if name}
        if "term" not in chosen and not any(_level(role) == role for role in chosen):
            remedy = "Name the column of terms with --network-column term=HEADER, or call columns Level 1, Level 2, ..."
            raise missing_column(file, "term", columns, remedy)
        self.row_per_name = column_key(chosen.get("id") or "") == "cui"
        if not self.layout:
            self.warn_of_unused(file, columns, chosen)
        return chosen


def _levels(file: Location, columns: list[str]) -> dict[str, str | None]:
    """One such column alone, as a `category` beside the terms, is no hierarchy."""
    found: dict[str, list[str]] = {}
    for name in columns:
        if role := _level(name):
            found.setdefault(role, []).append(name)
    if sum(not role.endswith("_id") for role in found) < 2:
        return {}
    for names in found.values():
        if len(names) > 1:
            raise InputError(f"{file}: columns {names[0]!r} and {names[1]!r} are for one level. Rename one.")
    return {role: names[0] for role, names in found.items()}
