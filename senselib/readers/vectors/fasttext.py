"""Word vectors from a fastText `.bin` model, whose matrix is mapped from disk and never loaded whole."""

import io
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from senselib.errors import InputError
from senselib.readers.files.streams import decode, has_bad_bytes, is_compressed, open_bytes, refuse_garbling
from senselib.readers.limits import MAX_WORD_BYTES
from senselib.readers.options import ReadOptions
from senselib.readers.vectors.word2vec import Block, Report, joined
from senselib.storage import Location

FASTTEXT_MAGIC = struct.pack("<i", 793712314)
# version, dimensions, model, buckets, shortest and longest n-gram, entries, words, pruned n-grams
_HEADER = struct.Struct("<4x i i 24x i i i i 12x i i 12x q")
_MATRIX = struct.Struct("<?qq")  # quantised, rows, columns
_ENTRY_TAIL = 9  # a count and a type follow each word
_SUPERVISED = 3


class FastTextModel:
    unit = "entry"

    def __init__(self, file: Location, options: ReadOptions) -> None:
        self.file, self._options = file, options
        with open_bytes(file) as stream:
            header = self._unpack(stream, _HEADER)
        version, self.dimensions, model, self._buckets, shortest, longest, self._entries, self._words, pruned = header
        has_ngrams = self._buckets > 0 and not (version == 11 and model == _SUPERVISED)
        self._ngrams = shortest, longest if has_ngrams else 0
        if pruned >= 0:
            raise self._unusable("is quantised")
        if not 0 <= self._words <= self._entries or min(self._buckets, *self._ngrams) < 0:
            raise self._unusable("is damaged")

    def _unusable(self, cause: str) -> InputError:
        return InputError(f"{self.file}: this fastText model {cause}. Use the whole .bin file, or the .vec file.")

    def _unpack(self, stream: io.BufferedReader, layout: struct.Struct) -> tuple:
        if len(content := stream.read(layout.size)) < layout.size:
            raise self._unusable("is cut short")
        return layout.unpack(content)

    def _word(self, stream: io.BufferedReader) -> bytes:
        word = bytearray()
        while (byte := stream.read(1)) != b"\0":
            if not byte:
                raise self._unusable("is cut short")
            if len(word) == MAX_WORD_BYTES:
                raise self._unusable(f"is damaged, or has a word past the limit of {MAX_WORD_BYTES:,} bytes")
            word += byte
        stream.read(_ENTRY_TAIL)
        return bytes(word)

    def blocks(self, rows: int, report: Report) -> Iterator[Block]:
        """A word's vector is the mean of its own row and the rows of its character n-grams."""
        from senselib.maths.hashing import ngram_buckets  # Numba is slow to import

        with open_bytes(self.file) as stream, ExitStack() as stack:
            stream.read(_HEADER.size)
            entries = [self._word(stream) for _ in range(self._entries)]
            refuse_garbling(self.file, joined(entries), self._options)
            quantised, *shape = self._unpack(stream, _MATRIX)
            if quantised or shape != [self._words + self._buckets, self.dimensions]:
                raise self._unusable("is quantised or damaged")
            source: Any = self.file.path
            offset = _HEADER.size + sum(len(word) + 1 + _ENTRY_TAIL for word in entries) + _MATRIX.size
            if self.file.scheme or is_compressed(self.file):
                source, offset = stack.enter_context(tempfile.TemporaryFile()), 0
                shutil.copyfileobj(stream, source)
                source.flush()
            try:
                matrix = np.asarray(np.memmap(source, "<f4", "r", offset, (shape[0], shape[1])))
            except ValueError:
                raise self._unusable("is cut short") from None
            for start in range(0, self._words, rows):
                words = [decode(word, self._options) for word in entries[start : min(start + rows, self._words)]]
                vectors = np.empty((len(words), self.dimensions), np.float32)
                for at, word in enumerate(words):
                    parts = [start + at]
                    if word != "</s>" and not has_bad_bytes(word):
                        marked = np.frombuffer(f"<{word}>".encode(), np.int8)
                        parts += (self._words + ngram_buckets(marked, *self._ngrams, self._buckets)).tolist()
                    vectors[at] = matrix[parts].mean(axis=0)
                yield range(start + 1, start + len(words) + 1), words, vectors
