"""The commands that check inputs and build models. Spark is imported inside them, so that the others start quickly."""

import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from senselib.cli import options as o
from senselib.cli.printing import build_summary, printable_lines
from senselib.readers import ReadOptions
from senselib.readers.options import parse_columns
from senselib.settings import Settings
from senselib.storage import Location

if TYPE_CHECKING:
    from senselib.store.manifest import Manifest


@dataclass(frozen=True)
class Request:
    corpus: list[str]
    network: str | None
    vectors: str | None
    reading: ReadOptions
    settings: Settings
    examples: str | None = None
    encoder: str | None = None
    previous: str | None = None
    work: str | None = None


@o.shared(reading=o.corpus_reading)
def _request(
    corpus: o.Corpus = None,
    network: o.Network = None,
    vectors: o.Vectors = None,
    examples: Annotated[
        str | None, Option(help="Labelled mentions to obey and learn from: CSV, Parquet or a workbook.")
    ] = None,
    encoder: Annotated[str | None, Option(help="A transformer in ONNX: a folder, or a Hugging Face name.")] = None,
    previous: Annotated[
        str | None, Option(metavar="MODEL", help="An earlier model, whose space, topics and sense ids are kept.")
    ] = None,
    work: Annotated[
        str | None, Option(help="A folder to keep the stages in, for later builds. They hold the corpus's text.")
    ] = None,
    *,
    reading: ReadOptions,
    network_column: o.NetworkColumn = None,
    network_encoding: o.OwnEncoding = None,
    vectors_encoding: o.OwnEncoding = None,
    examples_encoding: o.OwnEncoding = None,
    wordnet: o.WordNet = None,
    preset: o.Preset = "default",
    config: o.Config = None,
    assignments: o.Set = None,
) -> Request:
    """The options that `build` and `check` share."""
    settings = o.settings_from(preset, config, assignments)
    reading = replace(
        reading,
        columns=parse_columns(network_column),
        network_encoding=network_encoding,
        vectors_encoding=vectors_encoding,
        examples_encoding=examples_encoding,
        wordnet=Location.of(wordnet) if wordnet else None,
        language=settings.text.named_language,
    )
    return Request(corpus or [], network, vectors, reading, settings, examples, encoder, previous, work)


@o.shared(request=_request)
def build(
    out: Annotated[str, Option(help="The model's folder or URI.")],
    request: Request,
    overwrite: o.Overwrite = False,
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Build a model. Run it again to resume after a failure."""
    print(build_summary(run_build(request, out, overwrite, master, verbose), out))


def run_build(
    request: Request, out: str, overwrite: bool = False, master: str | None = None, verbose: bool = False
) -> "Manifest":
    from senselib.pipeline.build import build_model, plan_build
    from senselib.pipeline.runtime.session import start_spark

    corpus, (network, examples) = o.from_catalog(master, verbose, request.corpus, request.network, request.examples)
    locate = o.locator(master, verbose)
    plan = plan_build(
        locate,
        corpus,
        network,
        request.vectors,
        request.reading,
        request.settings,
        examples,
        request.encoder,
        request.previous,
    )
    keep = locate(request.work) if request.work else None
    return build_model(plan, locate(out), lambda: start_spark(master, verbose, plan.is_small), overwrite, keep)


@o.shared(request=_request)
def check(
    request: Request,
    as_json: o.Json = False,
    out: Annotated[str | None, Option(help="The folder that the build would write to.")] = None,
    overwrite: o.Overwrite = False,
    # Accepted so that a build's command line can be checked as it stands.
    master: Annotated[str | None, Option(hidden=True)] = None,
    verbose: Annotated[bool, Option("--verbose", hidden=True)] = False,
) -> None:
    """Validate a build's inputs and report their coverage, without Spark."""
    from senselib.check import check_inputs, format_check

    corpus = [Location.of(place) for place in request.corpus]
    places = request.network, request.vectors, request.examples, request.previous, out, request.work
    network, vectors, examples, previous, model, keep = (Location.of(place) if place else None for place in places)
    result = check_inputs(
        corpus,
        network,
        vectors,
        request.reading,
        request.settings,
        model,
        overwrite,
        examples,
        request.encoder,
        previous,
        keep,
    )
    print(json.dumps(result, indent=1, ensure_ascii=False) if as_json else printable_lines(format_check(result)))
    raise Exit(2 if result["problems"] else 0)


COMMANDS = {
    build: "build --corpus articles/ --network /usr/share/wordnet --out model",
    check: "check --corpus articles/ --network taxonomy.csv",
}
