"""The commands that run a finished model over a corpus."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from senselib.cli import options as o
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.storage import is_in_catalog

if TYPE_CHECKING:
    from senselib.store.output import Output

_Top = Annotated[int, Option(help="How many concepts for each text.")]


@dataclass(frozen=True, kw_only=True)
class _Run:
    """The options that these commands share."""

    model: o.Model
    out: Annotated[str, Option(help="The table's folder or URI, or table:NAME in Spark's catalog.")]
    corpus: o.Corpus = None
    keep: Annotated[str | None, Option(metavar="COLUMN,...", help="Columns of the corpus to copy to each row.")] = None
    partition: o.Partition = None
    overwrite: o.Overwrite = False
    reading: ReadOptions
    master: o.Master = None
    verbose: o.Verbose = False


_run = o.shared(reading=o.corpus_reading)(_Run)


@o.shared(run=_run)
def link(
    run: _Run,
    with_none: Annotated[bool, Option("--with-none", help="Keep matches that mean none of the concepts.")] = False,
    nested: o.Nested = False,
    rules: o.Rules = None,
) -> None:
    """Write a row for each mention of a concept."""
    _apply(run, "link", rules, with_none=with_none, nested=nested)


@o.shared(run=_run)
def normalise(run: _Run, top: _Top = 5, rules: o.Rules = None) -> None:
    """Read each text as one name, and write the concepts that it is likeliest to mean."""
    _apply(run, "normalise", rules, top=top)


@o.shared(run=_run)
def subjects(run: _Run, top: _Top = 5, rules: o.Rules = None) -> None:
    """Write the concepts that each document is likeliest to be about."""
    _apply(run, "subjects", rules, top=top)


@o.shared(run=_run)
def tag(run: _Run, source: o.Source = None) -> None:
    """Write a row with the sense of each ambiguous token."""
    _apply(run, "tag", source=source)


@o.shared(run=_run)
def embed(run: _Run) -> None:
    """Write a vector for each document."""
    _apply(run, "embed")


def _apply(run: _Run, name: Any, rules: str | None = None, **options: Any) -> None:
    from senselib.link.model import Model
    from senselib.link.rows import Job
    from senselib.pipeline.apply import apply_to_files
    from senselib.store.folder import ModelFolder
    from senselib.store.output_table import OutputTable

    if not run.corpus:
        raise InputError(f"Nothing to {name}. Give --corpus.")
    job = Job(name, keep=o.listed(run.keep), **options)
    spark, locate = (run.master, run.verbose), o.locator(run.master, run.verbose)
    output = _in_catalog(run.out, *spark) if is_in_catalog(run.out) else None
    documents, _ = o.from_catalog(*spark, run.corpus)
    folder = ModelFolder(locate(run.model))
    if rules:
        job = replace(job, rules=Model(folder).rules_with(locate(rules), run.reading))
    table = (output or partial(OutputTable, locate(run.out)))(run.partition, run.overwrite, name, folder)
    if isinstance(documents, list):
        rows, read = apply_to_files(job, folder, list(map(locate, documents)), run.reading, table, *spark)
    else:
        from senselib.pipeline.apply_on_spark import apply_to_table

        rows, read = apply_to_table(job, folder, documents, run.reading, table)
    print(f"Wrote {rows:,} rows for {read:,} documents to {run.out}")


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
    normalise: "normalise model --corpus vacancies.csv --text-column title --out occupations",
    subjects: "subjects model --corpus reports.jsonl --out subjects --top 8",
    tag: "tag model --corpus tickets.jsonl --out tags",
    embed: "embed model --corpus tickets.jsonl --out vectors",
}
