"""Timing a command or a call, with the peak memory of every process that it starts."""

import json
import os
import platform
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.benchmarks.records import ROOT

# ru_maxrss would not do: a new process inherits its parent's.
_PEAK = r"VmHWM:\s*(\d+) kB"
_PRINT_STATUS = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))"


def release(checkout=ROOT):
    return subprocess.check_output(["git", "-C", checkout, "rev-parse", "--short=7", "HEAD"], text=True).strip()


def machine():
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = psutil.virtual_memory().total >> 30
    return f"{len(os.sched_getaffinity(0))} cores of {name[1] if name else platform.machine()} with {memory} GB"


def is_idle():
    """Whether the machine is at most a fifth busy now, when no benchmark runs."""
    return psutil.cpu_percent(2) < 20


def _gigabytes(size):
    return round(size / 2**30, 1)


def own_peak():
    return _gigabytes(1024 * int(re.search(_PEAK, Path("/proc/self/status").read_text())[1]))


def start(checkout, arguments, stdout):
    """Python in a checkout, since Spark's workers import from the working folder first."""
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return psutil.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=stdout, cwd=checkout)


def python(*arguments, checkout=ROOT):
    """Seconds, and peak resident gigabytes: of all processes together, the JVM, the driver and the largest worker."""
    started, process = time.monotonic(), start(checkout, arguments, sys.stderr)
    peaks = dict.fromkeys(("total_gb", "jvm_gb", "driver_gb", "worker_gb"), 0)
    while True:
        with suppress(psutil.Error):
            sizes = [(child.name(), child.memory_info().rss) for child in process.children(recursive=True)]
            now = {
                "driver_gb": process.memory_info().rss,
                "jvm_gb": max((size for name, size in sizes if name == "java"), default=0),
                "worker_gb": max((size for name, size in sizes if name != "java"), default=0),
            }
            now["total_gb"] = now["driver_gb"] + sum(size for _, size in sizes)
            peaks = {name: max(peak, _gigabytes(now[name])) for name, peak in peaks.items()}
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.5):
                raise subprocess.CalledProcessError(status, arguments)
            return {"seconds": round(time.monotonic() - started, 1)} | peaks


def python_cpu(checkout, code, *arguments):
    """CPU seconds and exact peak memory of a short program that starts no other."""
    before = sum(os.times()[2:4])
    process = start(checkout, ["-c", f"{_PRINT_STATUS}\n{code}", *arguments], subprocess.PIPE)
    printed = process.communicate()[0].decode()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, code)
    peak = _gigabytes(1024 * int(re.search(_PEAK, printed)[1]))
    return {"cpu_s": round(sum(os.times()[2:4]) - before, 2), "peak_gb": peak}


def senselib(*arguments, checkout=ROOT):
    return python("-m", "senselib", *arguments, checkout=checkout)


def work_of(model):
    """Where a model's stages are kept."""
    return Path(f"{model}-work")


def build(out, *arguments, checkout=ROOT):
    """A build, with its seconds for each stage."""
    keeping = ("--work", work_of(out)) if checkout == ROOT else ()
    measured = senselib("build", "--out", out, *arguments, *keeping, checkout=checkout)
    stages = json.loads(Path(out, "manifest.json").read_text())["stages"]
    return measured | {"stages": {name: facts["seconds"] for name, facts in stages.items()}}


def call(function, *arguments, **options):
    """The result and the seconds."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def versus(ours, baseline):
    """Two timings, and the peak memory of this process, which ran both."""
    times = {"ours_s": round(ours, 3), "baseline_s": round(baseline, 3)}
    return times | {"ratio": round(baseline / ours, 1), "peak_gb": own_peak()}
