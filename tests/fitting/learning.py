"""The constants of maths/learning.py and maths/teaching.py, on CoarseWSD's training labels and SemCor."""

from dataclasses import replace

import numpy as np

from senselib.match.candidates import Candidates
from senselib.maths import learning, teaching
from senselib.maths.vectors import offsets_of
from tests.benchmarks import inputs, scores, sets
from tests.fitting import labelled, search, tuning
from tests.fitting.relearning import Relearning
from tests.fitting.search import Choices

FEATURES = ["rare", "uses", "wide"]
_FEW = 6  # examples of a word


def conditions():
    """(model, labels, relearning): the uses as they are, and twice as if one sense had nearly all, as in one field."""
    for gold in (None, labelled.lopsided("first"), labelled.lopsided("last")):
        model = sets.COARSEWSD[0].model()
        yield model, labelled.coarsewsd(model, gold), Relearning(model, None if gold is None else gold["id"])


def _regularisation():
    sets = list(conditions())
    counted = [0, 0, 0, 1, 2]

    def likelihood(sharpness, rounds, anchor):
        for _, _, relearn in sets:
            relearn(replace(learning.TAXONOMY, sharpness=sharpness, rounds=rounds, anchor=anchor))
        found = [labelled.columns(model, batches, FEATURES).found for model, batches, _ in sets]
        found = Candidates.join([found[at] for at in counted])
        found = found.take(found.highest(found["right"]))
        choices = Choices(found.offsets, found["right"], found["share"] / found["share"].sum())
        return {"log_likelihood": -choices.fit(found["choice"])[1]}

    current = {name: getattr(learning.TAXONOMY, name) for name in ("sharpness", "rounds", "anchor")}
    yield from search.on_grid(likelihood, current, [(6, 10, 20), (2, 3, 8), (0.5, 1, 2)])


def _teaching():
    """A word's corrections are fitted on a few of its labels, or on half, and scored on the other half."""
    model = sets.COARSEWSD[0].model()
    evidence = list(labelled.scored(model, labelled.coarsewsd(model)))
    found = Candidates.join([each.features.found for each in evidence])
    odds = np.concatenate([each.totals for each in evidence])
    contexts = np.vstack([np.hstack(each.features.contexts) for each in evidence])
    starts, random = found.offsets, np.random.default_rng(0)
    words = []
    for term in np.unique(found["term"]):
        own = random.permutation(np.flatnonzero(found["term"] == term))
        pairs = starts[own, None] + np.arange(found.sizes[own[0]])
        words.append((contexts[own], odds[pairs], found["right"][pairs]))

    def loss(contexts, odds, right, count, variances):
        half = len(right) // 2
        taught = slice(min(count, half))
        weights = teaching.corrections(contexts[taught], odds[taught], right[taught].argmax(axis=1), *variances)
        held_out = Choices(np.arange(len(right) - half + 1) * right.shape[1], right[half:].ravel())
        return held_out.loss((odds + contexts @ weights[:, :-1].T + weights[:, -1])[half:].ravel())

    def likelihood(*variances):
        counts = {"with_few": _FEW, "with_half": len(contexts)}
        return {name: -np.mean([loss(*word, count, variances) for word in words]) for name, count in counts.items()}

    current = {"bias_variance": teaching.BIAS_VARIANCE, "context_variance": teaching.CONTEXT_VARIANCE}
    yield from search.on_grid(likelihood, current, [(0.5, 1.5, 4), (2, 4, 8, 16)])


def encoded_teaching():
    """SemCor's words with 20 to 60 tags in a sixth of its documents: half of each's teach, and the rest are scored."""
    model = scores.encoder_model(inputs.ENCODER)
    words = []
    for mentions, right, shift in tuning.semcor_words(model, 20, 60):
        evidence = model.scorer().score(*mentions)
        features, shape = evidence.features, (len(mentions[1]), -1)
        odds = evidence.totals + evidence.weights["breadth*prior"] * features.breadth[0] * shift
        words.append(
            (np.hstack(features.contexts), features.encoded_contexts[0], odds.reshape(shape), right.reshape(shape))
        )

    def held_out(static, encoded, odds, right, variance):
        half = len(right) // 2
        variances = np.repeat([teaching.CONTEXT_VARIANCE, variance], [static.shape[1], encoded.shape[1]])
        taught = np.hstack([static[:half], teaching.without_common_part(encoded[:half])])
        weights = teaching.corrections(
            taught, odds[:half], right[:half].argmax(axis=1), teaching.BIAS_VARIANCE, variances
        )
        return (odds + np.hstack([static, encoded]) @ weights[:, :-1].T + weights[:, -1])[half:], right[half:]

    for variance in (0, 4, 8, 16, 32, 64):
        odds, right = zip(*(held_out(*word, variance) for word in words), strict=True)
        sizes = np.concatenate([np.full(*each.shape) for each in odds])
        odds, right = (np.concatenate([each.ravel() for each in part]) for part in (odds, right))
        choices = Choices(offsets_of(sizes), right)
        measures = {"variance": variance, "loss": choices.loss(odds), "accuracy": choices.accuracy(odds)}
        yield search.row("in the code" if variance == teaching.ENCODED_VARIANCE else "tried", measures)


def fit():
    yield from _regularisation()
    yield from _teaching()
    yield from encoded_teaching()
