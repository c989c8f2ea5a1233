"""Turning what Spark and the operating system raise into a cause and a remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from senselib.errors import InputError, SenselibError

_RAISED_ON_AN_EXECUTOR = re.compile(r"senselib\.errors\.(InputError|SenselibError): (.*?)(?:\n\n|\n\s+at |\Z)", re.S)
_FULL = "No space left on device|Disk quota exceeded"
_NO_MEMORY = "MemoryError|Cannot allocate memory|Memory allocation still failed"
_FEWER_TASKS = "run fewer tasks at once (--master local[N], or spark.executor.cores)"
_BUILDING = {
    "less": "raise `partitions`, lower word2vec.max_words or word2vec.dimensions",
    "again": "Finished stages are kept, so run the same command again.",
}
_APPLYING = {"less": "split the longest documents", "again": "Then run the same command again."}
# Of this process, which may have started no Spark.
_OWN_CAUSES = {
    _FULL: "A disk is full: the one that holds {disk}. Free some space. {again}",
    _NO_MEMORY: "senselib ran out of memory. Give this process more, or {less}. {again}",
}
_CAUSES = {
    _FULL: (
        "A disk is full: either the one that holds {out}, or Spark's scratch folder (SPARK_LOCAL_DIRS). "
        "Free some space. {again}"
    ),
    "Permission denied|Read-only file system|Operation not permitted|AccessDenied|ACCESS_DENIED": (
        "Access was refused ({line}). Check that the job may write to {out} and read the inputs, on any executors too."
    ),
    "Not a directory|File name too long|Mkdirs failed|NO_SUCH_BUCKET|NoSuchBucket": (
        "Cannot write to {out} ({line}). Give --out a folder or bucket that can be written to."
    ),
    r"java\.lang\.OutOfMemoryError|SparkOutOfMemoryError": (
        "Spark's JVM ran out of memory. Raise spark.executor.memory, or SPARK_DRIVER_MEMORY in local mode, "
        "or {less}. {again}"
    ),
    _NO_MEMORY: (
        "A Python worker ran out of memory. Raise spark.executor.pyspark.memory if it is set, {less}, "
        f"or {_FEWER_TASKS}. {{again}}"
    ),
    "Python worker exited unexpectedly|exceeding (physical )?memory limits|OOMKilled": (
        "A Python worker was killed, most likely for running out of memory. Raise spark.executor.memoryOverhead on a "
        f"cluster, {{less}}, or {_FEWER_TASKS}. {{again}}"
    ),
    "ModuleNotFoundError": (
        "The executors lack a Python package ({line}). Ship senselib and its dependencies with --archives."
    ),
}


@contextmanager
def explained(out: object, building: bool = True) -> Iterator[None]:
    """Re-raise failures with a known cause as senselib's errors. Others pass through."""
    try:
        yield
    except SenselibError:
        raise
    except Exception as error:
        text = f"{type(error).__name__}: {error}"
        if raised := _RAISED_ON_AN_EXECUTOR.search(text):
            raise (InputError if raised[1] == "InputError" else SenselibError)(raised[2].strip()) from error
        causes = _CAUSES | _OWN_CAUSES if isinstance(error, MemoryError | OSError) else _CAUSES
        disk = "the temporary folder (TMPDIR)" if "://" in str(out) else out  # uploads are first written there
        remedies = _BUILDING if building else _APPLYING
        for pattern, message in causes.items():
            if line := re.search(f".{{0,200}}(?:{pattern}).{{0,200}}", text):
                raise SenselibError(message.format(out=out, disk=disk, line=line[0].strip(), **remedies)) from error
        raise
