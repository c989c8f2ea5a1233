"""Benchmarks of the network's senses: all-words disambiguation, and the mix against SemCor."""

import numpy as np
import pandas as pd

from senselib.errors import InputError
from senselib.evaluation import datasets
from senselib.evaluation.scoring import Results, compare, mean_credit, percent
from senselib.model.parts import Parts
from senselib.storage import Location

_LEAST_TAGS = 10


def wsd(parts: Parts, data: Location, keys: Location) -> Results:
    network, scored = parts.network, []
    sense_ids, ranks = (
        network.sense_ids.to_pylist(),
        parts.folder.read("profiles", ["rank"])["rank"].fill_null(0).to_numpy(),
    )
    for name, instances in datasets.wsd_sets(data):
        lines = []
        for instance in instances:
            scores = network.score(parts.space.target(instance.tokens, instance.index, instance.lemma, instance.pos))
            right = np.array([sense_ids[sense] in instance.gold for sense in scores.senses])
            credits = (0, 0, 0)
            if len(right):
                best = scores.probabilities.argmax()
                credits = (right[best], right[ranks[scores.senses].argmin()], right.mean())
                lines.append(f"{instance.id} {sense_ids[scores.senses[best]]}\n")
            scored.append((name, instance.pos, len(right) > 0, *map(float, credits)))
        (keys / f"{name}.key.txt").write_bytes("".join(lines).encode())

    table = pd.DataFrame(scored, columns=["set", "pos", "covered", "ours", "first", "random"])
    rows = []
    for name, of_set in [("all", table), *table.groupby("set")]:
        for pos, group in [("all", of_set), *of_set.groupby("pos")]:
            covered, ours, first = (group[column].to_numpy() for column in ("covered", "ours", "first"))
            row = compare(mean_credit, ours, ours, first, covered)
            rows.append({"set": name, "pos": pos} | row | {"random": percent(group["random"].mean())})
    return rows, [
        "F1, given each lemma and part of speech; an instance without candidates counts as wrong.",
        f"The baseline is the first sense, and `random` the expected score of a guess. Key files are in {keys}.",
    ]


def mix(parts: Parts, data: Location) -> Results:
    parts.folder.choose_source("network")
    senses = parts.folder.read("profiles", ["sense_id", "key", "pos", "weight"]).to_pandas()
    senses["tags"] = senses["sense_id"].map(datasets.semcor_counts(data))
    groups = senses.groupby(["key", "pos"])
    senses = senses[(groups["tags"].transform("sum") >= _LEAST_TAGS) & (groups["tags"].transform("size") > 1)]
    if senses.empty:
        raise InputError("No ambiguous lemma of this model is tagged in SemCor. `mix` needs a model built on WordNet.")
    groups = senses.groupby(["key", "pos"])
    top = groups[["tags", "weight"]].transform("max")
    # A tie between weights earns the share that a guess among them would.
    senses = senses.assign(chance=senses["tags"] == top["tags"])
    senses["ours"] = senses["chance"].astype(float).where(senses["weight"] == top["weight"])
    table = senses.groupby(["key", "pos"])[["ours", "chance"]].mean().reset_index()
    table["covered"] = [parts.space.index.row_of_key(key) >= 0 for key in table["key"]]
    rows = [
        {"pos": pos}
        | compare(mean_credit, *(group[column].to_numpy() for column in ("ours", "ours", "chance", "covered")))
        for pos, group in [("all", table), *table.groupby("pos")]
    ]
    notes = [
        f"How often the heaviest sense is SemCor's most frequent, with {_LEAST_TAGS} tags or more.",
        "The baseline is chance.",
    ]
    if parts.folder.manifest["settings"]["network"]["use_counts"]:
        notes.append("WordNet's counts come from SemCor, so for a fair test build with network.use_counts=false.")
    return rows, notes
