"""The demo, and the command that writes a model's page."""

import tempfile
import textwrap
from dataclasses import replace
from typing import Annotated

from typer import Option

from senselib.cli import options as o
from senselib.cli.building import Request, run_build
from senselib.cli.printing import build_summary, table, word_senses
from senselib.readers import ReadOptions
from senselib.settings import resolve_settings
from senselib.storage import Location


@o.shared(reading=o.corpus_reading)
def report(
    path: o.Model,
    out: Annotated[str, Option(help="The HTML file to write.")],
    words: Annotated[list[str] | None, Option(help="More words to include, separated by commas.")] = None,
    corpus: o.Corpus = None,
    data: Annotated[str | None, Option(help="Labelled mentions to score the model on, as in `evaluate links`.")] = None,
    *,
    reading: ReadOptions,
    examples_encoding: o.OwnEncoding = None,
) -> None:
    """Write one self-contained page about a model. With --corpus it holds sentences, which can be corrected."""
    from senselib.link.model import Model
    from senselib.report import ReportRequest, check_request, write_report

    request = ReportRequest(
        out=Location.of(out),
        words=[word.strip() for given in words or () for word in given.split(",") if word.strip()],
        corpus=list(map(Location.of, corpus or ())),
        data=Location.of(data) if data else None,
        reading=replace(reading, examples_encoding=examples_encoding),
    )
    model, scores = Model.open(path), None
    check_request(model, request)
    if request.data:
        from senselib.evaluation import links

        scores = links(model, request.data, request.corpus, request.reading)
    write_report(model, request, scores)
    print(request.out)


def demo(
    out: Annotated[str, Option(help="The model's folder.")] = "demo-model",
    inputs: Annotated[
        str | None, Option(help="A folder to keep the corpus and taxonomy in, for other commands.")
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Build a small model by both methods from text that is already installed, and link a text with it."""
    from senselib.api.sense_model import SenseModel
    from senselib.curate.describing import describe_word
    from senselib.demo import CONTEXTS, SETTINGS, TEXT, WORD, write_inputs
    from senselib.link.model import Model

    with tempfile.TemporaryDirectory() as temporary:
        corpus, taxonomy = write_inputs(Location.of(inputs or temporary))
        request = Request([corpus.uri], taxonomy.uri, None, ReadOptions(), resolve_settings("default", SETTINGS))
        manifest = run_build(request, out, overwrite)
    print(build_summary(manifest, out))

    model = Model.open(out)
    print("\nA word's senses, from the taxonomy (network) and from the text alone (topics):")
    for context in CONTEXTS:
        print(f"\n{word_senses(describe_word(model, WORD, context))}")

    print(f"\nThe taxonomy's concepts in a text:\n\n{textwrap.indent(textwrap.fill(TEXT, 100), '  ')}\n")
    links = [
        {"token": link.token, "concept_id": link.concept_id or "(refused)", "probability": f"{link.probability:.2f}"}
        for link in SenseModel(model).link(TEXT, with_none=True)
    ]
    print(textwrap.indent(table(links), "  "))
    print(
        "\nThis model is small: it read a few articles, so expect mistakes in other texts. For your own:"
        "\n  senselib build --corpus YOUR_TEXT --network YOUR_TAXONOMY --out model"
    )


COMMANDS = {
    demo: "demo --out demo-model --inputs demo-inputs",
    report: "report model --out report.html --corpus articles/",
}
