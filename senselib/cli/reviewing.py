"""The command that writes a sheet for a person's verdicts."""

from typing import Annotated, Literal

from typer import Option

from senselib.cli import options as o
from senselib.cli.showing import opened_corpus
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.readers.examples import AUDIT
from senselib.storage import Location

_MOST_ROWS = 10_000
_ON_TERMS = """\
Under verdict, write keep if the term is meant, block if it is not, or the id or label of the concept that it means.
The last rows may be terms that the taxonomy lacks. A row that you leave as it is changes nothing.
Then: senselib teach MODEL --rules {out} --out NEW_MODEL"""
_ON_MENTIONS = """\
Under verdict, write yes if the answer is right, none if no concept is meant, or the right id or label.
A row with no probability is a term that the taxonomy lacks. A row that you leave as it is teaches nothing.
Then: senselib teach MODEL --examples {out} --corpus CORPUS --out NEW_MODEL"""
_ON_AUDIT = """\
Under verdict, write yes if the link is right, or else none or the right id. Judge the rows in order, and skip none.
Then: senselib count MODEL LINKS --audit {out} --out counts.csv"""


@o.shared(reading=o.corpus_reading)
def review(
    path: o.Model,
    out: Annotated[str, Option(help="The CSV file to write. One that exists is never replaced.")],
    corpus: o.Corpus = None,
    by: Annotated[
        Literal["term", "mention", "random"], Option(help="What a row is; random draws links to audit.")
    ] = "mention",
    count: Annotated[int, Option(min=1, max=_MOST_ROWS, help="How many rows.")] = 100,
    *,
    reading: ReadOptions,
) -> None:
    """Write the terms or the mentions that are most worth a verdict, as a sheet of rules or of examples."""
    from senselib.curate import sheets
    from senselib.curate.reviewing import linked, random_links, sample_corpus, worth_reviewing
    from senselib.curate.terms import worth_ruling
    from senselib.link.model import Model
    from senselib.store.schema import NETWORK
    from senselib.store.sheets import check_sheet, write_sheet

    if not corpus:
        raise InputError("Nothing to review. Give --corpus.")
    model, sheet = Model.open(path), Location.of(out)
    model.choose_source(NETWORK)
    if sheet.exists() and not sheet.is_folder():
        raise InputError(f"{sheet} exists, and may hold your corrections. Give another --out, or delete it yourself.")
    check_sheet(sheet, False, [model.folder.location, *map(Location.of, corpus)])
    sample = sample_corpus(model, opened_corpus(model, corpus, reading))
    if by == "term":
        terms = worth_ruling(model, sample.texts, linked(model, sample.texts, sample.topics), count)
        header, rows, advice = sheets.OF_TERMS, list(map(sheets.term_row, terms)), _ON_TERMS
    elif by == "random":
        header, advice = [*sheets.OF_MENTIONS, AUDIT], _ON_AUDIT
        drawn = random_links(model, sample.texts, sample.topics, count)
        rows = [[*sheets.mention_row(sample.ids[link.row], link), "random"] for link in drawn]
    else:
        mentions = worth_reviewing(model, sample.texts, sample.topics, count)
        header, advice = sheets.OF_MENTIONS, _ON_MENTIONS
        rows = [sheets.mention_row(sample.ids[mention.row], mention) for mention in mentions]
    if not rows:
        return print(f"Wrote nothing: there is no unlabelled mention in {sample}.")
    write_sheet(sheet, header, rows, False)
    kind, order = ("link", "in random order") if by == "random" else (by, "the most useful first")
    print(f"Wrote {len(rows):,} {kind}s from {sample} to {out}, {order}.\n{advice.format(out=out)}")


COMMANDS = {review: "review model --corpus tickets.jsonl --out terms.csv --by term"}
