"""The commands that read a finished model. None starts Spark."""

import difflib
from typing import Annotated, Literal

from typer import Argument, Option

from senselib.cli import options as o
from senselib.cli.printing import describe_word, print_json, table, word_senses
from senselib.errors import InputError
from senselib.storage import Location


def show(
    model: o.Model,
    word: Annotated[str, Argument(metavar="WORD", help="In any case or inflection.")],
    context: Annotated[str | None, Option(help="Rank the senses by their probability in this text.")] = None,
    as_json: o.Json = False,
) -> None:
    """Print a word's senses with their weights and nearest words."""
    from senselib.model.parts import Parts

    parts = Parts.open(model)
    described = describe_word(parts, word, context)
    if not described["senses"]:
        near = difflib.get_close_matches(word.lower(), parts.senses["lemma"].unique().to_pylist())
        raise InputError(f"The model has no senses for {word!r}." + f" It has {', '.join(near)}." * bool(near))
    print_json(described) if as_json else print(word_senses(described))


def export(
    model: o.Model,
    kind: Annotated[
        Literal["word2vec", "word2vec-binary", "npy", "projector", "synonyms"],
        Option("--format", help="What to write."),
    ],
    out: Annotated[str, Option(help="A file; for projector, a folder.")],
    source: Annotated[Literal["network", "topics"] | None, Option(help="Whose senses to write. Default: all.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the files if they exist.")] = False,
) -> None:
    """Write the senses in another tool's format."""
    from senselib.export import export as run
    from senselib.model.parts import Parts

    for file in run(Parts.open(model), kind, Location.of(out), source, overwrite):
        print(file)


def discover(
    model: o.Model,
    count: Annotated[int, Option(min=1, help="Rows in each list.")] = 25,
    as_json: o.Json = False,
) -> None:
    """List induced senses that the lexicon lacks, and the words that shift most between topics."""
    from senselib.model.discovery import discover as run
    from senselib.model.parts import Parts

    found = run(Parts.open(model), count)
    if as_json:
        return print_json(found)
    if found["missing_senses"] is not None:
        print(f"Senses that the lexicon lacks\n{table(found['missing_senses'])}\n")
    print(f"Words that shift most between topics\n{table(found['shifting_words'])}")


def report(
    model: o.Model,
    out: Annotated[str, Option(help="The HTML file to write.")],
    words: Annotated[list[str] | None, Option(help="More words to include, separated by commas.")] = None,
) -> None:
    """Write one self-contained page about a model."""
    from senselib.model.parts import Parts
    from senselib.report import write_report

    named = [word.strip() for given in words or () for word in given.split(",") if word.strip()]
    write_report(Parts.open(model), Location.of(out), named)
    print(Location.of(out))
