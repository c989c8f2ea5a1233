"""The command that scores a model."""

from typing import Annotated, Literal

from typer import Argument, Option

from senselib.cli import options as o
from senselib.cli.printing import print_json, table
from senselib.storage import Location


def evaluate(
    task: Annotated[
        Literal["scws", "wsd", "wic", "wordsim", "mix", "newsgroups", "paraphrase"],
        Argument(metavar="TASK", help="scws, wsd, wic, wordsim, mix, newsgroups or paraphrase."),
    ],
    model: o.Model,
    data: Annotated[str, Option(help="The benchmark's file or folder, as published.")],
    keys: Annotated[str | None, Option(help="For wsd: the folder to write key files to. Default: wsd-keys.")] = None,
    as_json: o.Json = False,
) -> None:
    """Score a model on a benchmark, beside a baseline."""
    from senselib.evaluation import evaluate as run
    from senselib.model.parts import Parts

    result = run(task, Parts.open(model), Location.of(data), Location.of(keys or "wsd-keys"))
    print_json(result) if as_json else print("\n".join([table(result["results"]), *result["notes"]]))
