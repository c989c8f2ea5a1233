"""The table of docs/corrections.md."""

from tests.benchmarks.layouts.cells import cells


def simulated(records):
    yield ["Set", "Measure", "No labels", "100 at random (least to most)", "100 by `review`"]
    for row in records.rows("review"):
        spread = f"{row['random']} ({min(row['seeds'])} to {max(row['seeds'])})"
        yield cells(row, "{set}", "{measure}", "{before}", spread, "{review}")
