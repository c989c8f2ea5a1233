"""What differs between two models, and between their links in a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.maths.vectors import cosine
from senselib.settings import flatten
from senselib.store.schema import CHANGES, KEPT, NETWORK, TOPICS
from senselib.text.batches import as_text

Result = dict[str, Any]

_COMMON_WORDS, _MOST_MOVED = 5_000, 20
_CONTEXT = 40  # characters on each side of an example
_LEAST_MOVE = 1e-4


def compare(old: Model, new: Model, documents: Iterable[pa.RecordBatch] | None = None) -> Result:
    """A JSON-ready account. A section is None if there is nothing to compare. `documents` have id, text and topic."""
    before, after = old.manifest, new.manifest
    follows = after.inputs.get("previous", {}).get("fingerprint") == before.model_id
    same_space = before.space_id == after.space_id
    concepts = _concept_changes(old, new)
    return {
        "old": before.model_id,
        "new": after.model_id,
        "follows": follows,
        "same_space": same_space,
        "inputs": _changed_inputs(before.inputs, after.inputs),
        "settings": _changed_settings(before.settings.model_dump(), after.settings.model_dump()),
        "concepts": concepts,
        "words": _word_changes(old, new, same_space),
        "topics": _topic_changes(old, new),
        "induced_senses": _sense_changes(old, new, follows),
        "links": None if documents is None else _link_changes(old, new, documents, concepts or []),
    }


def _changed_inputs(old: Result, new: Result) -> list[str]:
    names = (name for name in old | new if name != "previous")
    return [name for name in names if old.get(name, {}).get("fingerprint") != new.get(name, {}).get("fingerprint")]


def _changed_settings(old: Result, new: Result) -> list[Result]:
    before, after = dict(flatten(old)), dict(flatten(new))
    rows = [{"setting": key, "old": before.get(key), "new": after.get(key)} for key in before | after]
    return [row for row in rows if row["old"] != row["new"]]


def _concept_changes(old: Model, new: Model) -> list[Result] | None:
    """A row for each concept that was added or removed, and for each field of another that was edited."""
    if NETWORK not in (*old.sources, *new.sources):
        return None
    before, after, rows = _concepts(old), _concepts(new), []
    for concept_id in sorted(before.keys() | after.keys()):
        was, now = before.get(concept_id, {}), after.get(concept_id, {})
        changes = [(name, was[name], now[name]) for name in was if now and was[name] != now[name]]
        if not (was and now):
            changes = [("added" if now else "removed", was.get("labels"), now.get("labels"))]
        label = (now or was)["label"]
        rows += [{"concept_id": concept_id, "label": label, "change": c, "old": a, "new": b} for c, a, b in changes]
    return rows


def _concepts(model: Model) -> dict[str, Result]:
    rows = model.tables.read("concepts", ["concept_id", "label", "gloss", "parents"]).to_pylist()
    labels = defaultdict(set)
    if NETWORK in model.sources:
        for written, concept_id in model.lexicon.named_concepts():
            labels[concept_id].add(written)
    return {
        row["concept_id"]: {"labels": sorted(labels[row["concept_id"]]), "gloss": row["gloss"] or None}
        | {"label": row["label"], "parents": sorted(row["parents"])}
        for row in rows
    }


def _lists(*columns: pa.Array | pa.ChunkedArray) -> list[list]:
    return [column.to_pylist() for column in columns]


def _word_changes(old: Model, new: Model, same_space: bool) -> Result:
    rows = pc.index_in(*(pa.array(model.space.words, pa.string()) for model in (new, old))).fill_null(-1).to_numpy()
    shared = np.flatnonzero(rows >= 0)
    counts = {"kept": len(shared), "added": len(rows) - len(shared), "removed": len(old.space.words) - len(shared)}
    if not (same_space and len(common := shared[:_COMMON_WORDS])):
        return counts | {"median_cosine": None, "most_moved": []}
    cosines = cosine(old.space.vectors[rows[common]], new.space.vectors[common]).astype(float)
    has_vector = np.count_nonzero(new.space.vectors[common], axis=1) > 0
    moved = [at for at in np.argsort(cosines, kind="stable") if cosines[at] < 1 - _LEAST_MOVE and has_vector[at]]
    most = [{"word": new.space.words[common[at]], "cosine": round(cosines[at], 3)} for at in moved[:_MOST_MOVED]]
    return counts | {"median_cosine": round(float(np.median(cosines)), 3), "most_moved": most}


def _topic_changes(old: Model, new: Model) -> list[Result] | None:
    if TOPICS not in (*old.sources, *new.sources):
        return None
    before, after = (
        dict(zip(*_lists(*f.tables.read("topics", ["topic", "name"]).columns), strict=True)) for f in (old, new)
    )
    rows = [{"topic": topic, "old": before.get(topic), "new": after.get(topic)} for topic in sorted(before | after)]
    return [row for row in rows if row["old"] != row["new"]]


def _sense_changes(old: Model, new: Model, follows: bool) -> Result | None:
    """Only a lineage says what became of an induced sense: in unrelated models, equal ids mean different things."""
    if TOPICS not in (*old.sources, *new.sources):
        return None
    sizes = {
        name: pc.sum(pc.equal(p.senses["source"], TOPICS), min_count=0).as_py()
        for name, p in (("old", old), ("new", new))
    }
    if not follows:
        return sizes | {"counts": None, "changes": None}
    rows = new.folder.read("lineage", ["change", "previous_id", "sense_id", "cosine"], pc.field("source") == TOPICS)
    counts, changes = Counter(rows["change"].to_pylist()), rows.filter(pc.not_equal(rows["change"], KEPT))
    return sizes | {"counts": {change: counts[change] for change in CHANGES}, "changes": changes.to_pylist()}


class _Change(NamedTuple):
    row: int
    start: int
    end: int
    old: str | None  # the sense
    new: str | None


def _link_changes(old: Model, new: Model, documents: Iterable[pa.RecordBatch], edits: list[Result]) -> Result:
    """Only the changes' counts are held, so the corpus may be of any size."""
    for model in (old, new):
        model.choose_source(NETWORK)
    labels = old.lexicon.labels_by_id | new.lexicon.labels_by_id
    near, concepts = _near_edits(old, new, {edit["concept_id"] for edit in edits}), _concepts_by_sense(old, new)
    totals, groups = Counter[str](), dict[tuple, Result]()
    for batch in documents:
        texts, topics = list(map(as_text, batch["text"].to_pylist())), batch["topic"].to_pylist()
        before, after = (_links(model, texts, topics) for model in (old, new))
        totals.update(documents=len(texts), old=len(before), new=len(after))
        totals["away_from_edits"] += sum(sense not in near for sense in before.values())
        changes = [_Change(*span, before.get(span), after.get(span)) for span in sorted(before.keys() | after.keys())]
        changes = [change for change in changes if concepts[0].get(change.old) != concepts[1].get(change.new)]
        for change, is_near in zip(changes, _by_an_edit(changes, near), strict=True):
            text, (row, start, end, was, now) = texts[change.row], change
            totals["changed" if was and now else "added" if now else "removed"] += 1
            totals["changed_away_from_edits"] += not is_near
            old_and_new = {"old": concepts[0].get(was), "new": concepts[1].get(now)}
            group = {"token": text[start:end].lower(), **old_and_new, "near_an_edit": is_near}
            if (key := tuple(group.values())) not in groups:
                example = {"id": str(batch["id"][row]), "start": start, "end": end}
                example["context"] = " ".join(text[max(0, start - _CONTEXT) : end + _CONTEXT].split())
                named = {f"{side}_label": labels.get(concept) for side, concept in old_and_new.items()}
                groups[key] = group | named | {"links": 0, "example": example}
            groups[key]["links"] += 1
    names = ("documents", "old", "new", "added", "removed", "changed", "away_from_edits", "changed_away_from_edits")
    return {name: totals[name] for name in names} | {"changes": sorted(groups.values(), key=lambda g: -g["links"])}


def _links(model: Model, texts: list[str], topics: list[str | None]) -> dict[tuple[int, int, int], str]:
    found: dict[tuple[int, int, int], str] = {}
    for columns in answers(Job("link"), model, texts, topics if model.manifest.topic_column else None):
        rows, starts, ends, senses = _lists(*pa.table(columns).select(["row", "start", "end", "sense_id"]).columns)
        found |= dict(zip(zip(rows, starts, ends, strict=True), senses, strict=True))
    return found


def _concepts_by_sense(*models: Model) -> list[dict[str | None, str]]:
    return [dict(zip(*_lists(model.lexicon.sense_ids, model.lexicon.concept_ids), strict=True)) for model in models]


def _near_edits(old: Model, new: Model, edited: set[str]) -> set[str]:
    """The senses of every term that is a label of an edited concept, or of one that an edge joins to it."""
    concepts, senses_of = set(edited), defaultdict(set)
    for model, concept_of in zip((old, new), _concepts_by_sense(old, new), strict=True):
        own = pa.array([sense for sense, concept in concept_of.items() if concept in edited], pa.string())
        touching = pc.field("source").isin(own) | pc.field("target").isin(own)
        for ends in _lists(*model.tables.read("edges", ["source", "target"], touching).columns):
            concepts.update(map(concept_of.__getitem__, ends))
        for sense, key in zip(*_lists(*model.tables.read("profiles", ["sense_id", "key"]).columns), strict=True):
            senses_of[key].add((sense, concept_of[sense]))
    terms = (senses for senses in senses_of.values() if any(concept in concepts for _, concept in senses))
    return {sense for senses in terms for sense, _ in senses}


def _by_an_edit(changes: list[_Change], near: set[str]) -> Iterator[bool]:
    """Also true of a link that gives way to an edited term, as "cell" does to a new label "cell wall"."""
    direct = defaultdict(list)
    for change in changes:
        if change.old in near or change.new in near:
            direct[change.row].append(change)
    for change in changes:
        yield any(other.start < change.end and change.start < other.end for other in direct[change.row])
