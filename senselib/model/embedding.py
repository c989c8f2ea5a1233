"""One vector for each text."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from senselib.maths.profiles import bags
from senselib.maths.vectors import unit
from senselib.model.parts import Parts
from senselib.text.analyzer import in_parts

Feature = Literal["global", "posterior", "uniform", "top"]


def embed(parts: Parts, texts: Sequence[str], labels: Sequence[str | None] | None = None) -> np.ndarray:
    """Unit vectors (texts, d): weighted means of the words' vectors in context. No known word gives zeros."""
    feature: Feature = "posterior" if parts.folder.has("topics") else "global"
    return unit(text_features(parts, texts, [feature], weighted=True, labels=labels)[feature])


def text_features(
    parts: Parts,
    texts: Sequence[str],
    features: Sequence[Feature],
    *,
    weighted: bool = False,
    labels: Sequence[str | None] | None = None,
) -> dict[Feature, np.ndarray]:
    """The mean over each text's words of their global vectors or a blend of their topic vectors.

    The blend follows the text's topic posterior, or is uniform, or takes the top topic alone.
    If `weighted`, a word counts by the square root of its uses times its rarity.
    """
    space = parts.space
    sums = {feature: np.zeros((len(texts), parts.folder.dimensions), np.float32) for feature in features}
    totals = np.zeros(len(texts), np.float32)
    weights = space.rarities if weighted else np.ones_like(space.rarities)
    for group in in_parts(texts):
        rows = [part.row for part in group]
        reading = space.read([part.text for part in group], labels and [labels[row] for row in rows])
        words = bags(reading.rows, reading.tokens.offsets, weights)
        if weighted:
            words.sum_duplicates()
            words = words.sqrt()
        np.add.at(totals, rows, np.asarray(words.sum(axis=1)).ravel())
        posteriors = parts.topics.of_texts(reading) if set(features) != {"global"} else np.empty(0)
        for feature in features:
            if feature == "global":
                np.add.at(sums[feature], rows, words @ space.vectors.holding(words.indices))
            else:
                np.add.at(sums[feature], rows, parts.topics.sum_vectors(words, _blend(posteriors, feature)))
    return {feature: total / np.where(totals > 0, totals, 1)[:, None] for feature, total in sums.items()}


def _blend(posteriors: np.ndarray, feature: Feature) -> np.ndarray:
    topics = posteriors.shape[1]
    if feature == "top":
        return np.eye(topics, dtype=np.float32)[posteriors.argmax(axis=1)]
    return np.full_like(posteriors, 1 / topics) if feature == "uniform" else posteriors
