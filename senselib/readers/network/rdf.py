"""A SKOS vocabulary or an OWL ontology, in Turtle, N-Triples or RDF/XML."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from xml.sax import SAXException

from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.exceptions import ParserError
from rdflib.term import Node

from senselib.errors import InputError
from senselib.readers.files.streams import open_bytes, read_text
from senselib.readers.files.xml_stream import check_xml
from senselib.readers.network.languages import FOREIGN, OTHER_REGION, distance, language_code, language_of
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import some
from senselib.storage import Location

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://purl.obolibrary.org/obo/")
_OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

_PREFERRED = (SKOS.prefLabel, _XL.prefLabel)
_ALTERNATIVE = (SKOS.altLabel, _XL.altLabel)
_HIDDEN = (SKOS.hiddenLabel, _XL.hiddenLabel)
_EXACT = (_OBO_IN_OWL.hasExactSynonym, _OBO.IAO_0000118)  # the second is "alternative term"
_INEXACT = {
    "broad": (_OBO_IN_OWL.hasBroadSynonym,),
    "narrow": (_OBO_IN_OWL.hasNarrowSynonym,),
    "related": (_OBO_IN_OWL.hasRelatedSynonym, _OBO_IN_OWL.hasSynonym),
}
_NOTES = (SKOS.definition, _OBO.IAO_0000115, _OBO_IN_OWL.hasDefinition, SKOS.scopeNote)
_TEXT_OF_NODE = (RDF.value, _XL.literalForm, RDFS.label)
_REPLACED_BY = (DCTERMS.isReplacedBy, _OBO.IAO_0100001)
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
_BUILT_IN = (str(OWL), str(RDFS), str(SKOS), str(_OBO_IN_OWL))  # such as owl:Thing
_BASE = "file:///"  # else a relative IRI, and so a sense id, would depend on the working folder


def read_rdf(file: Location, is_xml: bool, options: ReadOptions) -> Network:
    graph, taxonomy = _parse(file, is_xml, options), Taxonomy(file)
    concepts, classes = _concepts(graph)
    named = (*_PREFERRED, RDFS.label, *_ALTERNATIVE, *_HIDDEN, *_EXACT)
    if not (labels := [label for concept in concepts for label in _literals(graph, concept, named)]):
        raise InputError(f"{file}: has no concept with a skos:prefLabel, and no class with an rdfs:label. Add them.")
    language = _choose_language(labels, options.language, taxonomy)

    def texts(node: Node, *predicates: URIRef) -> list[str]:
        return _in_language(_literals(graph, node, predicates), language)

    deprecated = _deprecated(graph)
    for concept in sorted(concepts, key=str):
        if concept in deprecated:
            successors = (new for predicate in _REPLACED_BY for new in graph.objects(concept, predicate))
            taxonomy.retire(str(concept), sorted(map(str, successors)))
            continue
        shown = texts(concept, *_PREFERRED)
        if concept in classes or not shown:
            shown += texts(concept, RDFS.label)
        shown += texts(concept, *_ALTERNATIVE) + texts(concept, *_EXACT)
        notes = (*_NOTES, RDFS.comment) if concept in classes else _NOTES
        gloss = next((text for note in notes for text in texts(concept, note)), "")
        taxonomy.add_concept(str(concept), shown, " ".join(gloss.split()), texts(concept, *_HIDDEN))
        taxonomy.inexact.update(scope for scope, names in _INEXACT.items() for _ in texts(concept, *names))
    for predicate, relation in _RELATIONS.items():
        taxonomy.links += sorted((str(a), str(b), relation) for a, b in graph.subject_objects(predicate))
    for link in sorted(link for one in classes for link in _class_links(graph, one)):
        taxonomy.relate(*link)
    if imported := sorted(map(str, graph.objects(None, OWL.imports))):
        taxonomy.warnings.append(f"{file}: imports {some(imported, 3)}, which senselib does not read.")
    if individuals := _typed(graph, [OWL.NamedIndividual]) - concepts - _typed(graph, _GROUPINGS):
        taxonomy.warnings.append(f"{file}: left out {len(individuals):,} individuals, which are not classes.")
    return taxonomy.network([file], language_code(language))


def _typed(graph: Graph, kinds: Iterable[URIRef]) -> set[Node]:
    return {subject for kind in kinds for subject in graph.subjects(RDF.type, kind)}


def _is_own(node: Node) -> bool:
    return isinstance(node, URIRef) and not str(node).startswith(_BUILT_IN)


def _concepts(graph: Graph) -> tuple[set[Node], set[Node]]:
    """All the concepts, and those of them that are OWL classes."""
    labelled = {subject for name in (*_PREFERRED, *_ALTERNATIVE, *_HIDDEN) for subject in graph.subjects(name)}
    concepts = (labelled | _typed(graph, [SKOS.Concept])) - _typed(graph, _GROUPINGS + _PROPERTIES)
    declared = _typed(graph, [OWL.Class, RDFS.Class, OWL.DeprecatedClass]) | set(graph.subjects(RDFS.subClassOf))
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
    filed = set(graph.subjects(RDFS.subClassOf, _OBO_IN_OWL.ObsoleteClass))
    return flagged | filed | _typed(graph, [OWL.DeprecatedClass])


def _class_links(graph: Graph, child: Node) -> Iterator[tuple[str, str, str]]:
    """A link to each named superclass, and one for each restriction such as "part of some heart"."""
    for stated in graph.objects(child, RDFS.subClassOf):
        both = None if _is_own(stated) else graph.value(stated, OWL.intersectionOf)
        for above in graph.items(both) if both else [stated]:
            if _is_own(above):
                yield str(child), str(above), "hypernym"
            relation, target = graph.value(above, OWL.onProperty), graph.value(above, OWL.someValuesFrom)
            if relation and target and _is_own(relation) and _is_own(target):
                labels = _in_language(_literals(graph, relation, [RDFS.label]), "en")
                name = "_".join(labels[0].split()) if labels else re.split("[#/]", str(relation))[-1]
                yield str(child), str(target), name


def _literals(graph: Graph, node: Node, predicates: Iterable[URIRef]) -> Iterator[Literal]:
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


def _choose_language(labels: list[Literal], wanted: str | None, taxonomy: Taxonomy) -> str | None:
    tags = Counter(label.language for label in labels if label.language)
    if not tags:
        return None
    if wanted and any(distance(tag, wanted) < FOREIGN for tag in tags):
        language = wanted
    else:
        used = Counter(map(language_of, tags.elements()))
        if "en" in used:  # an English ontology often tags only a few labels, and its translations
            used["en"] += len(labels) - tags.total()
        language = min(used, key=lambda code: (-used[code], code != "en", code))
        if wanted:
            taxonomy.warnings.append(f"{taxonomy.path}: has no labels in text.language, {wanted!r}.")
    if others := sorted(tag for tag in tags if distance(tag, language) == FOREIGN):
        taxonomy.warnings.append(
            f"{taxonomy.path}: used the labels in {language!r}, not those in {some(others)}. "
            "Set text.language to choose."
        )
    return language


def _parse(file: Location, is_xml: bool, options: ReadOptions) -> Graph:
    if is_xml:
        check_xml(file)  # applies the limits on entities before rdflib expands any
        with open_bytes(file) as stream:
            content: bytes | str = stream.read()
    else:
        content = read_text(file, options.in_utf8()).replace("\r\n", "\n").replace("\r", "\n")
    try:
        return Graph().parse(data=content, format="xml" if is_xml else "turtle", publicID=_BASE)
    # rdflib's Turtle parser also fails with plain assertions and index errors, as on a file cut short.
    except (SyntaxError, ParserError, SAXException, ValueError, AssertionError, LookupError, RecursionError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"{file}: is not valid {'RDF/XML' if is_xml else 'Turtle'} ({cause}). Correct it.") from None
