"""How long a user waits for a first answer, in this checkout and in the one that SENSELIB_EARLIER names."""

from tests.benchmarks import inputs, linking, measure

_READ = "import sys, pyarrow.parquet as pq; pq.read_table(sys.argv[1] + '/senses')"
_COMMAND = "from senselib.cli import main; main()"
_DISAMBIGUATE = """
import sys, senselib
assert senselib.SenseModel.load(sys.argv[1]).disambiguate("the band played rock and jazz".split(), 3)
"""


def cold_start():
    """The model of Wikipedia and WordNet, as each release builds it. A new process each time; the best of three."""
    for checkout in inputs.CHECKOUTS:
        model, read = inputs.full_model_of(checkout), None
        for work, arguments in {
            "pyarrow reads `senses`": [_READ, model],
            "Load, and a first `disambiguate`": [_DISAMBIGUATE, model],
            "`senselib show`": [_COMMAND, "show", model, "rock", "--context", "the band played rock and jazz"],
        }.items():
            best = min((measure.python_cpu(checkout, *arguments) for _ in range(3)), key=lambda run: run["cpu_s"])
            read = read or best["cpu_s"]
            yield {
                "work": work,
                "release": measure.release(checkout),
                "times_read": round(best["cpu_s"] / read, 1),
            } | best


def small_builds():
    """`senselib demo`, and CRAFT with UBERON, by default in each release. A first demo compiles the kernels."""
    craft = inputs.DATA / "craft"
    builds = {"The demo": ["demo"], "CRAFT and UBERON": ["build", *linking.arguments(craft, craft / "UBERON.obo.gz")]}
    for checkout in inputs.CHECKOUTS:
        for at, work in enumerate(["The demo", *builds]):
            measured = measure.senselib(*builds[work], "--out", inputs.fresh("small-build"), checkout=checkout)
            if at:
                yield {"work": work, "release": measure.release(checkout)} | measured
