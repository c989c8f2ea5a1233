"""Corpora, word vectors and semantic networks in the formats that users have. Imports no Spark."""

from senselib.readers.corpus import Corpus, open_corpus
from senselib.readers.network import Network, network_warnings
from senselib.readers.network_formats import read_network
from senselib.readers.options import ReadOptions
from senselib.readers.pieces import Piece
from senselib.readers.vectors import Vectors, open_vectors

__all__ = [
    "Corpus",
    "Network",
    "Piece",
    "ReadOptions",
    "Vectors",
    "network_warnings",
    "open_corpus",
    "open_vectors",
    "read_network",
]
