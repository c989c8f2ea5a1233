"""Arguments that several commands share."""

import inspect
import os
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option
from typer.core import TyperCommand

from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.settings import Settings, read_config, resolve_settings
from senselib.storage import Location, is_in_catalog

if TYPE_CHECKING:
    from senselib.pipeline.catalog.table import CatalogTable

Model = Annotated[str, Argument(metavar="MODEL", help="A model's folder or URI.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Source = Annotated[Literal["network", "topics"] | None, Option(help="Whose senses to use. Default: the network's.")]
Nested = Annotated[bool, Option("--nested", help="Also link a mention inside another, if it is of another concept.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what senselib wrote at --out before.")]

Corpus = Annotated[
    list[str] | None,
    Option(
        help="Text, JSON lines, CSV, a workbook, Parquet or Delta: a file, folder or glob. Repeatable. "
        "For commands that run on Spark, also table:NAME."
    ),
]
Network = Annotated[str | None, Option(help="A taxonomy (a table, SKOS, OWL or OBO), or a wordnet.")]
Examples = Annotated[
    str | None, Option(help="Labelled mentions or strings to obey and learn from: CSV, Parquet or a workbook.")
]
Rules = Annotated[str | None, Option(help="A sheet of terms to block or link, or a folder of such sheets.")]
Vectors = Annotated[str | None, Option(help="Word vectors: word2vec, GloVe, fastText or Parquet.")]
WordNet = Annotated[str | None, Option(help="The WordNet folder or WN-LMF file that gives the network its relations.")]

TextColumn = Annotated[str, Option(help="The column of texts, or of token arrays.")]
IdColumn = Annotated[str | None, Option(help="The column of ids. Default: id, or else file and line.")]
TopicColumn = Annotated[str | None, Option(help="A column of your own domains, in place of LDA.")]
Encoding = Annotated[str, Option(help="The encoding of text files.")]
OwnEncoding = Annotated[str | None, Option(help="That input's encoding, if it is not --encoding.")]
NetworkColumn = Annotated[
    list[str] | None, Option(metavar="ROLE=HEADER", help="A taxonomy's own header, as in term=Name. Repeatable.")
]
BadBytes = Annotated[Literal["strict", "replace"], Option(help="Stop at bytes that do not decode, or replace them.")]
SkipMalformed = Annotated[bool, Option("--skip-malformed", help="Count malformed corpus records and go on.")]
Documents = Annotated[Literal["line", "file"], Option(help="What one document is in plain text.")]

Preset = Annotated[str, Option(help="default, or paper for both methods as published.")]
Config = Annotated[str | None, Option(help="A TOML file of settings.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting. Repeatable.")]

Master = Annotated[str | None, Option(help="Spark's master. Default: spark-submit's, or all local cores.")]
Verbose = Annotated[bool, Option("--verbose", help="Show Spark's own log.")]
Partition = Annotated[str | None, Option(metavar="NAME=VALUE", help="Write or replace one partition of the table.")]


class Command(TyperCommand):
    """Refuses a second value for an option that takes one. Typer would drop the first in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, times in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InputError(f"{option.opts[0]} is given {times} times, and takes one value. Keep one.")
        return super().parse_args(ctx, args)


def shared(**groups: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare options once for several commands.

    With `@shared(name=group)`, Typer sees the parameters of `group` in place of `name`, which gets its result.
    """
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command, assigned=("__module__", "__name__", "__doc__"), updated=())
        def expanded(**options: Any) -> Any:
            for name, group in groups.items():
                options[name] = group(**{key: options.pop(key) for key in members[name] if key in options})
            return command(**options)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for parameter in members.get(name, {name: own}).values()
        ]
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return expanded

    return decorate


def corpus_reading(
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    topic_column: TopicColumn = None,
    encoding: Encoding = "utf-8",
    bad_bytes: BadBytes = "strict",
    skip_malformed: SkipMalformed = False,
    documents: Documents = "line",
) -> ReadOptions:
    return ReadOptions(text_column, id_column, topic_column, encoding, bad_bytes, skip_malformed, documents)


def settings_from(preset: str, config: str | None, assignments: list[str] | None) -> Settings:
    """--set wins over --config, which wins over --preset."""
    return resolve_settings(preset, read_config(Location.of(config)) if config else {}, assigned(assignments))


def assigned(assignments: list[str] | None) -> dict[str, str]:
    values = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set topics.count=20.")
        values[key.strip()] = value.strip()
    return values


def listed(columns: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (columns or "").split(","))))


def from_catalog(
    master: str | None, verbose: bool, corpus: list[str], *others: str | None
) -> tuple["list[str] | CatalogTable", list[str | Location | None]]:
    """Inputs with each `table:NAME` opened. Call it before anything else starts Spark."""
    if not any(map(is_in_catalog, [*corpus, *others])):
        return corpus, list(others)
    from senselib.pipeline.catalog.inputs import as_corpus, as_files
    from senselib.pipeline.runtime.session import start_spark

    spark = start_spark(master, verbose, metastore=True)
    return as_corpus(spark, corpus), [as_files(spark, place) for place in others]


def locator(master: str | None, verbose: bool) -> Callable[[str | os.PathLike[str] | Location], Location]:
    """Local paths need no Spark, so a mistake in them is reported before it starts."""

    def located(place: str | os.PathLike[str] | Location) -> Location:
        if not Location.of(place).scheme:
            return Location.of(place)
        from senselib.pipeline.runtime.session import locate, start_spark

        return locate(start_spark(master, verbose), place)

    return located
