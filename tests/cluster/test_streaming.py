"""`senselib.spark.link` on a stream, with Spark's own checkpointed sink."""

import json
import sys

import pandas as pd

from senselib import SenseModel
from tests import planted
from tests.cluster.conftest import PATIENCE, ROOT, running, wait_until

PROGRAM = """
import sys
import senselib.spark
from senselib.pipeline.runtime.session import start_spark

spark = start_spark("local[1]", small=True)
documents = spark.readStream.schema("id long, text string").option("maxFilesPerTrigger", 1).json("in")
stream = senselib.spark.link(documents, sys.argv[1]).writeStream.option("checkpointLocation", "checkpoint")
stream.trigger(availableNow=True).start("links").awaitTermination()
spark.read.parquet("links").toPandas().to_csv("rows.csv", index=False)
"""


def test_a_killed_stream_gives_each_row_once_when_it_is_started_again(tmp_path):
    documents = list(planted.documents(8))
    (tmp_path / "in").mkdir()
    for document in documents:
        (tmp_path / f"in/{document['id']}.json").write_text(json.dumps(document))
    command, log = [sys.executable, "-c", PROGRAM, planted.MODEL], tmp_path / "log"
    with running(command, log, PYTHONPATH=str(ROOT)) as job:
        wait_until(lambda: (tmp_path / "checkpoint/offsets/1").exists() or job.poll() is not None)
    assert 0 < len(list((tmp_path / "checkpoint/commits").glob("[0-9]*"))) < len(documents), log.read_text()
    with running(command, log, PYTHONPATH=str(ROOT)) as job:
        assert job.wait(PATIENCE) == 0, log.read_text()[-6000:]
    rows, expected = (
        pd.read_csv(tmp_path / "rows.csv"),
        SenseModel.load(planted.MODEL).link_all(pd.DataFrame(documents)),
    )
    assert sorted(zip(rows["id"], rows["start"], strict=True)) == list(
        zip(expected["id"], expected["start"], strict=True)
    )
