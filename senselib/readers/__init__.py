"""Corpora, word vectors and semantic networks in the formats that users have. Imports no Spark."""

from senselib.readers.corpus.opening import Corpus, open_corpus
from senselib.readers.corpus.pieces import Piece
from senselib.readers.network.formats import read_network
from senselib.readers.network.neutral import Network, network_warnings
from senselib.readers.options import ReadOptions
from senselib.readers.vectors.opening import Vectors, open_vectors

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
