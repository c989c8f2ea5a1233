"""The tables of docs/clusters.md."""

from tests.benchmarks.layouts.cells import cells


def faults(records):
    yield "Job", "Kills", "In a Spark task", "A reader saw the old", "The new", "Neither", "Same after a rerun"
    for row in records.rows("faults"):
        seen = "{sees_old}", "{sees_new}", "{sees_neither}"
        yield cells(row, "{job}", "{kills}", "{in_a_task}", *seen, "{same_after_rerun}")


def many_senses(records):
    yield (
        "Senses",
        "Driver",
        "A worker's own",
        "While it loads",
        "Mapped",
        "A process that shares nothing",
        "CPU seconds",
    )
    for row in records.rows("many-senses"):
        sizes = (f"{{{name}_mb:,}} MB" for name in ("driver", "worker", "worker_peak", "mapped", "unshared"))
        yield cells(row, "{senses:,}", *sizes, "{cpu_s}")
