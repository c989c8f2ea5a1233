"""The command that writes senses for other tools."""

from typing import Annotated, Literal

from typer import Option

from senselib.cli import options as o
from senselib.storage import Location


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
    from senselib.link.model import Model

    for file in run(Model.open(model), kind, Location.of(out), source, overwrite):
        print(file)


COMMANDS = {export: "export model --format word2vec --out senses.txt"}
