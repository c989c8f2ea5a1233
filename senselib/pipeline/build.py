"""A build: plan it, guard the output folder, run the stages, and publish the model."""

import importlib.metadata
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from senselib.errors import InputError
from senselib.model.folder import ModelFolder
from senselib.model.manifest import Manifest, read_manifest
from senselib.model.schema import FORMAT_VERSION, MANIFEST, NETWORK, TOPICS, WORK
from senselib.pipeline.catalog.table import CatalogTable
from senselib.pipeline.corpus.analysis import Analysis
from senselib.pipeline.corpus.documents import Documents, FileDocuments, FrameDocuments
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.progress import log, task_status
from senselib.pipeline.runtime.session import check_spark_reaches, stage_conf
from senselib.pipeline.stages import REVISIONS, Built, run_stages
from senselib.plan import make_plan
from senselib.readers import ReadOptions
from senselib.settings import Settings
from senselib.storage import Location
from senselib.stored import publish
from senselib.stored.fingerprints import fingerprint
from senselib.stored.lock import locked
from senselib.stored.work import Work
from senselib.version import __version__

_LIBRARIES = ("pyspark", "numpy", "scipy", "pandas", "pyarrow", "numba", "gensim", "scikit-learn", "simplemma")

Place = str | os.PathLike[str] | Location


def plan_build(
    locate: Callable[[Place], Location],
    corpus: Sequence[Place] | DataFrame | CatalogTable,
    network: Place | None,
    vectors: Place | None,
    options: ReadOptions,
    settings: Settings,
    examples: Place | None = None,
    encoder: Place | None = None,
    previous: Place | None = None,
) -> BuildPlan:
    """Open the inputs, or raise all their problems together."""
    documents: Callable[[], Documents] | None = None
    if not isinstance(corpus, Sequence):
        documents = partial(FrameDocuments, corpus, options)
    elif corpus:
        documents = partial(FileDocuments, list(map(locate, corpus)), options)
    if not (documents or network):
        raise InputError("Nothing to build. Give --corpus, or --network with --vectors or --corpus.")
    if not (documents or vectors):
        raise InputError("--network needs word vectors. Add --vectors, or --corpus to train them.")
    if options.wordnet:
        options = replace(options, wordnet=locate(options.wordnet.uri))
    network_path, vectors_path, examples_path, earlier = (
        locate(place) if place else None for place in (network, vectors, examples, previous)
    )
    source = encoder and (locate(encoder) if "://" in str(encoder) else str(encoder))
    plan = make_plan(documents, network_path, vectors_path, options, settings, examples_path, source or None, earlier)
    if plan.problems:
        raise InputError("\n".join(plan.problems))
    return plan


def build_model(plan: BuildPlan, out: Location, start: Callable[[], SparkSession], overwrite: bool = False) -> Manifest:
    """Build the model at `out`, or finish an interrupted build there, and return its manifest.

    `start` is called only once Spark is needed, so a local build that is refused or already there starts no JVM.
    """
    started = time.monotonic()
    with explained(out), ExitStack() as held:

        @cache
        def session() -> SparkSession:
            spark = start()
            compat.check_version(spark)
            held.enter_context(stage_conf(spark))
            return spark

        if out.scheme:
            check_spark_reaches(session(), out)
        # An interrupted swap may have left either model, so it is finished before the one that is there is judged.
        interrupted = out.is_folder() and publish.is_waiting(out)
        plan.check_output(out, overwrite or interrupted)
        model_id = _model_id(plan, out)
        if not interrupted and _is_built(out, model_id, overwrite):
            return read_manifest(out)

        publish.claim(out)
        check_lock = held.enter_context(locked(out / WORK / "locks", out))
        publish.swap_in(out)
        plan.check_output(out, overwrite)  # again, since another build may have finished before the lock was ours
        if not _is_built(out, model_id, overwrite):
            work = Work(out / WORK / "stages", REVISIONS, session, check_lock, lambda: task_status(session()))
            built = run_stages(work, plan)
            check_lock()
            manifest = _manifest(plan, model_id, work, built, time.monotonic() - started)
            publish.assemble(out, built.tables, manifest, built.plain_files)
            check_lock()
            publish.swap_in(out)
            work.discard_unused()
        return ModelFolder(out).manifest


def _model_id(plan: BuildPlan, out: Location) -> str:
    """A model that is its own --previous keeps its id if nothing else differs, so that a rerun changes nothing."""

    def of(request: dict[str, Any]) -> str:
        return fingerprint([request, plan.weights, REVISIONS, Analysis(None, plan.settings.text).fingerprint])

    if plan.previous and plan.follows(out):
        manifest = plan.previous.manifest
        request = {key: value for key, value in plan.request.items() if key != "--previous"}
        if its_own := manifest["inputs"].get("previous"):
            request["--previous"] = its_own["fingerprint"]
        if of(request) == manifest["model_id"]:
            return manifest["model_id"]
    return of(plan.request)


def _is_built(out: Location, model_id: str, overwrite: bool) -> bool:
    """Whether the model at `out`, which `Plan.check_output` has passed, is to stay."""
    if not (out / MANIFEST).exists():
        return False
    if overwrite and not _is_whole(out, model_id):
        return False
    log.info("%s already holds this model", out)
    if read_manifest(out)["model_id"] != model_id:
        log.warning("Another release built it, from the same inputs and settings. Add --overwrite to build it anew.")
    return True


def _is_whole(out: Location, model_id: str) -> bool:
    with suppress(InputError):
        if (folder := ModelFolder(out)).manifest["model_id"] == model_id:
            folder.verify()
            return True
    return False


def _manifest(plan: BuildPlan, model_id: str, work: Work, built: Built, seconds: float) -> Manifest:
    stages = {name: work.stages[name].summary for name in REVISIONS if name in work.stages}
    sources = [source for source, table in ((NETWORK, "profiles"), (TOPICS, "topics")) if table in built.tables]
    space_id, space_format = built.words.fingerprint, FORMAT_VERSION
    if plan.previous and built.same_space:
        earlier = plan.previous.manifest
        space_id, space_format = plan.previous.space_id, earlier.get("space_format") or earlier["format_version"]
    return {
        "format_version": FORMAT_VERSION,
        "model_id": model_id,
        "space_id": space_id,
        "space_format": space_format,  # of the first model that had it
        "built": datetime.now(UTC).isoformat(timespec="seconds"),
        "sources": sources,
        "dimensions": plan.settings.word2vec.dimensions,
        "topic_column": plan.options.topic_column if TOPICS in sources or "learnt" in built.tables else None,
        "settings": plan.settings.model_dump(),
        "scoring": plan.weights,
        "inputs": plan.inputs,
        "document_ids": plan.document_ids,
        "libraries": {"senselib": __version__} | {name: _version(name) for name in _LIBRARIES},
        "seconds": round(seconds, 1),
        "stages": stages,
        "warnings": work.warnings + [text for summary in stages.values() for text in summary.get("warnings", ())],
    }


def _version(library: str) -> str | None:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:  # spark-submit supplies pyspark without installing it
        return None
