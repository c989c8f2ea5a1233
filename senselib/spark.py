"""Build and apply models from DataFrames, on the caller's own Spark session."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pyspark import keyword_only
from pyspark.ml import Transformer
from pyspark.ml.functions import array_to_vector
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame, SparkSession

from senselib.link.model import Model
from senselib.link.rows import Job, as_columns
from senselib.pipeline.apply_on_spark import documents_for, output_frame, text_vectors
from senselib.pipeline.build import build_model, plan_build
from senselib.pipeline.catalog.inputs import as_files
from senselib.pipeline.corpus.documents import text_and_topic
from senselib.pipeline.runtime.session import locate
from senselib.readers import ReadOptions
from senselib.settings import resolve_settings
from senselib.storage import Location
from senselib.store.folder import ModelFolder

__all__ = ["SenseEmbedder", "build", "embed", "link", "normalise", "subjects", "tag"]

_Place = str | os.PathLike[str]


def build(
    corpus: DataFrame | None = None,
    *,
    out: _Place,
    network: _Place | None = None,
    vectors: _Place | None = None,
    examples: _Place | None = None,
    rules: _Place | None = None,
    encoder: _Place | None = None,
    previous: _Place | None = None,
    work: _Place | None = None,
    text_column: str = "text",
    id_column: str | None = None,
    topic_column: str | None = None,
    preset: str = "default",
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Build a model at `out` and return its manifest. `settings` has the keys of `--set`.

    `network` and `examples` may be `table:NAME`. `previous` is a model whose space, topics and sense ids are kept.
    `work` is a folder to keep the stages in, which hold the corpus's text.
    """
    spark = SparkSession.active() if corpus is None else corpus.sparkSession
    resolved = resolve_settings(preset, settings or {})
    if corpus is not None and "id" in corpus.columns:
        id_column = id_column or "id"
    options = ReadOptions(text_column, id_column, topic_column, language=resolved.text.named_language)
    documents = () if corpus is None else corpus
    senses, labelled = as_files(spark, network), as_files(spark, examples)
    plan = plan_build(
        partial(locate, spark), documents, senses, vectors, options, resolved, labelled, encoder, previous, rules
    )
    keep = locate(spark, work) if work else None
    return build_model(plan, locate(spark, out), lambda: spark, overwrite, keep).sealed()


def link(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    topic_column: str | None = None,
    with_none: bool = False,
    nested: bool = False,
    rules: _Place | None = None,
    keep: Sequence[str] = (),
) -> DataFrame:
    """A row for each mention of a concept: the id, the columns of `links`, and those to `keep`.

    `with_none` adds the matches that mean none of the concepts, with a null concept_id. `rules` hold for this run.
    """
    job = Job("link", with_none=with_none, nested=nested, keep=as_columns(keep))
    return _apply(job, corpus, model, text_column, id_column, topic_column, rules)


def normalise(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    top: int = 5,
    rules: _Place | None = None,
    keep: Sequence[str] = (),
) -> DataFrame:
    """The `top` concepts that each text may name: the id, rank, concept_id, label, probability and model_id."""
    return _apply(Job("normalise", top=top, keep=as_columns(keep)), corpus, model, text_column, id_column, None, rules)


def subjects(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    topic_column: str | None = None,
    top: int = 5,
    rules: _Place | None = None,
    keep: Sequence[str] = (),
) -> DataFrame:
    """The `top` concepts that each document is about, in the columns of `normalise`."""
    job = Job("subjects", top=top, keep=as_columns(keep))
    return _apply(job, corpus, model, text_column, id_column, topic_column, rules)


def tag(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    topic_column: str | None = None,
    source: str | None = None,
) -> DataFrame:
    """A row for each ambiguous token: the id, start, end, token, lemma, sense_id, probability, model_id, concept_id."""
    return _apply(Job("tag", source), corpus, model, text_column, id_column, topic_column)


def embed(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    topic_column: str | None = None,
) -> DataFrame:
    """A row for each document: the id and its `vector`. A topic column is read only if it is named here."""
    return _apply(Job("embed"), corpus, model, text_column, id_column, topic_column)


def _apply(
    job: Job, corpus: DataFrame, model: _Place, text: str, identity: str, topic: str | None, rules: _Place | None = None
) -> DataFrame:
    folder = ModelFolder(locate(corpus.sparkSession, model))
    if rules:
        job = replace(job, rules=Model(folder).rules_with(locate(corpus.sparkSession, rules), ReadOptions()))
    return output_frame(job, folder, documents_for(job, folder, corpus, ReadOptions(text, identity, topic)), identity)


class SenseEmbedder(Transformer, HasInputCol, HasOutputCol, DefaultParamsReadable, DefaultParamsWritable):
    """Adds a column of document vectors for Spark ML. A saved pipeline holds the model's path, not a copy of it."""

    modelPath = Param(Params._dummy(), "modelPath", "the model's folder or URI", TypeConverters.toString)
    # Never filled in from the model: a classifier's label is often that very column.
    topicCol = Param(Params._dummy(), "topicCol", "the column of each document's domain", TypeConverters.toString)
    _input_kwargs: dict[str, Any]

    @keyword_only
    def __init__(
        self,
        *,
        modelPath: _Place | None = None,
        inputCol: str = "text",
        outputCol: str = "features",
        topicCol: str | None = None,
    ) -> None:
        super().__init__()
        self._setDefault(inputCol="text", outputCol="features", topicCol=None)
        self._set(**self._input_kwargs | ({"modelPath": str(Location.of(modelPath))} if modelPath else {}))

    def _transform(self, dataset: DataFrame) -> DataFrame:
        folder = ModelFolder(locate(dataset.sparkSession, self.getOrDefault(self.modelPath)))
        folder.check_topic_column(topic := self.getOrDefault(self.topicCol))
        vectors = text_vectors(folder, *text_and_topic(dataset, ReadOptions(self.getInputCol(), None, topic)))
        return dataset.withColumn(self.getOutputCol(), array_to_vector(vectors))
