"""The tables of docs/encoder.md."""

from tests.benchmarks.layouts.cells import cells


def side_by_side(records):
    yield "Encoder", "Width", "File", "Mentions a CPU second", "CoarseWSD", "French acronyms", "SemCor, by examples"
    for row in records.rows("encoders"):
        scores = "{coarsewsd}", "{french}", "{semcor}"
        yield cells(row, "`{encoder}`", "{width}", "{file_mb} MB", "{mentions_a_second}", *scores)


def gains(records):
    yield "Accuracy, mean over terms", "Finder alone", "Word vectors", "With MiniLM"
    for row in records.rows("ambiguous-encoder"):
        yield cells(row, "{set}", "{baseline}", "{without}", "{score}")
