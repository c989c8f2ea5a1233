"""The commands that show a model's answers to a person."""

import difflib
from typing import Annotated

from typer import Argument, Option

from senselib.cli import options as o
from senselib.cli.printing import describe_word, print_json, word_senses
from senselib.errors import InputError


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


COMMANDS = {show: 'show model rock --context "the band played rock and jazz"'}
