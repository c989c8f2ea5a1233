"""Why `link` and `tag` answer as they do at one place of a text."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.maths.contexts import WIDE, centred, use_vectors
from senselib.model.candidates import SenseSource
from senselib.model.deciding import Answers, best, settle
from senselib.model.describing import names_of, rows_of
from senselib.model.features import NetworkFeatures
from senselib.model.mentions import Mentions
from senselib.model.network_senses import NetworkSenses
from senselib.model.parts import Parts
from senselib.model.quoting import quote
from senselib.model.schema import NETWORK
from senselib.model.scoring import Evidence, score
from senselib.model.space import Reading
from senselib.model.tagging import tag
from senselib.text.analyzer import in_parts

_REACH = 30 * WIDE  # characters on each side, within which words are weighed
_STAND_INS = np.array([-6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6])  # by their ranks in frequency, from a word's own
_LEAST_EFFECT = 0.005  # in log odds
_EXAMPLES = 3

Explanation = dict[str, Any]


def explain(parts: Parts, text: str, topic: str | None, offset: int, source: str | None = None) -> Explanation:
    """The row of `link --with-none` and that of `tag` which cover `offset`, each with its reasons, or None."""
    linked = _linked(parts, text, topic, offset) if parts.folder.choose_source(source) == NETWORK else None
    return {"link": linked, "tag": _tagged(parts, text, topic, offset, source)}


def offset_of(parts: Parts, word: str, text: str) -> int | None:
    """Where a text first has the word, in any spelling that could mean one of its senses."""
    sense_ids = parts.senses["sense_id"].take(rows_of(parts, word))

    def is_wanted(source: SenseSource, senses: np.ndarray) -> np.ndarray:
        return pc.is_in(source.sense_ids.take(senses), sense_ids).to_numpy(zero_copy_only=False)

    if NETWORK in parts.folder.sources:
        matches = parts.terms.find([text])
        wanted = is_wanted(parts.network, parts.terms.senses_of(matches.labels))
        if len(starts := np.repeat(matches.start, np.diff(matches.offsets))[wanted]):
            return int(starts[0])
    targets = parts.space.every_word(parts.space.read([text]))
    for source in map(parts.source, parts.folder.sources):
        mentions = source.mentions(targets)
        if len(starts := mentions.targets.spans[mentions.owners, 0][is_wanted(source, mentions.senses)]):
            return int(starts[0])
    return None


def holding(parts: Parts, word: str, context: str) -> tuple[str, int]:
    """The context, with the word put at its end unless it is there, and the word's offset."""
    offset = offset_of(parts, word, context)
    return (f"{context}, {word.strip()}", len(context) + 2) if offset is None else (context, offset)


def chances_as_linked(parts: Parts, word: str, context: str) -> dict[str, float]:
    """By sense id, for a spelling that `link` knows and the analyzer does not."""
    text, offset = holding(parts, word, context)
    matches = parts.terms.find([text])
    for _, mentions in parts.terms.batches(matches.take(np.flatnonzero(matches.start == offset)[:1]), [text]):
        chances = score(parts.network, mentions, refusing=False).probabilities.tolist()
        return dict(zip(parts.network.sense_ids.take(mentions.senses).to_pylist(), chances, strict=True))
    return {}


def _linked(parts: Parts, text: str, topic: str | None, offset: int) -> Explanation | None:
    network, matches, pinned = parts.network, parts.terms.find([text]), parts.pins.of([text])
    covering = np.flatnonzero((matches.start <= offset) & (offset < matches.end))
    needed = np.append(covering, matches.definition[covering])
    answers = []
    kept: dict[int, tuple[Evidence, int]] = {}
    for own, mentions in parts.terms.batches(matches, [text], [topic]):
        evidence = score(network, mentions)
        answers.append(best(evidence))
        kept |= {match: (evidence, match - own.start) for match in needed.tolist() if own.start <= match < own.stop}
    decided = settle(matches, Answers.join(answers), pinned)
    if not len(here := np.flatnonzero((decided.start <= offset) & (offset < decided.end))):
        return None

    here = here[-1:]  # of examples that overlap, the inner one, since other offsets lead to the outer
    start, end, answer = int(decided.start[here[0]]), int(decided.end[here[0]]), decided.answers.take(here)
    sense = pa.array(answer.sense, mask=answer.refused)
    found = _placed(text, start, end) | {
        "concept_id": network.concept_ids.take(sense)[0].as_py(),
        "sense_id": network.sense_ids.take(sense)[0].as_py(),
        "probability": float(answer.confidence[0]),
        "example": _example_at(parts, text, start, end),
        "long_form": None,
    }
    match = next((at for at in covering.tolist() if (matches.start[at], matches.end[at]) == (start, end)), None)
    if match is None:
        return found | _NO_REASONS
    if not found["example"] and matches.definition[match] >= 0:
        match = int(matches.definition[match])
        span = int(matches.start[match]), int(matches.end[match])
        found |= {"long_form": _placed(text, *span), "example": _example_at(parts, text, *span)}
    return found | _reasons(parts, network, *kept[match])


def _tagged(parts: Parts, text: str, topic: str | None, offset: int, name: str | None) -> Explanation | None:
    here = (pc.field("start") <= offset) & (pc.field("end") > offset)
    tables = (pa.table(columns) for columns in tag(parts, [text], [topic], name))
    if not (row := next((row for table in tables for row in table.filter(here).to_pylist()), None)):
        return None
    source = parts.source(name)
    example = _example_at(parts, text, row["start"], row["end"]) if isinstance(source, NetworkSenses) else None
    found = _placed(text, row["start"], row["end"]) | {
        key: row[key] for key in ("concept_id", "sense_id", "probability")
    }
    found |= {"example": example, "long_form": None}

    part = [part for group in in_parts([text]) for part in group if part.start <= offset][-1]
    mentions = source.mentions(parts.space.every_word(parts.space.read([part.text], [topic])), least=2)
    start = row["start"] - part.start
    batch = next(batch for batch in mentions.in_batches() if start in batch.targets.spans[:, 0])
    at = int(np.searchsorted(batch.targets.spans[:, 0], start))
    return found | _reasons(parts, source, score(source, batch, refusing=False), at)


def _placed(text: str, start: int, end: int) -> dict[str, Any]:
    before, _, after = quote(text, start, end)
    return {"start": start, "end": end, "token": text[start:end], "before": before, "after": after}


_NO_REASONS: Explanation = {"candidates": [], "none": None, "nearest_examples": [], "words": []}


def _reasons(parts: Parts, source: SenseSource, evidence: Evidence, at: int) -> Explanation:
    """The terms of mention `at`: each candidate's, the likeliest first, and those of "none" if that is scored."""
    first, last = evidence.mentions.offsets[at : at + 2]
    pairs = first + np.argsort(-evidence.probabilities[first:last], kind="stable")
    none, scores = float(evidence.none[at]), evidence.scores
    candidates = [
        name
        | {
            "probability": (1 - none) * float(evidence.probabilities[pair]),
            "score": float(scores[pair]),
            "terms": {feature: float(values[pair]) for feature, values in evidence.terms.items()},
        }
        for pair, name in zip(pairs, _named(parts, source, evidence.mentions.senses[pairs]), strict=True)
    ]
    terms = {feature: float(values[at]) for feature, values in evidence.none_terms.items()}
    return {
        "candidates": candidates,
        "none": {"probability": none, "score": float(evidence.none_scores[at]), "terms": terms} if terms else None,
        "nearest_examples": _nearest_examples(parts, evidence, at) if isinstance(source, NetworkSenses) else [],
        "words": _words(source, evidence, at, pairs[:2]),
    }


def _named(parts: Parts, source: SenseSource, senses: np.ndarray) -> list[dict[str, Any]]:
    sense_ids = source.sense_ids.take(senses)
    if isinstance(source, NetworkSenses):
        names = names_of(parts, senses.tolist())
        concepts = [names[sense]._asdict() for sense in senses.tolist()]
    else:
        rows = parts.senses.take(pc.index_in(sense_ids, parts.senses["sense_id"])).to_pylist()
        concepts = [{"concept_id": row["concept_id"], "label": row["lemma"], "gloss": row["gloss"]} for row in rows]
    return [{"sense_id": name} | concept for name, concept in zip(sense_ids.to_pylist(), concepts, strict=True)]


def _example_at(parts: Parts, text: str, start: int, end: int) -> dict[str, Any] | None:
    pinned = parts.pins.of([text])
    return next(iter(_examples(parts, pinned.row[(pinned.start == start) & (pinned.end == end)])), None)


def _examples(parts: Parts, rows: np.ndarray) -> list[dict[str, Any]]:
    """`place` is the file and line, or None for a match that complete examples leave out."""
    if not len(rows):
        return []
    table = parts.folder.read("examples", ["document", "start", "end", "token", "place", "sense"]).take(rows)
    senses = table["sense"].to_numpy()
    concept_ids = parts.network.concept_ids.take(pa.array(senses, mask=senses < 0))
    return table.drop_columns("sense").append_column("concept_id", concept_ids).to_pylist()


def _nearest_examples(parts: Parts, evidence: Evidence, at: int) -> list[dict[str, Any]]:
    own = pc.field("term") == int(evidence.mentions.terms[at])
    if not len(taught := parts.folder.read("taught_by", ["example", "context"], own)):
        return []
    background = parts.network.learnt.background("static")
    use = centred(use_vectors(evidence.features.contexts[:, at : at + 1]), background)[0]
    cosines = centred(parts.folder.vectors(taught, "context"), background) @ use
    nearest = np.argsort(-cosines, kind="stable")[:_EXAMPLES]
    examples = _examples(parts, taught["example"].to_numpy()[nearest])
    return [example | {"cosine": cosine} for example, cosine in zip(examples, cosines[nearest].tolist(), strict=True)]


def _words(source: SenseSource, evidence: Evidence, at: int, rivals: np.ndarray) -> list[dict[str, Any]]:
    """What each word nearby adds to the log odds of the first of the `rivals` against the second, and of "none".

    The mention is scored again with each word replaced, which asks nothing of how a feature reads its context. Merely
    leaving a word out would not do: contexts have unit length, so of two telling words the weaker would count against.
    """
    mentions = evidence.mentions
    words, reading, span = _each_word_replaced(source, mentions, at)
    copies, (first, last) = len(reading.texts), mentions.offsets[at : at + 2]
    owners, pairs = np.full(copies, at), np.tile(np.arange(first, last), copies)
    again = replace(
        mentions,
        targets=reading.targets_at(np.arange(copies), *np.repeat(span[:, None], copies, axis=1)),
        terms=mentions.terms[owners],
        offsets=np.arange(copies + 1) * (last - first),
        senses=mentions.senses[pairs],
        inflected=mentions.inflected[pairs],
        recased=mentions.recased[pairs],
    )
    features = type(evidence.features)(source, again)
    if isinstance(features, NetworkFeatures) and isinstance(evidence.features, NetworkFeatures):
        features.doubtful = evidence.features.doubtful[owners]
    weights, none_weights = (
        {name: weight[which] if np.ndim(weight) else weight for name, weight in given.items()}
        for given, which in ((evidence.weights, pairs), (evidence.none_weights, owners))
    )
    without = Evidence(features, weights, none_weights)
    scores = without.scores.reshape(copies, -1)[:, rivals - first]
    odds = np.column_stack([scores[:, 0] - scores[:, -1], without.none_scores if none_weights else np.zeros(copies)])
    effects = odds[0] - odds[1:].reshape(len(words), len(_STAND_INS), 2).mean(axis=1)
    sizes = np.abs(effects).max(axis=1)
    return [
        {"word": words[word], "choice": float(effects[word, 0]), "none": float(effects[word, 1])}
        for word in np.argsort(-sizes, kind="stable").tolist()
        if sizes[word] >= _LEAST_EFFECT
    ]


def _each_word_replaced(source: SenseSource, mentions: Mentions, at: int) -> tuple[list[str], Reading, np.ndarray]:
    """The words around a mention; its context as it is, then with each word's stand-ins; and its span there.

    Word vectors see other words that are about as frequent, and an encoder sees a gap.
    """
    space, targets = source.space, mentions.targets
    (start, end), (first, last, text_first, text_last) = targets.spans[at], targets.places[at]
    around, number = slice(max(text_first, first - WIDE), min(text_last, last + WIDE)), targets.text[at]
    low = max(targets.reading.tokens.start[around].min(initial=start), start - _REACH)
    high = min(targets.reading.tokens.end[around].max(initial=end), end + _REACH)
    context, span = targets.reading.texts[number][low:high], targets.spans[at] - low

    tokens, places = space.analyzer.tokens([context]), defaultdict[str, list[int]](list)
    for token in np.flatnonzero((tokens.end <= span[0]) | (tokens.start >= span[1])).tolist():
        word = tokens.forms[tokens.form[token] if tokens.multiword[token] < 0 else tokens.multiword[token]]
        if word not in space.analyzer.function_words:
            places[word.replace("_", " ")].append(token)

    copies = 1 + len(places) * len(_STAND_INS)
    reading = space.read([context] * copies, [targets.reading.labels[number]] * copies)
    texts, rows = [context], reading.rows.copy()
    for own in places.values():
        letters = list(context)
        for token in own:
            letters[tokens.start[token] : tokens.end[token]] = " " * (tokens.end[token] - tokens.start[token])
        changed = reading.tokens.offsets[len(texts) : len(texts) + len(_STAND_INS), None] + own
        stand_ins = np.abs(rows[changed] + _STAND_INS[:, None]) % len(space.shares)
        rows[changed] = np.where(rows[changed] < 0, -1, stand_ins)
        texts += ["".join(letters)] * len(_STAND_INS)
    return list(places), replace(reading, texts=texts, rows=rows), span
