import bz2
import gzip
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from senselib.readers import ReadOptions, open_corpus, open_vectors, read_network
from senselib.storage import Location

COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes, or columns as Parquet, compressed if the name says so."""

    def write(name, content, **parquet_options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            sink = pa.BufferOutputStream()
            pq.write_table(pa.table(content), sink, **parquet_options)
            content = sink.getvalue().to_pybytes()
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(COMPRESSORS.get(path.suffix, bytes)(content))
        return path

    return write


@pytest.fixture
def documents():
    def documents(*paths, column=None, **options):
        corpus = open_corpus([Location.of(path) for path in paths], ReadOptions(**options))
        batches = [batch for piece in corpus.pieces() for batch in piece.read()]
        table = pa.Table.from_batches(batches, corpus.schema)
        return table[column].to_pylist() if column else [tuple(row.values()) for row in table.to_pylist()]

    return documents


@pytest.fixture
def vectors():
    def vectors(path, **options):
        opened = open_vectors(Location.of(path), ReadOptions(**options))
        return {word: row for words, rows in opened.batches() for word, row in zip(words, rows.tolist(), strict=True)}

    return vectors


@pytest.fixture
def network():
    return lambda path, **options: read_network(Location.of(path), ReadOptions(**options))


@pytest.fixture
def edges():
    """A network's edges as sorted (source, target, value of one column), with senses by one of their columns."""

    def edges(network, by="sense_id", column="relation"):
        names = network.senses[by].to_pylist()
        rows = (row for batch in network.edges() for row in batch.to_pylist())
        return sorted((names[row["source"]], names[row["target"]], row[column]) for row in rows)

    return edges
