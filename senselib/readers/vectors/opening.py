"""Opening word vectors in any format, and the checks that all formats share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from senselib.errors import InputError
from senselib.readers.files.listing import list_files
from senselib.readers.files.streams import bad_bytes_problem, first_bytes, has_bad_bytes, is_parquet, suffix_of
from senselib.readers.limits import MAX_DIMENSIONS
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.readers.vectors.fasttext import FASTTEXT_MAGIC, FastTextModel
from senselib.readers.vectors.parquet import ParquetVectors
from senselib.readers.vectors.word2vec import BinaryVectors, Block, Report, TextVectors, is_binary
from senselib.storage import Location

_BATCH_VALUES = 2**20


class _Source(Protocol):
    file: Location
    unit: str  # what its places count: line, entry or row
    dimensions: int

    def blocks(self, rows: int, report: Report) -> Iterator[Block]: ...


@dataclass
class Vectors:
    files: list[Location]
    dimensions: int
    warnings: list[str]  # complete once `batches` has been read to its end
    _sources: list[_Source]
    _options: ReadOptions

    def batches(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """Words and their finite float32 vectors (words, dimensions), in file order.

        The word2vec formats list words by falling frequency, so of a repeated word the first is the best trained.
        A table's rows have no such order, and there two vectors for a word are a problem.
        """
        seen: dict[str, int] = {}  # of a table, the hash of each word's vector
        repeated: list[str] = []
        skipped: list[str] = []
        with Problems() as problems:
            for source in self._sources:

                def report(place: int, problem: str, source: _Source = source) -> None:
                    message = f"{source.file}, {source.unit} {place}: {problem}"
                    (skipped.append if self._options.skip_malformed else problems.add)(message)

                is_table = isinstance(source, ParquetVectors)
                for places, words, matrix in source.blocks(_BATCH_VALUES // self.dimensions, report):
                    keep = np.asarray(np.isfinite(matrix).all(axis=1))
                    for at, word in enumerate(words):
                        if has_bad_bytes(word):
                            report(places[at], bad_bytes_problem(word, self._options))
                        elif not keep[at]:
                            value = matrix[at][~np.isfinite(matrix[at])][0]
                            report(places[at], f"{quote(word)} has the value {value}. Correct or remove its row.")
                        elif not word:
                            skipped.append(f"{source.file}, {source.unit} {places[at]}: the word is empty.")
                        elif word not in seen:
                            seen[word] = hash(matrix[at].tobytes()) if is_table else 0
                            continue
                        elif not is_table:
                            repeated.append(word)
                        elif seen[word] != hash(matrix[at].tobytes()):
                            report(places[at], f"{quote(word)} has another vector in an earlier row. Keep one.")
                        keep[at] = False
                    if keep.any():
                        yield [word for word, kept in zip(words, keep, strict=True) if kept], matrix[keep]
        if not seen:
            raise InputError(f"{self.files[0]}: holds no vectors. {' '.join(skipped[:1]) or 'Check the path.'}")
        notes = [f"Skipped {len(skipped):,} malformed vectors. The first: {skipped[0]}"] if skipped else []
        if repeated:
            notes.append(
                f"{self.files[0]}: the first vector is used for repeated words: {some(dict.fromkeys(repeated))}."
            )
        self.warnings += [note for note in notes if note not in self.warnings]


def open_vectors(path: Location, options: ReadOptions) -> Vectors:
    options = options.for_input("vectors")
    warnings: list[str] = []
    files = [file.location for file in list_files(path, warnings)]
    if len(files) > 1 and not all(map(is_parquet, files)):
        raise InputError(f"{path}: holds {some([file.name for file in files])}. Name one, or a folder of only Parquet.")
    sources = [_open_source(file, options) for file in files]
    sources = [source for source in sources if source.dimensions] or sources[:1]  # Spark writes empty parts
    dimensions = sources[0].dimensions
    if not dimensions:
        raise InputError(f"{path}: holds no vectors. Check the path.")
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise InputError(f"{path}: has {dimensions:,} dimensions, and the limit is {MAX_DIMENSIONS}. Reduce them.")
    if other := next((source for source in sources if source.dimensions != dimensions), None):
        raise InputError(f"{other.file}: has {other.dimensions} dimensions, but {files[0].name} has {dimensions}.")
    return Vectors(files, dimensions, warnings, sources, options)


def _open_source(file: Location, options: ReadOptions) -> _Source:
    if is_parquet(file):
        return ParquetVectors(file)
    head = first_bytes(file, 2**17)
    if head.startswith(FASTTEXT_MAGIC):
        return FastTextModel(file, options)
    if re.match(rb"\x80[\x02-\x05]", head):
        raise InputError(
            f"{file}: is a pickle, which can run code when loaded. If you trust it, convert it with: "
            f'python -c "import sys, gensim; m = gensim.utils.SaveLoad.load(sys.argv[1]); '
            f"getattr(m, 'wv', m).save_word2vec_format('vectors.bin', binary=True)\" '{file}'"
        )
    if head.startswith(b"\x93NUMPY"):
        raise InputError(f"{file}: is a NumPy array, which has no words. Save it as Parquet with `word` and `vector`.")
    if is_binary(head) and suffix_of(file) not in ("txt", "vec"):
        return BinaryVectors(file, options)
    return TextVectors(file, options)
