"""Scoring `subjects` on documents that are labelled with theirs, beside the commonest links."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from senselib.curate.documents import documents_of
from senselib.errors import InputError
from senselib.evaluation.linking import read_labelled
from senselib.evaluation.scoring import Results, compare, mean_credit
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.readers import ReadOptions
from senselib.readers.examples import check_named_documents
from senselib.storage import Location
from senselib.text.sampling import digest


def subjects(model: Model, data: Location, paths: Sequence[Location], options: ReadOptions, top: int) -> Results:
    examples, corpus = read_labelled(model, data, paths, options)
    if not (examples.subjects and corpus):
        raise InputError(f"{data}: give a table of id and concept_id, and the --corpus that has those documents.")
    wanted = examples.subjects.to_pandas().groupby("id")["concept_id"].agg(set)
    documents = [document for document in documents_of(corpus.pieces()) if document.id in wanted.index]
    check_named_documents(examples, ((str(document.id), document.text) for document in documents))
    ids, texts, topics = map(list, zip(*documents, strict=True))

    def rows(job: Job) -> pd.DataFrame:
        found = answers(job, model, texts, topics)
        return pd.concat(pd.DataFrame({name: each[name].tolist() for name in ("row", "concept_id")}) for each in found)

    def measures(ranked: pd.DataFrame) -> np.ndarray:
        """(3, documents): precision, recall and F1."""
        said = ranked.groupby("row")["concept_id"].agg(set)
        pairs = ((said.get(row, set()), wanted[name]) for row, name in enumerate(ids))
        right, given, labelled = np.array([[len(a & b), len(a), len(b)] for a, b in pairs]).T
        return np.array([right / given.clip(1), right / labelled, 2 * right / (given + labelled)])

    ours, links = rows(Job("subjects", top=top)), rows(Job("link"))
    commonest = links.value_counts(sort=False).sort_values(ascending=False, kind="stable").groupby("row").head(top)
    covered = np.isin(np.arange(len(ids)), ours["row"])
    scores = zip(("precision", "recall", "F1"), measures(ours), measures(commonest.reset_index()), strict=True)
    results = [{"measure": name} | compare(mean_credit, covered, own, base, covered) for name, own, base in scores]
    notes = [
        f"Means over documents, with {top} subjects each. The baseline is the concepts that are linked most often."
    ]
    if taught := np.isin(list(map(digest, texts)), model.known_subjects.labelled["digest"]).sum():
        notes.append(f"No fair test: the model obeys its own examples in {taught:,} of these documents.")
    return {"results": results, "notes": notes}
