"""Meanings of the network's terms that none of its concepts covers: clusters of uses that fit no sense."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from senselib.curate.discovery.findings import (
    NEIGHBOURS,
    Findings,
    estimated,
    examples,
    is_content_word,
    lacks_uses,
    named,
    uses_share,
)
from senselib.link.model import Model
from senselib.maths.contexts import paired_products

_CONCEPTS_SHOWN = 5
_SAME_MEANING = 0.5  # the cosine of two clusters
_LEAST_NONE, _LEAST_MISFIT = 0.4, 0.6  # not fitted: they say where the list ends, and not its order
WORD_SHARE = 0.5  # of a term's misfit, the rest being its uses'; from `python -m tests.fitting meanings`


def scored_clusters(
    model: Model, clusters: pd.DataFrame, senses: pd.DataFrame, word_share: float = WORD_SHARE
) -> pd.DataFrame:
    """The `clusters` with a `score`, and whether each `strays`. `senses` are the rows of `learnt`.

    Either of two signs counts: the cluster's uses are refused, or its term's uses and vector fit none of its senses.
    The second is the same for all of a term's clusters, and `blame` says which to show.
    """
    by_term, refused = clusters["term"], clusters["none"] * clusters["trust"]
    own = 1 - clusters["fit"] / (2 * clusters["coherence"].clip(lower=1e-6))
    weights = clusters["trust"] * clusters["uses"] / clusters["uses"].groupby(by_term).transform("sum").clip(lower=1e-9)
    of_word = by_term.map(1 - _word_fits(model, senses[senses["term"].isin(by_term)])).fillna(own)
    misfit = (weights * ((1 - word_share) * own + word_share * of_word)).groupby(by_term).transform("sum")
    strays = (refused >= _LEAST_NONE) | ((misfit >= _LEAST_MISFIT) & (own * clusters["trust"] >= _LEAST_NONE))
    return clusters.assign(score=np.maximum(refused, misfit), blame=np.maximum(refused, own * weights), strays=strays)


def _word_fits(model: Model, senses: pd.DataFrame) -> pd.Series:
    """By term, if it has a vector: the highest cosine of that with one of its senses' profiles."""
    keys = model.lexicon.lemmas.take(senses["sense"].to_numpy()).to_pylist()
    words = np.array(list(map(model.space.index.row_of_key, keys)), np.int64)
    senses, words = senses[words >= 0], words[words >= 0]
    rows, vectors = senses["sense"].to_numpy(np.int64), model.space.vectors.with_rows(words)
    cosines = paired_products(vectors, words, model.lexicon.profiles.with_rows(rows), rows)
    return pd.Series(cosines).groupby(senses["term"].to_numpy()).max()


def read_clusters(model: Model) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What `scored_clusters` takes, indexed by row."""
    clusters = model.tables.read("clusters", ["term", "uses", "trust", "fit", "coherence", "none"])
    return clusters.to_pandas(), model.tables.read("learnt", ["term", "sense", "uses"]).to_pandas()


def uncovered_meanings(model: Model, count: int) -> Findings:
    """One for each term at most."""
    if (share := uses_share(model)) is None:
        return lacks_uses(model)
    clusters, senses = read_clusters(model)
    clusters = scored_clusters(model, clusters, senses)
    if len(clusters) and not clusters["trust"].any():
        return Findings(None, note="The terms that occur have no definitions to compare their uses with. Add some.")
    # A spelling that was learnt from examples is numbered after the senses.
    strays = clusters[clusters["strays"] & (clusters["term"] < len(model.lexicon.lemmas))]
    lemmas = model.lexicon.lemmas.take(strays["term"].to_numpy()).to_pylist()
    strays = strays.loc[[is_content_word(lemma, model.space.analyzer) for lemma in lemmas]]
    best = strays.sort_values(["score", "term", "blame"], ascending=[False, True, False]).drop_duplicates("term")
    if best.empty:
        return Findings([], 0, "No term has a cluster of uses that fits none of its concepts.")

    first = best.head(count)
    listed = pc.field("term").isin(first["term"].to_numpy())
    senses = senses[senses["term"].isin(first["term"])].sort_values("uses", ascending=False, kind="stable")
    senses = senses.groupby("term").head(_CONCEPTS_SHOWN)
    table, names = model.tables.read("clusters", where=listed), named(model, senses["sense"])
    own = clusters[clusters["term"].isin(first["term"])]
    centroids, rows = model.tables.vectors(table, "centroid"), []
    for cluster in first.itertuples():
        at, of_term = own.index.get_loc(cluster.Index), own["term"] == cluster.term
        is_same = own.index.isin(strays.index) & (centroids @ centroids[at] > _SAME_MEANING)
        uses, meant = own["uses"][of_term & is_same].sum(), senses["sense"][senses["term"] == cluster.term]
        lemma = model.lexicon.lemmas[cluster.term].as_py()
        rows.append(
            {
                "term": model.lexicon.spelt([cluster.term])[0],
                "uses": round(uses),
                "share": round(uses / own["uses"][of_term].sum(), 3),
                "score": round(cluster.score, 3),
                "neighbours": model.space.nearest_words(centroids[at][None], NEIGHBOURS, [lemma])[0],
                "concepts": [names[sense] for sense in meant],
                "examples": examples(*(table[name][at].as_py() for name in ("documents", "starts", "ends"))),
            }
        )
    return Findings(rows, len(best), estimated(share))
