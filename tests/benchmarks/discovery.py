"""Does `discover` find senses that were hidden from WordNet?"""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

from senselib.model.discovery import ranked_by_novelty
from senselib.model.parts import Parts
from senselib.readers import ReadOptions, read_network
from senselib.storage import Location
from tests.benchmarks import inputs, measure

HIDDEN = 300  # the ranking was tuned by hiding the others


def _choose(senses):
    """One sense each of some ambiguous nouns: any with 5 SemCor tags and a quarter of its lemma's."""
    uses = senses.groupby("key")["count"]
    chosen = senses[
        (senses["pos"] == "n")
        & (senses["count"] >= 5)
        & (4 * senses["count"] >= uses.transform("sum"))
        & (uses.transform("size") > 1)
    ]
    return chosen.sort_values("sense_id").sample(frac=1, random_state=0).drop_duplicates("key")


def hidden_senses():
    """Wikipedia, and WordNet without a common sense of each of 300 nouns. The ranking was tuned on other nouns."""
    whole = inputs.model("full")
    eligible = _choose(whole.senses.to_pandas().query("source == 'network'"))
    hidden = eligible.head(HIDDEN)
    network, folder = read_network(Location.of(inputs.WORDNET), ReadOptions()), inputs.fresh("hidden")
    (folder / "network").mkdir(parents=True)
    ids, kept = network.senses["sense_id"], ~network.senses["sense_id"].to_pandas().isin(hidden["sense_id"]).to_numpy()
    edges = pa.Table.from_batches(network.edges())
    edges = edges.filter(kept[edges["source"].to_numpy()] & kept[edges["target"].to_numpy()])
    pq.write_table(network.senses.filter(kept), folder / "network/senses.parquet")
    pq.write_table(
        pa.table({end: ids.take(edges[end]) for end in ("source", "target")}), folder / "network/edges.parquet"
    )
    model = folder / "model"
    measure.build(model, "--corpus", inputs.corpus("full"), "--network", folder / "network")

    # With nothing hidden the same words are the control: they may rank high merely for being frequent nouns.
    for name, parts in (("hidden", Parts.open(model)), ("nothing hidden", whole)):
        scores = ranked_by_novelty(parts).groupby("lemma")["score"].max().sort_values(ascending=False)
        wanted, peers = scores.index.isin(hidden["key"]), scores.index.isin(eligible["key"])
        yield {
            "network": name,
            "words": len(scores),
            "hidden": int(wanted.sum()),
            "auc": round(roc_auc_score(wanted, scores), 3),
            "auc_among_eligible": round(roc_auc_score(wanted[peers], scores[peers]), 3),
            "share_in_top_tenth": round(wanted[: len(scores) // 10].sum() / wanted.sum(), 3),
            "median_rank": int(np.median(np.flatnonzero(wanted))) + 1,
        }
