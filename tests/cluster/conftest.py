"""A standalone Spark cluster and an S3 server, all on loopback and all started and stopped here."""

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

ROOT = Path(__file__).parents[2]
SPARK_HOME = Path(pyspark.__file__).parent
KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1"}
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "PYSPARK", "PYTHONPATH"))
} | {
    "SPARK_HOME": str(SPARK_HOME),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=400):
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

    def submit(self, job, *arguments, shipping="zip", jars=True):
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
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.pyspark.driver.python": sys.executable,
            "spark.pyspark.python": self.folder / "bare-python" if shipping == "zip" else "./environment/bin/python",
        }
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
        options += [part for key, value in conf.items() for part in ("--conf", f"{key}={value}")]
        return running(
            [SPARK_HOME / "bin/spark-submit", *options, ROOT / f"jobs/{job}.py", *arguments], self.folder / "job.log"
        )

    def run(self, *arguments, status=0, **options):
        with self.submit(*arguments, **options) as job:
            assert job.wait(900) == status, self.log()[-6000:]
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
