"""The command that shows a model's answers to a person."""

import logging
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from senselib.cli import options as o
from senselib.cli.printing import concept_lines, print_json, word_senses
from senselib.cli.reasons import explanation
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.storage import Location
from senselib.text.printable import printable

if TYPE_CHECKING:
    from senselib.link.model import Model
    from senselib.readers import Corpus


@o.shared(reading=o.corpus_reading)
def show(
    path: o.Model,
    word: Annotated[
        str | None, Argument(metavar="[WORD]", help="A word or phrase in any case or inflection, or a concept's id.")
    ] = None,
    context: Annotated[str | None, Option(help="Rank the senses by their probability in this text.")] = None,
    explain: Annotated[bool, Option("--explain", help="Say why link and tag answer as they do.")] = False,
    corpus: o.Corpus = None,
    document: Annotated[str | None, Option("--id", help="Explain a mention in this document of --corpus.")] = None,
    offset: Annotated[int | None, Option(min=0, help="Where that mention starts. Default: the first WORD.")] = None,
    source: o.Source = None,
    as_json: o.Json = False,
    *,
    reading: ReadOptions,
) -> None:
    """Print a word's senses or a concept, or explain the answer for one mention."""
    from senselib.link.model import Model

    if bool(corpus) != (document is not None):
        raise InputError("--corpus and --id go together: they name the document that has the mention.")
    if corpus and context is not None:
        raise InputError("Give the text as --context, or as --corpus with --id, but not both.")
    is_explained = explain or bool(corpus) or offset is not None
    if is_explained and not corpus and context is None:
        raise InputError("There is no text to explain. Give --context, or --corpus with --id.")
    if word is None and offset is None:
        raise InputError("Give a WORD or a concept's id, or the --offset of a mention in a text.")

    model = Model.open(path)
    model.choose_source(source)
    shown: dict[str, Any] = {} if word is None else _described(model, word, context, source)
    if not is_explained:
        return print_json(shown) if as_json else print(_description(shown))
    from senselib.curate.describing import uses_of, with_word
    from senselib.curate.documents import find_document
    from senselib.curate.explaining import explain as reasons

    text, topic = context or "", None
    if corpus and document is not None:
        shown["id"], text, topic = find_document(opened_corpus(model, corpus, reading), document)
    if word is not None and offset is None:
        if not shown["senses"]:
            raise InputError(f"{word!r} is a concept. To explain a mention, give the word that the text has.")
        if corpus:
            offset = next((int(found.start[0]) for _, _, found in uses_of(model, word, text)), None)
        else:
            text, offset = with_word(model, word, text)
    if offset is None:
        raise InputError(f"Document {document!r} does not mention {word!r}.")
    if offset >= len(text):
        raise InputError(f"--offset {offset} is past the text's {len(text):,} characters. Count code points from 0.")
    shown |= {"offset": offset} | reasons(model, text, topic, offset, source)
    print_json(shown) if as_json else print(explanation(shown))


def _described(model: "Model", word: str, context: str | None, source: str | None) -> dict[str, Any]:
    from senselib.curate.describing import describe_concept, describe_word, similar_words

    described: dict[str, Any] = describe_word(model, word, context) | {"concept": describe_concept(model, word)}
    described["senses"] = [sense for sense in described["senses"] if source in (None, sense["source"])]
    if not (described["senses"] or described["concept"]):
        similar = similar_words(model, word) if source is None else []
        remedy = f" It has {printable(', '.join(similar))}." if similar else ""
        raise InputError(f"The model has no senses for {word!r}, and no concept with that id.{remedy}")
    return described


def _description(described: dict[str, Any]) -> str:
    paragraphs = [word_senses(described)] if described["senses"] else []
    return "\n\n".join([*paragraphs, concept_lines(described["concept"])] if described["concept"] else paragraphs)


def opened_corpus(model: "Model", corpus: list[str], reading: ReadOptions) -> "Corpus":
    from senselib.link.rows import open_for_model

    opened = open_for_model(model.folder, list(map(Location.of, corpus)), reading)
    for warning in opened.warnings:
        logging.getLogger("senselib").warning(warning)
    return opened


COMMANDS = {show: 'show model rock --context "the band played rock and jazz" --explain'}
