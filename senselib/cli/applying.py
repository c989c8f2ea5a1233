"""The commands that run a finished model over a corpus."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from senselib.cli import options as o
from senselib.errors import InputError
from senselib.readers import ReadOptions

if TYPE_CHECKING:
    pass


def tag(
    model: o.Model,
    out: Annotated[str, Option(help="The table's folder or URI.")],
    corpus: o.Corpus = None,
    source: o.Source = None,
    partition: o.Partition = None,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = "text",
    id_column: o.IdColumn = None,
    topic_column: o.TopicColumn = None,
    encoding: o.Encoding = "utf-8",
    bad_bytes: o.BadBytes = "strict",
    skip_malformed: o.SkipMalformed = False,
    documents: o.Documents = "line",
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Write a row with the sense of each ambiguous token."""
    reading = ReadOptions(text_column, id_column, topic_column, encoding, bad_bytes, skip_malformed, documents)
    _apply("tag", model, corpus, out, reading, source, partition, overwrite, master, verbose)


def embed(
    model: o.Model,
    out: Annotated[str, Option(help="The table's folder or URI.")],
    corpus: o.Corpus = None,
    partition: o.Partition = None,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = "text",
    id_column: o.IdColumn = None,
    topic_column: o.TopicColumn = None,
    encoding: o.Encoding = "utf-8",
    bad_bytes: o.BadBytes = "strict",
    skip_malformed: o.SkipMalformed = False,
    documents: o.Documents = "line",
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Write a vector for each document."""
    reading = ReadOptions(text_column, id_column, topic_column, encoding, bad_bytes, skip_malformed, documents)
    _apply("embed", model, corpus, out, reading, None, partition, overwrite, master, verbose)


def _apply(
    job: str,
    model: str,
    corpus: list[str] | None,
    out: str,
    reading: ReadOptions,
    source: str | None,
    partition: str | None,
    overwrite: bool,
    master: str | None,
    verbose: bool,
) -> None:
    from senselib.model.folder import ModelFolder
    from senselib.pipeline.apply import apply_to_files, open_for_model
    from senselib.pipeline.runtime.session import start_spark

    if not corpus:
        raise InputError(f"Nothing to {job}. Give --corpus.")
    locate = o.locator(master, verbose)
    folder = ModelFolder(locate(model))
    texts = open_for_model(folder, [locate(place) for place in corpus], reading)
    counts = apply_to_files(start_spark(master, verbose), job, folder, texts, locate(out), source, partition, overwrite)
    print(f"Wrote {counts['rows']:,} rows for {counts['documents']:,} documents to {out}")
