"""`link` on Spark: with a very large network, and on much text."""

import json
import subprocess
import time
from contextlib import suppress

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.match.index import index_terms
from senselib.storage import Location
from senselib.store import publish
from senselib.store.parquet import QUERIED_ROWS, write_here
from senselib.store.schema import TABLES
from tests import planted
from tests.benchmarks import inputs, linking, measure
from tests.benchmarks.records import ROOT

_SENSES_AT_ONCE = 250_000
_ON_SPARK = "--master", "local[2]"


def _run(*arguments):
    """CPU seconds of all of a command's processes, and the megabytes of its Python ones that are not mapped files."""
    driver = measure.start(ROOT, ["-m", "senselib", *arguments], subprocess.PIPE)
    started, cpu, own, mapped = time.monotonic(), {}, {}, 0
    while driver.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.Error):
            for process in [driver, *driver.children(recursive=True)]:
                cpu[process.pid], memory = sum(process.cpu_times()[:2]), process.memory_info()
                if process.name() != "java" and memory.rss:
                    own.setdefault(process.pid, []).append((memory.rss - memory.shared) >> 20)
                    mapped = max(mapped, memory.shared >> 20)
        time.sleep(0.5)
    said = driver.communicate()[0].decode()
    if driver.returncode:
        raise subprocess.CalledProcessError(driver.returncode, arguments)
    driver_mb, workers = max(own.pop(driver.pid)), own.values()
    return {
        "rows": int(said.split()[1].replace(",", "")),
        "cpu_s": round(sum(cpu.values())),
        "seconds": round(time.monotonic() - started),
        "driver_mb": driver_mb,
        "worker_peak_mb": max(map(max, workers), default=0),
        "worker_mb": max((max(sizes[-4:]) for sizes in workers), default=0),  # in its last two seconds
        "mapped_mb": mapped,
    }


def _labels(numbers):
    """A made-up word for each number, and for every other one a second."""
    letters = (numbers[:, None] // 26 ** np.arange(6) % 26 + ord("a")).astype(np.uint8)
    words = pc.binary_join_element_wise("q", pa.array(letters.view("S6").ravel()).cast(pa.string()), "")
    return pc.if_else(numbers % 2 == 0, words, pc.binary_join_element_wise(words, "stone", " "))


def _generated(first, count, senses, labels, dimensions):
    """Rows of the tables that `link` reads. Each label has two senses, and each sense its own concept.

    They come after so many `senses` and `labels`.
    """
    numbers = np.arange(first, first + count)
    written, ids = _labels(numbers // 2), pa.array(numbers).cast(pa.string())
    keys, yes = pc.replace_substring(written, " ", "_"), np.ones(count, bool)
    vectors = np.random.default_rng(first).standard_normal((count, dimensions), np.float32) / dimensions**0.5
    profiles = {"sense_id": ids, "concept_id": ids, "key": keys, "lemma": keys, "written": written}
    own = pa.table({"written": written[::2], "pos": pa.nulls(count // 2, pa.string()), "exact": yes[::2]})
    return {
        "labels": own.to_pydict() | {"key": keys[::2], "senses": (senses + numbers).reshape(-1, 2).tolist()},
        "profiles": profiles | {"capitalised": ~yes, "exact": yes, "prior": yes / 2, "profile": vectors},
        "concepts": {"concept_id": ids, "label": written},
        "keys": {"key": keys[::2], "name": ~yes[::2]},
        "terms": index_terms(own, "en", labels + first // 2).to_batches(),
    }


def _enlarged(base, count, folder):
    """A copy of a model with generated senses after its own."""
    scratch, manifest = Location.of(folder), base.folder.manifest
    tables = {name: list(files) for name, files in base.folder.files.items() if name != "signs"}
    before = len(base.lexicon), len(base.tables.read("labels", ["key"]))
    for first in range(0, count, _SENSES_AT_ONCE):
        size = min(_SENSES_AT_ONCE, count - first)
        for name, rows in _generated(first, size, *before, base.dimensions).items():
            model = rows if name == "terms" else [dict.fromkeys(TABLES[name].names) | rows]
            write_here(
                part := scratch / f"{name}-{first}", TABLES[name], model, QUERIED_ROWS if name == "profiles" else None
            )
            tables[name] += part.children()
    publish.assemble(scratch / "model", tables, manifest)
    publish.swap_in(scratch / "model")
    return scratch / "model"


def many_senses(counts=(50_000, 5_000_000)):
    """The planted model, in 16 dimensions, with generated senses written straight into the tables that `link` reads.

    The text is 200,000 labels drawn from the whole network. The baseline is one process that maps nothing.
    """
    (folder := inputs.fresh("many-senses")).mkdir()
    given = planted.write_corpus(folder / "corpus.jsonl", 60), "--network", planted.write_lexicon(folder / "lexicon")
    flags = planted.set_flags(planted.SETTINGS | {"topics.count": 0})
    base, _ = inputs.kept("planted", "--corpus", *given, *flags)
    for count in counts:
        model, out = _enlarged(base, count, folder / str(count)), folder / f"links-{count}"
        labels = np.array(_labels(np.random.default_rng(0).integers(count // 2, size=200_000))).reshape(8, -1, 50)
        (texts := folder / f"texts-{count}").mkdir()
        for number, documents in enumerate(labels):
            lines = (json.dumps({"text": " by the jazz ".join(document)}) for document in documents)
            (texts / f"{number}.jsonl").write_text("\n".join(lines))
        shared = _run("link", model, "--corpus", texts, "--out", out / "shared", *_ON_SPARK)
        alone = _run("link", model, "--corpus", texts, "--out", out / "alone")
        first, second = (
            pq.read_table(out / name, columns=["id", "start", "concept_id"]).sort_by("start").sort_by("id")
            for name in ("shared", "alone")
        )
        assert first == second
        yield {"senses": count, "unshared_mb": alone["driver_mb"]} | shared
    inputs.fresh("many-senses")


def link_command():
    """20M tokens of Wikipedia as compressed JSON lines, in two tasks at a time.

    Tokens are counted between spaces. CPU seconds are of all processes, from the command's start to its table on disk.
    """
    tokens = sum(len(text.split()) for text in inputs.texts("medium"))
    models = {"UBERON": linking.craft_model("UBERON")[2], "WordNet": inputs.model("full")}
    for job, network in (("link", "UBERON"), ("link", "WordNet"), ("tag", "WordNet")):
        arguments = models[network].folder.location, "--corpus", inputs.corpus("medium")
        run = _run(job, *arguments, "--out", inputs.fresh("linked"), *_ON_SPARK)
        yield {"job": job, "network": network, "tokens": tokens, "tokens_a_second": tokens // run["cpu_s"]} | run
    inputs.fresh("linked")
