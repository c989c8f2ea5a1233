"""One vector for each text."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from senselib.maths.profiles import bags
from senselib.vectors.space import Topics, WordSpace
from senselib.vectors.topics import TopicSpace

Feature = Literal["global", "posterior", "uniform", "top"]


def text_features(
    space: WordSpace,
    topic_space: TopicSpace | None,
    texts: Sequence[str],
    features: Sequence[Feature],
    *,
    weighted: bool = False,
    topics: Topics | None = None,
) -> dict[Feature, np.ndarray]:
    """The mean over each text's words of their global vectors or a blend of their topic vectors.

    The blend follows the text's topic posterior, or is uniform, or takes the top topic alone.
    If `weighted`, a word counts by the square root of its uses times its rarity.
    """
    sums = {feature: np.zeros((len(texts), space.tables.dimensions), np.float32) for feature in features}
    totals = np.zeros(len(texts), np.float32)
    weights = space.rarities if weighted else np.ones_like(space.rarities)
    for doc in space.docs(texts, topics):
        words = bags(doc.rows, doc.tokens.offsets, weights)
        if weighted:
            words.sum_duplicates()
            words = words.sqrt()
        np.add.at(totals, doc.part_texts, np.asarray(words.sum(axis=1)).ravel())
        posteriors = topic_space.of_parts(doc) if topic_space else np.empty(0)
        for feature in features:
            if topic_space and feature != "global":
                np.add.at(sums[feature], doc.part_texts, topic_space.sum_vectors(words, _blend(posteriors, feature)))
            else:
                np.add.at(sums[feature], doc.part_texts, words @ space.vectors.with_rows(words.indices))
    return {feature: total / np.where(totals > 0, totals, 1)[:, None] for feature, total in sums.items()}


def _blend(posteriors: np.ndarray, feature: Feature) -> np.ndarray:
    topics = posteriors.shape[1]
    if feature == "top":
        return np.eye(topics, dtype=np.float32)[posteriors.argmax(axis=1)]
    return np.full_like(posteriors, 1 / topics) if feature == "uniform" else posteriors
