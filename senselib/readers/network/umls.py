"""The UMLS Metathesaurus in Rich Release Format: MRCONSO and, if they lie beside it, MRDEF and MRREL."""

from collections import defaultdict
from collections.abc import Iterator

import langcodes

from senselib.errors import InputError
from senselib.readers.files.listing import DataFile
from senselib.readers.files.streams import plain_name, read_lines
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import some
from senselib.storage import Location

_FIELDS = {"mrconso.rrf": 18, "mrdef.rrf": 8, "mrrel.rrf": 16}
_SUPPRESSED = ("O", "E", "Y")  # obsolete, or unfit to stand for its concept


def is_umls(files: list[DataFile]) -> bool:
    return any(plain_name(file.location).lower() == "mrconso.rrf" for file in files)


def read_umls(path: Location, files: list[DataFile], options: ReadOptions) -> Network:
    tables = {name: file.location for file in files if (name := plain_name(file.location).lower()) in _FIELDS}
    taxonomy, language = Taxonomy(path), options.language or "en"

    def rows(name: str) -> Iterator[list[str]]:
        for number, line in read_lines(tables[name], options.in_utf8()) if name in tables else ():
            if len(cells := line.split("|")) > _FIELDS[name]:
                yield cells
            else:
                raise InputError(f"{tables[name]}, line {number}: has too few fields. Check that the file is whole.")

    code = langcodes.get(language)
    wanted, seen = {code.to_alpha3().upper(), code.to_alpha3("B").upper()}, set()
    names: dict[str, list[str]] = defaultdict(list)
    for concept, spoken, status, _, kind, _, is_first, *rest in rows("mrconso.rrf"):
        seen.add(spoken)
        if spoken in wanted and rest[9] in _SUPPRESSED:
            taxonomy.retire(concept)
        elif spoken in wanted:
            names[concept].insert(0 if (status, kind, is_first) == ("P", "PF", "Y") else len(names[concept]), rest[7])
    if not names:
        raise InputError(f"{path}: has no names in {language!r}, but in {some(sorted(seen))}. Set text.language.")
    glosses = {cells[0]: cells[5] for cells in rows("mrdef.rrf") if cells[6] not in _SUPPRESSED}
    for concept, labels in names.items():
        taxonomy.obsolete.pop(concept, None)
        taxonomy.add_concept(concept, labels, glosses.get(concept))
    # REL says what the second concept is to the first.
    above = {(cells[0], cells[4]) for cells in rows("mrrel.rrf") if cells[3] == "PAR" and cells[14] not in _SUPPRESSED}
    taxonomy.links += [(a, b, "hypernym") for a, b in sorted(above) if a != b and a in names and b in names]
    return taxonomy.network(list(tables.values()), language)
