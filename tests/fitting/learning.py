"""The constants of maths/learning.py and maths/teaching.py, on CoarseWSD's training labels."""

from dataclasses import replace

import numpy as np

from senselib.maths import learning, teaching
from senselib.maths.vectors import offsets_of
from senselib.model.scoring import score
from tests.benchmarks import linking
from tests.fitting import labelled, search
from tests.fitting.relearning import Relearning
from tests.fitting.search import Choices

FEATURES = ["rare", "uses", "wide"]
_FEW = 6  # examples of a word


def conditions():
    """(model, labels, relearning): the uses as they are, and twice as if one sense had nearly all, as in one field."""
    for gold in (None, labelled.lopsided("first"), labelled.lopsided("last")):
        parts = linking.coarsewsd_model()[2]
        yield parts, labelled.coarsewsd(parts, gold), Relearning(parts, None if gold is None else gold["id"])


def _holding():
    sets = list(conditions())
    counted = [0, 0, 0, 1, 2]

    def likelihood(sharpness, rounds, anchor):
        for _, _, relearn in sets:
            relearn(replace(learning.TAXONOMY, sharpness=sharpness, rounds=rounds, anchor=anchor))
        features = [labels.features(parts, FEATURES)[0] for parts, labels, _ in sets]
        choices = Choices.join([sets[at][1].choices for at in counted])
        return {"log_likelihood": -choices.fit(np.vstack([features[at] for at in counted]))[1]}

    current = {name: getattr(learning.TAXONOMY, name) for name in ("sharpness", "rounds", "anchor")}
    yield from search.on_grid(likelihood, current, [(6, 10, 20), (2, 3, 8), (0.5, 1, 2)])


def _teaching():
    """A word's corrections are fitted on a few of its labels, or on half, and scored on the other half."""
    parts = linking.coarsewsd_model()[2]
    labels = labelled.coarsewsd(parts)
    evidence = [score(parts.network, batch, refusing=False) for batch in labels.batches]
    scores = np.concatenate([each.scores for each in evidence])
    contexts = np.vstack([np.hstack(each.features.contexts) for each in evidence])
    starts, random = offsets_of(labels.sizes), np.random.default_rng(0)
    words = []
    for term in np.unique(labels.terms):
        own = random.permutation(np.flatnonzero(labels.terms == term))
        pairs = starts[own, None] + np.arange(labels.sizes[own[0]])
        words.append((contexts[own], scores[pairs], labels.right[pairs]))

    def loss(contexts, scores, right, count, variances):
        half = len(right) // 2
        taught = slice(min(count, half))
        weights = teaching.corrections(contexts[taught], scores[taught], right[taught].argmax(axis=1), *variances)
        held_out = Choices(np.arange(len(right) - half + 1) * right.shape[1], right[half:].ravel())
        return held_out.loss((scores + contexts @ weights[:, :-1].T + weights[:, -1])[half:].ravel())

    def likelihood(*variances):
        counts = {"with_few": _FEW, "with_half": len(contexts)}
        return {name: -np.mean([loss(*word, count, variances) for word in words]) for name, count in counts.items()}

    current = {"bias_variance": teaching.BIAS_VARIANCE, "context_variance": teaching.CONTEXT_VARIANCE}
    yield from search.on_grid(likelihood, current, [(0.5, 1.5, 4), (2, 4, 8, 16)])


def fit():
    yield from _holding()
    yield from _teaching()
