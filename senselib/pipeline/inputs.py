"""Opening a build's inputs, and fingerprinting them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.sql import DataFrame

from senselib.errors import InputError
from senselib.pipeline.corpus.documents import fingerprint_documents, select_documents
from senselib.pipeline.work import Facts, fingerprint, fingerprint_files
from senselib.readers import Corpus, Network, ReadOptions, Vectors, open_corpus, open_vectors, read_network
from senselib.storage import Location

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Inputs:
    """Opened inputs. A DataFrame has the columns that `select_documents` gives."""

    corpus: Corpus | DataFrame | None = None
    network: Network | None = None
    vectors: Vectors | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    def files(self) -> list[Location]:
        given = (self.corpus, self.network, self.vectors)
        return [file for part in given if part is not None and not isinstance(part, DataFrame) for file in part.files]


def open_inputs(
    locate: Callable[[Place], Location],
    corpus: Sequence[Place] | DataFrame,
    network: Place | None,
    vectors: Place | None,
    options: ReadOptions,
) -> Inputs:
    """The cheap part of `check`: the problems of all three inputs are reported together."""
    has_corpus = isinstance(corpus, DataFrame) or bool(corpus)
    if not (has_corpus or network):
        raise InputError("Nothing to build. Give --corpus, or --network with --vectors or --corpus.")
    if not (has_corpus or vectors):
        raise InputError("--network needs word vectors. Add --vectors, or --corpus to train them.")
    if options.topic_column and not has_corpus:
        raise InputError("--topic-column names a column of the corpus. Add --corpus.")
    if options.wordnet:
        options = replace(options, wordnet=locate(options.wordnet.uri))
    problems = []

    def opened(reader: Callable[..., Any], given: Any) -> Any:
        try:
            return reader(given, options)
        except InputError as error:
            problems.append(str(error))

    if isinstance(corpus, DataFrame):
        texts = opened(select_documents, corpus)
    else:
        texts = opened(open_corpus, list(map(locate, corpus))) if corpus else None
    lexicon = opened(read_network, locate(network)) if network else None
    words = opened(open_vectors, locate(vectors)) if vectors else None
    if problems:
        raise InputError("\n".join(problems))
    return Inputs(texts, lexicon, words, options)


def fingerprint_inputs(inputs: Inputs) -> dict[str, Facts]:
    options, prints = inputs.options, {}
    for name, given in (("corpus", inputs.corpus), ("network", inputs.network), ("vectors", inputs.vectors)):
        if given is None:
            continue
        facts = fingerprint_documents(given) if isinstance(given, DataFrame) else fingerprint_files(given.files)
        reading: list = [options.encoding, options.bad_bytes, options.skip_malformed]
        if name == "corpus":
            reading += [options.text_column, options.topic_column, options.documents]
        if name == "network":
            reading.append(options.language)
        if isinstance(given, Corpus) and options.topic_column:  # the label may come from a folder's name
            reading.append([file.parent.uri for file in given.files])
        prints[name] = facts | {"fingerprint": fingerprint([facts["fingerprint"], reading])}
    return prints
