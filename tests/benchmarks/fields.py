"""The score on sets that it was not fitted to, and what each of its features is worth."""

import numpy as np

from senselib.evaluation.scoring import calibration_error
from senselib.link.weights import learnt_scoring
from senselib.teaching.refitting import Labelled, refitted
from tests.benchmarks import linking, naming, sets
from tests.fitting import labelled, scoring

_LABELS, _DRAWS = 30, 20


def _after_labels(one, model, weights):
    """The calibration error of the other test matches, once a few random ones have refitted the shared weights."""
    found = labelled.columns(model, labelled.of_set(one, model, [one.test], None), list(weights)).found
    errors = []
    for seed in range(_DRAWS):
        is_given = np.random.default_rng(seed).permutation(len(found)) < _LABELS
        given, others = (Labelled(list(weights), found.take(which)) for which in (is_given, ~is_given))
        _, chances, right = others.answers(refitted(given, weights))
        errors.append(calibration_error(chances, right))
    return round(float(np.mean(errors)), 3)


def _row(one, weights):
    model = one.model()
    model.scoring = learnt_scoring(False).model_copy(update={"network": weights})
    scores, calibration = linking.evaluate(model, one.path(""), one.test_labels(), one.unused and one.path(one.unused))
    matches = calibration["matches" if one.complete else "labelled matches"]
    row = {"auc": matches["auc"], "calibration_error": matches["error"]}
    if one.complete:
        return scores["F1"] | row | {"auc_of_links": calibration["links"]["auc"]}
    return row | {
        name: [each["score"], each["baseline"]] for name, each in scores.items() if name not in ("F1", "recall")
    }


def left_out():
    """Each set's taxonomy and all its text, with no labels and no encoder. Scored on its test split, from raw text.

    The weights are fitted without the set's whole family; or they are those that ship, which were fitted with its
    training labels. The adverts and UAT have one sample each, so there the shipped weights have seen the test.
    """
    weights = {}
    for one in [*sets.FIELDS, *sets.COARSEWSD[:2], *sets.ACRONYMS]:
        if one.family not in weights:
            weights[one.family] = scoring.static_weights(one.family)
        row = _row(one, weights[one.family])
        if one in sets.FIELDS:
            row["after_labels"] = _after_labels(one, one.model(), weights[one.family])
        yield {"set": one.title, "weights": "left out"} | row
        yield {"set": one.title, "weights": "shipped"} | _row(one, learnt_scoring(False).network)


def alone():
    """Each set's taxonomy with no corpus, beside the same with all the set's text. The weights are those that ship."""
    for one in [*sets.FIELDS, sets.COARSEWSD[0], sets.ACRONYMS[0]]:
        measure = "F1" if one.complete else "links right" if one in sets.FIELDS else "accuracy"
        row = {"set": one.title, "measure": measure}
        for given, model in (("alone", naming.alone(one.name, one.path(one.network))), ("with_corpus", one.model())):
            scores = linking.evaluate(model, one.path(""), one.test_labels(), one.unused and one.path(one.unused))[0]
            row |= {given: scores[measure]["score"], "finder": scores[measure]["baseline"]}
        yield row


def ablation():
    """The tuning sets' training labels. Each is scored by weights that were fitted without its family, but SemCor."""
    return scoring.ablation()


def with_encoder(encoder):
    """The sets of ambiguous terms, with their own text and no labels. The weights are those that ship."""
    for one in (sets.COARSEWSD[0], sets.ACRONYMS[0]):
        scores = (linking.evaluate(one.model(given), one.path(""), one.test_labels())[0] for given in (None, encoder))
        without, read = (each["accuracy, mean over terms"] for each in scores)
        yield {"set": one.title, "without": without["score"]} | read
