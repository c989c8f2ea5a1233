"""Inputs as a manifest describes them: their names, their size and a fingerprint."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from senselib.encoder import EncoderFiles
from senselib.readers import Network, ReadOptions, Vectors, open_corpus
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint, fingerprint_files
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Summary
from senselib.teaching.corrections import Corrections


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


def describe_corrections(given: Corrections, options: ReadOptions, ids: Callable[[], str | None]) -> dict[str, Summary]:
    """`ids` gives the fingerprint of the corpus's ids, by which examples name their documents."""
    (examples, rules), reading, described = given.paths, _reading(options.for_input("examples")), {}
    if examples and given.examples:
        described["examples"] = _describe([examples], given.examples.files, [*reading, ids()])
    if rules and given.sheets:
        described["rules"] = _describe([rules], given.sheets.files, reading)
    return described


def describe_encoder(encoder: EncoderFiles) -> Summary:
    name = without_secrets(Location.of(encoder.name)) if "://" in encoder.name else encoder.name
    return {"names": [name], "width": encoder.width, "commit": encoder.commit, "fingerprint": encoder.fingerprint}


def describe_previous(previous: ModelFolder) -> Summary:
    return {"names": [without_secrets(previous.location)], "fingerprint": previous.manifest.model_id}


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
