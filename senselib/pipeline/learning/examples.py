"""Corrections as stages of a build. They are bounded by what a person has labelled, so the driver teaches them."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.learning.sample import TEXTS, as_texts
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches
from senselib.settings import Settings
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, read_here, write_here
from senselib.store.schema import TABLES
from senselib.store.work import Stage
from senselib.teaching.corrections import Corrections
from senselib.teaching.lesson import teach
from senselib.teaching.placing import LABELLED_TEXTS, labelled_texts
from senselib.teaching.solving import with_solved


def fetch_texts(spark: SparkSession, out: Location, corrections: Corrections, corpus: Documents | None) -> Summary:
    """It comes first, so that a wrong line is reported at once."""

    def fetch(named: set[str], known: set[int]) -> list[dict]:
        def select(batches: Batches) -> Iterator[dict]:
            for rows in map(as_texts, batches):
                is_named = pc.is_in(rows["id"], pa.array(named, pa.string()))
                yield rows.filter(pc.or_(is_named, pc.is_in(rows["digest"], pa.array(known, pa.int64())))).to_pydict()

        return compat.to_arrow(map_batches(corpus.frame(spark), select, TEXTS)).to_pylist() if corpus else []

    write_here(out / "texts", LABELLED_TEXTS, [texts := labelled_texts(corrections, fetch)])
    return {"texts": len(texts)}


def teach_examples(
    out: Location, corrections: Corrections, texts: Stage, staged: StagedLinker, settings: Settings, same_space: bool
) -> Summary:
    linker = staged.open()
    lesson = teach(linker, corrections, read_here(texts / "texts", LABELLED_TEXTS), settings, same_space)
    tables = {name: [rows] for name, rows in lesson.tables.items() if rows}
    for name, parts in (
        tables | ({"senses": with_solved(linker.tables, lesson.solved)} if lesson.solved else {})
    ).items():
        write_here(out / name, TABLES[name], parts, QUERIED_ROWS)
    written = [*tables, *["senses"] * bool(lesson.solved)]
    return lesson.summary | {"tables": written, "scoring": lesson.scoring.model_dump()}
