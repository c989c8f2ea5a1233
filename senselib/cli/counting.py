"""The command that counts links."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from senselib.cli import options as o
from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.storage import is_in_catalog

if TYPE_CHECKING:
    from senselib.curate.counting import Links

_SMALL_BYTES = 32 << 20  # a few million links


def count(
    path: o.Model,
    links: Annotated[str, Argument(metavar="LINKS", help="A table that `link` wrote: a folder, a URI or table:NAME.")],
    out: Annotated[str, Option(help="A .csv sheet, or a .parquet table.")],
    by: Annotated[str | None, Option(metavar="COLUMN,...", help="Columns of the links to count within.")] = None,
    audit: Annotated[str | None, Option(help="A filled sheet from `review --by random`.")] = None,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = "utf-8",
    master: o.Master = None,
    verbose: o.Verbose = False,
) -> None:
    """Count the mentions and documents of each concept, with and without those below it."""
    from senselib.curate.counting import count_links
    from senselib.link.model import Model
    from senselib.store.counts import check_counts, write_counts

    source, locate = _open_links(links, master, verbose), o.locator(master, verbose)
    model, file, sheet = Model.open(locate(path)), locate(out), locate(audit) if audit else None
    inputs = [model.folder.location, *([] if is_in_catalog(links) else [locate(links)]), *filter(None, [sheet])]
    check_counts(file, overwrite, inputs)
    rows, in_all = count_links(model, source, o.listed(by), sheet, ReadOptions(encoding=encoding))
    write_counts(file, rows, overwrite)
    print(f"Wrote {len(rows):,} rows for {in_all['mentions']:,} links to {out}")
    if audit:
        print(
            "By {audited:,} audited links, about {right:,} are right (95%: {right_low:,} to {right_high:,}).".format(
                **in_all
            )
        )
        print("An audit cannot see the mentions that were missed, and the counts of documents are not corrected.")
    else:
        print("Wrong links are counted too. To correct for them, fill in a sheet of `review --by random` for --audit.")


def _open_links(place: str, master: str | None, verbose: bool) -> "Links":
    from senselib.curate.counting import LinksHere
    from senselib.pipeline.apply import is_for_spark
    from senselib.store.parquet import parquet_files

    if not is_in_catalog(place):
        folder = o.locator(master, verbose)(place)
        if not folder.exists():
            raise InputError(f"{folder}: does not exist. Give the --out of `link`.")
        size = sum(parquet_files(folder).values()) if folder.is_folder() else folder.info().size
        if size <= _SMALL_BYTES and not is_for_spark([folder], master):
            return LinksHere(folder)
    from senselib.pipeline.catalog.table import CatalogTable
    from senselib.pipeline.counting import LinksOnSpark
    from senselib.pipeline.runtime.session import start_spark

    spark = start_spark(master, verbose, metastore=is_in_catalog(place))
    if is_in_catalog(place):
        return LinksOnSpark.of_table(CatalogTable.named(spark, place))
    return LinksOnSpark.of_folder(spark, folder)


COMMANDS = {count: "count model mentions --by month --audit audit.csv --out counts.csv"}
