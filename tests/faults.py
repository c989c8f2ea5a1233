"""python -m tests.faults FOLDER POINTS ON_SPARK: kill jobs with SIGKILL, and print what was found after each, as JSON.

A job is a fork of this process, which has loaded the code and the kernels once. Most are killed just before one of
their storage steps. Their Spark stages are finished beforehand, so they need no JVM. The rest are killed, with their
JVM and its workers, when a task has begun to write.
"""

import json
import os
import random
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet as pq

from senselib.cli import main
from senselib.pipeline import stages
from senselib.storage import Location
from senselib.store import exchange
from senselib.store.folder import ModelFolder
from tests import planted

_SETTINGS = planted.SETTINGS | {"word2vec.epochs": 1, "topics.count": 0}
_STAGES = "_work/stages"
_DRIVER_STAGES = ("network", "keys", "lemmas", "words")


@dataclass
class Scenario:
    name: str
    before: Path  # what --out holds when the job starts
    command: list
    read: Callable[[Path], object]  # as a reader would
    new: object
    writing: str | None = None  # a glob that matches once a Spark task has begun to write


def read_model(out):
    if not (out / "manifest.json").exists():
        return None
    folder = ModelFolder(Location.of(out))
    folder.verify()
    return folder.manifest.model_id, {table: folder.read(table) for table in folder.manifest.files}


def read_links(out):
    return pq.read_table(out).sort_by([(name, "ascending") for name in ("id", "start", "model_id")])


def run(*arguments):
    try:
        main(list(map(str, arguments)))
    except SystemExit as stop:
        assert stop.code == 0, arguments


def start(action, log):
    if pid := os.fork():
        return psutil.Process(pid)
    try:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        os.dup2(output, 1), os.dup2(output, 2)
        action()
        if "pyspark" in sys.modules and (context := sys.modules["pyspark"].SparkContext._active_spark_context):
            context.stop()
        os._exit(0)
    finally:
        traceback.print_exc()
        os._exit(1)


def finish(action, log, status=0):
    assert start(action, log).wait() == status, log.read_text()[-4000:]


def before_each_step(call):
    """Have call(name) precede each change to storage."""

    def watched(owner, name, changes=lambda *_: True):
        step = getattr(owner, name)

        def watching(*arguments, **options):
            # A lease is renewed by the clock, in a daemon thread, which would shift the steps from run to run.
            if not threading.current_thread().daemon and changes(*arguments):
                call("swap" if is_swap(name, *arguments) else name)
            return step(*arguments, **options)

        setattr(owner, name, watching)

    watched(Location, "move_to")
    watched(Location, "delete", Location.exists)
    watched(exchange, "_rename_exchange")
    for name in ("link", "unlink", "rename"):
        watched(os, name)


def is_swap(step, *arguments):
    if step != "move_to":
        return step in ("_rename_exchange", "rename")
    target = arguments[1]
    return target.parent.name in ("out", "day=2") and target.name.endswith(("manifest.json", ".parquet"))


def prepare(folder):
    """Two models that differ in the network's stages, and the scenarios that replace one's results by the other's."""
    corpus, lexicon = planted.write_corpus(folder / "corpus.jsonl", 60), planted.write_lexicon(folder / "lexicon")
    (texts := folder / "texts").mkdir()
    for name in "ab":
        rows = ({"id": f"{name}{row['id']}", "text": row["text"]} for row in planted.documents(4, ord(name)))
        (texts / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    old, new, log = folder / "old", folder / "new", folder / "log"

    def build(gloss_weight):
        flags = planted.set_flags(_SETTINGS | {"network.gloss_weight": gloss_weight})
        return ["build", "--corpus", corpus, "--network", lexicon, *flags]

    def link(model, *options):
        return ["link", model, "--corpus", texts, *options]

    def on_spark():
        run(*build(3), "--out", old, "--work", folder / "work")
        run(*build(1), "--out", new, "--work", folder / "work")
        # Several files, as only Spark writes them.
        run("link", old, "--corpus", corpus, "--corpus", texts, "--out", folder / "table", "--master", "local[2]")

    finish(on_spark, log)
    run(*link(new), "--out", folder / "new-table")
    for day, model, out in [(1, old, "days"), (2, old, "days"), (1, old, "new-days"), (2, new, "new-days")]:
        run(*link(model, "--partition", f"day={day}"), "--out", folder / out)

    def with_stages(name, model=None, but=_DRIVER_STAGES):
        out = shutil.copytree(model, folder / name) if model else folder / name
        shutil.copytree(folder / "work", out / "_work")
        for stage in (stage for name in but for stage in (out / _STAGES).glob(f"{name}-*")):
            shutil.rmtree(stage)
        return out

    (with_stages("annotated", old) / "notes.txt").write_text("The user's, so the folder cannot be exchanged.")
    rebuild, relink, sweeps = [*build(1), "--overwrite"], link(new, "--overwrite"), f"{_STAGES}/sweeps-*/*/*"
    model, links, days = read_model(new), read_links(folder / "new-table"), read_links(folder / "new-days")
    unswept = ["sweeps", "network_senses"]
    return [
        Scenario("build", with_stages("unfinished"), build(1), read_model, model),
        Scenario("build --overwrite", with_stages("replaced", old), rebuild, read_model, model),
        Scenario("build --overwrite, beside the user's file", folder / "annotated", rebuild, read_model, model),
        Scenario("link --overwrite", folder / "table", relink, read_links, links),
        Scenario("link --overwrite --partition", folder / "days", [*relink, "--partition", "day=2"], read_links, days),
    ], [
        Scenario(
            "link --overwrite", folder / "table", [*relink, "--master", "local[2]"], read_links, links, "**/attempt_*"
        ),
        Scenario("build --overwrite", with_stages("swept", old, unswept), rebuild, read_model, model, sweeps),
        Scenario("build", with_stages("unswept", None, unswept), build(1), read_model, model, sweeps),
    ]


class Trial:
    """One job on a fresh copy of what its scenario starts from."""

    def __init__(self, folder, scenario):
        shutil.rmtree(folder / "trial", ignore_errors=True)
        self.scenario, self.log = scenario, folder / "log"
        self.out = shutil.copytree(scenario.before, folder / "trial/out")

    def job(self):
        run(*self.scenario.command, "--out", self.out)

    def steps(self):
        def noting():
            before_each_step(lambda name: os.write(1, f"\nstep {name}\n".encode()))
            self.job()

        finish(noting, self.log)
        return [line[5:] for line in self.log.read_text().splitlines() if line.startswith("step ")]

    def kill_at(self, step):
        def doomed():
            left = iter(range(step, -1, -1))
            before_each_step(lambda _: next(left) or os.kill(os.getpid(), signal.SIGKILL))
            self.job()

        finish(doomed, self.log, -signal.SIGKILL)

    def kill_in_a_task(self):
        job = start(self.job, self.log)
        while not any(_matches(self.out, self.scenario.writing)):
            assert job.status() != psutil.STATUS_ZOMBIE, self.log.read_text()[-4000:]
            time.sleep(0.02)
        job.suspend()
        for process in [*job.children(recursive=True), job]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert job.wait() == -signal.SIGKILL

    def outcome(self):
        read, new = self.scenario.read, self.scenario.new
        try:
            found = read(self.out)
        except Exception as error:
            found = error
        seen = "old" if found == read(self.scenario.before) else "new" if found == new else "neither"
        rerun = start(self.job, self.log).wait()
        is_same = rerun == 0 and read(self.out) == new and os.listdir(self.out.parent) == ["out"]
        is_same &= not any(self.out.glob(f"{_STAGES}/*"))
        return {"job": self.scenario.name, "reader_sees": seen, "rerun_is_same": is_same}


def _matches(folder, pattern):
    with suppress(FileNotFoundError):  # the job deletes folders meanwhile
        yield from folder.glob(pattern)


def trials(folder, points, on_spark, seed=0):
    """Every scenario is killed just before and just after its swap, and at steps drawn from the rest."""
    # In turn rather than side by side, stages take their steps in one order and start Spark only if they need it.
    stages.ONE_SHARD_TOKENS = 0
    os.environ["SPARK_LOCAL_DIRS"] = str(folder / "spark")  # a killed JVM leaves its scratch behind
    plain, spark = prepare(folder)
    certain, others = [], []
    for scenario in plain:
        steps = Trial(folder, scenario).steps()
        swap = steps.index("swap")
        for at, name in enumerate(steps):
            (certain if at in (swap, swap + 1) else others).append((scenario, at, name, abs(at - swap)))
    # Half are drawn from the steps nearest the swaps, where most is at stake.
    draw, count = random.Random(seed), points - on_spark - len(certain)
    others.sort(key=lambda point: point[-1])
    drawn = draw.sample(others[:count], count // 2) + draw.sample(others[count:], count - count // 2)
    for scenario, at, name, _ in certain + drawn:
        (trial := Trial(folder, scenario)).kill_at(at)
        yield trial.outcome() | {"killed": name, "step": at}
    for scenario in spark[:on_spark]:
        (trial := Trial(folder, scenario)).kill_in_a_task()
        yield trial.outcome() | {"killed": "task"}


if __name__ == "__main__":
    results = list(trials(Path(sys.argv[1]), *map(int, sys.argv[2:])))
    print(json.dumps(results))
