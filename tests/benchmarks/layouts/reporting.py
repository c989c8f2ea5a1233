"""The table of docs/report.md."""

from tests.benchmarks.layouts.cells import cells


def page(records):
    yield "Release", "With `--corpus`", "Seconds of CPU", "MB of page", "GB of memory"
    for row in records.rows("report"):
        yield row["release"], "yes" if row["corpus"] else "no", *cells(row, "{cpu_s:.1f}", "{megabytes}", "{peak_gb}")
