"""The weights of link/weights.py, by one logistic regression on all tuning sets. Each set counts alike.

The models must have been built by this release. They learnt under the weights in the code, so after a large change
build them again, and fit once more.
"""

from functools import cache

import numpy as np

from senselib.link import weights
from senselib.link.scorer import evidence_of, is_of_nil
from senselib.match.candidates import Candidates
from senselib.maths.contexts import softmax
from senselib.teaching.refitting import Labelled
from tests.benchmarks import inputs, naming, scores, sets
from tests.fitting import labelled, search, tuning

_MENTIONS = 50  # a set counts as so many independent ones, against a unit prior on each standardised column
_CHOICE_VARIANCE = 10  # the choice carries over from set to set better than NIL does, and is held less
_SEMCOR, _READ = 10_000, 2_000  # spans of SemCor, and of each set for the encoder
TRIED = ["sense_vector", "breadth*sense_vector", "nil*sense_vector", "nil*residual"]


@cache
def static_sets():
    """(family, title) and the columns of each set."""
    names = [*weights.FITTED, *weights.UNFITTED, *TRIED]
    found = {}
    for one in [*sets.FIELDS, *sets.COARSEWSD, *sets.ACRONYMS]:
        model = one.model()
        found[one.family, one.title] = labelled.columns(model, labelled.of_set(one, model), names)
    for one in [*sets.FIELDS, sets.COARSEWSD[0]]:  # so that the same weights hold where there was no corpus
        model = naming.alone(one.name, one.path(one.network))
        found[one.family, f"{one.title}, alone"] = labelled.columns(model, labelled.of_set(one, model), names)
    model = inputs.model("full")
    for title, given_pos in (("SemCor", True), ("SemCor, any part of speech", False)):
        found["semcor", title] = labelled.columns(model, tuning.labelled_semcor(model, _SEMCOR, given_pos), names)
    return found


@cache
def encoder_sets():
    """The encoder bears on the choice alone, so these are the sets of ambiguous terms."""
    names = [*weights.FITTED, *weights.UNFITTED, *weights.FITTED_WITH_ENCODER]
    found = {}
    for one in [sets.COARSEWSD[0], *sets.ACRONYMS]:
        model = one.model(inputs.ENCODER)
        found[one.family, one.title] = labelled.columns(model, labelled.of_set(one, model, most=_READ), names, True)
    model = scores.encoder_model(inputs.ENCODER)
    return found | {("semcor", "SemCor"): labelled.columns(model, tuning.labelled_semcor(model, _READ), names, True)}


def _joined(sets):
    sets = list(sets)
    return Labelled(sets[0].names, Candidates.join([each.found for each in sets]))


def _spreads(each):
    """Each column's standard deviation: within a span for the choice. No label is read."""
    found = each.found
    means = np.add.reduceat(found["choice"], found.offsets[:-1]) / found.sizes[:, None]
    spreads = [*(found["choice"] - means[found.owners]).std(axis=0), *found["nil"].std(axis=0)]
    return dict(zip(sorted(each.names, key=is_of_nil), spreads, strict=True)) | {"nil": 0.1}


def fitted(found, names, others, without=None):
    """The weights of the `names` beside the `others`, on all the sets but those of the family `without`."""
    spread = _spreads(_joined(found.values()))
    joined = _joined(each for (family, _), each in found.items() if family != without)
    variances = {name: (1 if is_of_nil(name) else _CHOICE_VARIANCE) / max(spread[name], 0.02) ** 2 for name in names}
    values = joined.fit(others, variances, _MENTIONS * joined.found["share"])
    return {name: value for name, value in values.items() if value}


def static_weights(without=None):
    return fitted(static_sets(), weights.FITTED, weights.UNFITTED, without)


def encoder_weights(static, without=None):
    return fitted(encoder_sets(), weights.FITTED_WITH_ENCODER, static, without)


def loss(each, values):
    """The mean log loss of the right answer, be it a concept or NIL."""
    (choice, nil), found = each.vectors(values), each.found
    chances = softmax(found["choice"] @ choice, found.offsets)
    of_right = np.where(each.is_nil, 1, np.bincount(found.owners, chances * found["right"]))
    return (np.logaddexp(0, found["nil"] @ nil * (1 - 2 * each.is_nil)) - np.log(of_right)) @ found["share"]


def left_out_losses(found, names, others):
    """Of each set, under weights fitted without its family. SemCor alone tells those of `breadth`, and stays in."""
    families = {family: fitted(found, names, others, family.replace("semcor", "")) for family in dict(found.keys())}
    return {title: loss(each, families[family]) for (family, title), each in found.items()}


def ablation():
    """How far the mean loss rises without each kind of evidence, or with one that was only tried."""
    found, current = dict(static_sets()), weights.FITTED | weights.UNFITTED
    for key in [key for key in found if key[0] == "semcor"]:  # a sixth of it, since there are some 200 fits
        some = found[key].found.take(np.arange(0, len(found[key].found), 6))
        found[key] = Labelled(found[key].names, some.assign(share=some["share"] / some["share"].sum()))

    @cache
    def mean_loss(of_nil, *names):
        others = {
            name: value for name, value in current.items() if name not in weights.FITTED or is_of_nil(name) != of_nil
        }
        return np.mean(list(left_out_losses(found, names, others).values()))

    for of_nil in (False, True):
        names = [name for name in weights.FITTED if is_of_nil(name) == of_nil]
        tried = [name for name in TRIED if is_of_nil(name) == of_nil]
        for evidence in dict.fromkeys(map(evidence_of, names + tried)):
            own = [name for name in names + tried if evidence_of(name) == evidence]
            is_tried = own[0] in tried
            changed = names + own if is_tried else [name for name in names if name not in own]
            gain = (mean_loss(of_nil, *changed) - mean_loss(of_nil, *names)) * (-1 if is_tried else 1)
            if evidence not in ("bias", "document"):
                yield {
                    "of": "none" if of_nil else "choice",
                    "evidence": evidence,
                    "kept": not is_tried,
                    "gain": round(float(gain), 3),
                }


def _accuracy(each, values, refusal):
    nil, _, right = each.answers(values)
    return 100 * np.where(nil > refusal, each.is_nil, right) @ each.found["share"]


def fit():
    static = static_weights()
    with_encoder = encoder_weights(static)
    for found, current, new, names in (
        (static_sets(), weights.learnt_scoring(False).network, static, weights.FITTED),
        (encoder_sets(), weights.learnt_scoring(True).network, with_encoder, weights.FITTED_WITH_ENCODER),
    ):
        for title, values in (("in the code", current), ("fitted", new)):
            yield search.row(title, {name: values[name] for name in names})
            yield search.row(title, {key[1]: _accuracy(each, values, weights.REFUSAL) for key, each in found.items()})
