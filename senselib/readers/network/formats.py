"""Recognising a network's format, by its suffix and structure."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from senselib.errors import InputError
from senselib.readers.files.listing import DataFile, list_files
from senselib.readers.files.sheets import SHEET_SUFFIXES
from senselib.readers.files.streams import first_bytes, is_parquet, suffix_of
from senselib.readers.files.xml_stream import read_elements
from senselib.readers.limits import MAX_LEMMA_SENSES
from senselib.readers.network.edge_tables import read_tables
from senselib.readers.network.lmf import read_lmf
from senselib.readers.network.neutral import Network
from senselib.readers.network.obo import read_obo
from senselib.readers.network.omw import read_omw
from senselib.readers.network.saldo import read_saldo
from senselib.readers.network.taxonomy import read_taxonomy
from senselib.readers.network.wordnet import find_database, read_wordnet
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

_FORMATS = (
    "a WordNet folder, WN-LMF or SALDO (.xml), an Open Multilingual Wordnet file (.tab), SKOS (.ttl, .nt, .rdf), "
    "a table of terms and parents, or a folder with tables named senses and edges"
)


def read_network(path: Location, options: ReadOptions) -> Network:
    warnings: list[str] = []
    files = list_files(path, warnings)
    with _no_garbage_collection():
        folder = find_database(path)
        network = read_wordnet(folder, options) if folder else _read_files(path, files, options)
    # A lexicon comes with its licence and citation, which are no news.
    network.warnings += warnings if len(files) > 1 and not folder else []
    lemma, size = network.lemma_sizes.most_common(1)[0]
    if size > MAX_LEMMA_SENSES:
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
    if all(is_parquet(file.location) for file in files):
        return read_taxonomy(files, options)
    if len(files) > 1:
        raise InputError(f"{path}: holds {some([file.location.name for file in files])}. Give one network: {_FORMATS}.")
    return _read_file(files[0], options)


def _read_file(data: DataFile, options: ReadOptions) -> Network:
    file, suffix = data.location, suffix_of(data.location)
    if suffix == "obo":
        return read_obo(file, options)
    if suffix in (*SHEET_SUFFIXES, "txt"):
        is_omw = re.search(rb"(?m)^\s*\d{8}-[nvars]\s*\t\s*([\w-]+:)?(lemma|def|exe)", first_bytes(file, 2**14))
        return read_omw(file, options) if is_omw else read_taxonomy([data], options)
    is_xml = suffix in ("xml", "lmf", "rdf", "owl", "skos")
    if is_xml:
        opening = list(islice(read_elements(file), 20))
        if opening[0].tag == "LexicalResource":
            is_saldo = any(element.tag == "feat" for element in opening)
            return read_saldo(file) if is_saldo else read_lmf(file, options)
    if suffix in ("ttl", "turtle", "nt", "n3") or (is_xml and opening[0].tag.rpartition(":")[2] == "RDF"):
        from senselib.readers.network.skos import read_skos  # rdflib is slow to import

        return read_skos(file, is_xml, options)
    raise InputError(f"{file}: is not a network that senselib knows. Give {_FORMATS}.")
