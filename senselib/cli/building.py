"""The commands that check inputs and build models. Spark is imported inside them, so that the others start quickly."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from senselib.cli import options as o
from senselib.cli.printing import build_summary, describe_word, word_senses
from senselib.readers import ReadOptions
from senselib.settings import Settings, resolve_settings
from senselib.storage import Location

if TYPE_CHECKING:
    from senselib.pipeline.work import Facts


def build(
    out: Annotated[str, Option(help="The model's folder or URI.")],
    corpus: o.Corpus = None,
    network: o.Network = None,
    vectors: o.Vectors = None,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = "text",
    id_column: o.IdColumn = None,
    topic_column: o.TopicColumn = None,
    encoding: o.Encoding = "utf-8",
    bad_bytes: o.BadBytes = "strict",
    skip_malformed: o.SkipMalformed = False,
    documents: o.Documents = "line",
    wordnet: o.WordNet = None,
    preset: o.Preset = "default",
    config: o.Config = None,
    assignments: o.Set = None,
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Build a model. Run it again to resume after a failure."""
    settings = o.settings_from(preset, config, assignments)
    princeton = Location.of(wordnet) if wordnet else None
    reading = ReadOptions(
        text_column,
        id_column,
        topic_column,
        encoding,
        bad_bytes,
        skip_malformed,
        documents,
        princeton,
        settings.text.named_language,
    )
    manifest = _build(corpus or [], network, vectors, out, reading, settings, overwrite, master, verbose)
    print(build_summary(manifest, out))


def _build(
    corpus: list[str],
    network: str | None,
    vectors: str | None,
    out: str,
    reading: ReadOptions,
    settings: Settings,
    overwrite: bool,
    master: str | None = None,
    verbose: bool = False,
) -> "Facts":
    from senselib.pipeline.build import build as run_build
    from senselib.pipeline.inputs import open_inputs
    from senselib.pipeline.runtime.session import start_spark

    locate = o.locator(master, verbose)
    inputs = open_inputs(locate, corpus, network, vectors, reading)
    return run_build(start_spark(master, verbose), inputs, locate(out), settings, overwrite)


def check(
    corpus: o.Corpus = None,
    network: o.Network = None,
    vectors: o.Vectors = None,
    text_column: o.TextColumn = "text",
    id_column: o.IdColumn = None,
    topic_column: o.TopicColumn = None,
    encoding: o.Encoding = "utf-8",
    bad_bytes: o.BadBytes = "strict",
    skip_malformed: o.SkipMalformed = False,
    documents: o.Documents = "line",
    wordnet: o.WordNet = None,
    preset: o.Preset = "default",
    config: o.Config = None,
    assignments: o.Set = None,
    as_json: o.Json = False,
    # Accepted so that a build's command line can be checked as it stands.
    out: Annotated[str | None, Option(hidden=True)] = None,
    master: Annotated[str | None, Option(hidden=True)] = None,
    overwrite: Annotated[bool, Option("--overwrite", hidden=True)] = False,
) -> None:
    """Validate a build's inputs and report their coverage, without Spark."""
    from senselib.check import check_inputs, format_check

    settings = o.settings_from(preset, config, assignments)
    lexicon, words, princeton = (Location.of(place) if place else None for place in (network, vectors, wordnet))
    reading = ReadOptions(
        text_column,
        id_column,
        topic_column,
        encoding,
        bad_bytes,
        skip_malformed,
        documents,
        princeton,
        settings.text.named_language,
    )
    result = check_inputs([Location.of(place) for place in corpus or ()], lexicon, words, reading, settings)
    print(json.dumps(result, indent=1, ensure_ascii=False) if as_json else format_check(result))
    raise Exit(2 if result["problems"] else 0)


def demo(out: Annotated[str, Option(help="The model's folder.")] = "demo-model") -> None:
    """Build a small model by both methods, from text that is already installed."""
    from senselib.demo import CONTEXTS, LEXICON, SETTINGS, write_corpus
    from senselib.model.parts import Parts

    with tempfile.TemporaryDirectory() as folder:
        corpus = write_corpus(Path(folder))
        settings = resolve_settings("default", SETTINGS)
        manifest = _build([str(corpus)], str(LEXICON), None, out, ReadOptions(), settings, overwrite=False)
    print(build_summary(manifest, out))
    parts = Parts.open(out)
    for word, context in CONTEXTS.items():
        print(f"\n{word_senses(describe_word(parts, word, context))}")
    print(
        "\nThis model is small: about a hundred articles and a lexicon of a few words, so expect rough neighbours."
        "\nFor a real one, from tens of millions of tokens:"
        "\n  senselib build --corpus YOUR_TEXT --network /usr/share/wordnet --out model"
    )
