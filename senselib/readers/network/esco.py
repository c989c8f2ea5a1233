"""ESCO's CSV download: a folder with tables of concepts, and their parents in other tables."""

import re

from senselib.errors import InputError
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import plain_name
from senselib.readers.files.tables import TableReader
from senselib.readers.network.languages import language_code
from senselib.readers.network.neutral import Network
from senselib.readers.network.taxonomy import add_rows
from senselib.readers.network.terms import Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, some
from senselib.storage import Location

# Each table of concepts, and the one that has their parents. The other tables repeat concepts, or link
# occupations to skills so often that those links would swamp the hierarchy.
_PARENTS_IN = {
    "skills": "broaderRelationsSkillPillar",
    "skillgroups": "broaderRelationsSkillPillar",
    "occupations": "broaderRelationsOccPillar",
    "iscogroups": "broaderRelationsOccPillar",
}
_PARENT_TABLES = {name.lower() for name in _PARENTS_IN.values()}
_NAME = re.compile(rf"({'|'.join([*_PARENTS_IN, *_PARENT_TABLES])})(?:_([a-z]{{2}}))?\.\w+")
_ENDS = ("conceptUri", "broaderUri")


def is_esco(files: list[DataFile]) -> bool:
    return len(files) > 1 and any(name[1] in _PARENTS_IN for name in _names(files).values())


def _names(files: list[DataFile]) -> dict[DataFile, re.Match[str]]:
    return {file: name for file in files if (name := _NAME.fullmatch(plain_name(file.location)))}


def read_esco(path: Location, files: list[DataFile], options: ReadOptions) -> Network:
    taxonomy, names = Taxonomy(path), _names(files)
    languages = sorted({name[2] for name in names.values() if name[2]})
    language = language_code(options.language) if len(languages) > 1 else next(iter(languages), None)
    if languages and language not in languages:
        raise InputError(f"{path}: holds ESCO in {some(languages)}. Set text.language to one of them.")
    tables = {file: name[1] for file, name in names.items() if name[2] in (None, language)}
    for file, table in tables.items():
        if table in _PARENTS_IN:
            if add_rows(taxonomy, [file], options) != "ESCO":
                raise InputError(f"{file.location}: is not an ESCO table, and {path} holds other files. Give one file.")
        else:
            reader = TableReader([file], options, dict.fromkeys(_ENDS, ()), _ENDS, [])
            with Problems() as problems:
                for links in reader.tables(2**31, problems):
                    pairs = zip(*(links[end].to_pylist() for end in _ENDS), strict=True)
                    taxonomy.links += [(child, parent, "hypernym") for child, parent in pairs]
    needed = {_PARENTS_IN[table] for table in tables.values() if table in _PARENTS_IN}
    if lacking := sorted(name for name in needed if name.lower() not in tables.values()):
        taxonomy.warnings.append(f"{path}: lacks {some(lacking)}, so those concepts have no parents.")
    if others := [file.location.name for file in files if file not in tables]:
        taxonomy.warnings.append(f"{path}: only ESCO's concepts and parents are read, not {some(others)}.")
    return taxonomy.network([file.location for file in tables], language)
