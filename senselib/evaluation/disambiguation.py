"""Benchmarks of the network's senses: all-words disambiguation, and the mix against SemCor."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from senselib.errors import InputError
from senselib.evaluation import datasets
from senselib.evaluation.keys import write_keys
from senselib.evaluation.scoring import Results, Row, compare, mean_credit, percent, ratio
from senselib.maths.vectors import offsets_of
from senselib.model.parts import Parts
from senselib.model.sense_model import SenseModel
from senselib.model.tagging import tag
from senselib.storage import Location

_LEAST_TAGS = 10
TUNING_SET = "semeval2007"


def wsd(parts: Parts, data: Location, keys: Location | None = None) -> Results:
    parts.folder.choose_source("network")
    model, scored = SenseModel(parts), []
    senses = parts.folder.read("profiles", ["sense_id", "rank"]).to_pandas().sort_values("rank", kind="stable")
    order = {sense_id: at for at, sense_id in enumerate(senses["sense_id"])}
    for name, instances in datasets.wsd_sets(data):
        answers = {}
        for instance, tagged in zip(instances, _from_raw_text(parts, instances), strict=True):
            ranked = model.disambiguate(instance.tokens, instance.index, instance.lemma, instance.pos, "network")
            candidates, credits = [sense_id for sense_id, _ in ranked], [0.0] * 3
            if candidates:
                answers[instance.id] = candidates[0]
                right = [sense_id in instance.gold for sense_id in candidates]
                credits = [right[0], min(candidates, key=order.__getitem__) in instance.gold, sum(right) / len(right)]
            raw = tagged is not None, tagged in instance.gold
            scored.append((name, instance.pos, len(candidates), *map(float, credits), *raw))
        if keys:
            write_keys(keys, name, answers)

    table = pd.DataFrame(scored, columns=["set", "pos", "senses", "ours", "first", "random", "tagged", "tagged_right"])
    held_out = table[table["set"] != TUNING_SET]
    together = [("held out", held_out)] if len(held_out) else []
    notes = [
        "F1, given each lemma, part of speech and span; an instance without candidates counts as wrong.",
        f"`held out` is every set but {TUNING_SET}, on which the default model was tuned.",
        "`raw text` is `tag`, given only the documents. It passes over words with one sense, which count as missed.",
        "The baseline is the first sense of the given lemma, and `random` the expected score of a guess.",
    ]
    return {
        "held_out": _given_lemmas(together),
        "results": _given_lemmas([("all", table), *table.groupby("set")]),
        "raw_text": _given_text([*together, ("all", table)]),
        "notes": [*notes, f"Key files are in {keys}."] if keys else notes,
    }


def _from_raw_text(parts: Parts, instances: list[datasets.Instance]) -> Iterator[str | None]:
    """The sense that `tag` gives to exactly each instance's span, if any."""
    for tokens, of_document in groupby(instances, lambda instance: instance.tokens):
        senses = {}
        for tags in tag(parts.network, [" ".join(tokens)]):
            spans = zip(tags["start"].tolist(), tags["end"].tolist(), strict=True)
            senses |= dict(zip(spans, tags["sense_id"].to_pylist(), strict=True))
        starts = offsets_of([len(token) + 1 for token in tokens]).tolist()
        yield from (senses.get((starts[instance.index], starts[instance.index + 1] - 1)) for instance in of_document)


def _given_lemmas(sets: list[tuple[str, pd.DataFrame]]) -> list[Row]:
    rows = []
    for name, of_set in sets:
        for pos, group in [("all", of_set), *of_set.groupby("pos")]:
            senses, ours, first = (group[column].to_numpy() for column in ("senses", "ours", "first"))
            row = compare(mean_credit, ours, ours, first, senses > 0)
            rows.append({"set": name, "pos": pos} | row | {"random": percent(group["random"].mean())})
    return rows


def _given_text(sets: list[tuple[str, pd.DataFrame]]) -> list[Row]:
    """F1 is twice the right answers over the answers and instances together."""
    rows = []
    for name, of_set in sets:
        for instances, group in (("all", of_set), ("ambiguous", of_set[of_set["senses"] > 1])):
            if len(group):
                ours = np.column_stack([2 * group["tagged_right"], 1 + group["tagged"]])
                first = np.column_stack([2 * group["first"], 1 + (group["senses"] > 0)])
                row = compare(ratio, ours, ours, first, group["tagged"].to_numpy())
                rows.append({"set": name, "instances": instances} | row)
    return rows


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
    return {"results": rows, "notes": notes}
