"""Concepts that the corpus never mentions."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from senselib.curate.discovery.findings import (
    Findings,
    estimated,
    lacks_uses,
    named,
    uses_share,
)
from senselib.link.model import Model


def unused_concepts(model: Model, count: int) -> Findings:
    if (used := _used(model)) is None:
        return lacks_uses(model)
    network, share = model.lexicon, uses_share(model)
    uses = np.bincount(network.concepts[used["sense"]], used["uses"], len(network.concepts))
    unused = np.setdiff1d(network.concepts, network.concepts[used["sense"]])
    below = _uses_below(model, uses)[unused]
    first = np.argsort(below > 0, kind="stable")[:count]  # a heading need not be mentioned itself
    names = named(model, unused[first])
    rows = [names[unused[at]] | {"uses_below": round(below[at])} for at in first]
    note: str | None
    if not rows:
        note = "Every concept occurs."
    elif share is None:
        note = "The model did not count mentions. These concepts have no label that is frequent enough for a vector."
    else:
        note = estimated(share) and f"Only {100 * share:.2g}% of the corpus was read, so some may occur in the rest."
    return Findings(rows, len(unused), note)


def _used(model: Model) -> pd.DataFrame | None:
    """The row and the uses of each sense that was matched or, failing that, whose lemma is a word of the corpus."""
    folder, network = model.folder, model.lexicon
    if uses_share(model) is not None:
        return folder.read("learnt", ["sense", "uses"]).to_pandas()
    words = folder.read("words", ["word", "count"])
    if words["count"].null_count or not folder.manifest.settings.text.multiwords:
        return None
    counts = words["count"].take(pc.index_in(network.lemmas, words["word"])).fill_null(0).to_numpy()
    uses = counts * folder.read("profiles", ["prior"])["prior"].to_numpy()
    return pd.DataFrame({"sense": np.arange(len(uses)), "uses": uses})[counts > 0]


def _uses_below(model: Model, uses: np.ndarray) -> np.ndarray:
    tree = model.tables.read("concepts", ["concept_id", "ancestors"]).combine_chunks()
    own = uses[pc.index_in(tree["concept_id"], model.lexicon.concept_ids).to_numpy()]
    tree, own = tree.filter(pa.array(own > 0)), own[own > 0]
    above = pc.index_in(pc.list_flatten(tree["ancestors"]), model.lexicon.concept_ids).to_numpy()
    return np.bincount(above, own[pc.list_parent_indices(tree["ancestors"]).to_numpy()], len(uses))
