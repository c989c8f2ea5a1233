"""A SKOS vocabulary in Turtle, N-Triples or RDF/XML: labels become lemmas, and concepts their senses."""

from collections import Counter, defaultdict, deque
from xml.sax import SAXException

from rdflib import RDF, SKOS, Graph, Literal, Namespace
from rdflib.exceptions import ParserError
from rdflib.term import Node

from senselib.errors import InputError
from senselib.readers.files.streams import open_bytes, read_text
from senselib.readers.files.xml_stream import read_elements
from senselib.readers.network.languages import language_code
from senselib.readers.network.neutral import Network
from senselib.readers.network.terms import Taxonomy
from senselib.readers.options import ReadOptions
from senselib.readers.problems import some
from senselib.storage import Location

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_LABELS = ("prefLabel", "altLabel", "hiddenLabel")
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
_BASE = "file:///"  # else a relative IRI, and so a sense id, would depend on the working folder


def read_skos(file: Location, is_xml: bool, options: ReadOptions) -> Network:
    graph, lexicon = _parse(file, is_xml, options), Taxonomy(file)
    groupings = (SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection)
    not_concepts = {subject for kind in groupings for subject in graph.subjects(RDF.type, kind)}
    labels: dict[Node, list[Literal]] = defaultdict(list)
    for name in _LABELS:
        pairs = [*graph.subject_objects(SKOS[name]), *graph.subject_objects(_XL[name] / _XL.literalForm)]
        for concept, label in sorted(pairs, key=lambda pair: (str(pair[0]), str(pair[1]))):
            if isinstance(label, Literal) and concept not in not_concepts:
                labels[concept].append(label)
    if not labels:
        raise InputError(f"{file}: has no skos:prefLabel. Give a SKOS vocabulary, with a label for each concept.")

    used = Counter(_language(label) for group in labels.values() for label in group if label.language)
    language = min(used, key=lambda tag: (tag != options.language, -used[tag], tag != "en", tag), default=None)
    if language and options.language not in (None, language):
        lexicon.warnings.append(f"{file}: has no labels in text.language, {options.language!r}.")
    if others := sorted(set(used) - {language or ""}):
        lexicon.warnings.append(
            f"{file}: used the labels in {language!r}, not those in {some(others)}. Set text.language to choose."
        )
    for concept in sorted(labels, key=str):
        notes = (
            note for name in (SKOS.definition, SKOS.scopeNote) for note in sorted(graph.objects(concept, name), key=str)
        )
        glosses = (str(note) for note in notes if isinstance(note, Literal) and _language(note) in ("", language))
        chosen = [str(label) for label in labels[concept] if _language(label) in ("", language)]
        lexicon.add_concept(str(concept), chosen, " ".join(next(glosses, "").split()))
    for predicate, relation in _RELATIONS.items():
        lexicon.links += sorted((str(a), str(b), relation) for a, b in graph.subject_objects(predicate))
    return lexicon.network([file], language_code(language))


def _language(label: Literal) -> str:
    return language_code(label.language) or label.language or ""


def _parse(file: Location, is_xml: bool, options: ReadOptions) -> Graph:
    if is_xml:
        deque(read_elements(file), 0)  # applies the limits on entities before rdflib expands any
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
