"""Documents to sentences of words. The unit of work is a passage: a document, or a run of sentences of a long one."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.errors import InputError
from senselib.pipeline.corpus.analysis import Analysis, load_analyzer
from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.runtime.tables import Batches, write_rows
from senselib.plan.refusals import PASSAGE_WORDS
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.text.batches import as_text, in_parts
from senselib.vectors.analyzer import Analyzer

TEXT = pa.schema(
    {
        "words": pa.string(),  # joined by spaces
        "lengths": pa.binary(),  # of the sentences, int32
        "label": pa.string(),  # the user's own topic
    }
)


def analyse(spark: SparkSession, out: Location, corpus: Documents, analysis: Analysis) -> Summary:
    def cut(batches: Batches, counts: Counter) -> Iterator[dict]:
        for batch in batches:
            yield from _passages(load_analyzer(analysis), batch, counts)

    counts = write_rows(corpus.frame(spark, ids=False).select("text", "topic", "skipped"), cut, out / "text", TEXT)
    if not counts["documents"]:
        raise InputError(
            f"The corpus has no words: {counts['empty']} documents are empty. Check --corpus and --text-column."
        )
    warnings = []
    if counts["empty"]:
        warnings.append(f"{counts['empty']} documents are null or have no words.")
    if counts["skipped"]:
        warnings.append(f"{counts['skipped']} malformed records were skipped.")
    counted = {name: counts[name] for name in ("documents", "passages", "tokens", "empty", "skipped")}
    return counted | {"warnings": warnings}


def _passages(analyzer: Analyzer, batch: pa.RecordBatch, counts: Counter) -> Iterator[dict]:
    labels, with_words = batch["topic"].to_pylist(), set()
    for parts in in_parts(map(as_text, batch["text"].to_pylist())):
        found = analyzer.sentences([part.text for part in parts])
        lengths = np.diff(found.sentences).astype(np.int32)
        passages: dict[str, list] = {name: [] for name in TEXT.names}
        for part, first, last in zip(parts, found.texts, found.texts[1:], strict=False):
            passage = (found.sentences[first:last] - found.sentences[first]) // PASSAGE_WORDS
            bounds = [*(first + np.flatnonzero(np.diff(passage, prepend=-1))), last]
            for start, end in pairwise(bounds):
                passages["words"].append(" ".join(found.words[found.sentences[start] : found.sentences[end]].tolist()))
                passages["lengths"].append(lengths[start:end].tobytes())
                passages["label"].append(labels[part.row])
                with_words.add(part.row)
        counts.update(passages=len(passages["words"]), tokens=len(found.words))
        yield passages
    skipped = batch["skipped"].true_count
    counts.update(documents=len(with_words), skipped=skipped, empty=len(batch) - len(with_words) - skipped)
