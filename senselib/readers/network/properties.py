"""Which properties of an RDF file hold labels and definitions."""

import re
from collections import defaultdict

from rdflib import OWL, RDFS, SKOS, XSD, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from senselib.errors import InputError
from senselib.readers.files.columns import column_key
from senselib.readers.files.tables import check_roles
from senselib.readers.network.terms import INEXACT_SCOPES
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
_NCIT = Namespace("http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#")
BUILT_IN = (str(OWL), str(RDFS), str(SKOS), str(OBO_IN_OWL))  # such as owl:Thing

_KNOWN = {
    "term": (SKOS.prefLabel, XL.prefLabel, _NCIT.P108),
    # IAO_0000118 is "alternative term".
    "synonyms": (SKOS.altLabel, XL.altLabel, OBO_IN_OWL.hasExactSynonym, OBO.IAO_0000118, _NCIT.P90),
    "hidden": (SKOS.hiddenLabel, XL.hiddenLabel),
    "definition": (SKOS.definition, OBO.IAO_0000115, OBO_IN_OWL.hasDefinition, _NCIT.P97, SKOS.scopeNote),
    "broad": (OBO_IN_OWL.hasBroadSynonym,),
    "narrow": (OBO_IN_OWL.hasNarrowSynonym,),
    "related": (OBO_IN_OWL.hasRelatedSynonym, OBO_IN_OWL.hasSynonym),
}
_ROLE_OF: dict[Node, str] = {name: role for role, names in _KNOWN.items() for name in names}
# What a file may call a property of its own.
_NAMES = {scope: f"{scope}(er)?syn(onym)?" for scope in INEXACT_SCOPES} | {
    "term": "pref(erred)?(label|name|term)",
    "synonyms": "(exact|full)?syn(onym)?|alt(ernative|ernate)?(label|name|term)|alias(es)?|abbreviation|acronym",
    "hidden": "hiddenlabel|misspelling",
    "definition": "def(inition)?|description|gloss",
}
_FREQUENT = 0.1  # of the concepts


def local_name(iri: Node) -> str:
    return re.split("[#/]", str(iri))[-1]


def _is_text(value: Node) -> bool:
    return isinstance(value, Literal) and value.datatype in (None, XSD.string)


class Properties:
    """The properties of each role: those that the user named, then the known ones, then the file's own."""

    def __init__(self, file: Location, graph: Graph, options: ReadOptions) -> None:
        self._graph = graph
        self._used = sorted((name for name in graph.predicates(unique=True) if isinstance(name, URIRef)), key=str)
        check_roles(dict(options.columns), _KNOWN)
        self._roles: dict[Node, str] = {}
        for role, listed in options.columns:
            for given in map(str.strip, listed.split("|")):
                if not (found := [name for name in self._used if given.strip("<>") in (str(name), *self._names(name))]):
                    raise InputError(f"{file}: uses no property {quote(given)}. Give --network-column {role} its IRI.")
                self._roles |= dict.fromkeys(found, role)
        self.named = dict(self._roles)
        for name in (*_ROLE_OF, *self._used):
            if name not in self._roles and (inferred := _ROLE_OF.get(name) or self._infer(name)):
                self._roles[name] = inferred
        self.of: dict[str, list[Node]] = defaultdict(list)
        for name, role in self._roles.items():
            self.of[role].append(name)

    def _names(self, name: Node) -> list[str]:
        return [*sorted(map(str, self._graph.objects(name, RDFS.label))), local_name(name)]

    def _infer(self, name: Node) -> str | None:
        """By what it is called, or else as the nearest property above it."""
        if str(name).startswith(BUILT_IN) or not any(map(_is_text, self._graph.objects(None, name))):
            return None
        for above in filter(None, self._graph.transitive_objects(name, RDFS.subPropertyOf)):
            if above in _ROLE_OF or above == RDFS.label:
                return _ROLE_OF.get(above, "synonyms")
            for role, pattern in _NAMES.items():
                if any(re.fullmatch(f"(has)?({pattern})s?", column_key(called)) for called in self._names(above)):
                    return role
        return None

    def unread(self, concepts: set[Node]) -> list[str]:
        """The properties with no role that give many of the concepts a text, the most used first."""
        counts = {
            str(name): len({node for node, value in self._graph.subject_objects(name) if _is_text(value)} & concepts)
            for name in self._used
            if name not in self._roles and not str(name).startswith(BUILT_IN)
        }
        return sorted((name for name in counts if counts[name] > _FREQUENT * len(concepts)), key=lambda n: -counts[n])
