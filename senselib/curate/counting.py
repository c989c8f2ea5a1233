"""Mentions and documents for each concept in a table of links, corrected by an audit if there is one."""

import logging
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from scipy import sparse

from senselib.errors import InputError
from senselib.link.model import Model
from senselib.maths.auditing import right_links
from senselib.readers import ReadOptions
from senselib.readers.examples import as_ids, read_examples, with_concept_ids
from senselib.readers.problems import quote, some
from senselib.storage import Location
from senselib.store.parquet import parquet_files
from senselib.store.schema import NETWORK

MOST_ROWS = 2_000_000
_COUNTS = ["mentions", "documents", "mentions_with_below", "documents_with_below"]
_RIGHT = ["right", "right_low", "right_high"]
_SPAN = ["id", "start", "end"]
_log = logging.getLogger("senselib")


class Links(Protocol):
    """A table that `link` wrote. A document is an id within a partition, since ids may start again each week."""

    columns: list[str]  # the id first

    def counted(self, by: list[str], above: pa.Table) -> pa.Table:
        """For each group and each `above` of a linked `concept_id`, and whether that `is_own`, `mentions`, `documents`
        and the sum of probabilities as `expected`."""

    def of_documents(self, ids: list[str], by: list[str]) -> pa.Table:
        """Their links, with the id as text."""


class LinksHere:
    """Those that fit in memory."""

    def __init__(self, folder: Location) -> None:
        files = [(folder / name).path for name in parquet_files(folder)] if folder.is_folder() else [folder.path]
        try:
            named = sorted({part.partition("=")[0] for file in files for part in _folders(file, folder) if "=" in part})
            partitioning = ds.partitioning(pa.schema(dict.fromkeys(named, pa.string())), flavor="hive")
            self._rows = ds.dataset(files, partitioning=partitioning, partition_base_dir=folder.path)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{folder}: is not a table of links ({error}). Give the --out of `link`.") from None
        self.columns = self._rows.schema.names
        self._document = [*self.columns[:1], *named]

    def _read(self, columns: list[str]) -> pa.Table:
        return self._rows.to_table(list(dict.fromkeys(columns)), pc.field("concept_id").is_valid())

    def counted(self, by: list[str], above: pa.Table) -> pa.Table:
        keys = list(dict.fromkeys([*by, *self._document]))
        rows = self._read([*keys, "concept_id", "probability"])
        rows = rows.group_by([*keys, "concept_id"]).aggregate([([], "count_all"), ("probability", "sum")])
        rows = rows.join(above, "concept_id")
        for keys_now, more in (([*keys, "above", "is_own"], []), ([*by, "above", "is_own"], [([], "count_all")])):
            rows = rows.group_by(keys_now).aggregate([("count_all", "sum"), ("probability_sum", "sum"), *more])
            rows = rows.rename_columns([*keys_now, "count_all", "probability_sum", *["documents"] * len(more)])
        return rows.rename_columns({"count_all": "mentions", "probability_sum": "expected"})

    def of_documents(self, ids: list[str], by: list[str]) -> pa.Table:
        rows = self._read([self.columns[0], "start", "end", "concept_id", *by])
        names = pa.array(as_ids(rows[0]), pa.string())
        return rows.set_column(0, self.columns[0], names).filter(pc.is_in(names, pa.array(ids, pa.string())))


def _folders(file: str, root: Location) -> list[str]:
    return file.removeprefix(root.path).split("/")[:-1]


def count_links(
    model: Model, links: Links, by: Sequence[str], audit: Location | None, options: ReadOptions
) -> tuple[pd.DataFrame, pd.Series]:
    """A row for each group and each concept that is linked, or above one that is; and the same for all the links."""
    model.choose_source(NETWORK)
    by, concepts = _grouping(links, by), model.tables.read("concepts", ["concept_id", "ancestors"])
    above = _above(concepts)
    if len(counted := links.counted(by, above)) > MOST_ROWS:
        raise InputError(f"The counts would have over {MOST_ROWS:,} rows. Give --by columns with fewer values.")
    if strangers := pc.sum(counted.filter(pc.field("above").is_null())["mentions"]).as_py():
        raise InputError(f"{strangers:,} links are to concepts that this model lacks. Give the model that wrote them.")

    keys, rows = [*by, "concept_id"], _frame(counted.rename_columns({"above": "concept_id"}))
    own, total = (rows[rows["is_own"] == is_own].drop(columns="is_own") for is_own in (True, False))
    cells = own.reset_index(drop=True)
    rows = total.drop(columns="expected").merge(own, "left", keys, suffixes=("_with_below", ""))
    rows[_COUNTS] = rows[_COUNTS].fillna(0).astype("int64")
    rows["label"] = rows["concept_id"].map(model.lexicon.labels_by_id)
    order = [*by, "mentions_with_below", "concept_id"]
    rows = rows.sort_values(order, ascending=[name != order[-2] for name in order], ignore_index=True)
    rows, in_all = rows[[*keys, "label", *_COUNTS]], pd.Series({"mentions": cells["mentions"].sum()})
    if not audit:
        return rows, in_all

    judged = _judged(model, links, by, audit, options).groupby(keys, dropna=False)["right"].agg(["size", "sum"])
    cells = cells.merge(judged.reset_index(), "left", keys).fillna({"size": 0, "sum": 0}).reset_index(names="cell")
    pairs = (
        cells.merge(_frame(above), on="concept_id").drop(columns="concept_id").rename(columns={"above": "concept_id"})
    )
    pairs = pairs.merge(rows[keys].reset_index(names="row"), on=keys)
    pairs["row"] += len(rows) * ~pairs["is_own"].to_numpy(bool)
    # In the total a concept's groups are one cell, since they are right or wrong together.
    merged = cells.groupby("concept_id", as_index=False)[["mentions", "expected", "size", "sum"]].sum()
    sums = sparse.csr_matrix((np.ones(len(pairs)), (pairs["row"], pairs["cell"])), (2 * len(rows), len(cells)))
    estimates = np.split(_estimates(cells, sums), 2, axis=1)
    for ending, values in zip(("", "_with_below"), estimates, strict=True):
        rows = rows.assign(**{name + ending: each for name, each in zip(_RIGHT, values, strict=True)})
    overall = _estimates(merged, sparse.csr_matrix(np.ones((1, len(merged)))))[:, 0]
    return rows, pd.Series(
        {**in_all, "audited": cells["size"].sum(), **dict(zip(_RIGHT, overall, strict=True))}, dtype=int
    )


def _estimates(cells: pd.DataFrame, sums: sparse.csr_matrix) -> np.ndarray:
    columns = (cells[name].to_numpy(float) for name in ("mentions", "expected", "size", "sum"))
    return right_links(pd.factorize(cells["concept_id"])[0], *columns, sums).round().astype("int64")  # type: ignore[call-arg]


def _frame(table: pa.Table) -> pd.DataFrame:
    """A group keeps its type, even if it is missing for some rows."""
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def _grouping(links: Links, by: Sequence[str]) -> list[str]:
    if not {"start", "end", "concept_id", "probability"} <= set(links.columns):
        raise InputError(f"This is no table of links: its columns are {some(links.columns)}. Give the --out of `link`.")
    spelt = {name.lower(): name for name in links.columns}
    for name in by:
        if name.lower() not in spelt:
            raise InputError(f"--by: the links have no column {quote(name)}. Write them with `link --keep {name}`.")
        if name.lower() in ("concept_id", "label", "probability", "above", "is_own", "expected", *_COUNTS, *_RIGHT):
            raise InputError(f"--by {name}: the counts have such a column of their own. Leave it out, or rename it.")
    return list(dict.fromkeys(spelt[name.lower()] for name in by))


def _above(concepts: pa.Table) -> pa.Table:
    """Each concept under itself alone; then under itself and each of its ancestors."""
    ids, lists = concepts["concept_id"].combine_chunks(), concepts["ancestors"].combine_chunks()
    below = pa.concat_arrays([ids, ids, ids.take(pc.list_parent_indices(lists))])
    is_own = np.arange(len(below)) < len(ids)
    return pa.table({"concept_id": below, "above": pa.concat_arrays([ids, ids, lists.flatten()]), "is_own": is_own})


def _judged(model: Model, links: Links, by: list[str], audit: Location, options: ReadOptions) -> pd.DataFrame:
    """The links at the audit's places, each `right` or not."""
    examples = with_concept_ids(read_examples(audit, options), model.lexicon.named_concepts())
    if examples.picked:
        raise InputError(f"{audit}: its rows were picked for their doubt. Draw an audit with `review --by random`.")
    for warning in examples.warnings:
        _log.warning(warning)
    answers = _frame(examples.table.select([*_SPAN, "concept_id"])).dropna(subset="id").drop_duplicates()
    found = _frame(links.of_documents(answers["id"].unique().tolist(), by))
    found = found.assign(id=found[links.columns[0]]).merge(answers[_SPAN].drop_duplicates())
    if found.empty:
        raise InputError(f"{audit}: no row with a verdict is among these links. Draw it from their corpus and model.")
    if found.duplicated([*_SPAN, "concept_id"]).any():
        raise InputError(f"{audit}: some of its rows fit links in several partitions. Count one partition with it.")
    if lost := len(answers.drop_duplicates(_SPAN)) - len(found.drop_duplicates(_SPAN)):
        _log.warning(f"{audit}: {lost:,} of its rows are not among these links, and are left out.")
    return found.assign(right=found.merge(answers, "left", indicator=True)["_merge"].eq("both").to_numpy())
