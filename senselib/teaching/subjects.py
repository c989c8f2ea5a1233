"""Documents that are labelled with their subjects refit the weights of `subjects`, under a prior at the defaults."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.linker import Linker
from senselib.link.scorer import Scores
from senselib.link.weights import SUBJECTS
from senselib.match.candidates import Candidates
from senselib.store.arrays import to_lists, to_matrix
from senselib.store.manifest import Weights
from senselib.store.schema import TABLES
from senselib.teaching.corrections import Corrections
from senselib.teaching.refitting import Labelled
from senselib.text.batches import in_slices

_REFITTED_ON = 1_000  # documents, which is plenty for a dozen weights
_VARIANCE, _BIAS_VARIANCE = 0.1, 4.0  # round figures: how many subjects a document gets differs most between fields


def subject_rows(linker: Linker, texts: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    """`text`, `concept_id` and the columns of the `names`, for each concept that each text mentions."""
    frames = []
    for rows in in_slices(texts):
        scores = Scores(features := linker.subject_features(texts[rows]), {})
        ids = linker.lexicon.concept_ids.take(features.senses).to_pylist()
        columns = {name: scores.column(name) for name in names}
        frames.append(pd.DataFrame({"text": rows.start + features.text, "concept_id": ids} | columns))
    return pd.concat(frames, ignore_index=True)


def subjects_table(linker: Linker, corrections: Corrections, texts: pa.Table | None) -> pa.Table:
    """The earlier rows, and those of the documents that are labelled now. With the columns, no text is needed again."""
    if not (texts and corrections.examples and (labels := corrections.examples.subjects)):
        return corrections.subjects
    documents = texts.filter(pc.field("shift").is_null()).select(["id", "digest", "text"]).to_pandas()
    given = labels.to_pandas().merge(documents[["id", "digest"]])[["digest", "concept_id"]].drop_duplicates()
    read = (
        documents[documents["digest"].isin(given["digest"])].drop_duplicates("digest").nsmallest(_REFITTED_ON, "digest")
    )
    found = subject_rows(linker, read["text"].tolist(), list(SUBJECTS))
    found["digest"] = read["digest"].to_numpy()[found["text"]]
    rows = found.merge(given.assign(is_subject=True), "outer", on=["digest", "concept_id"])
    columns = to_lists(rows[list(SUBJECTS)].to_numpy(np.float32))  # NaN where the subject is not mentioned
    values = [rows["digest"], rows["concept_id"], rows["is_subject"].notna(), columns, [corrections.source] * len(rows)]
    earlier = corrections.subjects
    is_again = pc.field("digest").isin(given["digest"].to_numpy())
    if len(earlier.filter(is_again & (pc.field("source") == corrections.source))):
        is_again |= pc.field("source") == corrections.source
    return pa.concat_tables([earlier.filter(~is_again), pa.table(values, schema=TABLES["subjects"])])


def as_labelled(columns: pd.DataFrame, is_subject: np.ndarray) -> Labelled:
    spans, pairs = {"nil": columns.to_numpy(float)}, {"choice": np.zeros((len(columns), 0)), "right": is_subject}
    return Labelled(list(columns), Candidates(np.arange(len(columns) + 1), spans, pairs))


def subject_weights(table: pa.Table) -> Weights:
    columns = pd.DataFrame(to_matrix(table["columns"], len(SUBJECTS)), columns=list(SUBJECTS))
    rows = table.select(["concept_id", "is_subject"]).to_pandas()
    # A document's own label must not count as evidence for itself.
    others = rows.groupby("concept_id")["is_subject"].transform("sum") - rows["is_subject"]
    columns, is_mentioned = columns.assign(**{"nil*labelled": np.log1p(others)}), columns["nil"].notna()
    if not (is_subject := rows["is_subject"][is_mentioned].to_numpy()).any():
        return SUBJECTS
    variances = dict.fromkeys(SUBJECTS, _VARIANCE) | {"nil": _BIAS_VARIANCE}
    weights = as_labelled(columns[is_mentioned], is_subject).fit(SUBJECTS, variances, np.ones(len(is_subject)))
    return {name: round(weight, 3) for name, weight in weights.items()}
