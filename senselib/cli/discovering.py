"""The commands that tell the owner of a lexicon what to add."""

from typing import Annotated

from typer import Option

from senselib.cli import options as o
from senselib.cli.printing import print_json, table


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


COMMANDS = {discover: "discover model --count 10"}
