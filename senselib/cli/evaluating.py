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
        Literal[
            "links", "normalise", "subjects", "scws", "wsd", "wsi", "wic", "wordsim", "mix", "newsgroups", "paraphrase"
        ],
        Argument(
            metavar="TASK",
            help="For your labels: links, normalise or subjects. "
            "Or scws, wsd, wsi, wic, wordsim, mix, newsgroups, paraphrase.",
        ),
    ],
    path: o.Model,
    data: Annotated[str, Option(help="A table of mentions, or the benchmark's file or folder as published.")],
    corpus: o.Corpus = None,
    leave_out: Annotated[
        str | None, Option(help="For links: a file of concept ids, one a line, to leave out of the score.")
    ] = None,
    keys: Annotated[str | None, Option(help="For wsd: a folder to write the answers to, as key files.")] = None,
    nested: o.Nested = False,
    top: Annotated[int, Option(help="For subjects: how many for each document.")] = 8,
    as_json: o.Json = False,
    *,
    reading: ReadOptions,
    examples_encoding: o.OwnEncoding = None,
) -> None:
    """Score a model on labelled mentions or a benchmark, beside a baseline."""
    from senselib import evaluation
    from senselib.link.model import Model

    if (leave_out and task != "links") or (corpus and task not in ("links", "normalise", "subjects")):
        raise InputError(f"`evaluate {task}` takes no {'--leave-out' if leave_out else '--corpus'}. Leave it out.")
    model, reading = Model.open(path), replace(reading, examples_encoding=examples_encoding)
    own = model, Location.of(data), list(map(Location.of, corpus or ())), reading
    if task == "links":
        tables = evaluation.links(*own, Location.of(leave_out) if leave_out else None, nested)
    elif task == "subjects":
        tables = evaluation.subjects(*own, top)
    elif task == "normalise":
        tables = evaluation.names(*own)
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
