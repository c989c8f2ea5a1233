"""Arguments that several commands share."""

import os
from collections.abc import Callable
from typing import Annotated, Literal

from typer import Argument, Option

from senselib.errors import InputError
from senselib.settings import Settings, read_config, resolve_settings
from senselib.storage import Location

Model = Annotated[str, Argument(metavar="MODEL", help="A model's folder or URI.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Source = Annotated[Literal["network", "topics"] | None, Option(help="Whose senses to use. Default: the network's.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what senselib wrote at --out before.")]

Corpus = Annotated[
    list[str] | None, Option(help="Text, JSON lines, CSV or Parquet: a file, folder or glob. Repeatable.")
]
Network = Annotated[str | None, Option(help="A WordNet folder, WN-LMF, SALDO, OMW, SKOS, or tables.")]
Vectors = Annotated[str | None, Option(help="Word vectors: word2vec, GloVe, fastText or Parquet.")]
WordNet = Annotated[str | None, Option(help="The Princeton WordNet folder that gives an OMW file its relations.")]

TextColumn = Annotated[str, Option(help="The column of texts, or of token arrays.")]
IdColumn = Annotated[str | None, Option(help="The column of ids. Default: id, or else file and line.")]
TopicColumn = Annotated[str | None, Option(help="A column of your own domains, in place of LDA.")]
Encoding = Annotated[str, Option(help="The encoding of text files.")]
BadBytes = Annotated[Literal["strict", "replace"], Option(help="Stop at bytes that do not decode, or replace them.")]
SkipMalformed = Annotated[bool, Option("--skip-malformed", help="Count malformed corpus records and go on.")]
Documents = Annotated[Literal["line", "file"], Option(help="What one document is in plain text.")]

Preset = Annotated[str, Option(help="default, or paper for both methods as published.")]
Config = Annotated[str | None, Option(help="A TOML file of settings.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting. Repeatable.")]

Master = Annotated[str | None, Option(help="Spark's master. Default: spark-submit's, or all local cores.")]
Verbose = Annotated[bool, Option("--verbose", help="Show Spark's own log.")]
Partition = Annotated[str | None, Option(metavar="NAME=VALUE", help="Write or replace one partition of the table.")]


def settings_from(preset: str, config: str | None, assignments: list[str] | None) -> Settings:
    """--set wins over --config, which wins over --preset."""
    values = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set topics.count=20.")
        values[key.strip()] = value.strip()
    return resolve_settings(preset, read_config(Location.of(config)) if config else {}, values)


def locator(master: str | None, verbose: bool) -> Callable[[str | os.PathLike[str]], Location]:
    """Local paths need no Spark, so a mistake in them is reported before it starts."""
    from senselib.pipeline.runtime.session import locate, start_spark

    return lambda place: (
        locate(start_spark(master, verbose), place) if Location.of(place).scheme else Location.of(place)
    )
