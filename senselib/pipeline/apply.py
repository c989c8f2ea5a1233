"""Tagging and embedding a corpus with a finished model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_type

from senselib.errors import InputError, SenselibError
from senselib.model import embedding, tagging
from senselib.model.arrays import to_lists
from senselib.model.folder import ModelFolder
from senselib.model.parts import Parts
from senselib.model.schema import VECTOR
from senselib.pipeline.corpus.documents import read_corpus
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.progress import log, reported
from senselib.pipeline.runtime.session import check_spark_reaches
from senselib.pipeline.runtime.tables import Batches, map_batches
from senselib.pipeline.work import Facts
from senselib.readers import Corpus, ReadOptions, open_corpus
from senselib.storage import Location
from senselib.stored.output_table import write_table
from senselib.text.analyzer import as_text

_TAGS = pa.schema(
    {
        "start": pa.int32(),
        "end": pa.int32(),
        "token": pa.string(),
        "lemma": pa.string(),
        "sense_id": pa.string(),
        "probability": pa.float64(),
        "model_id": pa.string(),
    }
)


@lru_cache(1)
def _model_on_worker(location: Location, model_id: str) -> Parts:
    """Python workers are reused, so each loads the model once."""
    parts = Parts.open(location)
    if parts.folder.manifest["model_id"] != model_id:
        raise SenselibError(f"The model at {location} was replaced while this job ran. Run the job again.")
    return parts


def _texts(column: pa.Array) -> list[str]:
    return list(map(as_text, column.to_pylist()))


def _schema(documents: DataFrame, id_column: str, columns: pa.Schema) -> pa.Schema:
    if id_column.lower() in columns.names:
        raise InputError(f"The id column is called {id_column!r}, like a column of the output. Rename it.")
    return columns.insert(0, pa.field(id_column, to_arrow_type(documents.schema["id"].dataType)))


def tag_documents(folder: ModelFolder, documents: DataFrame, id_column: str, source: str | None) -> DataFrame:
    location, model_id, source = folder.location, folder.manifest["model_id"], folder.choose_source(source)

    def tag(batches: Batches) -> Iterator[dict]:
        senses = _model_on_worker(location, model_id).source(source)
        for batch in batches:
            for tags in tagging.tag(senses, _texts(batch["text"]), batch["topic"].to_pylist()):
                yield tags | {
                    id_column: batch["id"].take(tags["row"]),
                    "model_id": pa.repeat(model_id, len(tags["row"])),
                }

    return map_batches(documents.select("id", "text", "topic"), tag, _schema(documents, id_column, _TAGS))


def text_vectors(folder: ModelFolder, text: Column, topic: Column) -> Column:
    """A column of array<float>."""
    location, model_id = folder.location, folder.manifest["model_id"]

    @F.arrow_udf("array<float>")  # type: ignore[call-overload]
    def embed(texts: pa.Array, topics: pa.Array) -> pa.Array:
        vectors = embedding.embed(_model_on_worker(location, model_id), _texts(texts), topics.to_pylist())
        return to_lists(vectors)

    return embed(text, topic)


def embed_documents(folder: ModelFolder, documents: DataFrame, id_column: str) -> DataFrame:
    _schema(documents, id_column, pa.schema({"vector": VECTOR}))
    return documents.select(
        F.col("id").alias(id_column), text_vectors(folder, F.col("text"), F.col("topic")).alias("vector")
    )


def open_for_model(folder: ModelFolder, paths: Sequence[Location], options: ReadOptions) -> Corpus:
    """Open a corpus, with the topic column that the model was built on if the corpus has it too."""
    folder.check_topic_column(options.topic_column)
    corpus, built_on = open_corpus(paths, options), folder.manifest["topic_column"]
    if built_on and not options.topic_column:
        try:
            return open_corpus(paths, replace(options, topic_column=built_on))
        except InputError:
            log.warning("The corpus has no column %r, so each document's topics are inferred from its words.", built_on)
    return corpus


def apply_to_files(
    spark: SparkSession,
    job: str,
    folder: ModelFolder,
    corpus: Corpus,
    out: Location,
    source: str | None,
    partition: str | None,
    overwrite: bool,
) -> Facts:
    """Run `tag` or `embed` from files to a table."""
    for warning in corpus.warnings:
        log.warning(warning)
    with explained(out):
        check_spark_reaches(spark, out)
        seen = Observation()
        skipped = F.count_if("skipped").alias("skipped")
        documents = read_corpus(spark, corpus).observe(seen, F.count("*").alias("read"), skipped).where("not skipped")
        if job == "tag":
            result = tag_documents(folder, documents, corpus.id_column, source)
        else:
            result = embed_documents(folder, documents, corpus.id_column)
        with reported(spark, job):
            rows = write_table(result, out, job, partition, overwrite, [folder.location, *corpus.files])
    if seen.get["skipped"]:
        log.warning("%d malformed records were skipped.", seen.get["skipped"])
    return {"rows": rows, "documents": seen.get["read"] - seen.get["skipped"]}
