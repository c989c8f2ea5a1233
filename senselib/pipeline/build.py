"""A build: plan it, guard the output folder, run the stages, and publish the model."""

import importlib.metadata
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial

from pyspark.sql import DataFrame, SparkSession

from senselib.errors import InputError
from senselib.pipeline.catalog.table import CatalogTable
from senselib.pipeline.corpus.documents import Documents, FileDocuments, FrameDocuments
from senselib.pipeline.corpus.steps import BuildPlan
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.progress import task_status
from senselib.pipeline.runtime.session import check_spark_reaches, stage_conf
from senselib.pipeline.stages import Built, run_stages
from senselib.plan import make_plan
from senselib.plan.revisions import REVISIONS
from senselib.readers import ReadOptions
from senselib.settings import Settings
from senselib.storage import Location
from senselib.store import publish
from senselib.store.checksums import checksums_of
from senselib.store.fingerprints import fingerprint
from senselib.store.folder import ModelFolder, read_manifest
from senselib.store.lock import locked
from senselib.store.manifest import Manifest, without_local_folders
from senselib.store.parquet import parquet_files
from senselib.store.schema import FORMAT_VERSION, MANIFEST, NETWORK, TOPICS, WORK
from senselib.store.work import STAGES, Work, discard_stages, log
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
    rules: Place | None = None,
) -> BuildPlan:
    """Open the inputs, or raise all their problems together."""
    documents: Callable[[], Documents] | None = None
    if not isinstance(corpus, Sequence):
        documents = partial(FrameDocuments, corpus, options)
    elif corpus:
        documents = partial(FileDocuments, list(map(locate, corpus)), options)
    if not (documents or network):
        raise InputError("Nothing to build. Give --network, --corpus or both.")
    if options.wordnet:
        options = replace(options, wordnet=locate(options.wordnet.uri))
    senses, words, labelled, earlier, ruled = (
        locate(place) if place else None for place in (network, vectors, examples, previous, rules)
    )
    source = encoder and (locate(encoder) if "://" in str(encoder) else str(encoder))
    plan = make_plan(documents, senses, words, options, settings, labelled, source or None, earlier, ruled)
    if plan.problems:
        raise InputError("\n".join(plan.problems))
    return plan


def build_model(
    plan: BuildPlan,
    out: Location,
    start: Callable[[], SparkSession] | None,
    overwrite: bool = False,
    keep: Location | None = None,
) -> Manifest:
    """Build the model at `out`, or finish an interrupted build there, and return its manifest.

    Stages hold the corpus's text, so they are deleted at the end, unless they are to be kept in the folder `keep`.
    `start` is called only once Spark is needed, so a local build that is refused or already there starts no JVM.
    """
    started = time.monotonic()
    with explained(out), ExitStack() as held:

        @cache
        def session() -> SparkSession:
            assert start, "only a network alone, in a local folder, needs no Spark"
            spark = start()
            compat.check_version(spark)
            held.enter_context(stage_conf(spark))
            return spark

        for place in (out, keep):
            if place and place.scheme:
                check_spark_reaches(session(), place)
        # An interrupted swap may have left either model, so it is finished before the one that is there is judged.
        interrupted = out.is_folder() and publish.is_waiting(out)
        plan.check_output(out, overwrite or interrupted, keep)
        model_id = plan.model_id(out)
        if not publish.is_claimed(out) and _is_built(out, model_id):
            return read_manifest(out)

        publish.claim(out, keep)
        with locked(out / WORK / "locks", out) as check_lock:
            publish.swap_in(out)
            plan.check_output(out, overwrite)  # again, since another build may have finished before the lock was ours
            if not _is_built(out, model_id):
                if keep:
                    held.enter_context(locked(keep / "locks", keep))
                stages = (keep or out / WORK) / STAGES
                work = Work(stages, REVISIONS, lambda: None, check_lock)
                if not plan.is_network_alone:
                    work = replace(work, session=session, status=lambda: task_status(session()))
                built = _run(work, plan, out)
                check_lock()
                manifest = _manifest(plan, model_id, work, built, time.monotonic() - started)
                publish.assemble(out, built.tables, manifest, built.plain_files)
                check_lock()
                publish.swap_in(out)
                discard_stages(stages, but=work.stages.values())
            discard_stages(out / WORK / STAGES)
        publish.release(out)
        return ModelFolder(out).manifest


def _run(work: Work, plan: BuildPlan, out: Location) -> Built:
    try:
        with explained(out):
            return run_stages(work, plan)
    except InputError:
        if (out / MANIFEST).exists():  # that model stays in use, and may be handed on
            discard_stages(out / WORK / STAGES)
        raise


def _is_built(out: Location, model_id: str) -> bool:
    with suppress(InputError):
        if (folder := ModelFolder(out)).manifest.model_id == model_id:
            folder.verify()
            log.info("%s already holds this model", out)
            return True
    return False


def _manifest(plan: BuildPlan, model_id: str, work: Work, built: Built, seconds: float) -> Manifest:
    stages = {name: work.stages[name].summary for name in REVISIONS if name in work.stages}
    sources = [source for source, table in ((NETWORK, "profiles"), (TOPICS, "topics")) if table in built.tables]
    # By content, since another processor trains other vectors from the same inputs.
    words = built.words / "words"
    space_id = fingerprint([checksums_of(words / name) for name in parquet_files(words)])
    if plan.previous and built.same_space:
        space_id = plan.previous.manifest.space_id
    described = {
        "inputs": plan.inputs,
        "stages": stages,
        "warnings": work.warnings + [text for summary in stages.values() for text in summary.get("warnings", ())],
    }
    return Manifest(
        format_version=FORMAT_VERSION,
        model_id=model_id,
        space_id=space_id,
        built=datetime.now(UTC).isoformat(timespec="seconds"),
        sources=sources,
        dimensions=plan.settings.word2vec.dimensions,
        topic_column=plan.options.topic_column if TOPICS in sources or "learnt" in built.tables else None,
        settings=plan.settings,
        scoring=built.scoring,
        document_ids=plan.document_ids,
        libraries={"senselib": __version__} | {name: _version(name) for name in _LIBRARIES},
        seconds=round(seconds, 1),
        **without_local_folders(described, plan.local_paths),
    )


def _version(library: str) -> str | None:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:  # spark-submit supplies pyspark without installing it
        return None
