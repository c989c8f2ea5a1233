"""The mix and the vectors of the lemmas that corrections touch, by the closed form. Their neighbours stay put."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.linker import Linker
from senselib.maths.closed_form import solve_lemmas
from senselib.maths.contexts import centred
from senselib.maths.learning import NIL
from senselib.maths.profiles import normalised
from senselib.maths.vectors import offsets_of, unit
from senselib.settings import NetworkSettings
from senselib.store.arrays import to_lists
from senselib.store.tables import LazyMatrix, Tables

# Round figures. The untaught mix counts as so many examples, and so many examples as half of a gloss.
_MIX_EXAMPLES, _GLOSS_EXAMPLES = 4, 10
_RULED_OUT = 0.01  # of its share is left to a sense that a rule takes from its term


def solve_touched(linker: Linker, settings: NetworkSettings) -> pa.Table:
    """`sense_id`, `weight` and `vector` of what the linker's examples and rules change, or earlier ones changed."""
    lexicon, tables = linker.lexicon, linker.tables
    taught = tables.read("taught_by", ["example", "context"], pc.field("term") < len(lexicon))
    senses = tables.read("examples", ["sense"])["sense"].take(taught["example"]).to_numpy()
    uses = centred(tables.vectors(taught, "context"), linker.scorer().evidence.background("static"))[senses != NIL]
    senses = senses[senses != NIL]
    published = tables.read("senses", ["sense_id", "weight"])
    places = pc.index_in(lexicon.sense_ids, published["sense_id"]).to_numpy()
    weights, untaught = published["weight"].to_numpy()[places], tables.read("profiles", ["weight"])["weight"].to_numpy()
    counts, is_out = np.bincount(senses, minlength=len(lexicon)), linker.rules.ruled_out()
    touched = np.unique(lexicon.terms[(counts > 0) | is_out | (weights != untaught)])
    rows = np.flatnonzero(np.isin(lexicon.terms, touched[np.bincount(lexicon.terms)[touched] > 1]))
    if not len(rows := rows[np.argsort(lexicon.terms[rows], kind="stable")]):
        return published[:0]
    offsets = offsets_of(np.unique(lexicon.terms[rows], return_counts=True)[1])

    mix = normalised((counts + _MIX_EXAMPLES * untaught + 1e-9)[rows] * _RULED_OUT ** is_out[rows], offsets)
    words = np.add.reduceat(weights[rows, None] * LazyMatrix(tables, "senses", "vector")[places[rows]], offsets[:-1])
    words *= pc.is_in(lexicon.lemmas.take(rows[offsets[:-1]]), tables.read("words", ["word"])["word"]).to_numpy(False)[
        :, None
    ]
    centroids = LazyMatrix(tables, "profiles", "centroid")[rows]
    held = _neighbour_weights(tables, lexicon.sense_ids.take(rows), settings) * centroids.any(axis=1)
    pulled = max(settings.gloss_weight, 1) * counts[rows] / (counts[rows] + _GLOSS_EXAMPLES)
    shown = pd.DataFrame(uses).groupby(senses).sum().reindex(rows, fill_value=0).to_numpy()
    sums = (held[:, None] * centroids + pulled[:, None] * unit(shown)).astype(np.float32)
    total = held + pulled * shown.any(axis=1)
    vectors, mix = solve_lemmas(offsets, words.astype(np.float32), sums, total, mix, search=False)
    return pa.table({"sense_id": lexicon.sense_ids.take(rows), "weight": mix, "vector": to_lists(vectors)})


def _neighbour_weights(tables: Tables, sense_ids: pa.Array, settings: NetworkSettings) -> np.ndarray:
    edges = tables.read("edges", ["source", "weight", "relation"], pc.field("source").isin(sense_ids)).to_pandas()
    weights = edges["weight"] * edges["relation"].map(settings.relation_weights).astype(float).fillna(1)
    totals = weights.groupby(edges["source"]).sum().reindex(sense_ids.to_pylist(), fill_value=0)
    return totals.to_numpy(float) + settings.gloss_weight


def with_solved(tables: Tables, solved: pa.Table) -> Iterator[pa.Table]:
    """The table `senses`, a bounded part at a time."""
    for rows in tables.stream("senses"):
        at = pc.index_in(rows["sense_id"], solved["sense_id"])
        for name in ("weight", "vector") if at.null_count < len(at) else ():
            changed = pc.coalesce(solved[name].take(at), rows[name])
            rows = rows.set_column(rows.schema.get_field_index(name), name, changed)
        yield rows
