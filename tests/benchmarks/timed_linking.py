"""python timed_linking.py WAY SOURCE CORPUS: one timing, in a process whose caches and memory are its own.

It imports nothing of the benchmarks, so that it runs with an earlier release too.
"""

import json
import re
import sys
import time
from collections import defaultdict
from pathlib import Path


def texts(corpus):
    return [json.loads(line)["text"] for line in Path(corpus).read_text().splitlines()]


def batches(source):
    import pyarrow as pa

    from senselib.link.model import Model
    from senselib.link.rows import Job, answers

    model = Model.open(source)
    return lambda texts: pa.concat_tables(map(pa.table, answers(Job("link"), model, texts)))


def documents(source):
    from senselib import SenseModel

    model = SenseModel.load(source)
    return lambda texts: [link for text in texts for link in model.link(text)]


def spacy(source):
    from spacy import blank, matcher, util

    language, names = blank("en"), defaultdict(list)
    for label in map(json.loads, Path(source).read_text().splitlines()):
        names[label["concept_id"]].append(label["written"])
    phrases = matcher.PhraseMatcher(language.vocab, attr="LOWER")
    for concept, written in names.items():
        phrases.add(concept, list(language.tokenizer.pipe(written)))
    return lambda texts: [
        (row, span.start_char, span.end_char, span.text, span.label_)
        for row, document in enumerate(language.tokenizer.pipe(texts))
        for span in util.filter_spans(phrases(document, as_spans=True))
    ]


def timed(way, source, corpus):
    """The first article counts as loading. No side has seen the others, so their caches are as in a real run."""
    (first, *others), start = texts(corpus), time.process_time()
    rows_of = {"batches": batches, "documents": documents, "spacy": spacy}[way](source)
    rows_of([first])
    loaded = time.process_time()
    rows = rows_of(others)
    seconds = time.process_time() - loaded
    peak = int(re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[1])
    return {
        "words_a_second": round(sum(len(text.split()) for text in others) / seconds),
        "rows": len(rows),
        "load_s": round(loaded - start, 1),
        "link_gb": round(peak / 2**20, 1),
    }


if __name__ == "__main__":
    print(json.dumps(timed(*sys.argv[1:])))
