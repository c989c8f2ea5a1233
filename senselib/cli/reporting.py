"""The command that writes a model's page."""

from typing import Annotated

from typer import Option

from senselib.cli import options as o
from senselib.storage import Location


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


COMMANDS = {report: "report model --out report.html --words rock,bank"}
