"""The command that writes senses for other tools."""

import json
from typing import Annotated, Literal

from typer import Option

from senselib.cli import options as o
from senselib.cli.showing import opened_corpus
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.storage import Location


@o.shared(reading=o.corpus_reading)
def export(
    model: o.Model,
    kind: Annotated[
        Literal["word2vec", "word2vec-binary", "npy", "projector", "synonyms", "label-studio"],
        Option("--format", help="What to write."),
    ],
    out: Annotated[str, Option(help="A file; for projector, a folder.")],
    source: Annotated[Literal["network", "topics"] | None, Option(help="Whose senses to write. Default: all.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the files if they exist.")] = False,
    corpus: o.Corpus = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write the senses in another tool's format, or a corpus's links as tasks for Label Studio."""
    from senselib.curate.reviewing import sample_corpus
    from senselib.curate.tasks import INTERFACE, label_studio_tasks
    from senselib.export import export as run
    from senselib.export import write_files
    from senselib.link.model import Model

    if bool(corpus) != (kind == "label-studio"):
        raise InputError("--format label-studio needs --corpus, and no other format takes it.")
    opened, file = Model.open(model), Location.of(out)
    if not corpus:
        return print(*run(opened, kind, file, source, overwrite), sep="\n")
    if any(Location.of(given).contains(file) for given in corpus):
        raise InputError(f"--out {file} would replace or alter the corpus. Give another.")
    sample = sample_corpus(opened, opened_corpus(opened, corpus, reading))
    write_files(opened, file, {file: [json.dumps(label_studio_tasks(opened, sample)).encode()]}, overwrite)
    print(f"Wrote {sample} to {file}. Import it into a project with this labelling interface:\n{INTERFACE}")


COMMANDS = {export: "export model --format word2vec --out senses.txt"}
