import os
import signal

import pytest

import senselib.spark
from senselib import SenselibError
from senselib.pipeline.runtime.failures import explained
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location


def test_a_full_disk_gets_a_remedy():
    with (
        pytest.raises(SenselibError, match="disk is full"),
        explained(Location.of("out")),
        open("/dev/full", "wb", 0) as full,
    ):
        full.write(b"x")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda _: os.kill(os.getpid(), signal.SIGKILL), "was killed"),
        (lambda _: bytearray(1 << 60), "ran out of memory"),
    ],
)
def test_a_worker_out_of_memory_gets_a_remedy(spark, harm, message):
    with pytest.raises(SenselibError, match=f"{message}.*partitions"), explained(Location.of("out")):
        run_tasks(spark, 1, harm)


def test_an_output_that_cannot_be_written_is_named(corpus, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SenselibError, match=r"Cannot write to .*file/model"):
        senselib.spark.build(corpus, out=tmp_path / "file/model")
