"""The commands that run a finished model over a corpus."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from senselib.cli import options as o
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.storage import is_in_catalog

if TYPE_CHECKING:
    from senselib.link.rows import Job
    from senselib.store.output import Output

_Out = Annotated[str, Option(help="The table's folder or URI, or table:NAME in Spark's catalog.")]


@o.shared(reading=o.corpus_reading)
def link(
    model: o.Model,
    out: _Out,
    corpus: o.Corpus = None,
    with_none: Annotated[bool, Option("--with-none", help="Keep matches that mean none of the concepts.")] = False,
    partition: o.Partition = None,
    overwrite: o.Overwrite = False,
    *,
    reading: ReadOptions,
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Write a row for each mention of a concept."""
    from senselib.link.rows import Job

    _apply(Job("link", with_none=with_none), model, corpus, out, reading, partition, overwrite, master, verbose)


@o.shared(reading=o.corpus_reading)
def tag(
    model: o.Model,
    out: _Out,
    corpus: o.Corpus = None,
    source: o.Source = None,
    partition: o.Partition = None,
    overwrite: o.Overwrite = False,
    *,
    reading: ReadOptions,
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Write a row with the sense of each ambiguous token."""
    from senselib.link.rows import Job

    _apply(Job("tag", source), model, corpus, out, reading, partition, overwrite, master, verbose)


@o.shared(reading=o.corpus_reading)
def embed(
    model: o.Model,
    out: _Out,
    corpus: o.Corpus = None,
    partition: o.Partition = None,
    overwrite: o.Overwrite = False,
    *,
    reading: ReadOptions,
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Write a vector for each document."""
    from senselib.link.rows import Job

    _apply(Job("embed"), model, corpus, out, reading, partition, overwrite, master, verbose)


def _apply(
    job: "Job",
    model: str,
    corpus: list[str] | None,
    out: str,
    reading: ReadOptions,
    partition: str | None,
    overwrite: bool,
    master: str | None,
    verbose: bool,
) -> None:
    from senselib.pipeline.apply import apply_to_files
    from senselib.store.folder import ModelFolder
    from senselib.store.output_table import OutputTable

    if not corpus:
        raise InputError(f"Nothing to {job.name}. Give --corpus.")
    locate = o.locator(master, verbose)
    output = _in_catalog(out, master, verbose) if is_in_catalog(out) else None
    documents, _ = o.from_catalog(master, verbose, corpus)
    folder = ModelFolder(locate(model))
    table = (output or partial(OutputTable, locate(out)))(partition, overwrite, job.name, folder)
    if isinstance(documents, list):
        rows, read = apply_to_files(job, folder, list(map(locate, documents)), reading, table, master, verbose)
    else:
        from senselib.pipeline.apply_on_spark import apply_to_table

        rows, read = apply_to_table(job, folder, documents, reading, table)
    print(f"Wrote {rows:,} rows for {read:,} documents to {out}")


def _in_catalog(out: str, master: str | None, verbose: bool) -> Callable[..., "Output"]:
    from pyspark.sql import SparkSession

    from senselib.pipeline.catalog.output import CatalogOutput
    from senselib.pipeline.catalog.table import NO_METASTORE, CatalogTable
    from senselib.pipeline.runtime.session import start_spark

    ends_with_command = SparkSession.getActiveSession() is None and "SPARK_REMOTE" not in os.environ
    table = CatalogTable.named(start_spark(master, verbose, metastore=True), out)
    if ends_with_command and table.is_forgotten:
        raise InputError(f"--out {table} would be forgotten when this job ends. {NO_METASTORE}")
    return partial(CatalogOutput, table)


COMMANDS = {
    link: "link model --corpus tickets.jsonl --out mentions",
    tag: "tag model --corpus tickets.jsonl --out tags",
    embed: "embed model --corpus tickets.jsonl --out vectors",
}
