"""The command that scores a model."""

from dataclasses import replace
from typing import Annotated, Literal

from typer import Argument, Option

from senselib.cli import options as o
from senselib.cli.printing import print_json, table
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.storage import Location


@o.shared(reading=o.corpus_reading)
def evaluate(
    task: Annotated[
        Literal["links", "scws", "wsd", "wsi", "wic", "wordsim", "mix", "newsgroups", "paraphrase"],
        Argument(
            metavar="TASK",
            help="links, for your own mentions; or scws, wsd, wsi, wic, wordsim, mix, newsgroups or paraphrase.",
        ),
    ],
    path: o.Model,
    data: Annotated[str, Option(help="A table of mentions, or the benchmark's file or folder as published.")],
    corpus: o.Corpus = None,
    leave_out: Annotated[
        str | None, Option(help="For links: a file of concept ids, one a line, to leave out of the score.")
    ] = None,
    keys: Annotated[str | None, Option(help="For wsd: a folder to write the answers to, as key files.")] = None,
    as_json: o.Json = False,
    *,
    reading: ReadOptions,
    examples_encoding: o.OwnEncoding = None,
) -> None:
    """Score a model on labelled mentions or a benchmark, beside a baseline."""
    from senselib import evaluation
    from senselib.link.model import Model

    if task != "links" and (corpus or leave_out):
        raise InputError(f"--corpus and --leave-out are for `evaluate links`; {task} has its texts in --data.")
    model = Model.open(path)
    if task == "links":
        reading = replace(reading, examples_encoding=examples_encoding)
        paths, left_out = list(map(Location.of, corpus or ())), Location.of(leave_out) if leave_out else None
        tables = evaluation.links(model, Location.of(data), paths, reading, left_out)
    else:
        tables = evaluation.evaluate(task, model, Location.of(data), Location.of(keys) if keys else None)

    if as_json:
        print_json({"task": task, "model_id": model.manifest.model_id} | tables)
        return
    notes = tables.pop("notes")
    for name, rows in tables.items():
        if rows:
            print(name.replace("_", " "), table(rows), "", sep="\n")
    print(*notes, sep="\n")


COMMANDS = {evaluate: "evaluate links model --corpus tickets.jsonl --data mentions.csv"}
