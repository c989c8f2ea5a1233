"""An ontology in the OBO flat file format, versions 1.0 to 1.4, or as OBO Graphs."""

import re
from collections import defaultdict
from typing import Any

import regex

from senselib.errors import InputError
from senselib.readers.files.streams import read_lines
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import INEXACT_SCOPES, Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.storage import Location

_STANZA = re.compile(r"\[\s*(\w+)\s*\]\s*(!.*)?")
_TAG = re.compile(r"([^\s:]+)\s*:\s*(.*)")
# The `re` of Python 3.11.2 misreads a possessive group.
_QUOTED = regex.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
# A value ends at its modifiers or its comment. Without a space before it, either mark is part of a name.
_PLAIN = regex.compile(r"(?:[^\\\s]|\\.|\s++(?!!|\{[^{}=]*=))*+")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}
_SCOPES = ("exact", *INEXACT_SCOPES)
_SYNONYM_TAGS = {"synonym": "related"} | {f"{scope}_synonym": scope for scope in _SCOPES}  # with the default scope
_PLAIN_TAGS = (
    "id",
    "name",
    "is_a",
    "relationship",
    "intersection_of",
    "alt_id",
    "replaced_by",
    "is_obsolete",
    "import",
)

Stanza = dict[str, list[str]]  # values by tag; synonyms are under their scope


def read_obo(file: Location, options: ReadOptions) -> Network:
    header, terms = _parse(file, options)
    return _network(file, terms, header["import"])


def read_obo_graphs(file: Location, graphs: list[dict[str, Any]]) -> Network:
    terms: dict[str, Stanza] = {}
    for node in (node for graph in graphs for node in graph.get("nodes", ()) if node.get("type", "CLASS") == "CLASS"):
        term, meta = terms.setdefault(node["id"], defaultdict(list)), node.get("meta") or {}
        term["name"] += filter(None, [node.get("lbl")])
        term["def"] += filter(None, [meta.get("definition", {}).get("val")])
        term["is_obsolete"] += ["true"] * bool(meta.get("deprecated"))
        for synonym in meta.get("synonyms", ()):
            scope = next((scope for scope in _SCOPES if scope in synonym.get("pred", "").lower()), "related")
            term[scope].append(synonym["val"])
        values = meta.get("basicPropertyValues", ())
        term["replaced_by"] += [value["val"] for value in values if value["pred"].endswith("IAO_0100001")]
    for edge in (edge for graph in graphs for edge in graph.get("edges", ()) if edge["sub"] in terms):
        if (relation := re.split("[/#]", edge["pred"])[-1]) == "is_a":
            terms[edge["sub"]]["is_a"].append(edge["obj"])
        else:
            terms[edge["sub"]]["relationship"].append(f"{relation} {edge['obj']}")
    return _network(file, terms, [])


def _network(file: Location, terms: dict[str, Stanza], imports: list[str]) -> Network:
    taxonomy = Taxonomy(file)
    if imports:
        taxonomy.warnings.append(f"{file}: imports {some(imports, 3)}, which senselib does not read.")
    for concept, term in terms.items():
        taxonomy.successors |= {old: [concept] for old in term["alt_id"]}
        # A defined term is a kind of each term that stands alone, and has each relation.
        for part in term["intersection_of"]:
            term["relationship" if len(part.split()) > 1 else "is_a"].append(part)
        taxonomy.links += [(concept, parent, "hypernym") for parent in term["is_a"]]
        if "true" in term["is_obsolete"]:
            taxonomy.retire(concept, term["replaced_by"])
            continue
        gloss = " ".join(term["def"][0].split()) if term["def"] else None
        taxonomy.add_concept(concept, term["name"] + term["exact"], gloss)
        taxonomy.inexact += [(concept, scope, label) for scope in INEXACT_SCOPES for label in term[scope]]
        for relation, target, *_ in map(str.split, term["relationship"]):
            taxonomy.relate(concept, target, relation)
    return taxonomy.network([file], None)


def _parse(file: Location, options: ReadOptions) -> tuple[Stanza, dict[str, Stanza]]:
    """The header, and the terms by id. Stanzas with the same id are one term."""
    header: Stanza = defaultdict(list)
    stanza, stanzas = header, []
    terms: dict[str, Stanza] = {}
    with Problems() as problems:
        for number, line in read_lines(file, options.in_utf8()):
            line = line.strip()
            if opening := _STANZA.fullmatch(line):
                stanza = defaultdict(list)
                if opening[1].lower() == "term":
                    stanzas.append((number, stanza))
            elif not line.startswith("!") and (problem := _add_line(stanza, line)):
                problems.add(f"{file}, line {number}: {quote(line)} {problem}")
        for number, stanza in stanzas:
            if len(stanza["id"]) != 1:
                problems.add(f"{file}, line {number}: this [Term] has {len(stanza['id'])} ids. Give it one.")
            elif (term := terms.setdefault(stanza["id"][0], stanza)) is not stanza:
                for tag, values in stanza.items():
                    term[tag] += values
    if not terms:
        raise InputError(f"{file}: has no [Term]. Give an OBO file that holds its own terms.")
    return header, terms


def _add_line(stanza: Stanza, line: str) -> str | None:
    """Adds the line's value if it is of use, or says what is wrong with it."""
    if not (parts := _TAG.fullmatch(line)):
        return "is not `tag: value`. Correct it, and check that the file is whole."
    tag, value = parts[1].lower(), parts[2]
    if tag == "def" or tag in _SYNONYM_TAGS:
        if not (quoted := _QUOTED.match(value)):
            return "lacks a text in double quotes. Add or close the quotes."
        if tag != "def":
            tag = quoted[2].lower() if quoted[2].lower() in _SCOPES else _SYNONYM_TAGS[tag]
        stanza[tag].append(_unescape(quoted[1]))
    elif tag in _PLAIN_TAGS:
        value = _unescape(plain[0]) if (plain := _PLAIN.match(value)) else ""
        if tag == "is_obsolete" and (value := value.lower()) not in ("true", "false"):
            return "must say true or false."
        if len(value.split()) < (2 if tag == "relationship" else 1):
            return "lacks a value. Complete it, or remove it."
        stanza[tag].append(value)
    return None


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
