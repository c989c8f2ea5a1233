"""The demo, and the command that writes a model's page."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from senselib.cli import options as o
from senselib.cli.building import Request, run_build
from senselib.cli.printing import build_summary, describe_word, word_senses
from senselib.readers import ReadOptions
from senselib.settings import resolve_settings
from senselib.storage import Location


def report(
    model: o.Model,
    out: Annotated[str, Option(help="The HTML file to write.")],
    words: Annotated[list[str] | None, Option(help="More words to include, separated by commas.")] = None,
) -> None:
    """Write one self-contained page about a model."""
    from senselib.model.parts import Parts
    from senselib.report import write_report

    named = [word.strip() for given in words or () for word in given.split(",") if word.strip()]
    write_report(Parts.open(model), Location.of(out), named)
    print(Location.of(out))


def demo(out: Annotated[str, Option(help="The model's folder.")] = "demo-model") -> None:
    """Build a small model by both methods, from text that is already installed."""
    from senselib.demo import CONTEXTS, LEXICON, SETTINGS, write_corpus
    from senselib.model.parts import Parts

    with tempfile.TemporaryDirectory() as folder:
        corpus = write_corpus(Path(folder))
        settings = resolve_settings("default", SETTINGS)
        manifest = run_build(Request([str(corpus)], str(LEXICON), None, ReadOptions(), settings), out)
    print(build_summary(manifest, out))
    parts = Parts.open(out)
    for word, context in CONTEXTS.items():
        print(f"\n{word_senses(describe_word(parts, word, context))}")
    print(
        "\nThis model is small: about a hundred articles and a lexicon of a few words, so expect rough neighbours."
        "\nFor a real one, from tens of millions of tokens:"
        "\n  senselib build --corpus YOUR_TEXT --network /usr/share/wordnet --out model"
    )


COMMANDS = {demo: "demo --out demo-model", report: "report model --out report.html --words rock,bank"}
