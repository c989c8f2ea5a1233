"""Corrections: where the model as learnt so far disagrees with the examples of a term, what would put it right."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.match.candidates import place
from senselib.maths.contexts import use_vectors
from senselib.maths.learning import NIL, UNLABELLED
from senselib.maths.teaching import (
    BIAS_VARIANCE,
    COMPLETE_BIAS_VARIANCE,
    CONTEXT_VARIANCE,
    ENCODED_VARIANCE,
    corrections,
    without_common_part,
)
from senselib.pipeline.learning.examples import labelled_matches, read_labelled
from senselib.pipeline.learning.learn import MOST_EXAMPLES, for_each_bucket
from senselib.pipeline.learning.sample import in_groups
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import packed_runs, unpacked_runs
from senselib.pipeline.runtime.tables import Batches, map_batches, result_row
from senselib.storage import Location
from senselib.store.arrays import pack, unpack
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, part, write_file
from senselib.store.schema import TABLES
from senselib.store.work import Stage

_SCORED = pa.schema(
    {
        "term": pa.int32(),
        "example": pa.int32(),
        "answer": pa.int32(),
        "concepts": pa.binary(),  # int32, the candidates
        "scores": pa.binary(),  # float32
        "nil": pa.float64(),  # log odds
        "contexts": pa.binary(),  # the near and the wide one
        "encoded": pa.binary(),  # the word as the encoder read it; empty without one
    }
)


def teach_terms(
    spark: SparkSession,
    out: Location,
    texts: Stage,
    same_space: bool,
    placed: Stage,
    staged: StagedLinker,
    complete: bool,
) -> Summary:
    width, encoded_width = staged.widths.values()
    variance = COMPLETE_BIAS_VARIANCE if complete else BIAS_VARIANCE

    def scored(batches: Batches) -> Iterator[dict]:
        linker = staged.open()
        for group in in_groups(batches):
            matches = labelled_matches(linker, group)
            # A term's other mentions in the document count toward the score that is to be corrected.
            terms = place(matches.text, matches["term"])
            only = np.isin(terms, terms[matches["answer"] != UNLABELLED])
            for scores in linker.score(matches, group["text"], group["topic"], only):
                features, found = scores.features, scores.features.found
                yield {name: found[name] for name in ("term", "example", "answer")} | {
                    "concepts": packed_runs(linker.lexicon.concepts[found["sense"]].astype(np.int32), found.offsets),
                    "scores": packed_runs(scores.totals.astype(np.float32), found.offsets),
                    "nil": scores.nil_odds,
                    "contexts": pack(np.hstack(list(features.contexts))),
                    "encoded": pack(features.encoded_contexts[0] if encoded_width else np.zeros((len(found), 0))),
                }

    def teach(bucket: pd.DataFrame) -> pd.DataFrame:
        number = int(bucket["bucket"][0])
        # Examples are numbered by their documents' digests, so the first are a fair sample.
        bucket = bucket.sort_values(["term", "example"]).drop_duplicates("example")
        terms = bucket.groupby("term").head(MOST_EXAMPLES).groupby("term")
        taught = [teach_term(int(term), examples, width, encoded_width, variance) for term, examples in terms]
        keys, weights = (np.concatenate(part) for part in zip(*taught, strict=True))
        rows = {"term": keys[:, 0], "concept": keys[:, 1], "bias": weights[:, -1].astype(float)}
        rows |= {
            "near": weights[:, :width],
            "wide": weights[:, width : 2 * width],
            "encoded": weights[:, 2 * width : -1],
        }
        write_file(part(out / "taught", number), TABLES["taught"], [rows], QUERIED_ROWS)

        shown = bucket.groupby("term").head(MOST_EXAMPLES)
        contexts = use_vectors(np.stack(np.hsplit(unpack(shown["contexts"], 2 * width), 2)))
        rows = {"term": shown["term"], "example": shown["example"], "context": contexts}
        write_file(part(out / "taught_by", number), TABLES["taught_by"], [rows], QUERIED_ROWS)
        return result_row(number, len(taught))

    rows = map_batches(read_labelled(spark, texts, same_space), scored, _SCORED).where(F.col("answer") != UNLABELLED)
    return {"terms": sum(for_each_bucket(rows, 2 * (placed["examples"] + placed["implied_none"]), teach))}


def teach_term(
    term: int, examples: pd.DataFrame, width: int, encoded_width: int, variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of the term and a concept, and the corrections of each.

    NIL is corrected apart from the choice, and without the encoder, which reads few mentions for its sake.
    """
    contexts, labels = unpack(examples["contexts"], 2 * width), examples["answer"].to_numpy()
    either = np.column_stack([np.zeros(len(labels)), examples["nil"]])
    accepting, refusing = corrections(contexts, either, (labels == NIL).astype(int), variance)
    keys, weights = [NIL], [np.insert(refusing - accepting, 2 * width, np.zeros(encoded_width))]

    meant = examples[labels != NIL]
    candidates, offsets = unpacked_runs(meant["concepts"].to_numpy(), np.int32)
    concepts, column = np.unique(candidates, return_inverse=True)
    if len(concepts) > 1:
        scores = np.full((len(meant), len(concepts)), -np.inf)
        owners = np.repeat(np.arange(len(meant)), np.diff(offsets))
        scores[owners, column] = unpacked_runs(meant["scores"].to_numpy(), np.float32)[0]
        inputs = np.hstack([contexts[labels != NIL], without_common_part(unpack(meant["encoded"], encoded_width))])
        variances = np.repeat([CONTEXT_VARIANCE, ENCODED_VARIANCE], [2 * width, encoded_width])
        keys += concepts.tolist()
        weights += list(corrections(inputs, scores, np.searchsorted(concepts, meant["answer"]), variance, variances))
    return np.column_stack([np.full(len(keys), term), keys]), np.array(weights)
