"""The commands that check inputs and build models. Spark is imported inside them, so that the others start quickly."""

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from senselib.cli import options as o
from senselib.cli.printing import build_summary, print_json, printable_lines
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
    rules: str | None = None


@o.shared(reading=o.corpus_reading)
def _request(
    corpus: o.Corpus = None,
    network: o.Network = None,
    vectors: o.Vectors = None,
    examples: o.Examples = None,
    rules: o.Rules = None,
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
    return Request(corpus or [], network, vectors, reading, settings, examples, encoder, previous, work, rules)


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
        request.rules,
    )
    keep = locate(request.work) if request.work else None
    return build_model(plan, locate(out), lambda: start_spark(master, verbose, plan.is_small), overwrite, keep)


@o.shared(reading=o.corpus_reading)
def teach(
    path: o.Model,
    out: Annotated[str, Option(help="The new model's folder or URI.")],
    examples: o.Examples = None,
    rules: o.Rules = None,
    corpus: Annotated[list[str] | None, Option(help="The documents that the examples name. Repeatable.")] = None,
    assignments: o.Set = None,
    overwrite: o.Overwrite = False,
    *,
    reading: ReadOptions,
    examples_encoding: o.OwnEncoding = None,
) -> None:
    """Give a model examples or rules, in seconds and without Spark."""
    from senselib.api.making import taught
    from senselib.link.model import Model
    from senselib.plan.refusals import check_not_read_back
    from senselib.store.saving import check_save, save_model

    model, place, documents = Model.open(path), Location.of(out), list(map(Location.of, corpus or ()))
    labelled, ruled = (Location.of(given) if given else None for given in (examples, rules))
    inputs = [*documents, *filter(None, (labelled, ruled))]
    check_save(place, overwrite, inputs)
    check_not_read_back(place, inputs)
    reading = replace(reading, examples_encoding=examples_encoding)
    new = taught(model, labelled, ruled, documents, reading, o.assigned(assignments))
    for warning in (summary := new.manifest.stages["examples"])["warnings"]:
        logging.getLogger("senselib").warning(warning)
    save_model(new.folder, place, overwrite)
    counts = "{examples:,} labelled mentions, {strings:,} labelled strings and {rules:,} rules".format_map(summary)
    print(f"Model {new.manifest.model_id} is at {out}, with {counts}.")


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
    places = request.network, request.vectors, request.examples, request.previous, out, request.work, request.rules
    network, vectors, examples, previous, model, keep, rules = (
        Location.of(place) if place else None for place in places
    )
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
        rules,
    )
    if as_json:
        print_json(result)
    else:
        print(printable_lines(format_check(result)))
    raise Exit(2 if result["problems"] else 0)


COMMANDS = {
    build: "build --corpus articles/ --network /usr/share/wordnet --out model",
    teach: "teach model --rules terms.csv --out model-2",
    check: "check --corpus articles/ --network taxonomy.csv",
}
