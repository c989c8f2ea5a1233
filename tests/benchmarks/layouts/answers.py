"""The tables of docs/answers.md."""

from tests.benchmarks.layouts.cells import COMPARED, cells


def subjects(records):
    yield "Given", "F1", "Commonest links", "Difference", "Documents a CPU second"
    for row in records.rows("subjects"):
        yield cells(row, "{given}", *COMPARED, str(row.get("documents_a_second", "")))


def audit(records):
    yield "Set", "Count of", "Covers the truth, %", "Width, % of links", "The audit alone"
    for row in records.rows("audit"):
        yield cells(row, "{set}", "{count}", "{covered}", "{width}", "{width_alone}")
