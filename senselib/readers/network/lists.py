"""Vocabularies with a line for each term and no header: plain lists, paths, Annif's TSV and spaCy's patterns."""

import re
from itertools import islice
from typing import Any

from senselib.readers.files.columns import column_key
from senselib.readers.files.json_files import json_records
from senselib.readers.files.streams import marked_lines, read_lines, suffix_of
from senselib.readers.network.headers import TERM_HEADERS
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import Taxonomy, name_of
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.storage import Location

# A notation may follow the label.
_ANNIF = re.compile(r'"?<?(\w+://[^<>"\s]+|(?<=<)[^<>\s]+)>?"? *\t+ *(?:"([^\t]+)"|([^\t]+))(?:\t[^\t]*)?')
_NUMBERED = re.compile(r"(\S*\d\S*) [-–] (.+)")
_STEP, _COMMENT = " > ", "# "
_WORDS_OF_TOKEN = ("ORTH", "TEXT", "LOWER", "NORM", "LEMMA")
_JUDGED_LINES = 50


def is_list(file: Location, options: ReadOptions) -> bool:
    """A table is told by its header, or by a separator on nearly all its lines."""
    lines = filter(None, map(str.strip, marked_lines(file, options)))
    opening = list(islice((line for line in lines if not line.startswith(_COMMENT)), _JUDGED_LINES))
    if not opening or options.columns:
        return False
    if _ANNIF.fullmatch(opening[0]):
        return True
    # Lower down, "title" or "name" is a term like any other.
    has_header = column_key(opening[0]) in TERM_HEADERS or any(column_key(line) == "term" for line in opening[:5])
    is_separated = any(sum(mark in line for line in opening) > 0.7 * len(opening) for mark in "\t,;|")
    has_paths = 2 * sum(_STEP in line for line in opening) >= len(opening) and "\t" not in "".join(opening)
    has_columns = any(column_key(cell) in TERM_HEADERS for cell in re.split(r"[\t,;|]", opening[0]))
    return suffix_of(file) == "txt" and not (has_header or has_columns) and (has_paths or not is_separated)


def read_list(file: Location, options: ReadOptions) -> Network:
    lines = {number: line.strip() for number, line in read_lines(file, options)}
    lines = {number: line for number, line in lines.items() if not line.startswith(_COMMENT)}
    taxonomy, is_annif = Taxonomy(file), _ANNIF.fullmatch(next(iter(lines.values())))
    with Problems() as problems:
        for number, line in lines.items():
            if is_annif and (subject := _ANNIF.fullmatch(line)):
                taxonomy.add_concept(subject[1], [subject[2] or subject[3]])
            elif is_annif or "\t" in line:
                like = "<URI>, a tab and a label" if is_annif else "one term with no tab"
                problems.add(f"{file}, line {number}: {quote(line)} is not {like}, as the first is. Correct it.")
    if not is_annif:
        _add_paths(taxonomy, [" ".join(line.split()) for line in lines.values()])
    return taxonomy.network([file], None)


def _add_paths(taxonomy: Taxonomy, lines: list[str]) -> None:
    """A term alone is a path of one step. Ids count only if every line has one."""
    numbered = [found for line in lines if (found := _NUMBERED.fullmatch(line))]
    has_ids = len(numbered) == len(lines)
    paths = [line.split(_STEP) for line in ([found[2] for found in numbered] if has_ids else lines)]
    ids = {tuple(map(name_of, path)): found[1] for path, found in zip(paths, numbered, strict=True)} if has_ids else {}
    for path in paths:
        parent = None
        for depth, term in enumerate(path, 1):
            names = tuple(map(name_of, path[:depth]))
            taxonomy.add_concept(concept := ids.get(names) or taxonomy.made_id(names, ()), [term])
            if parent:
                taxonomy.links.append((concept, parent, "hypernym"))
            parent = concept
    taxonomy.links = list(dict.fromkeys(taxonomy.links))


def read_patterns(file: Location, options: ReadOptions) -> Network:
    """A pattern's `id` is its concept. Without one, it is a concept of its own."""
    taxonomy, unread = Taxonomy(file), []
    for place, record in json_records(file, options):
        if not (phrase := _phrase(record.get("pattern"))):
            unread.append(place.rpartition(", ")[2])
        else:
            taxonomy.add_concept(str(record.get("id") or taxonomy.made_id((name_of(phrase),), ())), [phrase])
    if unread:
        taxonomy.warnings.append(f"{file}: left out {len(unread):,} patterns that are no fixed phrase: {some(unread)}.")
    return taxonomy.network([file], None)


def _phrase(pattern: Any) -> str | None:
    if not isinstance(pattern, list):
        return pattern if isinstance(pattern, str) else None
    words = []
    for token in pattern:
        given = {name.upper(): value for name, value in token.items()} if isinstance(token, dict) else {}
        word = next((given[name] for name in _WORDS_OF_TOKEN if name in given), None)
        if given.get("OP") in ("?", "*"):  # it may be absent
            continue
        if not isinstance(word, str) or "OP" in given:
            return None
        words.append(word)
    return " ".join(words).replace(" - ", "-").replace(" 's", "'s")
