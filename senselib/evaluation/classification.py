"""Benchmarks of text features: a linear SVM on 20 Newsgroups and on the Microsoft paraphrase corpus."""

from collections.abc import Callable

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.svm import LinearSVC

from senselib.errors import InputError
from senselib.evaluation import datasets
from senselib.evaluation.scoring import Results, accuracy, compare, macro_f1
from senselib.link.model import Model
from senselib.maths.vectors import cosine, unit
from senselib.storage import Location
from senselib.vectors.embedding import Feature

_NOTES = [
    "Linear SVM, its C chosen within the training split. F1 is the mean over classes.",
    "The baseline is the mean of the global vectors; for `embed`, with the same weighting of words.",
]


def newsgroups(model: Model, data: Location) -> Results:
    splits, groups, texts = zip(*datasets.newsgroups(data), strict=True)
    labels = np.unique(groups, return_inverse=True)[1]
    return _compare_features(model, list(texts), labels, np.array(splits) == "train", unit)


def paraphrase(model: Model, data: Location) -> Results:
    train, test = datasets.paraphrases(data, "train"), datasets.paraphrases(data, "test")
    labels, texts = np.array([pair[0] for pair in train + test]), [text for pair in train + test for text in pair[1:]]
    return _compare_features(model, texts, labels, np.arange(len(labels)) < len(train), pair_features)


def pair_features(vectors: np.ndarray) -> np.ndarray:
    """For rows 2i and 2i + 1: |a - b|, a * b and the cosine."""
    a, b = unit(vectors[::2]), unit(vectors[1::2])
    return np.column_stack([np.abs(a - b), a * b, cosine(a, b)])


def _compare_features(
    model: Model, texts: list[str], labels: np.ndarray, train: np.ndarray, prepare: Callable[[np.ndarray], np.ndarray]
) -> Results:
    if len(set(labels[train])) < 2 or train.all():
        raise InputError("--data needs a training split with two classes or more, and a test split.")

    def predict(vectors: np.ndarray) -> np.ndarray:
        features = prepare(vectors)
        return fit_svm(features[train], labels[train]).predict(features[~train])

    names: list[Feature] = ["global", "posterior", "uniform", "top"] if model.tables.has("topics") else ["global"]
    means = model.text_features(texts, names)
    covered = np.count_nonzero(means["global"], axis=1).reshape(len(labels), -1)[~train].min(axis=1) > 0
    baseline = predict(means.pop("global"))
    answers: dict[str, tuple[np.ndarray, np.ndarray]] = {
        name: (predict(mean), baseline) for name, mean in means.items()
    }
    weighted = model.text_features(texts, ["global"], weighted=True)["global"]
    answers["embed"] = predict(model.embed(texts)), predict(weighted)
    rows = [
        {"feature": name, "measure": measure} | compare(metric, labels[~train], ours, theirs, covered)
        for name, (ours, theirs) in answers.items()
        for measure, metric in (("accuracy", accuracy), ("F1", macro_f1))
    ]
    return {"results": rows, "notes": _NOTES}


def fit_svm(features: np.ndarray, labels: np.ndarray) -> GridSearchCV:
    held_out = StratifiedShuffleSplit(1, test_size=0.25, random_state=0)
    return GridSearchCV(LinearSVC(dual=False, tol=1e-2), {"C": [0.1, 0.5, 2.5]}, cv=held_out).fit(features, labels)
