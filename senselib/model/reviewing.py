"""The mentions of a corpus that are most worth a person's time."""

import heapq
import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from senselib.maths.choosing import WITNESSES, most_settling, thinned
from senselib.model.arrays import to_lists, to_matrix
from senselib.model.deciding import Answers, best, settle
from senselib.model.describing import names_of
from senselib.model.documents import Document, documents_of
from senselib.model.features import NetworkFeatures
from senselib.model.parts import Parts
from senselib.model.pins import digest
from senselib.model.quoting import quote
from senselib.model.scoring import score
from senselib.model.unlisted import unlisted_terms
from senselib.model.weights import weights_of
from senselib.readers import Corpus
from senselib.text.analyzer import in_slices
from senselib.text.finding import Matches

LEAST_DOUBT = 0.02  # a sure answer is wrong now and then, and a frequent term's is worth one look

# In characters. The encoder is far slower than word vectors.
_READ, _SAMPLED, _SAMPLED_FOR_ENCODER, _AT_ONCE = 1_000_000_000, 20_000_000, 5_000_000, 1_000_000
_DOCUMENT = 100  # what a document takes beside its text, so that very short ones are bounded too
_POOL = 50_000  # mentions

_log = logging.getLogger("senselib")


@dataclass(frozen=True)
class Sample:
    ids: list[str]
    texts: list[str]
    topics: list[str | None]
    whole: bool  # no document was left out, not even a copy


@dataclass(frozen=True)
class Candidate:
    concept_id: str
    label: str
    gloss: str | None
    probability: float | None


@dataclass(frozen=True)
class Doubtful:
    """A row of `link --with-none`, with what a person needs to judge it. An unlisted term has no probabilities."""

    row: int  # which text it is in
    start: int
    end: int
    before: str
    token: str
    after: str
    concept_id: str | None
    probability: float | None
    none: float | None
    candidates: list[Candidate]  # the likeliest first; with `none`, their probabilities sum to 1
    worth: float  # roughly how many answers its label should put right


def sample_corpus(parts: Parts, corpus: Corpus, characters: int = _SAMPLED) -> Sample:
    """Whole documents that an example could name, of about so many `characters`. A copy of a text is left out."""
    room = min(characters, _SAMPLED_FOR_ENCODER) if "encoded" in weights_of(parts.folder.manifest) else characters
    pieces, kept, draws = corpus.pieces(), dict[int, Document](), list[int]()
    random.Random(0).shuffle(pieces)
    documents = read = size = nameless = 0
    for document in documents_of(pieces):
        documents += 1
        if not document.id or document.id != document.id.strip():
            nameless += 1
        elif (draw := digest(document.text)) not in kept:
            kept[draw] = document
            heapq.heappush(draws, draw)
            size += len(document.text) + _DOCUMENT
            while size - len(kept[draws[0]].text) - _DOCUMENT >= room:
                size -= len(kept.pop(heapq.heappop(draws)).text) + _DOCUMENT
        if (read := read + len(document.text) + _DOCUMENT) > _READ:
            break
    names = Counter(document.id for document in kept.values())
    named = [document for _, document in sorted(kept.items()) if names[document.id] == 1]
    if passed := nameless + len(kept) - len(named):
        _log.warning(
            f"Documents passed over, because their {corpus.id_column!r} is missing, padded or shared: {passed:,}. "
            "Name a unique column with --id-column."
        )
    whole = len(named) == documents and read <= _READ
    return Sample([str(d.id) for d in named], [d.text for d in named], [d.topic for d in named], whole)


def worth_reviewing(parts: Parts, texts: Sequence[str], topics: Sequence[str | None], count: int) -> list[Doubtful]:
    """At most `count` mentions that no example has labelled, the most useful first."""
    mentions = [*most_doubtful(parts, texts, topics, count), *_unlisted(parts, texts)]
    return heapq.nlargest(count, mentions, key=lambda mention: mention.worth)


def _unlisted(parts: Parts, texts: Sequence[str]) -> Iterator[Doubtful]:
    if not (texts and parts.folder.has("proposals")):
        return
    terms = unlisted_terms(parts, texts).to_dict("records")
    names = names_of(parts, [int(sense) for term in terms for sense in term["senses"]])
    for term in terms:
        place = term["row"], term["start"], term["end"], *quote(texts[term["row"]], term["start"], term["end"])
        candidates = [Candidate(*names[sense], None) for sense in term["senses"]]
        yield Doubtful(*place, None, None, None, candidates, term["worth"])


def most_doubtful(parts: Parts, texts: Sequence[str], topics: Sequence[str | None], count: int) -> list[Doubtful]:
    """The same, of the network's own terms."""
    pool, totals = pool_of(parts, texts, topics, max(count, WITNESSES))
    if not len(pool):
        return []
    uses = to_matrix(pool["use"], parts.folder.dimensions)
    chosen = most_settling(pool["term"].to_numpy(), uses, pool["doubt"].to_numpy(), totals, count)
    rows = pool.drop_columns("use").take(list(chosen)).to_pylist()
    names = names_of(parts, [sense for row in rows for sense in row["senses"]])
    found = []
    for row, worth in zip(rows, chosen.values(), strict=True):
        ranked = sorted(zip(row["senses"], row["chances"], strict=True), key=lambda pair: -pair[1])
        candidates = [Candidate(*names[sense], (1 - row["none"]) * chance) for sense, chance in ranked]
        place = row["row"], row["start"], row["end"], *quote(texts[row["row"]], row["start"], row["end"])
        concept_id = None if row["refused"] else candidates[0].concept_id
        found.append(Doubtful(*place, concept_id, row["probability"], row["none"], candidates, worth))
    return found


def pool_of(parts: Parts, texts: Sequence[str], topics: Sequence[str | None], each: int) -> tuple[pa.Table, np.ndarray]:
    """A sample of `each` mentions of a term at most, drawn by their doubt, and each term's total doubt."""
    pool: list[pa.Table] = []
    totals, generator = np.zeros(0), np.random.default_rng(0)

    def thin(rows: pa.Table) -> pa.Table:
        return rows.take(thinned(rows["term"].to_numpy(), rows["draw"].to_numpy(), totals, each, _POOL))

    for group in in_slices(texts, _AT_ONCE, _DOCUMENT):
        if not len(matches := parts.terms.find(texts[group])):
            continue
        rows = _open_mentions(parts, matches, texts[group], topics[group])
        terms, doubt = rows["term"].to_numpy(), rows["doubt"].to_numpy()
        more = np.bincount(terms, doubt * rows["followers"].to_numpy(), len(totals))
        totals = np.pad(totals, (0, len(more) - len(totals))) + more
        rows = thin(rows.append_column("draw", [generator.exponential(size=len(rows)) / doubt])).sort_by("match")
        if len(rows):
            own = matches.take(rows["match"].to_numpy())
            batches = parts.terms.batches(own, texts[group])
            uses = np.concatenate([NetworkFeatures(parts.network, mentions).use_vectors for _, mentions in batches])
            rows = rows.append_column("row", [own.text + group.start]).append_column("use", [to_lists(uses)])
            pool = [thin(pa.concat_tables([*pool, rows]))]
    return pool[0] if pool else pa.table({}), totals


def _open_mentions(parts: Parts, matches: Matches, texts: Sequence[str], topics: Sequence[str | None]) -> pa.Table:
    """The rows of `link --with-none` whose answers come from their own scores, and not from a label or a long form."""
    answers, chances = [], []
    for _, mentions in parts.terms.batches(matches, texts, topics):
        evidence = score(parts.network, mentions)
        answers.append(best(evidence))
        chances.append(evidence.probabilities)
    decided = settle(matches, Answers.join(answers), parts.pins.of(texts))
    scored = decided.match >= 0
    kept = np.flatnonzero(scored & (matches.start[decided.match] == decided.start))
    match, answer = decided.match[kept], decided.answers.take(kept)
    offsets, pairs = matches.candidates_of(match)
    return pa.table(
        {
            "match": match,
            "start": decided.start[kept],
            "end": decided.end[kept],
            "term": parts.terms.of(matches)[match],
            "followers": np.bincount(decided.match[scored], minlength=len(matches))[match],  # with its abbreviations
            "doubt": 1 - answer.confidence + LEAST_DOUBT,
            "probability": answer.confidence,
            "none": answer.none,
            "refused": answer.refused,
            "senses": pa.LargeListArray.from_arrays(offsets, parts.terms.senses_of(matches.labels[pairs])),
            "chances": pa.LargeListArray.from_arrays(offsets, np.concatenate(chances)[pairs]),
        }
    )
