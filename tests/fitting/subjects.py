"""The weights of `subjects`, on FAO's training documents and on job adverts with their occupations."""

import json
from functools import cache

import numpy as np
import pandas as pd

from senselib.link.weights import SUBJECTS
from senselib.teaching.subjects import as_labelled, subject_rows
from tests.benchmarks import inputs, naming, sets
from tests.fitting import search

FAO = inputs.DATA / "fao-agrovoc"
CORPUS, AGROVOC = FAO / "corpus.jsonl.gz", FAO / "agrovoc_en.rdf.gz"
_SUBJECTS = 100  # a set counts as so many subjects, against a unit prior


def fao_model():
    return inputs.kept("fao", "--corpus", CORPUS, "--network", AGROVOC)[0]


def _fao():
    documents, labels = pd.read_json(CORPUS, lines=True, dtype={"id": str}), pd.read_csv(FAO / "train.csv", dtype=str)
    return (fao_model(), naming.alone("fao", AGROVOC)), documents[documents["id"].isin(labels["id"])], labels


def _adverts():
    """An advert has one code. Its occupation's group is a subject too."""
    one = sets.FIELDS[5]
    documents = pd.DataFrame(map(json.loads, one.path("corpus.jsonl").read_text().splitlines()))
    tables = [pd.read_csv(file, dtype=str) for file in sorted(one.path(one.network).glob("*_en.csv*"))]
    codes = pd.concat(table[["code", "conceptUri"]] for table in tables if "code" in table).set_index("code")
    labels = documents.assign(code=[[code, code[:4]] for code in documents["esco_code"].astype(str)]).explode("code")
    labels = labels.join(codes, "code", "inner").rename(columns={"conceptUri": "concept_id"})
    return (one.model(), naming.alone(one.name, one.path(one.network))), documents, labels[["id", "concept_id"]]


@cache
def tuning_rows():
    """With a corpus and without, so that the same weights hold for both."""
    frames = []
    for name, (models, documents, labels) in {"fao": _fao(), "adverts": _adverts()}.items():
        for given, model in zip(("corpus", "alone"), models, strict=True):
            rows = subject_rows(model, documents["text"].tolist(), list(SUBJECTS))
            rows["id"] = documents["id"].to_numpy()[rows["text"]]
            is_subject = pd.MultiIndex.from_frame(rows[["id", "concept_id"]]).isin(pd.MultiIndex.from_frame(labels))
            frames.append(rows.assign(set=name, given=given, is_subject=is_subject, share=_SUBJECTS / is_subject.sum()))
    return pd.concat(frames, ignore_index=True)


def fitted(rows, without=()):
    """The weight of a concept's labels in other documents is fitted last, since the rest must hold without it."""
    names, is_subject = [name for name in SUBJECTS if name not in ("nil*labelled", *without)], rows["is_subject"]
    variances, shares = dict.fromkeys(names, 1.0) | {"nil": 100.0, "nil*nearness": 25.0}, rows["share"].to_numpy()
    values = as_labelled(rows[names], is_subject.to_numpy()).fit({}, variances, shares)
    others = is_subject.groupby([rows["given"], rows["concept_id"]]).transform("sum") - is_subject
    labelled = as_labelled(rows[names].assign(**{"nil*labelled": np.log1p(others)}), is_subject.to_numpy())
    return values | {"nil*labelled": labelled.fit(values, {"nil": 100.0, "nil*labelled": 1.0}, shares)["nil*labelled"]}


def found_in_top(rows, weights, top):
    """The percentage of the mentioned subjects that are among their document's first."""
    odds = rows[list(weights)] @ np.array(list(weights.values()))
    return 100 * (odds.groupby(rows["text"]).rank(method="first") <= top)[rows["is_subject"]].mean()


def fit():
    rows = tuning_rows()
    for title, weights in (("in the code", SUBJECTS), ("fitted", fitted(rows))):
        yield search.row(title, weights)
        scores = {
            " ".join(key): found_in_top(own, weights, 8 if "fao" in key else 1)
            for key, own in rows.groupby(["set", "given"])
        }
        yield search.row(title, scores)
