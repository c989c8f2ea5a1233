"""A seeded sample of the uses of the network's terms or of the corpus's words, each with its context.

It is bounded however frequent a term is. Network senses, induced senses and NIL are all learnt from such a table.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from senselib.encoder import WINDOW
from senselib.encoder.passages import passage_of
from senselib.link.linker import Linker
from senselib.match.candidates import Candidates
from senselib.maths.contexts import WIDE, use_vectors
from senselib.maths.learning import sampling_chances
from senselib.maths.nil import field_of
from senselib.maths.vectors import offsets_of, spans
from senselib.pipeline.learning.sample import in_groups, read_texts
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches, write_rows
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import read_here, write_here
from senselib.store.schema import NETWORK
from senselib.store.work import Stage
from senselib.text.sampling import draws
from senselib.vectors.space import Doc

_ALL_USES = 1_000_000  # each is some 700 bytes to shuffle
_USES_AT_ONCE = 20_000
_WORDED, _ALL_WORDED = 60, 200_000  # uses that keep their words, of a term and of all
_SCALE = 2**14  # vectors travel as int16, whose sums are the same in any order
CUES = (
    "recased",
    "inflected",
    "name_in_lower_case",
    "common_word_capitalised",
    "verb_cue",
    "preferred",
    "narrow",
    "related",
)

USES = pa.schema(
    {
        "term": pa.int32(),  # of the network, or a word of the vocabulary
        "draw": pa.float64(),  # in [0, 1), fixed by the text, the place and the seed
        "weight": pa.float64(),  # how many uses of the corpus it stands for
        "document": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "static": pa.binary(),
        "encoded": pa.binary(),  # empty unless the encoder read it
        # Of the network's terms:
        "domain": pa.string(),  # the document's value of the topic column
        "short": pa.float32(),
        "senses": pa.binary(),  # int32, the candidates
        "cues": pa.binary(),  # float32, their log odds from spelling and grammar
        "words": pa.binary(),  # int32, the rows of those around it; kept for a few of each term's uses
        # Of words:
        "topic": pa.int32(),
        "sentence": pa.string(),  # if the text is to be stored
        "sentence_start": pa.int32(),
    }
)
_MATCHED = pa.schema({"term": pa.int32(), "count": pa.int64(), "candidates": pa.int32(), "phrase": pa.bool_()})
# Sorted by `found`, which is a term, or the row of a word's vector. Each has its chance of being kept, of being
# encoded, and of keeping its words.
_CHANCES = pa.schema(
    {"found": pa.int32(), "term": pa.int32()} | dict.fromkeys(("chance", "encoded", "worded"), pa.float64())
)


def gather_term_uses(
    spark: SparkSession, out: Location, sample: Stage, staged: StagedLinker, most: int, encoded: int, seed: int
) -> Summary:
    """About `most` uses of a term at most. Of those that have several candidates, `encoded` in all are encoded."""

    def count(batches: Batches) -> Iterator[dict]:
        lexicon = staged.open().lexicon
        for texts in in_groups(batches):
            found = lexicon.find(texts["text"])
            terms, counts = np.unique(found["term"][found.longest()], return_counts=True)
            candidates = np.bincount(lexicon.terms)[terms]
            yield {"term": terms, "count": counts, "candidates": candidates, "phrase": lexicon.is_phrase[terms]}

    matched = map_batches(read_texts(spark, sample), count, _MATCHED).groupBy("term")
    totals = matched.agg(F.sum("count").alias("count"), *(F.max(name).alias(name) for name in _MATCHED.names[2:]))
    terms, counts, candidates, is_phrase = map(np.asarray, compat.to_arrow(totals).sort_by("term").columns)
    chances = sampling_chances(counts, candidates, most, _ALL_USES)
    encoding = np.minimum(chances, sampling_chances(counts * (candidates > 1), candidates, most, encoded))
    wanted = {"found": terms, "term": terms, "chance": chances, "encoded": encoding * (candidates > 1)}
    wanted["worded"] = sampling_chances(counts, np.ones(len(counts)), _WORDED, _ALL_WORDED)
    uses = draw_uses(spark, out, sample, staged, wanted, seed)["static"]
    field = field_of(counts, is_phrase.astype(bool))
    return {"terms": len(terms), "matches": int(counts.sum()), "uses": uses, "field": field}


def draw_uses(
    spark: SparkSession,
    out: Location,
    sample: Stage,
    staged: StagedLinker,
    chances: dict[str, np.ndarray],
    seed: int,
    store_text: bool = False,
) -> Counter:
    """Writes `uses`: of terms if `staged` has a network, and else of words. Returns how many have each vector."""
    write_here(out / "chances", _CHANCES, [chances])

    def gather(batches: Batches, counts: Counter) -> Iterator[dict]:
        linker = staged.open()
        known, terms, kept, encoding, worded = (np.append(c, 0) for c in read_here(out / "chances", _CHANCES).columns)
        for texts in in_groups(batches):
            for doc, found, keys in _occurrences(linker, texts):
                at = np.searchsorted(known[:-1], keys)
                drawn = draws(np.array(texts["digest"])[found.text], found.start, seed)
                found = found.assign(term=terms[at], draw=drawn, chance=kept[at], encode=drawn < encoding[at])
                found = doc.own(found.assign(worded=drawn < worded[at]).take((known[at] == keys) & (drawn < kept[at])))
                counts.update(static=len(found), encoded=int(found["encode"].sum()))
                found = found.assign(weight=1 / (found["chance"] * sample["share"]))
                yield from _use_rows(linker, doc, found, texts, store_text)

    return write_rows(read_texts(spark, sample), gather, out / "uses", USES)


def _occurrences(linker: Linker, texts: dict[str, list]) -> Iterator[tuple[Doc, Candidates, np.ndarray]]:
    matches = linker.lexicon.find(texts["text"]) if NETWORK in linker.sources else None
    longest = None if matches is None else matches.take(matches.longest())
    for doc in linker.space.docs(texts["text"], texts["topic"], matches):
        found = doc.words() if longest is None else longest
        yield doc, found, found["word" if longest is None else "term"]


def _use_rows(linker: Linker, doc: Doc, uses: Candidates, texts: dict[str, list], store_text: bool) -> Iterator[dict]:
    """Rows of USES for a Doc's own spans, which have a `draw` and a `weight`, and `encode` and `worded`."""
    scorer = linker.scorer(None)
    for first in range(0, len(uses), _USES_AT_ONCE):
        found = uses.take(slice(first, first + _USES_AT_ONCE))
        rows = dict.fromkeys(USES.names) | {name: found[name] for name in USES.names if name in found.spans}
        rows["document"], domains = (pa.array(texts[name], pa.string()).take(found.text) for name in ("id", "topic"))
        if NETWORK in linker.sources:
            scores = scorer.score(doc, found)
            contexts, rows["domain"], rows["short"] = scores.features.contexts, domains, scores.features.short_word
            rows["senses"] = packed_runs(found["sense"].astype(np.int32), found.offsets)
            rows["cues"] = packed_runs(scores.totals.astype(np.float32), found.offsets)
            rows["words"] = _words_around(doc, found)
        else:
            contexts = linker.space.contexts(doc, found)
            rows["topic"] = linker.topics.topics[linker.topics.of_stretches(doc, found).argmax(axis=1)]
        encoded = np.zeros((len(found), 0))
        if found["encode"].any():
            encoded = use_vectors(scorer.evidence.encoding.contexts(doc.texts, found, found["encode"]))
        rows["static"] = quantised(use_vectors(contexts), np.ones(len(found), bool))
        yield rows | {"encoded": quantised(encoded, found["encode"])} | (_sentences(doc, found) if store_text else {})


def _words_around(doc: Doc, found: Candidates) -> pa.Array:
    """The known words in each `worded` span's wide context, but for its own."""
    first, last, text_first, text_last = found["tokens"].T
    low = np.maximum(text_first, first - WIDE)
    sizes = (np.minimum(text_last, last + WIDE) - low) * found["worded"]
    at, owners = spans(low, sizes), np.repeat(np.arange(len(found)), sizes)
    rows, own = doc.rows[at], np.append(doc.rows, -1)[first]
    kept = (rows >= 0) & (rows != own[owners]) & ((at < first[owners]) | (at >= last[owners]))
    return packed_runs(rows[kept].astype(np.int32), offsets_of(kept)[offsets_of(sizes)])


def _sentences(doc: Doc, found: Candidates) -> dict[str, list]:
    places = found.triples()
    bounds = [(row, *passage_of(doc.texts[row], start, end, WINDOW)) for row, start, end in places]
    # Arrow cannot hold half a character. Its stand-in has the same length.
    sentences = [doc.texts[row][first:last].encode(errors="replace").decode() for row, first, last in bounds]
    return {"sentence": sentences, "sentence_start": [first for _, first, _ in bounds]}


def packed_runs(values: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """values[offsets[i]:offsets[i + 1]] as the bytes of row i."""
    buffers = [None, pa.py_buffer((offsets * values.itemsize).astype(np.int32)), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def quantised(vectors: np.ndarray, present: np.ndarray) -> pa.Array:
    whole = np.rint(vectors[present] * _SCALE).astype(np.int16)
    return packed_runs(whole.ravel(), offsets_of(present) * vectors.shape[1])


def unpacked_runs(rows: np.ndarray, kind: type) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `packed_runs`."""
    sizes = np.fromiter(map(len, rows), np.int64, len(rows)) // np.dtype(kind).itemsize
    return np.frombuffer(b"".join(rows), kind), offsets_of(sizes)


def whole_numbers(rows: np.ndarray, width: int) -> np.ndarray:
    """Quantised vectors (n, width) as they are stored, with zeros for those that are absent."""
    values, offsets = unpacked_runs(rows, np.int16)
    vectors = np.zeros((len(rows), width), np.int16)
    vectors[np.diff(offsets) > 0] = values.reshape(-1, width)
    return vectors


def as_floats(whole: np.ndarray) -> np.ndarray:
    return whole.astype(np.float32) / _SCALE
