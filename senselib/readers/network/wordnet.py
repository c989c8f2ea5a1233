"""A Princeton WordNet database folder: data.noun, index.sense and the rest."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from senselib.errors import InputError
from senselib.readers.files.streams import plain_name, read_lines
from senselib.readers.network.builder import NetworkBuilder
from senselib.readers.network.neutral import Network
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

_PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_TYPE_DIGITS = {"n": "1", "v": "2", "a": "3", "r": "4", "s": "5"}
_POS = {"n": "n", "v": "v", "a": "a", "r": "r", "s": "a"}
_POS_OF_DIGIT = {digit: _POS[kind] for kind, digit in _TYPE_DIGITS.items()}
_POINTERS = r"""
    ! antonym  @ hypernym  @i instance_hypernym  ~ hyponym  ~i instance_hyponym  #m holo_member  #s holo_substance
    #p holo_part  %m mero_member  %s mero_substance  %p mero_part  = attribute  + derivation  ;c domain_topic
    -c has_domain_topic  ;r domain_region  -r has_domain_region  ;u exemplifies  -u is_exemplified_by  * entails
    > causes  ^ also  $ similar  & similar  < participle  \ pertainym
"""
_RELATIONS = dict(re.findall(r"(\S+) (\w+)", _POINTERS))
_MARKER = re.compile(r"\((?:a|p|ip)\)")
_EXAMPLES = re.compile(r'[;:] *(?:e\.g\.,? *)?"|"(?=[^"]* [^"]*" *(?:;|$))')
_QUOTED = re.compile(r'"([^"]+)"')

T = TypeVar("T")


class Synset(NamedTuple):
    id: str  # offset and part of speech, as in 09416076-n
    kind: str  # n, v, a, r, or s for a satellite adjective
    lexicographer_file: str
    words: list[tuple[str, int]]  # each with its lex_id
    pointers: list[tuple[str, str, str]]  # relation, target synset, and two word numbers in hex, or 0000
    gloss: str
    illustrations: list[str]


class Database:
    """The files of a WordNet folder. `files` lists those that have been read."""

    def __init__(self, folder: Location, options: ReadOptions) -> None:
        self.folder, self._options = folder, options.in_utf8()
        self.present = {plain_name(file): file for file in folder.children()}
        self.files: list[Location] = []

    def parse(self, name: str, parse_line: Callable[[str], T]) -> Iterator[T]:
        """Each entry of a file; none if the file is absent."""
        if file := self.present.get(name):
            self.files.append(file)
            for number, line in read_lines(file, self._options):
                if not line.startswith("  "):  # the licence
                    try:
                        yield parse_line(line)
                    except (ValueError, LookupError):
                        problem = f"{quote(line)} is not a WordNet entry. Use a whole, unedited copy of the file."
                        raise InputError(f"{file}, line {number}: {problem}") from None

    def synsets(self) -> Iterator[Synset]:
        return (synset for part in _PARTS for synset in self.parse(f"data.{part}", _synset))


def find_database(path: Location) -> Location | None:
    """The folder that holds the data files: this one, or `dict` inside it."""
    names = {f"data.{part}" for part in _PARTS}
    folders = (folder for folder in (path, path / "dict") if folder.is_folder())
    return next((folder for folder in folders if names & set(map(plain_name, folder.children()))), None)


def read_wordnet(folder: Location, options: ReadOptions) -> Network:
    database, lexicon = Database(folder, options), NetworkBuilder(folder)
    if absent := [f"data.{part}" for part in _PARTS if f"data.{part}" not in database.present]:
        lexicon.warnings.append(f"{folder}: lacks {some(absent)}, so those parts of speech are missing.")
    synsets = {synset.id: synset for synset in database.synsets()}
    index = dict(database.parse("index.sense", _indexed_sense)) or _rebuild_index(database, synsets, lexicon.warnings)
    for synset in synsets.values():
        lexicon.glosses[synset.id] = synset.gloss
        lexicon.illustrations += [(synset.id, text) for text in synset.illustrations]
        rows: dict[str, int] = {}
        for number, (word, lex_id) in enumerate(synset.words, 1):
            name, lower = f"{synset.id}{number:02x}", word.lower()
            if lower in rows:  # "Earth" and "earth" in one synset are one sense
                lexicon.rows[name] = rows[lower]
                continue
            rows[lower] = len(lexicon.senses)
            lexicon.labels.setdefault(synset.id, word.replace("_", " "))
            key, count, rank = index.get((lower, synset.id)) or (_key(synset, word, lex_id, synsets), None, None)
            lexicon.add_sense(key, word, synset.id, _POS[synset.kind], count, rank, name)
        lexicon.links += [
            (synset.id, target, relation) if words == "0000" else (synset.id + words[:2], target + words[2:], relation)
            for relation, target, words in synset.pointers
        ]
    return lexicon.network(database.files, "en")


def _synset(line: str) -> Synset:
    head, gloss = line.split("|", 1)
    offset, lexicographer_file, kind, word_count, *fields = head.split()
    end = 2 * int(word_count, 16)
    words = [(fields[at], int(fields[at + 1], 16)) for at in range(0, end, 2)]
    if _POS[kind] == "a":
        words = [(_MARKER.sub("", word), lex_id) for word, lex_id in words]
    pointers = [
        (_RELATIONS[fields[at]], f"{fields[at + 1]}-{_POS[fields[at + 2]]}", fields[at + 3])
        for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    ]
    definition = _EXAMPLES.split(gloss, 1)[0] if '"' in gloss else gloss
    quoted = _QUOTED.findall(gloss, len(definition))
    return Synset(f"{offset}-{_POS[kind]}", kind, lexicographer_file, words, pointers, definition.strip(" ;:,"), quoted)


def _indexed_sense(line: str) -> tuple[tuple[str, str], tuple[str, int | None, int | None]]:
    key, offset, rank, count = line.split()
    lemma, _, rest = key.rpartition("%")
    return (lemma, f"{offset}-{_POS_OF_DIGIT[rest[0]]}"), (key, int(count), int(rank))


def _key(synset: Synset, word: str, lex_id: int, synsets: dict[str, Synset]) -> str:
    """The sense key. A satellite's names the first word of its head synset."""
    heads = (synsets.get(target) for relation, target, _ in synset.pointers if relation == "similar")
    head = next(heads, None) if synset.kind == "s" else None
    tail = f"{head.words[0][0]}:{head.words[0][1]:02d}" if head and head.words else ":"
    return f"{word}%{_TYPE_DIGITS[synset.kind]}:{synset.lexicographer_file}:{lex_id:02d}:{tail}".lower()


def _rebuild_index(database: Database, synsets: dict[str, Synset], warnings: list[str]) -> dict:
    """What index.sense would say: order from index.noun and its like, counts from cntlist.rev."""

    def tag_count(line: str) -> tuple[str, int]:
        key, _, count = line.split()
        return _MARKER.sub("", key), int(count)

    def order(line: str) -> list[tuple[tuple[str, str], int]]:
        lemma, pos, count, *fields = line.split()
        return [((lemma, f"{offset}-{pos}"), rank) for rank, offset in enumerate(fields[-int(count) :], 1)]

    counts = dict(database.parse("cntlist.rev", tag_count))
    ranks = dict(pair for part in _PARTS for pairs in database.parse(f"index.{part}", order) for pair in pairs)
    if not counts:
        warnings.append(f"{database.folder}: has neither index.sense nor cntlist.rev, so senses have no tag counts.")
    index: dict = {}
    for synset in synsets.values():
        for word, lex_id in synset.words:
            key, sense = _key(synset, word, lex_id, synsets), (word.lower(), synset.id)
            index.setdefault(sense, (key, counts.get(key, 0) if counts else None, ranks.get(sense)))
    return index
