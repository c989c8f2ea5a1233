"""The tables of docs/induction.md, and of how the topic paper's gain grows with the corpus."""

from tests.benchmarks.layouts.cells import COMPARED, GAIN, cell, cells


def coarsewsd(records):
    yield "Mean of ten nouns", "Senses", "Adjusted Rand index", "k-means"
    for name, title in {"induction": "Word vectors", "induction-encoder": "With an encoder"}.items():
        yield cells(records.row(name, word="mean"), title, "{induced} of {true}", "{score:.2f}", "{baseline:.2f}")


def splits(records):
    yield "Senses in WordNet", "Split, from 64M tokens", "From 2M tokens"
    for row in records.rows("splits", corpus="64M"):
        small = records.row("splits", corpus="2M", wordnet_senses=row["wordnet_senses"])
        yield row["wordnet_senses"], *(cell(each, "{split}% of {words}") for each in (row, small))


def semeval(records):
    yield "Induced from", "Measure", "Score", "One cluster", "k-means", "Difference from k-means"
    for row in records.rows("semeval-wsi", beside="k-means"):
        one = records.row("semeval-wsi", beside="one cluster", corpus=row["corpus"], measure=row["measure"])
        yield *cells(row, "{corpus}", "{measure}", "{score}"), cell(one, "{baseline}"), *cells(row, "{baseline}", GAIN)


def growth_points(records):
    """The preset at each size. The two largest are whole builds."""
    where = {"task": "scws", "senses": "topic vectors", "measure": "AvgSimC", "pairs": "all"}
    whole = [records.row("paper", **where) | {"tokens": 64_000_000}, *records.rows("more-paper", **where)]
    return [
        *records.rows("scws-small", topics={}),
        *records.rows("scws-growth"),
        *(row | {"topics": {}} for row in whole),
    ]


def growth(records):
    yield "Tokens", "Changed", "Tokens a topic", "Topics", "Global", "Difference", "Another's context", "Well seen only"
    for row in (*growth_points(records), *(row for row in records.rows("scws-small") if row["topics"])):
        changed = ", ".join(f"`{key}={value}`" for key, value in row.get("topics", {}).items())
        figures = cells(row, "{topic_tokens:,}", *COMPARED, "{other_context:+}", "{well_seen:+}")
        yield f"{row['tokens'] / 1e6:.0f}M", changed, *figures
