"""The commands that tell the owner of a lexicon what to add."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Option

from senselib.cli import options as o
from senselib.cli.printing import print_json, table
from senselib.errors import InputError
from senselib.readers import ReadOptions, open_corpus
from senselib.storage import Location
from senselib.text.printable import printable, short

_TITLES = {
    "uncovered_meanings": "Meanings that no concept covers",
    "new_terms": "Terms that the network lacks",
    "unused_concepts": "Concepts that never occur",
}
_EXAMPLES_SHOWN, _CONCEPTS_SHOWN = 2, 3


@o.shared(reading=o.corpus_reading)
def discover(
    path: o.Model,
    count: Annotated[int, Option(min=1, help="Rows in each list.")] = 25,
    corpus: Annotated[list[str] | None, Option(help="The model's corpus, for example sentences. Repeatable.")] = None,
    out: Annotated[str | None, Option(help="A CSV file for the proposals, as rows of a taxonomy.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an unedited sheet at --out.")] = False,
    as_json: o.Json = False,
    *,
    reading: ReadOptions,
) -> None:
    """List the meanings and terms that the network lacks, and the concepts that the corpus has no use for."""
    from senselib.curate.discovery import discover as run
    from senselib.curate.discovery.rows import taxonomy_rows
    from senselib.link.model import Model
    from senselib.store.sheets import check_sheet, write_sheet

    model = Model.open(path)
    texts = open_corpus(list(map(Location.of, corpus)), reading) if corpus else None
    if out:
        check_sheet(Location.of(out), overwrite, [model.folder.location, *(texts.files if texts else ())])
        _check_not_a_source(Location.of(out), model.manifest.inputs.get("network", {}).get("names", []))
    found = run(model, count, texts)
    if out:
        if found["new_terms"] is None:
            raise InputError(f"{model.folder.location} has no proposals to write. {found['notes']['new_terms']}")
        write_sheet(Location.of(out), *taxonomy_rows(model.tables.read("concepts"), found), overwrite, sealed=True)
    if as_json:
        return print_json(found)
    print("\n\n".join(_sections(found, has_sentences=bool(corpus))))


def _check_not_a_source(out: Location, names: list[str]) -> None:
    """Proposals that were taken unedited are part of a taxonomy."""
    if out.exists() and out.name in (name.rpartition("/")[2] for name in names):
        raise InputError(f"{out}: the model was built from a taxonomy of this name. Give another --out.")


def _sections(found: dict[str, Any], has_sentences: bool) -> Iterator[str]:
    for name, title in _TITLES.items():
        rows, total, note = found[name] or [], found["totals"][name], found["notes"].get(name)
        lines = [
            f"{title}: {len(rows):,} of {total:,}" if rows else f"{title}: {'none' if total == 0 else 'not known'}"
        ]
        lines += [f"  {note}"] if note else []
        lines += [line for row in rows for line in _lines(name, row)]
        yield "\n".join(map(printable, lines))
    if found["shifting_words"]:
        yield f"Words that shift most between topics\n{table(found['shifting_words'])}"
    if not has_sentences and any(row.get("examples") for name in _TITLES for row in found[name] or ()):
        yield "For example sentences, add the --corpus that the model was built on."


def _lines(name: str, row: dict[str, Any]) -> Iterator[str]:
    if name == "unused_concepts":
        below = f", but {row['uses_below']:,} uses below it" if row["uses_below"] else ""
        yield f"  {_concept(row)}{below}"
        return
    heading, concepts = f"  {row['term']}, {row['uses']:,} uses", row["concepts"][:_CONCEPTS_SHOWN]
    if name == "uncovered_meanings":
        yield f"{heading} ({row['share']:.0%}), near {', '.join(row['neighbours'])}"
        yield f"      not {', '.join(map(_concept, concepts))}"
    else:
        yield heading
        ways = {"parent": "below", "synonym": "synonym of"}
        if concepts:
            yield "      " + ", or ".join(f"{ways[one['relation']]} {_concept(one)}" for one in concepts)
    for example in row["examples"][:_EXAMPLES_SHOWN]:
        if "token" in example:
            yield f"      {example['id']}: {example['before']}[{example['token']}]{example['after']}"


def _concept(concept: dict[str, Any]) -> str:
    return f"{concept['label']} ({concept['concept_id']})"


def suggest(
    path: o.Model,
    members: Annotated[list[str], Argument(metavar="CONCEPT_ID...", help="Members of a class. Sense ids will do too.")],
    count: Annotated[int, Option(min=1, help="How many to list.")] = 25,
    as_json: o.Json = False,
) -> None:
    """Rank the senses that belong in a class, given some of its members."""
    from senselib.curate.suggesting import suggest as run
    from senselib.link.model import Model

    found = run(Model.open(path), members, count)
    if as_json:
        return print_json(found)
    rows = [
        {name: row[name] for name in ("score", "concept_id", "term")} | {"gloss": short(row["gloss"] or "")}
        for row in found["suggestions"]
    ]
    print(table(rows) if rows else "The model has no other sense to suggest.")


COMMANDS = {
    discover: "discover model --corpus articles --out proposals.csv",
    suggest: "suggest model C101 C102 C103",
}
