"""Timing a command or a call, with the peak memory of every process that it starts."""

import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def command(*arguments, **options):
    """Seconds, and peak resident megabytes: of all processes together, the JVM, the driver and the largest worker."""
    started = time.monotonic()
    process = psutil.Popen(list(map(str, arguments)), stdout=sys.stderr, **options)
    peaks = dict.fromkeys(("total_mb", "jvm_mb", "driver_mb", "worker_mb"), 0)
    while True:
        with suppress(psutil.Error):
            sizes = [(child.name(), child.memory_info().rss >> 20) for child in process.children(recursive=True)]
            now = {
                "driver_mb": process.memory_info().rss >> 20,
                "jvm_mb": max((size for name, size in sizes if name == "java"), default=0),
                "worker_mb": max((size for name, size in sizes if name != "java"), default=0),
            }
            now["total_mb"] = now["driver_mb"] + sum(size for _, size in sizes)
            peaks = {name: max(peak, now[name]) for name, peak in peaks.items()}
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.5):
                raise subprocess.CalledProcessError(status, arguments)
            return {"seconds": round(time.monotonic() - started, 1)} | peaks


def senselib(*arguments):
    return command(sys.executable, "-m", "senselib", *arguments)


def build(out, *arguments):
    """A build from nothing, with its seconds for each stage."""
    measured = senselib("build", "--out", out, *arguments)
    stages = json.loads(Path(out, "manifest.json").read_text())["stages"]
    return measured | {"stages": {name: facts["seconds"] for name, facts in stages.items()}}


def call(function, *arguments, **options):
    """The result and the seconds."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def versus(ours, baseline):
    """Two timings, and the peak memory of this process, which ran both."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return {
        "ours_s": round(ours, 3),
        "baseline_s": round(baseline, 3),
        "ratio": round(baseline / ours, 1),
        "peak_mb": peak,
    }
