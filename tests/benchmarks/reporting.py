"""Writing a model's page, in this checkout and in the one that SENSELIB_EARLIER names."""

from tests.benchmarks import inputs, measure
from tests.benchmarks.records import ROOT

_COMMAND = "from senselib.cli import main; main()"


def page():
    """The model of Wikipedia and WordNet, in a new process. The corpus, where given, is the one it was built on."""
    runs = [*((checkout, ()) for checkout in inputs.CHECKOUTS), (ROOT, ("--corpus", inputs.corpus("full")))]
    for checkout, flags in runs:
        out = inputs.fresh("report") / "report.html"
        run = measure.python_cpu(checkout, _COMMAND, "report", inputs.full_model_of(checkout), "--out", out, *flags)
        size = round(out.stat().st_size / 1e6, 1)
        yield {"release": measure.release(checkout), "corpus": bool(flags), "megabytes": size} | run
