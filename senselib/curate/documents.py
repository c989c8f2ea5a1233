"""A corpus's documents one at a time, without Spark, named as examples name them."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers import Corpus, Piece
from senselib.readers.examples import as_ids
from senselib.readers.files.guarding import unguarded
from senselib.readers.problems import quote
from senselib.text.batches import as_text


class Document(NamedTuple):
    id: str | None
    text: str
    topic: str | None


def documents_of(pieces: Iterable[Piece]) -> Iterator[Document]:
    skipped = 0
    for batch in (batch for piece in pieces for batch in piece.read()):
        rows = batch.filter(pc.invert(batch["skipped"]))
        skipped += len(batch) - len(rows)
        yield from map(Document, as_ids(rows["id"]), map(as_text, rows["text"].to_pylist()), rows["topic"].to_pylist())
    if skipped:
        logging.getLogger("senselib").warning("%d malformed records were skipped.", skipped)


def find_document(corpus: Corpus, name: str) -> Document:
    """The first with this id, which may have been copied from a sheet."""
    names, first = (name, unguarded(name)), None
    for document in documents_of(corpus.pieces()):
        if document.id in names:
            return document
        first = first or document.id
    like = f" Its ids look like {quote(first)}." if first else ""
    raise InputError(f"The corpus has no document {quote(name)}.{like} Check --corpus and --id-column.")
