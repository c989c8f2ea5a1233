"""A standalone Spark cluster and an S3 server, started here on loopback, and a build to compare with."""

import fcntl
import os
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import boto3
import psutil
import pyspark
import pytest
from numpy.testing import assert_allclose

from senselib.storage import Location
from senselib.store.folder import ModelFolder
from tests import planted

ROOT = Path(__file__).parents[2]
SPARK_HOME = Path(pyspark.__file__).parent
EARLIER = os.environ.get("SENSELIB_EARLIER_SPARK", "3.5.10")
EARLIER_HOME = ROOT / f"build/spark-{EARLIER}/pyspark"
PACKED = ROOT / "build/environment/bin/python"  # has the wheel and all that it requires, but for pyspark
FEW_DOCUMENTS = 8
PATIENCE = 3600  # seconds
KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1"}
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("AWS_", "PYSPARK", "PYTHONPATH", "SPARK_REMOTE"))
} | {
    "SPARK_HOME": str(SPARK_HOME),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # these jobs end before better ones pay off
}
SMALL_SESSION = {
    "spark.ui.enabled": "false",
    "spark.log.level": "ERROR",
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.codegen.wholeStage": "false",
}
SHARED_KERNELS = {
    "NUMBA_CACHE_LOCATOR_CLASSES": "checkout_kernels.InTheCheckout",
    "PYTHONPATH": str(ROOT / "tests/cluster/kernels"),
}
# Shards and blocks, as a large build has them.
SETTINGS = planted.set_flags(
    planted.SETTINGS | {"word2vec.shards": 2, "partitions": 2, "network.max_sweeps": 4, "word2vec.epochs": 2}
)


def as_flags(conf):
    return [part for key, value in conf.items() for part in ("--conf", f"{key}={value}")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.3)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@contextmanager
def running(command, log, **environment):
    with open(log, "w") as file:
        process = psutil.Popen(
            list(map(str, command)),
            stdout=file,
            stderr=subprocess.STDOUT,
            cwd=log.parent,
            env=ENVIRONMENT | environment,
        )
    try:
        yield process
    finally:
        kill(process)


def run_program(launcher, inputs, out, **environment):
    command = [*launcher, ROOT / "tests/cluster/program.py", inputs, out, *SETTINGS]
    with running(command, out / "log", **{"PYTHONPATH": str(ROOT)} | environment) as job:
        assert job.wait(PATIENCE) == 0, (out / "log").read_text()[-6000:]


def assert_same_model(first, second):
    first, second = (ModelFolder(Location.of(place)) for place in (first, second))
    assert first.manifest.files.keys() == second.manifest.files.keys() >= {"topics", "learnt", "taught"}
    for name, key in (("words", "word"), ("senses", "sense_id")):
        here, there = (folder.read(name).sort_by(key) for folder in (first, second))
        assert here[key] == there[key]
        assert_allclose(first.vectors(here), second.vectors(there), atol=1e-4)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    planted.write_corpus(folder / "corpus.jsonl", 120)
    planted.write_corpus(folder / "few.jsonl", FEW_DOCUMENTS)
    planted.write_lexicon(folder / "lexicon", sorted(planted.SENSES))  # in the order in which a table is read
    (folder / "examples.csv").write_text(
        "id,start,end,concept_id\n"
        + "".join(
            f"{row['id']},{(start := row['text'].index('rock'))},{start + 4},{concept}\n"
            for row, concept in zip(planted.documents(2), ("rock-music", "stone"), strict=True)
        )
    )
    return folder


@pytest.fixture(scope="session")
def reference(inputs, tmp_path_factory):
    """The folder of program.py on the earlier Spark, run once however many processes pytest has."""
    base = tmp_path_factory.getbasetemp()
    out = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "reference"
    out.mkdir(exist_ok=True)
    options = ["--properties-file", ROOT / "conf/local.properties", "--master", "local[1]", *as_flags(SMALL_SESSION)]
    spark = {"SPARK_HOME": str(EARLIER_HOME), "PYSPARK_PYTHON": sys.executable}
    with open(out / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (out / "results.json").exists():
            run_program([EARLIER_HOME / "bin/spark-submit", *options], inputs, out, **spark)
    return out


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The endpoint of a server with the bucket `lake`. This process reaches it through the usual AWS variables."""
    port, log = free_port(), tmp_path_factory.mktemp("s3") / "log"
    endpoint = f"http://127.0.0.1:{port}"
    with (
        running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], log),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in (KEYS | {"AWS_ENDPOINT_URL": endpoint, "AWS_EC2_METADATA_DISABLED": "true"}).items():
            patch.setenv(name, value)
        wait_until(lambda: is_listening(port))
        boto3.client("s3", endpoint_url=endpoint).create_bucket(Bucket="lake")
        yield endpoint


@dataclass
class Cluster:
    master: str
    workers: list
    folder: Path
    s3: str

    def submit(self, job, *arguments, shipping="zip", jars=True, cores=1):
        """A context that runs the job. Neither way of shipping lets an executor see the checkout."""
        s3a = {
            "endpoint": self.s3,
            "endpoint.region": KEYS["AWS_REGION"],
            "access.key": "test",
            "secret.key": "test",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "path.style.access": "true",
            # This old connector cannot read the units in Hadoop's defaults.
            "connection.timeout": 60000,
            "connection.establish.timeout": 60000,
            "connection.request.timeout": 0,
            "threads.keepalivetime": 60,
            "multipart.purge.age": 86400,
        }
        conf = {f"spark.hadoop.fs.s3a.{key}": value for key, value in s3a.items()} | {
            **SMALL_SESSION,
            "spark.cores.max": cores,
            "spark.driver.host": "127.0.0.1",
            "spark.pyspark.driver.python": PACKED,
            "spark.pyspark.python": self.folder / "bare-python" if shipping == "zip" else "./environment/bin/python",
        }
        environment = SHARED_KERNELS if job == "build" else {}  # the others compile their few where they are shipped to
        conf |= {f"spark.executorEnv.{name}": value for name, value in environment.items()}
        if jars:
            conf |= dict.fromkeys(
                ("spark.driver.extraClassPath", "spark.executor.extraClassPath"), ROOT / "build/s3-jars/*"
            )
        shipped = (
            ["--py-files", ROOT / "dist/senselib.zip"]
            if shipping == "zip"
            else ["--archives", f"{ROOT}/dist/environment.tar.gz#environment"]
        )
        options = ["--master", self.master, "--properties-file", ROOT / "conf/standalone.properties", *shipped]
        command = [SPARK_HOME / "bin/spark-submit", *options, *as_flags(conf), ROOT / f"jobs/{job}.py", *arguments]
        return running(command, self.folder / "job.log", **environment)

    def run(self, *arguments, status=0, **options):
        with self.submit(*arguments, **options) as job:
            assert job.wait(PATIENCE) == status, self.log()[-6000:]
        return self.log()

    def log(self):
        return (self.folder / "job.log").read_text()

    def executors(self):
        return [child for worker in self.workers for child in worker.children() if child.name() == "java"]


@pytest.fixture(scope="session")
def cluster(s3, tmp_path_factory):
    """Started by the image's own entrypoint."""
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    master, entrypoint, place = (
        f"spark://127.0.0.1:{port}",
        ROOT / "docker/entrypoint.sh",
        ["--host", "127.0.0.1", "--webui-port", 0],
    )
    # Without `site`, Python finds the dependencies but not the editable install of the checkout.
    (folder / "bare-python").write_text(
        f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH:{sysconfig.get_path("purelib")}" exec {sys.executable} -S "$@"\n'
    )
    (folder / "bare-python").chmod(0o755)

    def worker(name):
        command = [entrypoint, "worker", *place, "--work-dir", folder / name, "--cores", 1, "--memory", "3g", master]
        return running(command, folder / f"{name}.log", XDG_CACHE_HOME=str(folder / "cache"))

    with running([entrypoint, "master", *place, "--port", port], folder / "master.log"):
        wait_until(lambda: is_listening(port))
        with worker("one") as one, worker("two") as two:
            yield Cluster(master, [one, two], folder, s3)
