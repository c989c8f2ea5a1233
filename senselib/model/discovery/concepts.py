"""Concepts that the corpus gives no work: those that it never mentions, and pairs that its contexts cannot part."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from senselib.maths.vectors import cosine
from senselib.model.discovery.findings import Findings, Row, estimated, examples, lacks_uses, named, term_of, uses_share
from senselib.model.lazy import LazyMatrix
from senselib.model.parts import Parts

_ALIKE = 0.9  # a round figure, not fitted: the cosine of two centroids
_LEAST_USES = 5  # of a pair
_MOST_CONCEPTS = 50  # of one term, the most used
_PAIRS_AT_ONCE = 8192


def unused_concepts(parts: Parts, count: int) -> Findings:
    if (used := _used(parts)) is None:
        return lacks_uses(parts)
    network, share = parts.network, uses_share(parts)
    uses = np.bincount(network.concepts[used["sense"]], used["uses"], len(network.concepts))
    unused = np.setdiff1d(network.concepts, network.concepts[used["sense"]])
    below = _uses_below(parts, uses)[unused]
    first = np.argsort(below > 0, kind="stable")[:count]  # a heading need not be mentioned itself
    names, has_tree = named(parts, unused[first]), parts.folder.has("concepts")
    rows = [names[unused[at]] | {"uses_below": round(below[at]) if has_tree else None} for at in first]
    note: str | None
    if not rows:
        note = "Every concept occurs."
    elif share is None:
        note = "The model did not count mentions. These concepts have no label that is frequent enough for a vector."
    else:
        note = estimated(share) and f"Only {100 * share:.2g}% of the corpus was read, so some may occur in the rest."
    return Findings(rows, len(unused), note)


def _used(parts: Parts) -> pd.DataFrame | None:
    """The term, sense and uses of each sense that was matched or, failing that, whose lemma is a word of the corpus."""
    folder, network = parts.folder, parts.network
    if uses_share(parts) is not None:
        return folder.read("learnt", ["term", "sense", "uses"]).to_pandas()
    words = folder.read("words", ["word", "count"])
    if words["count"].null_count or not folder.manifest["settings"]["text"]["multiwords"]:
        return None
    counts = words["count"].take(pc.index_in(network.lemmas, words["word"])).fill_null(0).to_numpy()
    uses = counts * folder.read("profiles", ["prior"])["prior"].to_numpy()
    return pd.DataFrame({"term": network.lemma_numbers, "sense": np.arange(len(uses)), "uses": uses})[counts > 0]


def _uses_below(parts: Parts, uses: np.ndarray) -> np.ndarray:
    tree = parts.folder.read("concepts", ["concept_id", "ancestors"]).combine_chunks()
    own = uses[pc.index_in(tree["concept_id"], parts.network.concept_ids).to_numpy()]
    tree, own = tree.filter(pa.array(own > 0)), own[own > 0]
    above = pc.index_in(pc.list_flatten(tree["ancestors"]), parts.network.concept_ids).to_numpy()
    return np.bincount(above, own[pc.list_parent_indices(tree["ancestors"]).to_numpy()], len(uses))


def confusable_pairs(parts: Parts, count: int) -> Findings:
    """Concepts that share a term and a part of speech, and whose contexts look the same."""
    if (used := _used(parts)) is None:
        return lacks_uses(parts)
    network, share = parts.network, uses_share(parts)
    # The index of `used` is the row of either table.
    table, column = ("profiles", "profile") if share is None else ("learnt", "centroid")
    vectors = LazyMatrix(parts.folder, table, column, parts.folder.dimensions)
    used = used.assign(row=used.index, concept=network.concepts[used["sense"]], pos=network.pos[used["sense"]])
    used = used.sort_values("uses", ascending=False, kind="stable").groupby("term").head(_MOST_CONCEPTS)
    pairs = used.merge(used, on=["term", "pos"], suffixes=("", "_2")).query("concept < concept_2")
    pairs = pairs.assign(uses=pairs["uses"] + pairs["uses_2"]).query(f"uses >= {_LEAST_USES}")
    blocks = np.array_split(pairs[["row", "row_2"]].to_numpy(), 1 + len(pairs) // _PAIRS_AT_ONCE)
    pairs = pairs.assign(similarity=np.concatenate([cosine(*vectors[block.T]) for block in blocks]))
    pairs = pairs[pairs["similarity"] >= _ALIKE].sort_values(["uses", "term"], ascending=[False, True])
    pairs = pairs.drop_duplicates(["concept", "concept_2"])
    if pairs.empty:
        return Findings([], 0, "No two concepts share a term and are used alike.")
    first = pairs.head(count)
    names = named(parts, [*first["sense"], *first["sense_2"]])
    clusters = parts.folder.read("clusters", where=pc.field("term").isin(first["term"].to_numpy()))
    rows = [
        {
            "term": term_of(parts, pair.sense),
            "uses": round(pair.uses),
            "similarity": round(pair.similarity, 3),
            "concepts": [names[pair.sense], names[pair.sense_2]],
            "examples": _typical(parts, clusters.filter(pc.field("term") == pair.term), vectors[pair.row]),
        }
        for pair in first.itertuples()
    ]
    note = "The model did not count mentions, so glosses and neighbours are compared in place of uses."
    return Findings(rows, len(pairs), note if share is None else estimated(share))


def _typical(parts: Parts, clusters: pa.Table, centroid: np.ndarray) -> list[Row]:
    if not len(clusters):
        return []
    nearest = int(np.argmax(parts.folder.vectors(clusters, "centroid") @ centroid))
    return examples(*(clusters[name][nearest].as_py() for name in ("documents", "starts", "ends")))
