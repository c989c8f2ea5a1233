"""The report of `check`, as it is printed."""

from collections.abc import Iterator
from typing import Any

from senselib.readers.problems import some

Result = dict[str, Any]

SHOWN = 10  # items of a list


def format_check(result: Result) -> str:
    lines = [f"{name:<9} {line}" for name, line in _sections(result)]
    for heading in ("warning", "problem"):
        lines += [f"{heading.capitalize():<9} {message}" for message in result[f"{heading}s"]]
    count = len(result["problems"])
    verdict = {0: "No problems found.", 1: "1 problem to fix."}.get(count, f"{count} problems to fix.")
    return "\n".join([*lines, verdict])


def _sections(result: Result) -> Iterator[tuple[str, str]]:
    if facts := result["corpus"]:
        documents = f"{'about ' if facts['share_read'] < 1 else ''}{facts['documents']:,}"
        yield "Corpus", f"files: {facts['files']:,}; documents: {documents}; empty: {facts['empty_documents']:,}"
        if facts["skipped_records"]:
            yield "", f"malformed records skipped: {facts['skipped_records']:,}"
        if facts["topics"] is not None:
            yield "", f"topics: {facts['topics']:,}"
        about, note = ("about ", " (estimated from a sample)") if facts["estimated"] else ("", "")
        yield "", f"tokens: {about}{facts['tokens']:,}; vocabulary: {about}{facts['vocabulary']:,}{note}"
    if facts := result["network"]:
        yield "Network", "senses: {senses:,}; lemmas: {lemmas:,}; edges: {edges:,}".format(**facts)
        examples = f", such as {some(alone)}" if (alone := facts["examples_without_neighbours"]) else ""
        yield "", f"ambiguous lemmas: {facts['ambiguous_lemmas']:,}"
        yield "", f"senses without neighbours: {facts['senses_without_neighbours']:,}{examples}"
    if facts := result["terms"]:
        where = "the part of the corpus that was read" if facts["estimated"] else "the corpus"
        yield "Terms", f"found in {where}: {facts['terms_found']:,} of {facts['terms']:,}"
        if never := facts["never_found"][:SHOWN]:
            more = facts["terms"] - facts["terms_found"] - len(never)
            yield "", f"not found there: {some(never, SHOWN)}" + (f" and {more:,} more" if more else "")
        if ordinary := facts["ordinary_words"][:SHOWN]:
            listed = ", ".join(f"{word['term']} ({word['matches']:,})" for word in ordinary)
            yield "", f"ordinary words, which may match by accident: {listed}"
            yield "", "If they do, give them definitions or examples, or set their matching to exact."
    if facts := result["examples"]:
        yield "Examples", "mentions: {mentions:,}; concepts: {concepts:,}; labelled none: {none:,}".format(**facts)
    if facts := result["encoder"]:
        yield "Encoder", f"dimensions: {facts['dimensions']}"
    if facts := result["vectors"]:
        yield "Vectors", "words: {words:,}; dimensions: {dimensions}".format(**facts)
    if facts := result["coverage"]:
        note = " in the sample alone; the whole corpus will cover more" if facts["estimated"] else ""
        yield "Coverage", f"lemmas with a vector: {facts['lemmas_with_vector']:,} ({facts['share']:.1%}){note}"
        covered = f"{facts['ambiguous_lemmas_with_vector']:,} of {facts['ambiguous_lemmas']:,}"
        yield "", f"ambiguous lemmas with a vector: {covered}"
        if facts["common_misses"]:
            yield "", f"common misses: {some(facts['common_misses'], SHOWN)}"
            yield "", "A miss is still linked, but its sense is chosen by definitions and related terms alone."
    if facts := result["needs"]:
        jvm, task, disk = (f"{max(facts[f'{name}_bytes'] / 1e9, 0.1):,.1f} GB" for name in ("jvm", "task", "disk"))
        yield "Needs", f"roughly {jvm} of memory for the JVM, {task} for each task, and {disk} of disk"
