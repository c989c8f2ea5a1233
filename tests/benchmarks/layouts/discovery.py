"""The tables of docs/discovering.md."""

from tests.benchmarks.layouts.cells import COMPARED, cell, cells


def senses(records):
    yield "The words that lost a sense", "Sense hidden", "Nothing hidden", "Chance"
    rows = [records.row("discover", network=name) for name in ("hidden", "nothing hidden")]
    for title, template, chance in (
        ("AUC against the other nouns", "{auc_among_eligible:.2f}", "0.5"),
        ("AUC against all words", "{auc:.2f}", "0.5"),
        ("In the top tenth of all words", "{share_in_top_tenth:.0%}", "10%"),
    ):
        yield title, *(cell(row, template) for row in rows), chance


def labels(records):
    yield "Hidden labels", "All", "Concepts", "Synonyms"
    rows = [records.row("proposals", labels=kind) for kind in ("all", "concepts", "synonyms")]
    for title, template in (
        ("How many", "{hidden}"),
        ("Among the first 100 proposals", "{in_first_100:.0%}"),
        ("Among the first 500", "{in_first_500:.0%}"),
        ("Among the 500 commonest unlisted phrases (baseline)", "{baseline_in_first_500:.0%}"),
        ("Proposed, with the right concept in the top five", "{top_five:.0%}"),
        ("The same, and rightly as parent or as synonym", "{top_five_with_relation:.0%}"),
    ):
        yield title, *(cell(row, template) for row in rows)


def members(records):
    yield "Sought", "Word vectors", "Sense vectors", "Difference"
    figures = "{words}", "{senses}", COMPARED[-1]
    for row in records.rows("suggest-ambiguous"):
        yield cells(row, "A file's concepts: {sought}", *figures)
    for row in records.rows("suggest"):
        yield cells(row, "Hidden leaves, as {ranked}; gloss {gloss}", *figures)
