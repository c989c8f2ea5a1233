"""The tables of docs/weekly.md."""

from tests.benchmarks.layouts.cells import cells


def more_text(records):
    yield "Build", "Tokens", "Words", "Senses", "Senses of split words", "Topics", "Word similarity"
    yield "The first", *cells(records.row("more-text", text="first"), "{tokens:,}", "", "", "", "", "{word_similarity}")
    shares = "{words_close}% of {words:,}", "{senses_kept}% of {senses:,}", "{those_kept}% of {senses_of_split_words:,}"
    for text in ("tenth", "third"):
        row = records.row("more-text", text=text)
        yield f"A {text} more", *cells(row, "{tokens:,}", *shares, "{topics_kept} of {topics}", "{word_similarity}")
        yield "Its training alone, rotated", *cells(row, "", "{trained_close}%", "", "", "", "{trained_similarity}")


def edited_taxonomy(records):
    yield "First build", "With `--previous`", "Changes among all links", "Among those away from the edits"
    yield cells(
        records.row("edited-taxonomy"),
        "{first_cpu_s} CPU s",
        "{again_cpu_s} CPU s ({share_of_time}%)",
        "{changes:,} in {links:,}",
        "{changes_away:,} in {links_away:,} ({share_changed_away}%)",
    )
