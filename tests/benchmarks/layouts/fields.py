"""The tables of the score on sets that it was not fitted to."""

from itertools import product

from tests.benchmarks.layouts.cells import COMPARED, GAIN, cell, cells

_RANKING = "{auc:.2f}", "{calibration_error:.2f}", "{after_labels:.2f}"
_OF_RANKING = "AUC", "Calibration error", "After 30 labels"


def _both(records, having):
    for row in records.rows("fields", weights="left out"):
        if having in row:
            yield row, records.row("fields", weights="shipped", set=row["set"])


def complete(records):
    yield "Set", "F1", "Finder alone", "Difference", *_OF_RANKING, "Difference as shipped"
    for row, shipped in _both(records, "score"):
        yield row["set"], *cells(row, *COMPARED, *_RANKING), cell(shipped, GAIN)


def samples(records):
    yield "Set", "Links right", "Finder alone", "Concepts right", "Finder alone", *_OF_RANKING, "As shipped"
    for row, shipped in _both(records, "after_labels"):
        if "score" not in row:
            both = (f"{{{name}[{side}]}}" for name in ("links right", "concepts right") for side in (0, 1))
            yield row["set"], *cells(row, *both, *_RANKING), cell(shipped, "{links right[0]}; {concepts right[0]}")


def ambiguous(records):
    yield "Set", "Measure", "Left out", "As shipped", "Finder alone"
    for row, shipped in _both(records, "accuracy"):
        means = "none refused, mean over terms", "concepts right, mean over terms"
        for name in (
            () if "after_labels" in row else means if means[0] in row else ("accuracy", "accuracy, mean over terms")
        ):
            yield row["set"], name.capitalize(), *map(str, (row[name][0], shipped[name][0], row[name][1]))


def features(records):
    yield "For", "In the score", "Gain in log loss"
    for of, is_kept in product(("choice", "none"), (True, False)):
        rows = sorted(records.rows("features", of=of, kept=is_kept), key=lambda row: -row["gain"])
        gains = ", ".join(cell(row, "`{evidence}` {gain:.3f}") for row in rows)
        yield of.capitalize(), "Yes" if is_kept else "No", gains


def curves(records):
    yield "F1", "No labels", "10 documents", "50", "All", "Documents in all"
    rows = records.rows("curves")
    for title in dict.fromkeys(row["set"] for row in rows):
        own = [row for row in rows if row["set"] == title]
        yield title, *(str(row["score"]) for row in own), str(own[-1]["documents"])
