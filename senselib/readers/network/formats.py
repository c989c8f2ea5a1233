"""Recognising a network's format, by its suffix and structure."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.files.json_files import JSON_SUFFIXES, json_records
from senselib.readers.files.listing import DataFile, list_files
from senselib.readers.files.sheets import SHEET_SUFFIXES
from senselib.readers.files.streams import first_bytes, is_parquet, suffix_of
from senselib.readers.files.xml_stream import read_elements, tag_of
from senselib.readers.limits import MAX_LEMMA_SENSES
from senselib.readers.network.edge_tables import read_tables
from senselib.readers.network.esco import is_esco, read_esco
from senselib.readers.network.lists import is_list, read_list, read_patterns
from senselib.readers.network.lmf import read_lmf
from senselib.readers.network.neutral import Network
from senselib.readers.network.obo import read_obo, read_obo_graphs
from senselib.readers.network.omw import read_omw
from senselib.readers.network.saldo import read_saldo
from senselib.readers.network.snomed import is_release, read_snomed
from senselib.readers.network.taxonomy import read_taxonomy
from senselib.readers.network.umls import is_umls, read_umls
from senselib.readers.network.wordnet import find_database, read_wordnet
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

_FORMATS = (
    "a table of terms (.csv, .tsv, .xlsx, .parquet), a list (.txt), OBO (.obo, .json), SKOS or OWL (.ttl, .nt, .rdf, "
    ".owl, .jsonld), spaCy's patterns (.jsonl), UMLS's MRCONSO.RRF, ESCO's folder, "
    "a SNOMED CT release, a WordNet folder, WN-LMF or SALDO (.xml), an Open Multilingual Wordnet file (.tab), "
    "or a folder with tables named senses and edges"
)
_RDF_SUFFIXES = ("ttl", "turtle", "nt", "n3")
_XML_SUFFIXES = ("xml", "lmf", "rdf", "rdfs", "owl", "owx", "skos")
_OMW = re.compile(rb"(?m)^\s*\d{8}-[nvars]\s*\t\s*([\w-]+:)?(lemma|def|exe)")
_OBO = re.compile(rb"(?m)^(format-version:|\[Term\]\s+id:)")
_TURTLE = re.compile(rb"(?mi)^\W{0,4}(prefix +[\w-]*: *|base +)<|\A<\w+:[^> ]+> +<")
_OTHER_OWL = re.compile(rb"(?m)^(Prefix|Ontology)[(:]|<(owl:)?Ontology\b[^>]*\bontologyIRI=")


def read_network(path: Location, options: ReadOptions) -> Network:
    warnings: list[str] = []
    files, options = list_files(path, warnings), options.for_input("network")
    with _no_garbage_collection():
        folder = find_database(path)
        network = read_wordnet(folder, options) if folder else _read_files(path, files, options)
    # A lexicon comes with its licence and citation, which are no news.
    network.warnings += warnings if len(files) > 1 and not folder else []
    keys, sizes = pc.value_counts(network.keys).flatten()
    if (size := pc.max(sizes).as_py()) > MAX_LEMMA_SENSES:
        lemma = keys[pc.index(sizes, size).as_py()].as_py()
        raise InputError(
            f"{path}: lemma {quote(lemma)} has {size:,} senses, and the limit is {MAX_LEMMA_SENSES}. "
            "Check that the lemma column holds words."
        )
    return network


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A lexicon is millions of small objects with no cycles, which the collector would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_files(path: Location, files: list[DataFile], options: ReadOptions) -> Network:
    tables: dict[str, dict[str, list[DataFile]]] = {"senses": {}, "edges": {}}
    others: dict[str, list[DataFile]] = {}
    for file in files:
        top = file.location.uri.removeprefix(file.root.uri).strip("/").partition("/")[0]
        tables.get(top.lower().partition(".")[0], others).setdefault(top, []).append(file)
    if any(tables.values()):
        for name, found in tables.items():
            if len(found) != 1:
                problem = f"has {some(found)}" if found else f"has no table named {name}"
                raise InputError(f"{path}: {problem}. Give a folder with one table of senses and one of edges.")
        senses, edges = (next(iter(found.values())) for found in tables.values())
        network = read_tables(senses, edges, options)
        if others:
            network.warnings.append(f"{path}: only senses and edges are read, not {some(others)}.")
        return network
    if is_esco(files):
        return read_esco(path, files, options)
    if is_release(files):
        return read_snomed(path, files, options)
    if is_umls(files):
        return read_umls(path, files, options)
    if all(is_parquet(file.location) for file in files):
        return read_taxonomy(files, options)
    if len(files) > 1:
        raise InputError(f"{path}: holds {some([file.location.name for file in files])}. Give one network: {_FORMATS}.")
    return _read_file(files[0], options)


def _read_file(data: DataFile, options: ReadOptions) -> Network:
    file, suffix = data.location, suffix_of(data.location)
    start = first_bytes(file, 2**14)
    if suffix == "obo" or (suffix == "txt" and _OBO.search(start)):
        return read_obo(file, options)
    if suffix in (*SHEET_SUFFIXES, "txt"):
        if _OMW.search(start):
            return read_omw(file, options)
        is_listed = suffix in ("txt", "tsv") and is_list(file, options)
        return read_list(file, options) if is_listed else read_taxonomy([data], options)
    if suffix in (*JSON_SUFFIXES, "jsonld"):
        return _read_json(file, options)
    if _OTHER_OWL.search(start):
        raise InputError(f"{file}: is OWL in a syntax that senselib does not read. Save it as RDF/XML or Turtle.")
    # .owl and .rdf name a language, which may be written in either syntax.
    is_turtle = suffix in _RDF_SUFFIXES or (suffix in _XML_SUFFIXES and _TURTLE.search(start))
    tags = []
    if suffix in _XML_SUFFIXES and not is_turtle:
        tags = [tag_of(element) for element in islice(read_elements(file, opening=("*",)), 20)]
    if tags[:1] == ["LexicalResource"]:
        return read_saldo(file) if "feat" in tags else read_lmf(file, options)
    if is_turtle or tags[:1] == ["RDF"]:
        return _read_rdf(file, "turtle" if is_turtle else "xml", options)
    raise _unknown(file)


def _read_json(file: Location, options: ReadOptions) -> Network:
    _, first = next(json_records(file, options), ("", {}))
    try:
        if "graphs" in first:
            return read_obo_graphs(file, first["graphs"])
        if "pattern" in first:
            return read_patterns(file, options)
        if any(key.startswith("@") for key in first):
            return _read_rdf(file, "json-ld", options)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file}: lacks a part of its format, or has one of another type ({error}).") from None
    raise _unknown(file)


def _read_rdf(file: Location, syntax: str, options: ReadOptions) -> Network:
    from senselib.readers.network.rdf import read_rdf  # rdflib is slow to import

    return read_rdf(file, syntax, options)


def _unknown(file: Location) -> InputError:
    return InputError(f"{file}: is not a network that senselib knows. Give {_FORMATS}.")
