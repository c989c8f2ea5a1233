"""The mentions of a corpus that are most worth a person's time."""

import heapq
import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from senselib.curate.describing import names_of
from senselib.curate.documents import Document, documents_of
from senselib.curate.quoting import quote
from senselib.curate.unlisted import unlisted_terms
from senselib.link.model import Model
from senselib.match.candidates import Candidates
from senselib.maths.learning import NIL
from senselib.readers import Corpus
from senselib.text.batches import in_slices
from senselib.text.sampling import Sample

# In characters. The encoder is far slower than word vectors.
_READ, _SAMPLED, _SAMPLED_FOR_ENCODER = 1_000_000_000, 20_000_000, 5_000_000
_LEAST_DOUBT = 0.02  # a sure answer is wrong now and then, and a frequent term's is worth one look
SETTLED = 0.2  # the share of a term's doubt that its first label settles, from `python -m tests.fitting reviewing`

_log = logging.getLogger("senselib")


@dataclass(frozen=True)
class Documents:
    ids: list[str]
    texts: list[str]
    topics: list[str | None]
    whole: bool  # no document was left out, not even a copy

    def __str__(self) -> str:
        return f"{'' if self.whole else 'a sample of '}{len(self.ids):,} documents"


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
    worth: float = 0  # roughly how many answers its label should put right


def sample_corpus(model: Model, corpus: Corpus, characters: int = _SAMPLED) -> Documents:
    """Whole documents that an example could name, of about so many `characters`. A copy of a text is left out."""
    sample = Sample[Document](min(characters, _SAMPLED_FOR_ENCODER) if model.scorer().reads else characters)
    pieces, documents, nameless = corpus.pieces(), 0, 0
    random.Random(0).shuffle(pieces)
    for document in documents_of(pieces):
        documents += 1
        if not document.id or document.id != document.id.strip():
            nameless += 1
        else:
            sample.add(document.text, document)
        if sample.seen > _READ:
            break
    kept = [document for _, document in sample.documents()]
    names = Counter(document.id for document in kept)
    named = [document for document in kept if names[document.id] == 1]
    if passed := nameless + len(kept) - len(named):
        _log.warning(
            f"Documents passed over, because their {corpus.id_column!r} is missing, padded or shared: {passed:,}. "
            "Name a unique column with --id-column."
        )
    whole = len(named) == documents and sample.seen <= _READ
    return Documents([str(d.id) for d in named], [d.text for d in named], [d.topic for d in named], whole)


def worth_reviewing(model: Model, texts: Sequence[str], topics: Sequence[str | None], count: int) -> list[Doubtful]:
    """At most `count` mentions that no example has labelled, the most useful first."""
    mentions = [*drawn_by_doubt(model, texts, linked(model, texts, topics), count), *unlisted_mentions(model, texts)]
    return heapq.nlargest(count, mentions, key=lambda mention: mention.worth)


def random_links(model: Model, texts: Sequence[str], topics: Sequence[str | None], count: int) -> list[Doubtful]:
    """Each link is as likely as any other, even if an example or a rule gave it."""
    found = linked(model, texts, topics)
    drawn = np.random.default_rng(0).permutation(np.flatnonzero(found["answer"] != NIL))[:count]
    return described(model, texts, found, drawn.tolist())


def unlisted_mentions(model: Model, texts: Sequence[str]) -> Iterator[Doubtful]:
    if not (texts and model.tables.has("proposals")):
        return
    terms = unlisted_terms(model, texts).to_dict("records")
    names = names_of(model, [sense for term in terms for sense in term["senses"]])
    for term in terms:
        place = term["row"], term["start"], term["end"], *quote(texts[term["row"]], term["start"], term["end"])
        candidates = [Candidate(**names[sense], probability=None) for sense in term["senses"]]
        yield Doubtful(*place, None, None, None, candidates, term["worth"])


def linked(model: Model, texts: Sequence[str], topics: Sequence[str | None]) -> Candidates:
    """What `Linker.link` gives, for more text than it should be given at once."""
    slices = [(rows, model.link(texts[rows], topics[rows])) for rows in [*in_slices(texts)] or [slice(0, 0)]]
    return Candidates.join([found.assign(text=rows.start + found.text) for rows, found in slices])


def drawn_by_doubt(model: Model, texts: Sequence[str], found: Candidates, count: int) -> list[Doubtful]:
    """Mentions of the network's own terms. A term with more doubt gets more rows.

    Its mentions are drawn in proportion to their doubt. The most doubtful alone are all alike, and teach less than
    random ones.
    """
    rows = pd.DataFrame({name: found[name] for name in ("text", "term", "example", "rule", "long_start")})
    rows = rows.assign(doubt=1 - found["probability"] + _LEAST_DOUBT).query("example < 0 and rule < 0")
    rows["total"] = rows.groupby("term")["doubt"].transform("sum")
    rows = rows.query("long_start < 0")  # an abbreviation follows its long form
    rows = rows.iloc[np.argsort(np.random.default_rng(0).exponential(size=len(rows)) / rows["doubt"].to_numpy())]
    # A term's rows come from different documents where they can.
    rows = rows.iloc[np.argsort(rows.groupby(["term", "text"]).cumcount(), kind="stable")]
    terms = rows.groupby("term")
    worth = SETTLED * rows["total"] * np.sqrt(terms["doubt"].transform("mean")) / (1 + terms.cumcount())
    worth = worth.nlargest(count)
    return [
        replace(one, worth=each) for one, each in zip(described(model, texts, found, worth.index), worth, strict=True)
    ]


def described(model: Model, texts: Sequence[str], found: Candidates, spans: Sequence[int]) -> list[Doubtful]:
    found = found.take(np.asarray(spans, int))
    names, doubtful = names_of(model, [*found["sense"], *found["answer"][found["answer"] != NIL]]), []
    for at, (row, start, end) in enumerate(found.triples()):
        own, nil = slice(*found.offsets[at : at + 2]), float(found["nil"][at])
        ranked = sorted(zip(found["sense"][own], found["chance"][own].tolist(), strict=True), key=lambda pair: -pair[1])
        candidates = [Candidate(**names[sense], probability=(1 - nil) * chance) for sense, chance in ranked]
        if found["example"][at] >= 0 and found["answer"][at] != NIL:  # it need not be among those that were scored
            candidates, nil = [Candidate(**names[found["answer"][at]], probability=1.0)], 0.0
        answer = None if found["answer"][at] == NIL else candidates[0].concept_id, float(found["probability"][at])
        doubtful.append(Doubtful(row, start, end, *quote(texts[row], start, end), *answer, nil, candidates))
    return doubtful
