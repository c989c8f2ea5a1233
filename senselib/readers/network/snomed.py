"""A SNOMED CT release in RF2: tables of concepts, descriptions and relationships, whose rows are dated versions."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import plain_name
from senselib.readers.files.tables import TableReader
from senselib.readers.network.languages import FOREIGN, choose_language, distance, language_code
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems
from senselib.storage import Location

_NAME = re.compile(r"x?sct2_(concept|description|textdefinition|relationship)_.*")
_DESCRIPTION = ("conceptId", "typeId", "languageCode", "term")
_FULL_NAME, _SYNONYM, _DEFINITION = "900000000000003001", "900000000000013009", "900000000000550004"
_IS_A = "116680003"
_FORMS = {"active": "[01]", "effectiveTime": r"\d{8}"}  # other columns that are not text hold ids


def _table_of(file: Location) -> str | None:
    return name[1] if (name := _NAME.fullmatch(plain_name(file))) else None


def is_release(files: list[DataFile]) -> bool:
    return any(_table_of(file.location) == "description" for file in files)


def read_snomed(path: Location, files: list[DataFile], options: ReadOptions) -> Network:
    """`files` are those of a release, or descriptions under any name."""
    taxonomy, tables = Taxonomy(path), _tables(path, files)
    concepts = _latest(tables["concept"], (), options)
    if not tables["concept"]:
        taxonomy.warnings.append(
            f"{path}: has descriptions but no table of concepts, so a concept is live if a description of it is. "
            "Give the release's whole folder."
        )
    retired = set(concepts["id"].filter(pc.invert(concepts["active"])).to_pylist())
    descriptions = _latest(tables["description"] + tables["textdefinition"], _DESCRIPTION, options)
    live = descriptions.filter(descriptions["active"])
    retired |= set(descriptions["conceptId"].to_pylist()) - set(live["conceptId"].to_pylist())
    language = choose_language(path, Counter(live["languageCode"].to_pylist()), options.language, taxonomy.warnings)

    texts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for concept, kind, tag, term in zip(*(live[name].to_pylist() for name in _DESCRIPTION), strict=True):
        texts[concept][kind] += [term] if distance(tag, language) < FOREIGN else []
    for concept, own in texts.items():
        if concept not in retired:
            # A full name's semantic tag, as in "Asthma (disorder)", is a qualifier.
            taxonomy.add_concept(concept, own[_FULL_NAME] + own[_SYNONYM], next(iter(own[_DEFINITION]), None))
    for concept in sorted(retired):
        taxonomy.retire(concept)

    links = _latest(tables["relationship"], ("sourceId", "destinationId", "typeId"), options)
    links = links.filter(pc.field("active") & (pc.field("typeId") == _IS_A))
    pairs = zip(links["sourceId"].to_pylist(), links["destinationId"].to_pylist(), strict=True)
    taxonomy.links += [(child, parent, "hypernym") for child, parent in pairs]
    return taxonomy.network([file.location for table in tables.values() for file in table], language_code(language))


def _tables(path: Location, files: list[DataFile]) -> dict[str | None, list[DataFile]]:
    """The files of each table. A Snapshot has the last versions of the Full table beside it."""
    if not is_release(files):
        return defaultdict(list, {"description": files})
    tables: dict[str | None, list[DataFile]] = defaultdict(list)
    names = {plain_name(file.location) for file in files}
    for file in files:
        name = plain_name(file.location)
        if _table_of(file.location) and not ("full" in name and name.replace("full", "snapshot") in names):
            tables[_table_of(file.location)].append(file)
    if all("delta" in plain_name(file.location) for file in tables["description"]):
        raise InputError(f"{path}: a Delta holds only the changes of a release. Give its Snapshot folder.")
    folder = tables["description"][0].location.parent
    if not tables["concept"] and any(_table_of(file) == "concept" for file in folder.children()):
        raise InputError(f"{path}: descriptions do not say which concepts are retired. Give their folder, {folder}.")
    return tables


def _latest(files: list[DataFile], columns: tuple[str, ...], options: ReadOptions) -> pa.Table:
    """The last version of each id. One with no date is not yet published, and so the newest."""
    required = ("id", "active", *columns)
    roles = dict.fromkeys((*required, "effectiveTime"), ())
    reader = TableReader(files, options, roles, required, [])
    with Problems() as problems:
        table = next(reader.tables(2**31, problems), pa.schema(dict.fromkeys(roles, pa.string())).empty_table())
        for role in (role for role in roles if role not in ("term", "languageCode")):
            faulty = pc.invert(pc.match_substring_regex(table[role], f"^{_FORMS.get(role, '[0-9]+')}$"))
            reader.report(
                table, faulty, role, "{} is not as RF2 writes it. Give the file as it was released.", problems
            )
        if "term" in roles:
            faulty = pc.invert(pc.is_in(table["typeId"], pa.array([_FULL_NAME, _SYNONYM, _DEFINITION])))
            reader.report(table, faulty, "typeId", "{} is no full name, synonym or definition. Correct it.", problems)
    newest_first = pc.array_sort_indices(table["effectiveTime"].fill_null("9"), "descending").to_numpy()
    ids = table["id"].take(newest_first).combine_chunks()
    table = table.take(np.sort(newest_first[pc.index_in(ids.unique(), ids).to_numpy()]))
    return table.drop_columns("active").append_column("active", pc.equal(table["active"], "1"))
