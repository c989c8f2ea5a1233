"""How firmly earlier senses hold, on other articles than those of the benchmark, with a third more text.

More inertia always keeps more ids, and mends fewer senses. It should keep 88% here, to leave room above the 85% aimed
at: every pair is taken to share a topic, which flatters the share kept.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from senselib.maths.induction import Splitting, induce
from senselib.maths.lineage import Senses, descent
from senselib.maths.vectors import unit
from tests.benchmarks import inputs
from tests.benchmarks.next_week import CLOSE, OTHER_ARTICLES, USES, other_week, wikipedia_model
from tests.fitting import search
from tests.fitting.induction import sampled, splitting_of


def _outcomes(word, old, splitting):
    """An id is wrongly kept unless the two senses have most of their uses in common."""
    centroids, vectors = np.stack(old["centroid"]), unit(np.stack(old["vector"]))
    new = induce(word._replace(earlier=centroids), 5, splitting)
    uses = np.zeros((len(vectors), len(new.vectors)))
    np.add.at(uses, ((word.uses @ centroids.T).argmax(axis=1), new.members), 1)
    same = 2 * uses > np.maximum.outer(uses.sum(axis=1), uses.sum(axis=0))
    kept = descent(Senses(vectors, centroids), Senses(new.vectors, new.centroids), np.ones_like(same))[0]
    return Counter(
        senses=len(vectors),
        kept=np.sum(kept & (vectors @ new.vectors.T > CLOSE)),
        wrongly_kept=np.sum(kept & ~same),
        merged=max(0, len(vectors) - len(new.vectors)),
    )


def fit():
    other_week()
    first = inputs.KEPT / "other-week"
    later = wikipedia_model("other-third", 4 / 3, "--previous", first, skipped=OTHER_ARTICLES)
    common = pd.read_parquet(first / "words").query(f"count >= {USES}")["word"]
    senses = pd.read_parquet(first / "senses").merge(pd.read_parquet(first / "induced_centroids"), on="sense_id")
    earlier = dict(list(senses.groupby("lemma")))
    words = [each for each in sampled(later, common[::3].tolist(), "rotation")[0] if each.name in earlier]
    for inertia in (0, 0.1, 0.2, 0.3):
        splitting = replace(splitting_of(later), inertia=inertia)
        total = sum((_outcomes(each.word, earlier[each.name], splitting) for each in words), Counter())
        shares = {name: 100 * total[name] / total["senses"] for name in ("kept", "wrongly_kept", "merged")}
        yield search.row("in the code" if inertia == Splitting().inertia else "tried", {"inertia": inertia} | shares)
