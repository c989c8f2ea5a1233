"""A SKOS vocabulary or an OWL ontology, in Turtle, N-Triples, RDF/XML or JSON-LD."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any
from xml.sax import SAXException

from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Dataset, Graph, Literal, URIRef
from rdflib.exceptions import ParserError
from rdflib.term import Node

from senselib.errors import InputError
from senselib.readers.files.streams import open_bytes, read_text
from senselib.readers.files.xml_stream import check_xml
from senselib.readers.network.languages import FOREIGN, OTHER_REGION, choose_language, distance, language_code
from senselib.readers.network.neutral import Network
from senselib.readers.network.properties import BUILT_IN, OBO, OBO_IN_OWL, XL, Properties, local_name
from senselib.readers.network.terms import INEXACT_SCOPES, Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

_SKOS_LABELS = [names[label] for names in (SKOS, XL) for label in ("prefLabel", "altLabel", "hiddenLabel")]
_TEXT_OF_NODE = (RDF.value, XL.literalForm, RDFS.label)
_REPLACED_BY = (DCTERMS.isReplacedBy, OBO.IAO_0100001)
_RELATIONS = {
    SKOS.broader: "hypernym",
    SKOS.narrower: "hyponym",
    SKOS.related: "also",
    SKOS.broadMatch: "hypernym",
    SKOS.narrowMatch: "hyponym",
    SKOS.relatedMatch: "also",
    SKOS.closeMatch: "similar",
    SKOS.exactMatch: "eq_synonym",
}
_GROUPINGS = (SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, OWL.Ontology)
_PROPERTIES = (RDF.Property, OWL.AnnotationProperty, OWL.DatatypeProperty, OWL.ObjectProperty)
_SYNTAXES = {"xml": "RDF/XML", "turtle": "Turtle", "json-ld": "JSON-LD"}
_BASE = "file:///"  # else a relative IRI, and so a sense id, would depend on the working folder


def read_rdf(file: Location, syntax: str, options: ReadOptions) -> Network:
    graph, taxonomy = _parse(file, syntax, options), Taxonomy(file)
    properties = Properties(file, graph, options)
    roles = properties.of
    concepts, classes = _concepts(graph, [name for name, role in properties.named.items() if role == "term"])
    named = (*roles["term"], RDFS.label, *roles["synonyms"], *roles["hidden"])
    if not (labels := [label for concept in concepts for label in _literals(graph, concept, named)]):
        raise InputError(
            f"{file}: has no concept with a skos:prefLabel, and no class with an rdfs:label. "
            "Add them, or name the property of labels with --network-column term=IRI."
        )
    language = choose_language(file, Counter(label.language for label in labels), options.language, taxonomy.warnings)

    def texts(node: Node, *predicates: Node) -> list[str]:
        return _in_language(_literals(graph, node, predicates), language)

    deprecated = _deprecated(graph)
    for concept in sorted(concepts, key=str):
        if concept in deprecated:
            successors = (new for predicate in _REPLACED_BY for new in graph.objects(concept, predicate))
            taxonomy.retire(str(concept), sorted(map(str, successors)))
            continue
        shown = texts(concept, *roles["term"])
        if concept in classes or not shown:
            shown += texts(concept, RDFS.label)
        shown += [text for name in roles["synonyms"] for text in texts(concept, name)]
        notes = [*roles["definition"], RDFS.comment] if concept in classes else roles["definition"]
        gloss = next((text for note in notes for text in texts(concept, note)), "")
        taxonomy.add_concept(str(concept), shown, " ".join(gloss.split()), texts(concept, *roles["hidden"]))
        taxonomy.inexact += [
            (str(concept), scope, text) for scope in INEXACT_SCOPES for text in texts(concept, *roles[scope])
        ]
    for predicate, relation in _RELATIONS.items():
        taxonomy.links += sorted((str(a), str(b), relation) for a, b in graph.subject_objects(predicate))
    try:
        for link in sorted({link for one in classes for link in _class_links(graph, one)}):
            taxonomy.relate(*link)
    except ValueError as error:
        raise InputError(f"{file}: a list of classes never ends ({error}). Correct it.") from None
    if unread := properties.unread(concepts):
        taxonomy.warnings.append(
            f"{file}: ignored the texts of {some(unread)}. "
            "To read one, give --network-column synonyms=IRI or definition=IRI."
        )
    if imported := sorted(map(str, graph.objects(None, OWL.imports))):
        taxonomy.warnings.append(f"{file}: imports {some(imported, 3)}, which senselib does not read.")
    if individuals := _typed(graph, [OWL.NamedIndividual]) - concepts - _typed(graph, _GROUPINGS):
        taxonomy.warnings.append(f"{file}: left out {len(individuals):,} individuals, which are not classes.")
    return taxonomy.network([file], language_code(language))


def _typed(graph: Graph, kinds: Iterable[URIRef]) -> set[Node]:
    return {subject for kind in kinds for subject in graph.subjects(RDF.type, kind)}


def _is_own(node: Node) -> bool:
    return isinstance(node, URIRef) and not str(node).startswith(BUILT_IN)


def _concepts(graph: Graph, terms: list[Node]) -> tuple[set[Node], set[Node]]:
    """All the concepts, and those of them that are OWL classes."""
    labelled = {subject for name in (*_SKOS_LABELS, *terms) for subject in graph.subjects(name)}
    concepts = (labelled | _typed(graph, [SKOS.Concept])) - _typed(graph, _GROUPINGS + _PROPERTIES)
    declared = _typed(graph, [OWL.Class, RDFS.Class, OWL.DeprecatedClass])
    declared.update(graph.subjects(RDFS.subClassOf), graph.subjects(OWL.equivalentClass))
    classes = set(filter(_is_own, declared))
    # The few classes that a vocabulary declares are its schema, not its subject.
    if len(classes) <= len(concepts - classes):
        classes &= concepts
    return concepts | classes, classes


def _deprecated(graph: Graph) -> set[Node]:
    # Some vocabularies, PhySH for one, have a `deprecated` of their own beside OWL's.
    flags = [name for name in graph.predicates(unique=True) if re.search(r"[#/]deprecated$", str(name))]
    values = (pair for flag in flags for pair in graph.subject_objects(flag))
    flagged = {node for node, value in values if str(value).strip().lower() in ("true", "1")}
    filed = set(graph.subjects(RDFS.subClassOf, OBO_IN_OWL.ObsoleteClass))
    return flagged | filed | _typed(graph, [OWL.DeprecatedClass])


def _class_links(graph: Graph, child: Node) -> Iterator[tuple[str, str, str]]:
    """A link to each named class that it is below or is defined by, and for each "part of some heart" and the like."""
    equals = {*graph.objects(child, OWL.equivalentClass), *graph.subjects(OWL.equivalentClass, child)}
    yield from ((str(child), str(other), "eq_synonym") for other in filter(_is_own, equals))
    definitions = [child, *(other for other in equals if not _is_own(other))]
    for definition in definitions:
        kinds = filter(_is_own, _members(graph, definition, OWL.unionOf))
        yield from ((str(kind), str(child), "hypernym") for kind in kinds)
    pending, seen = [*definitions, *graph.objects(child, RDFS.subClassOf)], set()
    while pending:
        if (above := pending.pop()) in seen:
            continue
        seen.add(above)
        if above != child and _is_own(above):
            yield str(child), str(above), "hypernym"
            continue
        pending += _members(graph, above, OWL.intersectionOf)
        relation, target = graph.value(above, OWL.onProperty), graph.value(above, OWL.someValuesFrom)
        if relation and target and _is_own(relation) and _is_own(target):
            labels = _in_language(_literals(graph, relation, [RDFS.label]), "en")
            yield str(child), str(target), "_".join(labels[0].split()) if labels else local_name(relation)


def _members(graph: Graph, expression: Node, operator: URIRef) -> list[Node]:
    return [member for listed in graph.objects(expression, operator) for member in graph.items(listed)]


def _literals(graph: Graph, node: Node, predicates: Iterable[Node]) -> Iterator[Literal]:
    """A label or a note is a text, or a node that holds one."""
    for predicate in predicates:
        for value in graph.objects(node, predicate):
            if isinstance(value, Literal):
                yield value
            else:
                inner = ([*graph.objects(value, name)] for name in _TEXT_OF_NODE)
                yield from (text for text in next(filter(None, inner), []) if isinstance(text, Literal))


def _in_language(literals: Iterable[Literal], language: str | None) -> list[str]:
    """The nearest first. Those of another region serve only when there is no other."""
    ranked = sorted((distance(literal.language, language), str(literal)) for literal in literals)
    return [text for far, text in ranked if far < OTHER_REGION] or [text for far, text in ranked if far < FOREIGN]


def _inline(file: Location, node: dict[str, Any]) -> dict[str, Any]:
    """rdflib would fetch a context that is named by its address, be it on the web or on this machine."""
    pending = [node.get("@context"), node.get("@import")]
    while pending:
        if isinstance(context := pending.pop(), str):
            raise InputError(
                f"{file}: its context is at {quote(context)}, and senselib fetches nothing. Put that context's "
                "object in place of its address, or save the vocabulary as Turtle."
            )
        pending += context if isinstance(context, list) else []
    return node


def _parse(file: Location, syntax: str, options: ReadOptions) -> Graph:
    if syntax == "xml":
        check_xml(file)  # applies the limits on entities before rdflib expands any
        with open_bytes(file) as stream:
            content: bytes | str = stream.read()
    else:
        content = read_text(file, options.in_utf8()).replace("\r\n", "\n").replace("\r", "\n")
    try:
        if syntax != "json-ld":
            return Graph().parse(data=content, format=syntax, publicID=_BASE)
        json.loads(content, object_hook=partial(_inline, file))
        graph, graphs = Graph(), Dataset()
        graphs.parse(data=content, format=syntax, publicID=_BASE)
        graph.addN((*quad[:3], graph) for quad in graphs.quads())  # a graph may have a name of its own
        return graph
    # rdflib's Turtle parser also fails with plain assertions and index errors, as on a file cut short.
    except (SyntaxError, ParserError, SAXException, ValueError, AssertionError, LookupError, RecursionError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"{file}: is not valid {_SYNTAXES[syntax]} ({cause}). Correct it.") from None
