"""Meanings of the network's terms that none of its concepts covers: clusters of uses that fit no sense."""

import pandas as pd
import pyarrow.compute as pc

from senselib.model.discovery.findings import (
    NEIGHBOURS,
    Findings,
    estimated,
    examples,
    is_content_word,
    lacks_uses,
    named,
    term_of,
    uses_share,
)
from senselib.model.parts import Parts

_CONCEPTS_SHOWN = 5
_SAME_MEANING = 0.5  # the cosine of two clusters
_LEAST_SCORE = 0.4


def scored_clusters(parts: Parts) -> pd.DataFrame:
    """Indexed by row of `clusters`."""
    clusters = parts.folder.read("clusters", ["term", "uses", "trust", "none"]).to_pandas()
    return clusters.assign(score=clusters["none"] * clusters["trust"])


def uncovered_meanings(parts: Parts, count: int) -> Findings:
    """One for each term at most."""
    if (share := uses_share(parts)) is None:
        return lacks_uses(parts)
    clusters = scored_clusters(parts)
    if len(clusters) and not clusters["trust"].any():
        return Findings(None, note="The terms that occur have no definitions to compare their uses with. Add some.")
    # A spelling that was learnt from examples is numbered after the senses.
    strays = clusters[(clusters["score"] >= _LEAST_SCORE) & (clusters["term"] < len(parts.network.lemmas))]
    lemmas = parts.network.lemmas.take(strays["term"].to_numpy()).to_pylist()
    strays = strays.loc[[is_content_word(lemma, parts.space.analyzer) for lemma in lemmas]]
    best = strays.sort_values(["score", "term"], ascending=[False, True]).drop_duplicates("term")
    if best.empty:
        return Findings([], 0, "No term has a cluster of uses that fits none of its concepts.")

    first = best.head(count)
    listed = pc.field("term").isin(first["term"].to_numpy())
    senses = parts.folder.read("learnt", ["term", "sense", "uses"], listed).sort_by([("uses", "descending")])
    senses = senses.to_pandas().groupby("term").head(_CONCEPTS_SHOWN)
    table, names = parts.folder.read("clusters", where=listed), named(parts, senses["sense"])
    own = clusters[clusters["term"].isin(first["term"])]
    centroids, rows = parts.folder.vectors(table, "centroid"), []
    for cluster in first.itertuples():
        at, of_term = own.index.get_loc(cluster.Index), own["term"] == cluster.term
        is_same = own.index.isin(strays.index) & (centroids @ centroids[at] > _SAME_MEANING)
        uses, meant = own["uses"][of_term & is_same].sum(), senses["sense"][senses["term"] == cluster.term]
        lemma = parts.network.lemmas[cluster.term].as_py()
        rows.append(
            {
                "term": term_of(parts, cluster.term),
                "uses": round(uses),
                "share": round(uses / own["uses"][of_term].sum(), 3),
                "score": round(cluster.score, 3),
                "neighbours": parts.nearest_words(centroids[at], NEIGHBOURS, lemma),
                "concepts": [names[sense] for sense in meant],
                "examples": examples(*(table[name][at].as_py() for name in ("documents", "starts", "ends"))),
            }
        )
    return Findings(rows, len(best), estimated(share))
