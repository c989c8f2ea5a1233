"""Inputs as a manifest describes them: their names, their size and a fingerprint."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, Protocol

from senselib.encoder import EncoderFiles
from senselib.model.folder import ModelFolder
from senselib.readers import Network, ReadOptions, Vectors, open_corpus
from senselib.readers.examples import Examples
from senselib.storage import Location
from senselib.stored.fingerprints import fingerprint, fingerprint_files
from senselib.stored.work import Summary


class Texts(Protocol):
    """What a plan needs to know of a corpus."""

    files: list[Location]
    warnings: list[str]

    def describe(self) -> Summary:
        """Its `fingerprint` is of texts and topics, and not of ids."""

    def fingerprint_ids(self) -> str:
        """What a stage that reads ids must add to that."""


class CorpusFiles:
    def __init__(self, paths: Sequence[Location], options: ReadOptions) -> None:
        self.paths, self.options, self.corpus = paths, options, open_corpus(paths, options)
        self.files, self.warnings = self.corpus.files, self.corpus.warnings

    def describe(self) -> Summary:
        reading = corpus_reading(self.options)
        if self.options.topic_column:  # the label may come from a folder's name
            reading.append([file.parent.uri for file in self.files])
        return _describe(self.paths, self.files, [*reading, *self.corpus.versions])

    def fingerprint_ids(self) -> str:
        names = [piece.name for piece in self.corpus.pieces(numbered=False)]  # ids may be made from them
        return fingerprint([self.corpus.id_column, names])


def describe_examples(path: Location, examples: Examples, options: ReadOptions, ids: str | None) -> Summary:
    return _describe([path], examples.files, [*_reading(options.for_input("examples")), ids])


def describe_encoder(encoder: EncoderFiles) -> Summary:
    name = without_secrets(Location.of(encoder.name)) if "://" in encoder.name else encoder.name
    return {"names": [name], "width": encoder.width, "fingerprint": encoder.fingerprint}


def describe_previous(previous: ModelFolder) -> Summary:
    return {"names": [without_secrets(previous.location)], "fingerprint": previous.manifest["model_id"]}


def describe_network(path: Location, network: Network, options: ReadOptions) -> Summary:
    reading = [*_reading(options.for_input("network")), options.language, *options.columns]
    return _describe([path], network.files, reading)


def describe_vectors(path: Location, vectors: Vectors, options: ReadOptions) -> Summary:
    return _describe([path], vectors.files, _reading(options.for_input("vectors")))


# A new option joins these lists only when it is used, so that earlier models keep their fingerprints.
def _reading(options: ReadOptions) -> list:
    return [options.encoding, options.bad_bytes, options.skip_malformed]


def corpus_reading(options: ReadOptions) -> list:
    return [*_reading(options), options.text_column, options.topic_column, options.documents]


def _describe(paths: Sequence[Location], files: Sequence[Location], reading: list) -> Summary:
    described = {"names": list(map(without_secrets, paths))} | fingerprint_files(files)
    return described | {"fingerprint": fingerprint([described["fingerprint"], reading])}


def without_secrets(path: Location) -> str:
    """A URI may carry a password before its host, or a token in its query."""
    return re.sub(r"(?<=://).*@|\?.*=.*", "", path.uri) if path.scheme else path.uri


def without_local_folders(described: Any, paths: Iterable[str]) -> Any:
    """Plain data with the folders above these absolute paths cut from its text: they name users and projects."""
    folders = {f"{folder}/" for path in paths for folder in PurePath(path).parents[:-1]}
    above = re.compile(rf"(?<![\w./])(?:{'|'.join(map(re.escape, sorted(folders, key=len, reverse=True)))})")

    def cut(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cut(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(cut, value))
        return above.sub("", value) if isinstance(value, str) else value

    return cut(described)
