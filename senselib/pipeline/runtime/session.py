"""Starting Spark, and borrowing a caller's session without leaving it changed."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import resources
from typing import Any

from pyspark.sql import SparkSession

from senselib.errors import InputError, SenselibError
from senselib.java import java_problem
from senselib.storage import Location

# Rows here hold whole passages and vectors, so Spark's batches of thousands of rows would be hundreds of megabytes.
_STAGE_CONF = {
    "spark.sql.parquet.columnarReaderBatchSize": "512",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "8192",
    "spark.sql.execution.arrow.maxBytesPerBatch": "16m",
    "spark.sql.sources.partitionOverwriteMode": "static",  # a rerun must replace all of an unfinished stage
}
_S3_OPTIONS = {
    "endpoint": "endpoint_override",
    "endpoint.region": "region",
    "access.key": "access_key",
    "secret.key": "secret_key",
    "session.token": "session_token",
}


def start_spark(master: str | None = None, verbose: bool = False) -> SparkSession:
    """The running session, or a new one. Whatever spark-submit was told is left alone."""
    if session := SparkSession.getActiveSession():
        return session
    builder = SparkSession.builder.master(master) if master else SparkSession.builder
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        session = builder.getOrCreate()
        if not verbose:
            session.sparkContext.setLogLevel("ERROR")
        return session

    if problem := java_problem():
        raise SenselibError(problem)
    if not master or master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        builder = builder.config("spark.ui.enabled", "false")
    with resources.as_file(resources.files(__package__) / "log4j2.properties") as quiet:
        java_options = "-XX:+UseParallelGC" + ("" if verbose else f" -Dlog4j2.configurationFile={quiet.as_uri()}")
        conf: dict = {
            "spark.driver.memory": os.environ.get("SPARK_DRIVER_MEMORY", "4g"),
            "spark.driver.defaultJavaOptions": java_options,
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "32",
        }
        with _muted_stderr(not verbose):
            return builder.appName("senselib").config(map=conf).getOrCreate()


@contextmanager
def _muted_stderr(muted: bool) -> Iterator[None]:
    """The JVM and its Python workers inherit stderr, and write notices there that no log setting reaches."""
    saved = os.dup(2)
    try:
        if muted:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextmanager
def stage_conf(spark: SparkSession, conf: Mapping[str, str] = _STAGE_CONF) -> Iterator[None]:
    before = {key: spark.conf.get(key, None) for key in conf}
    try:
        for key, value in conf.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key, old in before.items():
            spark.conf.unset(key) if old is None else spark.conf.set(key, old)


def locate(spark: SparkSession, place: str | os.PathLike[str] | Location) -> Location:
    """A path or URI that pyarrow reaches with the endpoint and keys of Spark's own s3a settings."""
    location = Location.of(place)
    if not location.scheme.startswith("s3"):
        return location
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    bucket = location.path.partition("/")[0]

    def setting(key: str) -> str | None:
        return hadoop.get(f"fs.s3a.bucket.{bucket}.{key}") or hadoop.get(f"fs.s3a.{key}")

    options = {option: value for key, option in _S3_OPTIONS.items() if (value := setting(key))}
    if setting("connection.ssl.enabled") == "false":
        options["scheme"] = "http"
    return Location.of(location, tuple(options.items()))


def check_spark_reaches(spark: SparkSession, location: Location) -> None:
    """Fail now, rather than after the first stage, if Spark has no connector for this storage."""
    if not location.scheme:
        return
    try:
        jvm: Any = spark.sparkContext._jvm
        jvm.org.apache.hadoop.fs.Path(location.uri).getFileSystem(spark.sparkContext._jsc.hadoopConfiguration())
    except Exception as error:
        if not re.search("ClassNotFound|NoClassDefFound|UnsupportedFileSystem", str(error)):
            raise
        raise InputError(
            f"Spark has no connector for {location}. For S3, use an s3a:// URI and give spark-submit the hadoop-aws "
            "jar of your Hadoop version and its AWS SDK bundle, with --packages or --jars."
        ) from error
