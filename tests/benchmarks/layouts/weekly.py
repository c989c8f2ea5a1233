"""The tables of docs/weekly.md."""

from tests.benchmarks.layouts.cells import cells


def more_text(records):
    yield "Build", "Tokens", "Words", "Senses", "Senses of split words", "Topics", "Word similarity"
    for title, text, previous in (
        ("The first", "first", False),
        ("A tenth more, `--previous`", "tenth", True),
        ("A third more, `--previous`", "third", True),
        ("A third more, fresh and then rotated", "third", False),
    ):
        row = records.row("more-text", text=text, previous=previous)
        shares = (
            "{words_close}% of {words:,}",
            "{senses_kept}% of {senses:,}",
            "{those_kept}% of {senses_of_split_words:,}",
        )
        yield title, *cells(row, "{tokens:,}", *shares, "{topics_kept} of {topics}", "{word_similarity}")


def edited_taxonomy(records):
    yield "First build", "With `--previous`", "Changes among all links", "Among those away from the edits"
    yield cells(
        records.row("edited-taxonomy"),
        "{first_cpu_s} CPU s",
        "{again_cpu_s} CPU s ({share_of_time}%)",
        "{changes:,} in {links:,}",
        "{changes_away:,} in {links_away:,} ({share_changed_away}%)",
    )
