"""What a model knows of a word or a concept, for a person to read. A hidden label only leads to its concept."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.lexicon import as_scalar
from senselib.link.model import Model
from senselib.match.candidates import Candidates
from senselib.store.schema import NETWORK
from senselib.text.labels import every_label
from senselib.vectors.space import Doc

_NEIGHBOURS = 6

Row = dict[str, Any]


def describe_word(model: Model, word: str, context: str | None) -> dict[str, Any]:
    """A word's senses with their neighbours; with a context, ranked by their probability in it."""
    rows = rows_of(model, word)
    shown = np.array([_shown_for(model, row) for row in rows.tolist()], np.int64)
    senses = model.senses.take(shown).drop_columns(["key", "hidden", "other_labels"]).to_pylist()
    names = dict(zip(*model.tables.read("topics", ["topic", "name"]).to_pydict().values(), strict=True))
    for row, sense in zip(shown, senses, strict=True):
        sense["neighbours"] = model.space.nearest_words(model.sense_vectors[row][None], _NEIGHBOURS, [sense["lemma"]])[
            0
        ]
        sense["topics"] = [names[topic] for topic in sense["topics"] or ()]
    if context is not None and senses:
        sense_ids = model.senses["sense_id"].take(rows).to_pylist()
        chances = _chances(model, word, context)
        for sense_id, sense in zip(sense_ids, senses, strict=True):
            sense["probability"] = chances.get(sense_id, 0.0)
        senses.sort(key=lambda sense: (sense["source"], -sense["probability"]))
    distinct: dict[str, dict[str, Any]] = {}
    for sense in senses:
        distinct.setdefault(sense["sense_id"], sense)
    return {"word": word, "context": context, "senses": list(distinct.values())}


def rows_of(model: Model, word: str) -> np.ndarray:
    """Rows of `senses` for a word or a phrase or, failing that, for the labels that `link` would take it for."""
    rows = model.rows_of_word(word)
    if len(rows) or NETWORK not in model.sources or len(_rows_of_concept(model, word)):
        return rows
    matches = model.lexicon.find([word.strip()])
    senses = matches.take(matches.are_whole([word.strip()]))["sense"]
    return pc.index_in(model.lexicon.sense_ids.take(senses), model.senses["sense_id"]).to_numpy()


def _shown_for(model: Model, row: int) -> int:
    if not model.senses["hidden"][row].as_py():
        return row
    concept_id = model.senses["concept_id"][row].as_py() or model.senses["sense_id"][row].as_py()
    rows, label = _rows_of_concept(model, concept_id), _concepts(model, [concept_id])[concept_id]["label"]
    others = model.senses.take(rows).select(["hidden", "written"]).to_pylist()
    return int(rows[min(range(len(rows)), key=lambda at: (bool(others[at]["hidden"]), others[at]["written"] != label))])


def uses_of(model: Model, word: str, text: str) -> Iterator[tuple[str, Doc, Candidates]]:
    """By source, where a text first has the word, in any spelling that could mean one of its senses."""
    sense_ids = model.senses["sense_id"].take(rows_of(model, word))
    matches = model.lexicon.find([text]) if NETWORK in model.sources else None
    doc = model.space.doc([text], None, matches)
    for source in model.sources:
        found = matches if matches is not None and source == NETWORK else model.induced.of_words(doc.words())
        is_wanted = np.asarray(pc.is_in(model.lexicon_of(source).sense_ids.take(found["sense"]), sense_ids))
        if is_wanted.any():
            yield source, doc, doc.own(found.take(found.owners[is_wanted][:1]))


def with_word(model: Model, word: str, context: str) -> tuple[str, int]:
    """The context, with the word put at its end unless it is there, and the word's offset."""
    starts = [int(found.start[0]) for _, _, found in uses_of(model, word, context)]
    return (context, starts[0]) if starts else (f"{context}, {word.strip()}", len(context) + 2)


def _chances(model: Model, word: str, context: str) -> dict[str, float]:
    chances: dict[str, float] = {}
    for source, doc, found in uses_of(model, word, with_word(model, word, context)[0]):
        scored = model.scorer(source).scaled({}).score(doc, found).candidates
        sense_ids = model.lexicon_of(source).sense_ids.take(scored["sense"]).to_pylist()
        chances |= zip(sense_ids, scored["chance"].tolist(), strict=True)
    return chances


def similar_words(model: Model, word: str) -> list[str]:
    shown = model.senses["lemma"].filter(pc.invert(model.senses["hidden"].fill_null(False)))
    return [lemma.replace("_", " ") for lemma in difflib.get_close_matches(word.lower(), shown.unique().to_pylist())]


def describe_concept(model: Model, concept_id: str) -> dict[str, Any] | None:
    """None if there is no such concept. `uses` are estimates for the corpus of the build, if it learnt any."""
    if not len(rows := _rows_of_concept(model, concept_id)):
        return None
    concept = _concepts(model, [concept_id])[concept_id]
    known = _concepts(model, concept["parents"])
    concept["parents"] = [{"concept_id": name, "label": known[name]["label"]} for name in concept["parents"]]
    senses = model.senses.take(rows).select(["written", "sense_id", "hidden", "other_labels"])
    uses, spellings = _learnt_of(model, senses["sense_id"].to_pylist())
    # A sense's uses are counted once, at its first label.
    counts = [uses and uses[sense_id] for sense_id in senses["sense_id"].to_pylist()]
    terms = [
        {"term": label["written"], "sense_id": label["sense_id"], "uses": count}
        for label, count in zip_longest(every_label(senses).to_pylist(), counts)
        if not label["hidden"]
    ]
    terms.sort(key=lambda term: -(term["uses"] or 0))
    return concept | {"terms": terms, "learnt_spellings": spellings, "uses": uses and sum(uses.values())}


def _learnt_of(model: Model, sense_ids: list[str]) -> tuple[dict[str, int] | None, list[str]]:
    """The uses of each sense, and the spellings that examples added to them."""
    if not (model.tables.has("learnt") or model.tables.has("spellings")):
        return None, []
    numbers = pc.index_in(pa.array(sense_ids), model.tables.read("profiles", ["sense_id"])["sense_id"])
    own = pc.field("sense").isin(numbers)
    spellings = model.tables.read("spellings", ["written"], own)["written"].to_pylist()
    if "uses" not in model.manifest.stages:
        return None, spellings
    sense, uses = map(np.asarray, model.tables.read("learnt", ["sense", "uses"], own).columns)
    counts = [round(float(uses[sense == number].sum())) for number in numbers.to_pylist()]
    return dict(zip(sense_ids, counts, strict=True)), spellings


def names_of(model: Model, senses: Iterable[int]) -> dict[int, Row]:
    """The `concept_id`, `label` and `gloss` of some of the network's senses, by the senses' numbers."""
    numbers = sorted(set(map(int, senses)))
    concepts = model.tables.read("concepts", ["concept_id", "label", "gloss"]).take(model.lexicon.concept_rows[numbers])
    return dict(zip(numbers, concepts.to_pylist(), strict=True))


def _concepts(model: Model, concept_ids: list[str]) -> dict[str, Row]:
    wanted = pc.field("concept_id").isin(pa.array(concept_ids, pa.string()))
    rows = model.tables.read("concepts", ["concept_id", "label", "gloss", "parents"], wanted).to_pylist()
    return {row["concept_id"]: row for row in rows}


def _rows_of_concept(model: Model, concept_id: str) -> np.ndarray:
    """Of `senses`. An induced sense is no label of a concept, though it may be like one."""
    is_its = pc.equal(pc.coalesce(model.senses["concept_id"], model.senses["sense_id"]), as_scalar(concept_id))
    return np.flatnonzero(pc.and_(is_its, pc.equal(model.senses["source"], NETWORK)))
