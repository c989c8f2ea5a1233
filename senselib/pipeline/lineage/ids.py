"""Giving the induced senses their old ids, as a pandas UDF over buckets of words."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from senselib.maths.lineage import Senses, descent
from senselib.maths.vectors import unit
from senselib.pipeline.lineage.reading import stream_induced, words_of
from senselib.pipeline.runtime.tables import (
    RESULTS,
    Frames,
    collect_results,
    grouped,
    map_numbers,
    result_row,
    run_tasks,
)
from senselib.storage import Location
from senselib.store.arrays import columns_of, to_matrix, unpack
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, parquet_files, part, read_batches, read_here, to_table, write_file
from senselib.store.schema import ADDED, KEPT, MERGED, SPLIT, TABLES, TOPICS
from senselib.store.work import Stage

NEW, OLD, SPENT = range(3)  # a spent id may not be inherited, and is never given out again
_READ = {"senses": ["sense_id", "weight", "topics", "vector"], "induced_centroids": ["sense_id", "centroid"]}
_VECTORS = ("vector", "centroid")
_DEALT = pa.schema(
    [
        *map(TABLES["senses"].field, ["lemma", "sense_id", "weight", "topics"]),
        *((name, pa.binary()) for name in _VECTORS),
        ("age", pa.int32()),
    ]
)
_RENAMES = pa.schema({"drafted": pa.string(), "sense_id": pa.string()})


def inherit_ids(
    spark: SparkSession, out: Location, previous: ModelFolder, same_space: bool, **tables: Stage
) -> Summary:
    """Writes `matched`, in the schema of `lineage`, and each of the `tables` again with the ids that it gives."""
    files = [(table, name) for table, stage in tables.items() for name in parquet_files(stage / table)]
    buckets = sum(table == "senses" for table, _ in files)
    tasks: list[tuple] = [(NEW, *file) for file in files if file[0] in _READ] + [(SPENT, "retired_ids", None)]
    tasks += [(OLD, table, file) for table in _READ for file in range(len(previous.files.get(table, ())))]

    def deal(task: int) -> Frames:
        age, table, file = tasks[task]
        if age == NEW:
            groups = read_batches(tables[table] / table / file, _READ[table])
        elif table == "senses":
            groups = stream_induced(previous, _READ[table], file)
        else:
            groups = previous.stream(table, _READ.get(table, ["sense_id"]), file)
        return _dealt(groups, SPENT if age == OLD and not same_space else age, previous.dimensions)

    def match(rows: pd.DataFrame) -> pd.DataFrame:
        # A sense's centroid comes in a row of its own.
        bucket, senses = int(rows["bucket"].iloc[0]), rows.groupby(["age", "sense_id"], as_index=False).first()
        vectors, centroids = (unit(unpack(senses[name], previous.dimensions)) for name in _VECTORS)
        lineage, renames = match_senses(senses, Senses(vectors, centroids))
        write_file(part(out / "matched", bucket), TABLES["lineage"], [lineage])
        write_file(part(out / "renames", bucket), _RENAMES, [{"drafted": [*renames], "sense_id": [*renames.values()]}])
        return result_row(bucket, len(renames))

    def rename(task: int) -> None:
        (table, name), renames = files[task], read_here(out / "renames", _RENAMES)
        rows = pa.concat_tables(list(read_batches(tables[table] / table / name)) or [TABLES[table].empty_table()])
        ids = pc.coalesce(renames["sense_id"].take(pc.index_in(rows["sense_id"], renames["drafted"])), rows["sense_id"])
        rows = rows.set_column(rows.column_names.index("sense_id"), "sense_id", ids)
        write_file(out / table / name, TABLES[table], [rows], None if table == "topic_vectors" else QUERIED_ROWS)

    dealt = map_numbers(spark, len(tasks), deal, _DEALT).withColumn("bucket", F.pmod(F.hash("lemma"), F.lit(buckets)))
    renamed = collect_results(grouped(dealt, "bucket", buckets).applyInPandas(match, from_arrow_schema(RESULTS)))
    run_tasks(spark, len(files), rename)
    return {"renamed": sum(renamed.values())}


def _dealt(groups: Iterable[pa.Table], age: int, width: int) -> Frames:
    for rows in groups:
        columns = dict.fromkeys(_DEALT.names) | columns_of(rows)
        for name in set(_VECTORS) & set(rows.column_names):
            columns[name] = None if age == SPENT else to_matrix(rows[name], width)
        yield to_table(columns | {"lemma": words_of(rows), "age": np.full(len(rows), age)}, _DEALT).to_pandas()


def match_senses(senses: pd.DataFrame, vectors: Senses) -> tuple[pd.DataFrame, dict[str, str]]:
    """The lineage of a bucket's new senses, and the id of each that does not keep the one it was drafted with."""
    order = senses.reset_index(drop=True).sort_values(["weight", "sense_id"], ascending=[False, True]).index.to_numpy()
    senses, vectors = senses.iloc[order], vectors.take(order)
    ids, ages, topics = (senses[name].to_numpy() for name in ("sense_id", "age", "topics"))
    lineage: list[tuple] = []
    renames: dict[str, str] = {}
    for word, own in sorted(senses.groupby("lemma").indices.items()):
        old, new = own[ages[own] == OLD], own[ages[own] == NEW]
        shared = np.array([not set(topics[a]).isdisjoint(topics[b]) for a in old for b in new], bool)
        before, after = vectors.take(old), vectors.take(new)
        kept, split, merged = descent(before, after, shared.reshape(len(old), len(new)))
        unused = _unused_ids(word, ids[own[ages[own] != NEW]])
        given = [ids[old[heir.argmax()]] if heir.any() else next(unused) for heir in kept.T]
        renames |= {draft: name for draft, name in zip(ids[new], given, strict=True) if draft != name}

        for change, pairs in ((KEPT, kept), (SPLIT, split), (MERGED, merged)):
            for a, b in zip(*np.nonzero(pairs), strict=True):
                cosine = float(before.vectors[a] @ after.vectors[b])
                lineage.append((ids[old[a]], given[b], change, word, TOPICS, cosine))
        related = kept | split | merged
        lineage += [(None, given[b], ADDED, word, TOPICS, None) for b in np.flatnonzero(~related.any(axis=0))]
    return pd.DataFrame(lineage, columns=TABLES["lineage"].names), renames


def _unused_ids(word: str, used: np.ndarray) -> Iterator[str]:
    number = max((int(name.rpartition("#t")[2]) for name in used), default=0)
    while True:
        yield f"{word}#t{(number := number + 1)}"
