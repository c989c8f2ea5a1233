"""A build: guard the output folder, run the stages, and publish the model."""

import importlib.metadata
import time

from pyspark.sql import SparkSession

from senselib.errors import InputError
from senselib.model.folder import ModelFolder
from senselib.model.schema import FORMAT_VERSION, MANIFEST, NETWORK, TOPICS, WORK
from senselib.pipeline.inputs import Inputs, fingerprint_inputs
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.progress import log
from senselib.pipeline.runtime.session import check_spark_reaches, stage_conf
from senselib.pipeline.stages import run_stages
from senselib.pipeline.work import Facts, Work, fingerprint
from senselib.readers import Corpus
from senselib.settings import SUPPORTED_LANGUAGES, Settings
from senselib.storage import Location
from senselib.stored import publish
from senselib.stored.lock import locked
from senselib.version import __version__

_LIBRARIES = ("pyspark", "numpy", "scipy", "pandas", "pyarrow", "numba", "gensim", "scikit-learn", "simplemma")


def build(spark: SparkSession, inputs: Inputs, out: Location, settings: Settings, overwrite: bool = False) -> Facts:
    """Build the model at `out`, or finish an interrupted build there, and return its manifest."""
    started = time.monotonic()
    with explained(out):
        check_spark_reaches(spark, out)
        publish.check_output(out, inputs.files())
        settings, prints = _settle(settings, inputs), fingerprint_inputs(inputs)
        model_id = fingerprint([settings, {name: facts["fingerprint"] for name, facts in prints.items()}])
        if _is_built(out, model_id, overwrite):
            log.info("%s already holds this model", out)
            return ModelFolder(out).manifest
        publish.claim(out)
        with locked(out / WORK / "locks", out) as check_lock, stage_conf(spark):
            publish.swap_in(out)
            if not _is_built(out, model_id, overwrite):
                work = Work(spark, out / WORK / "stages", check_lock)
                tables = run_stages(work, inputs, prints, settings)
                manifest = _manifest(work, model_id, settings, prints, inputs, time.monotonic() - started)
                check_lock()
                publish.assemble(out, tables, manifest)
                check_lock()
                publish.swap_in(out)
                work.discard_unused()
        return ModelFolder(out).manifest


def _is_built(out: Location, model_id: str, overwrite: bool) -> bool:
    """Whether `out` holds this very model, whole. Another model there is an error, unless it may be replaced."""
    if not (out / MANIFEST).exists():
        return False
    try:
        if ModelFolder(out).manifest["model_id"] == model_id:
            return True
    except InputError as error:
        if not overwrite:
            raise InputError(f"{error} To build over it, add --overwrite.") from error
    if not overwrite:
        raise InputError(f"{out} holds a model built from other inputs or settings. Add --overwrite to replace it.")
    return False


def _settle(settings: Settings, inputs: Inputs) -> Settings:
    """Fill in the settings that follow from the inputs."""
    text, word2vec = settings.text, settings.word2vec
    if text.language == "auto":
        language = (inputs.network and inputs.network.language) or "en"
        text = text.model_copy(update={"language": language if language in SUPPORTED_LANGUAGES else "none"})
    if inputs.vectors:
        word2vec = word2vec.model_copy(update={"dimensions": inputs.vectors.dimensions})
    return settings.model_copy(update={"text": text, "word2vec": word2vec})


def _manifest(
    work: Work, model_id: str, settings: Settings, prints: dict[str, Facts], inputs: Inputs, seconds: float
) -> Facts:
    corpus_warnings = inputs.corpus.warnings if isinstance(inputs.corpus, Corpus) else []
    return {
        "format_version": FORMAT_VERSION,
        "model_id": model_id,
        "sources": [source for source, given in ((NETWORK, "network"), (TOPICS, "corpus")) if given in prints],
        "dimensions": settings.word2vec.dimensions,
        "topic_column": inputs.options.topic_column,
        "settings": settings.model_dump(),
        "inputs": prints,
        "libraries": {"senselib": __version__} | {name: _version(name) for name in _LIBRARIES},
        "seconds": round(seconds, 1),
        "stages": {name: stage.facts for name, stage in work.stages.items()},
        "warnings": corpus_warnings
        + [text for stage in work.stages.values() for text in stage.facts.get("warnings", ())],
    }


def _version(library: str) -> str | None:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:  # spark-submit supplies pyspark without installing it
        return None
