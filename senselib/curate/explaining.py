"""Why `link` and `tag` answer as they do at one place of a text."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from senselib.curate.describing import names_of
from senselib.curate.quoting import quote
from senselib.link.model import Model
from senselib.link.scorer import Scores
from senselib.link.select import likeliest
from senselib.match.candidates import Candidates
from senselib.maths.contexts import WIDE, centred
from senselib.maths.learning import NIL
from senselib.store.schema import NETWORK, TOPICS
from senselib.text.tokens import fold
from senselib.vectors.space import Doc

_REACH = 30 * WIDE  # characters on each side, within which words are weighed
_STAND_INS = np.array([-6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6])  # by their ranks in frequency, from a word's own
_LEAST_EFFECT = 0.005  # in log odds
_EXAMPLES = 3

Explanation = dict[str, Any]


def explain(model: Model, text: str, topic: str | None, offset: int, source: str | None = None) -> Explanation:
    """The row of `link --with-none` and that of `tag` which cover `offset`, each with its reasons, or None."""
    if model.choose_source(source) == TOPICS:
        return {"link": None, "tag": _induced(model, text, topic, offset)}
    matches = model.lexicon.find([text])
    wanted = np.append(matches.start, matches["long_start"])[np.tile(_covering(matches, offset), 2)]
    scored, kept = [], []
    for scores in model.score(matches, [text], [topic]):
        scored.append(scores.candidates)
        kept += [scores] if np.isin(wanted, scores.candidates.start).any() else []
    found = model.select(scored, [text])
    # Of examples that overlap, the inner one, since other offsets lead to the outer.
    if not len(found := found.take(np.flatnonzero(_covering(found, offset))[-1:])):
        return {"link": None, "tag": None}

    row = {name: column[0].item() for name, column in found.spans.items()}
    span = (row["long_start"], row["long_end"]) if row["long_start"] >= 0 else (row["start"], row["end"])
    common: Explanation = _placed(text, row["start"], row["end"]) | {
        "example": next(iter(_examples(model, found["example"][found["example"] >= 0])), None),
        "rule": model.rules.table[row["rule"] :][:1].to_pylist()[0] if row["rule"] >= 0 else None,
        "long_form": _placed(text, *span) if row["long_start"] >= 0 else None,
        "candidates": [],
        "none": None,
        "nearest_examples": [],
        "words": [],
    }
    for scores in kept:
        if (at := scores.candidates.index_of(*np.array([[0, *span]]).T)[0]) >= 0:
            common |= _reasons(model, NETWORK, scores, at)
    tagged = common | _answer(model, NETWORK, row["best"], row["best_chance"])
    linked = common | _answer(model, NETWORK, row["answer"], row["probability"])
    return {"link": linked, "tag": tagged if found.sizes[0] > 1 and row["best"] != NIL else None}


def _induced(model: Model, text: str, topic: str | None, offset: int) -> Explanation | None:
    for scores in model.score_words([text], [topic]):
        found = scores.candidates
        for at in np.flatnonzero(_covering(found, offset)).tolist():
            best = likeliest(found)[at]
            answer = _answer(model, TOPICS, found["sense"][best], float(found["chance"][best]))
            placed = _placed(text, int(found.start[at]), int(found.end[at])) | dict.fromkeys(
                ("example", "rule", "long_form")
            )
            return placed | answer | _reasons(model, TOPICS, scores, at)
    return None


def _covering(found: Candidates, offset: int) -> np.ndarray:
    return (found.start <= offset) & (offset < found.end)


def _placed(text: str, start: int, end: int) -> dict[str, Any]:
    before, _, after = quote(text, start, end)
    return {"start": start, "end": end, "token": text[start:end], "before": before, "after": after}


def _answer(model: Model, source: str, sense: int, probability: float) -> Explanation:
    named = {} if sense == NIL else _named(model, source, np.array([sense]))[0]
    return {"concept_id": named.get("concept_id"), "sense_id": named.get("sense_id"), "probability": probability}


def _named(model: Model, source: str, senses: np.ndarray) -> list[dict[str, Any]]:
    sense_ids = model.lexicon_of(source).sense_ids.take(senses).to_pylist()
    if source == NETWORK:
        concepts = list(map(names_of(model, senses).__getitem__, senses))
    else:
        rows = model.senses.take(model.induced.profile_rows(senses)).to_pylist()
        concepts = [{"concept_id": row["concept_id"], "label": row["lemma"], "gloss": row["gloss"]} for row in rows]
    return [{"sense_id": name} | concept for name, concept in zip(sense_ids, concepts, strict=True)]


def _reasons(model: Model, source: str, scores: Scores, at: int) -> Explanation:
    """The terms of span `at`: each candidate's, the likeliest first, and those of NIL if that is scored."""
    found = scores.candidates
    (first, last), nil = found.offsets[at : at + 2], float(found["nil"][at])
    pairs = first + np.argsort(-found["chance"][first:last], kind="stable")
    candidates = [
        name
        | {"probability": (1 - nil) * float(found["chance"][pair]), "score": float(scores.totals[pair])}
        | {"terms": {feature: float(values[pair]) for feature, values in scores.terms.items()}}
        for pair, name in zip(pairs, _named(model, source, found["sense"][pairs]), strict=True)
    ]
    terms = {feature: float(values[at]) for feature, values in scores.nil_terms.items()}
    return {
        "candidates": candidates,
        "none": {"probability": nil, "score": float(scores.nil_odds[at]), "terms": terms} if terms else None,
        "nearest_examples": _nearest_examples(model, scores, at) if source == NETWORK else [],
        "words": _words(model, source, scores, at, pairs[:2] - first),
    }


def _examples(model: Model, rows: np.ndarray) -> list[dict[str, Any]]:
    """`place` is the file and line, or None for a match that complete examples leave out."""
    table = model.tables.read("examples", ["document", "start", "end", "token", "place", "sense"]).take(rows)
    concept_ids = model.lexicon.concept_ids.take(pc.if_else(pc.equal(table["sense"], NIL), None, table["sense"]))
    return table.drop_columns("sense").append_column("concept_id", concept_ids).to_pylist()


def _nearest_examples(model: Model, scores: Scores, at: int) -> list[dict[str, Any]]:
    own = pc.field("term") == int(scores.candidates["term"][at])
    if not len(taught := model.tables.read("taught_by", ["example", "context"], own)):
        return []
    contexts = centred(model.tables.vectors(taught, "context"), scores.features.evidence.background("static"))
    cosines = contexts @ scores.features.use_vectors[at]
    nearest = np.argsort(-cosines, kind="stable")[:_EXAMPLES]
    examples = _examples(model, taught["example"].to_numpy()[nearest])
    return [example | {"cosine": cosine} for example, cosine in zip(examples, cosines[nearest].tolist(), strict=True)]


def _words(model: Model, source: str, scores: Scores, at: int, rivals: np.ndarray) -> list[dict[str, Any]]:
    """What each word nearby adds to the log odds of the first of the `rivals` against the second, and of NIL.

    The mention is scored again with each word replaced, which asks nothing of how a feature reads its context. Merely
    leaving a word out would not do: contexts have unit length, so of two telling words the weaker would count against.
    """
    found = scores.features.found.take(np.array([at]))
    words, doc, low = _each_word_replaced(model, scores.features.doc, found)
    same = np.zeros(len(doc.texts), int)
    copies = found.take(same).assign(
        text=np.arange(len(same)), start=found.start[same] - low, end=found.end[same] - low
    )
    without = model.scorer(source).score(doc, doc.own(copies), scores.features.read[at + same])
    totals = without.totals.reshape(len(same), -1)[:, rivals]
    odds = np.column_stack([totals[:, 0] - totals[:, -1], without.nil_odds if without.nil_terms else same])
    effects = odds[0] - odds[1:].reshape(len(words), len(_STAND_INS), 2).mean(axis=1)
    sizes = np.abs(effects).max(axis=1)
    return [
        {"word": words[word], "choice": float(effects[word, 0]), "none": float(effects[word, 1])}
        for word in np.argsort(-sizes, kind="stable").tolist()
        if sizes[word] >= _LEAST_EFFECT
    ]


def _each_word_replaced(model: Model, doc: Doc, found: Candidates) -> tuple[list[str], Doc, int]:
    """The words around a mention; its context as it is, then with each word's stand-ins; and where that starts.

    Word vectors see other words that are about as frequent, and an encoder sees a gap.
    """
    space, start, end = model.space, found.start[0], found.end[0]
    first, last, part_first, part_last = found["tokens"][0]
    around = slice(max(part_first, first - WIDE), min(part_last, last + WIDE))
    low = max(doc.tokens.start[around].min(initial=start), start - _REACH)
    context = doc.texts[0][low : min(doc.tokens.end[around].max(initial=end), end + _REACH)]

    tokens, places = space.doc([context]).tokens, defaultdict[str, list[int]](list)
    for token in np.flatnonzero((tokens.end <= start - low) | (tokens.start >= end - low)).tolist():
        label = tokens.multiword[token : token + 1]
        word = fold(tokens.written[tokens.token[token]]) if label < 0 else space.analyzer.keys_of(label)[0]
        if word not in space.analyzer.function_words:
            places[word.replace("_", " ")].append(token)

    count = 1 + len(places) * len(_STAND_INS)
    copies = space.doc([context] * count, [doc.topics[0]] * count)
    texts, rows = [context], copies.rows
    for own in places.values():
        letters = list(context)
        for token in own:
            letters[tokens.start[token] : tokens.end[token]] = " " * (tokens.end[token] - tokens.start[token])
        changed = copies.tokens.offsets[len(texts) : len(texts) + len(_STAND_INS), None] + own
        rows[changed] = np.where(rows[changed] < 0, -1, np.abs(rows[changed] + _STAND_INS[:, None]) % len(space.shares))
        texts += ["".join(letters)] * len(_STAND_INS)
    return list(places), replace(copies, texts=texts), low
