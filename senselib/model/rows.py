"""The rows that `tag`, `link` and `embed` give for a batch of documents, with Spark or without it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from senselib.errors import InputError
from senselib.model import embedding, linking, tagging
from senselib.model.arrays import to_lists
from senselib.model.folder import ModelFolder
from senselib.model.parts import Parts
from senselib.model.schema import LINKS, NETWORK, TAGS, VECTOR
from senselib.readers import Corpus, ReadOptions, open_corpus
from senselib.storage import Location
from senselib.text.analyzer import as_text

_COLUMNS = {"tag": TAGS, "link": LINKS, "embed": pa.schema({"vector": VECTOR})}
_log = logging.getLogger("senselib")


@dataclass(frozen=True)
class Job:
    name: Literal["tag", "link", "embed"]
    source: str | None = None  # of tag
    with_none: bool = False  # of link

    def check(self, folder: ModelFolder, id_column: str) -> None:
        folder.choose_source(NETWORK if self.name == "link" else self.source)
        if id_column.lower() in self.columns.names:
            raise InputError(f"The id column is called {id_column!r}, like a column of the output. Rename it.")

    @property
    def columns(self) -> pa.Schema:
        """The output's columns after the id."""
        return _COLUMNS[self.name]

    @property
    def reads_topic_unasked(self) -> bool:
        """Vectors often feed a classifier, whose label may be the very column that the model was built on."""
        return self.name != "embed"


def open_for_model(
    folder: ModelFolder, paths: Sequence[Location], options: ReadOptions, topic_unasked: bool = True
) -> Corpus:
    """Open a corpus. With `topic_unasked`, the topic column that the model was built on is read if it is there."""
    folder.check_topic_column(options.topic_column)
    corpus, built_on = open_corpus(paths, options), folder.manifest["topic_column"]
    if built_on and topic_unasked and not options.topic_column:
        try:
            corpus = open_corpus(paths, replace(options, topic_column=built_on))
        except InputError:
            _log.warning(
                "The corpus has no column %r, so each document's topics are inferred from its words.", built_on
            )
    return corpus


def output_rows(job: Job, parts: Parts, documents: pa.RecordBatch, id_column: str) -> Iterator[pa.RecordBatch]:
    """From documents with `id`, `text` and `topic`, batches of the id under the caller's name and the job's columns."""
    ids, columns = documents["id"], job.columns
    schema = columns.insert(0, pa.field(id_column, ids.type))
    texts, labels = list(map(as_text, documents["text"].to_pylist())), documents["topic"].to_pylist()
    for found in _answers(job, parts, texts, labels):
        if count := len(found["row"]):
            values = found | {"model_id": pa.repeat(parts.folder.manifest["model_id"], count)}
            yield pa.record_batch([ids.take(found["row"]), *(values[name] for name in columns.names)], schema=schema)


def _answers(job: Job, parts: Parts, texts: list[str], labels: list[str | None]) -> Iterator[dict[str, Any]]:
    if job.name == "tag":
        yield from tagging.tag(parts, texts, labels, job.source)
    elif job.name == "link":
        yield from linking.link(parts, texts, labels, job.with_none)
    else:
        yield {"row": np.arange(len(texts)), "vector": to_lists(embedding.embed(parts, texts, labels))}
