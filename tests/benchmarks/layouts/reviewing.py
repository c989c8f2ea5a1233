"""The table of docs/corrections.md."""

from tests.benchmarks.layouts.cells import cells


def simulated(records):
    yield ["Set", "Measure", "No labels", "Labels", "At random (least to most)", "By `review`"]
    for row in records.rows("review"):
        spread = f"{row['random']} ({min(row['seeds'])} to {max(row['seeds'])})"
        yield cells(row, "{set}", "{measure}", "{before}", "{labels}", spread, "{review}")
