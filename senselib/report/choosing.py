"""Which words get a page of their own."""

import numpy as np
import pandas as pd
from scipy import sparse

from senselib.link.model import Model
from senselib.store.schema import NETWORK

MOST_WORDS = 2500


def worth_seeing(model: Model, senses: pd.DataFrame) -> list[str]:
    """The keys with several senses, those first whose senses are far apart and which are often used.

    `senses` is indexed by row of the model's table. The network's keys come before those that only topics split.
    """
    ambiguous = senses[senses.duplicated(["key", "source"], keep=False)]
    groups = ambiguous.groupby(["source", "key"])
    keys, group = groups.size().reset_index(), groups.ngroup().to_numpy()

    # The root gives a rare sense a say: it is the second meaning that makes a word worth a look.
    shares, vectors = np.sqrt(ambiguous["weight"].to_numpy()), model.sense_vectors.whole()
    lengths = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))[ambiguous.index]
    shares = shares * (lengths > 0)
    shares /= np.bincount(group, shares)[group].clip(1e-9)
    mixing = sparse.csr_matrix((shares / lengths.clip(1e-9), (group, ambiguous.index)), (len(keys), len(vectors)))
    means = mixing.astype(np.float32) @ vectors
    spread = (1 - np.einsum("nd,nd->n", means, means)) * means.any(axis=1)

    rows = np.array([model.space.index.row_of_key(key) for key in keys["key"]], np.int64)
    frequency = np.log(model.space.shares / model.space.shares.min() + 1)[rows] * (rows >= 0)
    is_content = [any(map(str.isalpha, key)) and key not in model.space.analyzer.function_words for key in keys["key"]]
    ranked = keys.assign(score=spread * frequency * is_content).sort_values("score", ascending=False, kind="stable")
    # A fifth of the places are kept for induced senses, and they get all that the network leaves.
    induced = ranked["key"][ranked["source"] != NETWORK].tolist()
    network = ranked["key"][ranked["source"] == NETWORK].tolist()[: MOST_WORDS - min(len(induced), MOST_WORDS // 5)]
    return list(dict.fromkeys([*network, *induced]))[:MOST_WORDS]
