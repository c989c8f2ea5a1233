"""An Open Multilingual Wordnet tab file: words for Princeton WordNet 3.0's synsets, which supply the relations."""

import os
import re
from collections.abc import Callable

from senselib.errors import InputError
from senselib.readers.files.streams import first_bytes, read_lines
from senselib.readers.network.builder import NetworkBuilder
from senselib.readers.network.languages import language_code
from senselib.readers.network.neutral import Network
from senselib.readers.network.wordnet import Database, Synset, find_database
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.storage import Location

_ROW = re.compile(r"\s*(\d{8})-([nvars])\s*\t\s*(?:([\w-]+):)?([\w:]+)\s*\t(.*)")

_DEBIAN_FOLDER = "/usr/share/wordnet"
# Debian moves one verb pointer and adds a space to one adjective gloss, which shifts the synsets that follow.
# By part of speech: the first and last shifted offsets in its files, and the shift.
_DEBIAN_SHIFTS = {"v": (613036, 2422681, 18), "a": (1681478, 99999999, 1)}
_MAX_UNKNOWN_SHARE = 0.05  # beyond this the file is for another WordNet, and offsets that match do so by chance
_GAPS = ("GAP!", "PSEUDOGAP!")  # the language has no word for the concept


def read_omw(file: Location, options: ReadOptions) -> Network:
    database = _princeton(file, options)
    synsets = list(database.synsets())
    original = _original_ids(synsets)
    lexicon, tag = NetworkBuilder(file), None
    for synset in synsets:
        lexicon.glosses[concept := original(synset.id)] = None
        # Pointers between single English words say nothing of another language's words.
        lexicon.links += [(concept, original(to), name) for name, to, words in synset.pointers if words == "0000"]
    unknown: list[tuple[int, str]] = []
    with Problems() as problems:
        for number, line in read_lines(file, options.in_utf8()):
            if line.startswith("#"):
                tag = tag or "".join(line.split("\t")[1:2])
            elif not (row := _ROW.match(line)):
                problems.add(f"{file}, line {number}: {quote(line)} is not an offset-pos, a type and a value in tabs.")
            elif (concept := f"{row[1]}-{row[2].replace('s', 'a')}") not in lexicon.glosses:
                unknown.append((number, concept))
            elif row[4] == "def":
                lexicon.glosses[concept] = lexicon.glosses[concept] or row[5].strip().rpartition("\t")[2]
            elif row[4] == "lemma" and (lemma := row[5].strip().partition("\t")[0]) and lemma not in _GAPS:
                tag = row[3] or tag
                if (sense_id := f"{lemma.replace(' ', '_')}%{concept}") not in lexicon.rows:
                    lexicon.add_sense(sense_id, lemma, concept, concept[-1])
    if unknown:
        problem = (
            f"{file}, line {unknown[0][0]}: {len(unknown):,} rows name synsets that {database.folder} lacks: "
            f"{some([concept for _, concept in unknown], 3)}."
        )
        if len(unknown) > _MAX_UNKNOWN_SHARE * len(lexicon.senses):
            raise InputError(f"{problem} The file and the --wordnet folder must both be for WordNet 3.0.")
        lexicon.warnings.append(f"{problem} They are left out.")
    return lexicon.network([file, *database.files], language_code(tag))


def _princeton(file: Location, options: ReadOptions) -> Database:
    place = options.wordnet or Location.of(os.environ.get("WNSEARCHDIR") or _DEBIAN_FOLDER)
    if not (folder := find_database(place)):
        raise InputError(
            f"{file}: needs the relations of Princeton WordNet 3.0, and {place} does not hold it. "
            "Give its folder with --wordnet; on Debian, install wordnet-base."
        )
    database = Database(folder, ReadOptions())
    data = (file for name, file in database.present.items() if name.startswith("data."))
    licence = " ".join(first_bytes(file, 2000).decode("latin-1") for file in data)
    if (version := re.search(r"WordNet (\d\.\d)\S* Copyright", licence)) and version[1] != "3.0":
        raise InputError(f"{folder}: is WordNet {version[1]}, but {file.name} needs 3.0. Give that with --wordnet.")
    return database


def _original_ids(synsets: list[Synset]) -> Callable[[str], str]:
    """From a synset's id in this copy of WordNet to its id in Princeton's."""
    ids = {synset.id for synset in synsets}
    shifts = {pos: shift for pos, shift in _DEBIAN_SHIFTS.items() if f"{shift[0]:08d}-{pos}" in ids}

    def original(synset: str) -> str:
        if (pos := synset[-1]) in shifts:
            first, last, shift = shifts[pos]
            if first <= (offset := int(synset[:-2])) <= last:
                return f"{offset - shift:08d}-{pos}"
        return synset

    return original
