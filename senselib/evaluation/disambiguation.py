"""Benchmarks of the network's senses: all-words disambiguation, and the mix against SemCor."""

from itertools import groupby

import numpy as np
import pandas as pd

from senselib.errors import InputError
from senselib.evaluation import datasets
from senselib.evaluation.keys import write_keys
from senselib.evaluation.scoring import Results, Row, compare, mean_credit, percent, ratio
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.match.candidates import Candidates
from senselib.maths.vectors import offsets_of
from senselib.storage import Location
from senselib.store.schema import NETWORK
from senselib.vectors.space import Doc

_LEAST_TAGS = 10
TUNING_SET = "semeval2007"


def wsd(model: Model, data: Location, keys: Location | None = None) -> Results:
    sets = []
    for name, instances in datasets.wsd_sets(data):
        sets.append(_answers(model, instances).assign(set=name))
        if keys:
            write_keys(keys, name, sets[-1].set_index("id")["answer"].dropna().to_dict())

    table = pd.concat(sets)
    # In the framework's ALL, an id starts with the name of its set.
    held_out = table[(table["set"] != TUNING_SET) & ~table["id"].str.startswith(f"{TUNING_SET}.")]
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


def _in_documents(instances: list[datasets.Instance]) -> tuple[list[str], np.ndarray]:
    """The documents' texts; and (3, n), each instance's text and its span there."""
    texts: list[str] = []
    places = []
    for tokens, of_document in groupby(instances, lambda instance: instance.tokens):
        starts = offsets_of([len(token) + 1 for token in tokens])
        places += [(len(texts), starts[each.index], starts[each.index + 1] - 1) for each in of_document]
        texts.append(" ".join(tokens))
    return texts, np.array(places).T


def given_mentions(model: Model, instances: list[datasets.Instance]) -> tuple[Doc, Candidates]:
    """The instances that have candidates by their own lemma and part of speech, each with its number as `instance`."""
    texts, places = _in_documents(instances)
    doc = model.space.doc(texts)
    spans = doc.own(Candidates.at(*places, instance=np.arange(len(instances))).in_order())
    spans = spans.take(spans["tokens"][:, 0] < spans["tokens"][:, 1])  # punctuation is no mention
    senses = [model.lexicon.senses_of(instances[at].lemma, instances[at].pos) for at in spans["instance"]]
    return doc, model.lexicon.given(spans, senses)


def _answers(model: Model, instances: list[datasets.Instance]) -> pd.DataFrame:
    """For each instance: our answer, and the credit that it, the first sense, a guess and `tag` earn."""
    found = model.scorer().scaled({}).score(*given_mentions(model, instances)).candidates
    pairs = model.tables.read("profiles", ["sense_id", "rank"]).take(found["sense"]).to_pandas()
    pairs["instance"], pairs["probability"] = found["instance"][found.owners], found["chance"]
    pairs["right"] = [float(pair.sense_id in instances[pair.instance].gold) for pair in pairs.itertuples()]
    by_instance = pairs.fillna({"rank": 0}).groupby("instance")
    best = pairs.loc[by_instance["probability"].idxmax()].set_index("instance")
    first = pairs.loc[by_instance["rank"].idxmin()].set_index("instance")

    texts, places = _in_documents(instances)
    tags: dict[tuple, str] = {}
    for tagged in answers(Job("tag", NETWORK), model, texts):
        spans = zip(*(tagged[name].tolist() for name in ("row", "start", "end")), strict=True)
        tags |= dict(zip(spans, tagged["sense_id"].to_pylist(), strict=True))
    senses = [tags.get(tuple(place)) for place in places.T.tolist()]

    table = pd.DataFrame({"id": [each.id for each in instances], "pos": [each.pos for each in instances]})
    return table.assign(
        answer=best["sense_id"],
        senses=by_instance.size(),
        ours=best["right"],
        first=first["right"],
        random=by_instance["right"].mean(),
        tagged=[sense is not None for sense in senses],
        tagged_right=[sense in each.gold for sense, each in zip(senses, instances, strict=True)],
    ).fillna(dict.fromkeys(("senses", "ours", "first", "random"), 0))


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


def mix(model: Model, data: Location) -> Results:
    model.choose_source(NETWORK)
    senses = model.tables.read("profiles", ["sense_id", "key", "pos", "weight"]).to_pandas()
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
    table["covered"] = [model.space.index.row_of_key(key) >= 0 for key in table["key"]]
    rows = [
        {"pos": pos}
        | compare(mean_credit, *(group[column].to_numpy() for column in ("ours", "ours", "chance", "covered")))
        for pos, group in [("all", table), *table.groupby("pos")]
    ]
    notes = [
        f"How often the heaviest sense is SemCor's most frequent, with {_LEAST_TAGS} tags or more.",
        "The baseline is chance.",
    ]
    if model.manifest.settings.network.use_counts:
        notes.append("WordNet's counts come from SemCor, so for a fair test build with network.use_counts=false.")
    return {"results": rows, "notes": notes}
