"""The tables of docs/normalising.md and docs/rules.md, and those of a taxonomy alone."""

from tests.benchmarks.layouts.cells import COMPARED, cells


def right_first(records):
    yield "Set", "Given", "Right first", "Character TF-IDF", "Difference", "Right in five", "Calibration error"
    for row in records.rows("naming"):
        yield cells(row, "{set}", "{given}", *COMPARED, "{in_five}", "{calibration_error:.2f}")


def speed(records):
    yield "Strings a CPU second", "Character TF-IDF", "Ratio"
    yield cells(records.row("naming-speed"), "{ours:,}", "{baseline:,}", "{ratio}")


def first_link(records):
    yield "Work", "Seconds", "GB"
    for row in records.rows("first-link"):
        yield cells(row, "{work}", "{seconds}", "{total_gb}")


def alone(records):
    yield "Set", "Measure", "Finder alone", "Taxonomy alone", "With a corpus"
    for row in records.rows("alone"):
        yield cells(row, "{set}", "{measure}", "{finder}", "{alone}", "{with_corpus}")


def verdicts(records):
    yield "F1", "Untaught", "20 verdicts on terms", "100 labelled mentions"
    for row in records.rows("verdicts"):
        yield cells(row, "{set}", "{before}", "{by_term}", "{by_mention}")
