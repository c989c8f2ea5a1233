"""Starting Spark, and borrowing a caller's session without leaving it changed."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from functools import partial
from importlib import resources

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from senselib.errors import InputError, SenselibError
from senselib.java import java_problem
from senselib.pipeline.runtime import compat
from senselib.storage import S3_SCHEMES, Location
from senselib.store import s3a

_JAVA_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
_STAGE_CONF = {"spark.sql.parquet.columnarReaderBatchSize": "512"}  # a row may hold a whole passage
# A small job ends before compiled code, the JVM's or Spark's own, has paid for compiling it. With room for
# Spark's classes from the start, loading them sets off no collection.
_SMALL_JAVA_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:MetaspaceSize=256m"]
_SMALL_CONF = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "2",
}


def start_spark(
    master: str | None = None, verbose: bool = False, small: bool = False, metastore: bool = False
) -> SparkSession:
    """The running session, or a new one. Whatever spark-submit or SPARK_REMOTE says is left alone.

    With `metastore`, a session of our own has the catalog that `spark-sql` would have.
    """
    session = SparkSession.getActiveSession() or _new_session(master, verbose, small, metastore)
    compat.check_version(session)
    return session


def _new_session(master: str | None, verbose: bool, small: bool, metastore: bool) -> SparkSession:
    builder = SparkSession.builder.master(master) if master else SparkSession.builder
    if "PYSPARK_GATEWAY_PORT" in os.environ or "SPARK_REMOTE" in os.environ:
        session = builder.getOrCreate()
        if not verbose:
            compat.log_errors_only(session)
        return session

    if problem := java_problem() or compat.home_problem():
        raise SenselibError(problem)
    # The JVM refuses to start with two collectors.
    has_collector = any(re.search(r"-XX:\+Use\w+GC\b", os.environ.get(name, "")) for name in _JAVA_VARIABLES)
    java_options = [] if has_collector else ["-XX:+UseParallelGC"]
    conf: dict = {
        "spark.driver.memory": os.environ.get("SPARK_DRIVER_MEMORY", "4g"),
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "32",
    }
    if metastore:
        conf["spark.sql.catalogImplementation"] = "hive"
    if not master or master.startswith("local"):
        conf |= _local_conf()
        if small:
            conf |= _SMALL_CONF
            java_options += _SMALL_JAVA_OPTIONS
    with resources.as_file(resources.files(__package__) / "log4j2.properties") as quiet:
        if not verbose:
            java_options.append(f"-Dlog4j2.configurationFile={quiet.as_uri()}")
        conf["spark.driver.defaultJavaOptions"] = " ".join(java_options)
        with _muted_stderr(not verbose):
            return builder.appName("senselib").config(map=conf).getOrCreate()


def _local_conf() -> dict[str, str]:
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    # With artifact isolation, each class that Spark generates is first asked of the driver.
    conf = {"spark.ui.enabled": "false", "spark.sql.artifact.isolation.enabled": "false"}
    # Elsewhere than on Linux, forking after these imports is not safe.
    if os.environ.setdefault("PYSPARK_PYTHON", sys.executable) == sys.executable and sys.platform == "linux":
        conf["spark.python.daemon.module"] = f"{__package__}.daemon"
    return conf


@contextmanager
def _muted_stderr(muted: bool) -> Iterator[None]:
    """The JVM and its Python workers inherit stderr, and write notices there that no log setting reaches."""
    # Meanwhile another thread may log a stage. It may still be writing afterwards, so this copy is never closed.
    saved = open(os.dup(2), "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    with redirect_stderr(saved if sys.stderr is sys.__stderr__ else sys.stderr), open(os.devnull, "wb") as nowhere:
        try:
            if muted:
                os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(saved.fileno(), 2)


@contextmanager
def stage_conf(spark: SparkSession) -> Iterator[None]:
    """These only tune the size of batches, so a platform may refuse them."""
    before = {}
    try:
        for key, value in (_STAGE_CONF | compat.batch_limits(spark)).items():
            with suppress(PySparkException):
                old = spark.conf.get(key, None)
                spark.conf.set(key, value)
                before[key] = old
        yield
    finally:
        for key, old in before.items():
            spark.conf.unset(key) if old is None else spark.conf.set(key, old)


def locate(spark: SparkSession, place: str | os.PathLike[str] | Location) -> Location:
    """A path or URI that pyarrow reaches with the endpoint and keys of Spark's own s3a settings."""
    location = Location.of(place)
    if location.scheme not in S3_SCHEMES:
        return location
    return Location.of(location, s3a.arrow_options(partial(compat.hadoop_setting, spark), _bucket(location)))


def _bucket(location: Location) -> str:
    return location.path.partition("/")[0]


def check_spark_reaches(spark: SparkSession, location: Location) -> None:
    """Fail now, rather than after the first stage, if Spark and pyarrow cannot both write to this storage."""
    if not location.scheme:
        return
    try:
        compat.open_connector(spark, location.uri)
    except Exception as error:
        if not re.search("ClassNotFound|NoClassDefFound|UnsupportedFileSystem", str(error)):
            raise
        raise InputError(
            f"Spark has no connector for {location}. For S3, use an s3a:// URI and give spark-submit the hadoop-aws "
            "jar of your Hadoop version and its AWS SDK bundle, with --packages or --jars."
        ) from error
    if location.scheme in S3_SCHEMES:  # only now, as a connector may load settings from a file of its own
        s3a.check_writable(partial(compat.hadoop_setting, spark), _bucket(location))
