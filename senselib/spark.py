"""Build, tag and embed from DataFrames, on the caller's own Spark session."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from pyspark import keyword_only
from pyspark.ml import Transformer
from pyspark.ml.functions import array_to_vector
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame, SparkSession

from senselib.model.folder import ModelFolder
from senselib.pipeline import apply
from senselib.pipeline.build import build as run_build
from senselib.pipeline.corpus.documents import select_documents, text_and_topic
from senselib.pipeline.inputs import open_inputs
from senselib.pipeline.runtime.session import locate
from senselib.readers import ReadOptions
from senselib.settings import resolve_settings
from senselib.storage import Location

__all__ = ["SenseEmbedder", "build", "embed", "tag"]

_Place = str | os.PathLike[str]


def build(
    corpus: DataFrame | None = None,
    *,
    out: _Place,
    network: _Place | None = None,
    vectors: _Place | None = None,
    text_column: str = "text",
    topic_column: str | None = None,
    preset: str = "default",
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Build a model at `out` and return its manifest. `settings` has the keys of `--set`."""
    spark = SparkSession.active() if corpus is None else corpus.sparkSession
    resolved = resolve_settings(preset, settings or {})
    options = ReadOptions(text_column, topic_column=topic_column, language=resolved.text.named_language)
    inputs = open_inputs(partial(locate, spark), [] if corpus is None else corpus, network, vectors, options)
    return run_build(spark, inputs, locate(spark, out), resolved, overwrite)


def tag(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    topic_column: str | None = None,
    source: str | None = None,
) -> DataFrame:
    """A row for each ambiguous token: the id, start, end, token, lemma, sense_id, probability and model_id."""
    folder, options = _open(corpus, model, text_column, id_column, topic_column)
    return apply.tag_documents(folder, select_documents(corpus, options), id_column, source)


def embed(
    corpus: DataFrame,
    model: _Place,
    *,
    text_column: str = "text",
    id_column: str = "id",
    topic_column: str | None = None,
) -> DataFrame:
    """A row for each document: the id and its `vector`."""
    folder, options = _open(corpus, model, text_column, id_column, topic_column)
    return apply.embed_documents(folder, select_documents(corpus, options), id_column)


def _open(
    corpus: DataFrame, model: _Place, text: str, identity: str | None, topic: str | None
) -> tuple[ModelFolder, ReadOptions]:
    folder = ModelFolder(locate(corpus.sparkSession, model))
    folder.check_topic_column(topic)
    built_on = folder.manifest["topic_column"]
    return folder, ReadOptions(text, identity, topic or (built_on if built_on in corpus.columns else None))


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
        vectors = apply.text_vectors(folder, *text_and_topic(dataset, ReadOptions(self.getInputCol(), None, topic)))
        return dataset.withColumn(self.getOutputCol(), array_to_vector(vectors))
