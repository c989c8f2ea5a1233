"""Labelled examples, checked against their documents: the spellings that they add, and each one's place."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.maths.learning import NONE, UNLABELLED
from senselib.model.parts import Parts
from senselib.model.pins import digest
from senselib.model.schema import TABLES, VECTOR
from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.learning.sample import TEXTS, as_texts
from senselib.pipeline.learning.uses import USES, draws_from, in_groups, use_rows
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches, read, write_rows
from senselib.plan.refusals import check_named_documents
from senselib.readers.examples import EXAMPLES, Examples
from senselib.storage import Location
from senselib.stored.tables import part, read_here, write_file, write_here
from senselib.stored.work import Stage, Summary
from senselib.text.finding import Finder, Matches, index_spellings

_TEXT_FILES = 8  # so that several tasks share the texts
_LONGEST_SPELLING = 200  # characters; a longer mention is obeyed, but is no term

Row = dict


# An example that is carried on may have lost its document. Its mention then stands for that, at the offset `shift`.
LABELLED_TEXTS = pa.schema([*TEXTS, ("digest", pa.int64()), ("shift", pa.int32()), ("remembered", VECTOR)])


def fetch_texts(
    spark: SparkSession, out: Location, examples: Examples | None, carried: pa.Table | None, corpus: Documents | None
) -> Summary:
    """The documents that the examples name, or hold. It comes first, so that a wrong line is reported at once."""
    given = examples.table if examples else EXAMPLES.empty_table()
    named, known = set(given["id"].drop_null().to_pylist()), set(carried["digest"].to_pylist() if carried else ())

    def select(batches: Batches) -> Iterator[dict]:
        for rows in map(as_texts, batches):
            documents = enumerate(zip(rows["id"], rows["text"], strict=True))
            wanted = [at for at, (name, text) in documents if name in named or (known and digest(text) in known)]
            yield {name: [rows[name][at] for at in wanted] for name in ("id", "text")} | {
                "topic": rows["topic"].take(pa.array(wanted, pa.int64()))
            }

    found = []
    if (named or known) and corpus:
        found = compat.to_arrow(map_batches(corpus.frame(spark), select, TEXTS)).to_pylist()
    if examples:
        check_named_documents(examples, ((row["id"], row["text"]) for row in found if row["id"] in named))
    found += [{"id": None, "text": text} for text in pc.unique(given["text"].drop_null()).to_pylist()]
    rows = [row | {"digest": digest(row["text"])} for row in found]
    lost = known - {row["digest"] for row in rows}
    rows += [
        {"id": row["document"], "text": row["token"], "digest": row["digest"]}
        | {"shift": row["start"], "remembered": row["context"]}
        for row in (carried.to_pylist() if carried and lost else ())
        if row["digest"] in lost and row["token"]
    ]
    texts = pa.Table.from_pylist(rows, LABELLED_TEXTS)
    texts = texts.sort_by([(name, "ascending") for name in ("id", "text", "digest", "shift")])
    for number, some in enumerate(np.array_split(np.arange(len(texts)), np.clip(len(texts), 1, _TEXT_FILES))):
        write_file(part(out / "texts", number), LABELLED_TEXTS, [texts.take(some)])
    return {"texts": len(texts), "warnings": examples.warnings if examples else []}


def read_labelled(spark: SparkSession, texts: Stage, same_space: bool) -> DataFrame:
    """The texts that can teach. A stored context is of use only in the space that it was made in."""
    is_remembered = F.col("remembered").isNotNull() & F.lit(same_space)
    return read(spark, texts / "texts", LABELLED_TEXTS).where(F.col("shift").isNull() | is_remembered)


def place_examples(
    out: Location,
    examples: Examples | None,
    source: str | None,
    carried: pa.Table | None,
    texts: Stage,
    draft: Draft,
    complete: bool,
) -> Summary:
    """Writes `spellings`, and `examples` with a row for each mention whose answer is known."""
    documents = read_here(texts / "texts", LABELLED_TEXTS, ["id", "text", "digest", "shift"]).to_pylist()
    keys = list(dict.fromkeys((row["digest"], row["shift"], row["text"]) for row in documents))
    distinct, numbers = [text for _, _, text in keys], {key: number for number, key in enumerate(keys)}
    whole = {key[0]: number for key, number in numbers.items() if key[1] is None}
    by_id = {row["id"]: whole[row["digest"]] for row in documents if row["shift"] is None}
    listed: dict[tuple, Row] = {}
    implied: dict[tuple, Row] = {}
    textless, whole_texts = [], set()
    for example in examples.table.to_pylist() if examples else ():
        text = whole[digest(example["text"])] if example["text"] else by_id[example["id"]]
        listed[text, example["start"], example["end"]] = example | {"document": example["id"], "source": source}
        if complete and not example["reviewed"]:
            whole_texts.add(text)
    for row in carried.drop_columns("context").to_pylist() if carried else ():
        text = whole.get(row["digest"], numbers.get((row["digest"], row["start"], row["token"]), -1))
        if text < 0:
            textless.append(row)
        elif text not in whole_texts:
            span = text, row["start"] - (keys[text][1] or 0), row["end"] - (keys[text][1] or 0)
            (listed if row["place"] else implied).setdefault(span, row | {"verdict": None if row["listed"] else ""})

    parts = draft.open()
    for (text, start, end), row in listed.items():
        # A model is shared, and the folders of its maker are not.
        row |= {"token": distinct[text][start:end], "place": row["place"].rpartition("/")[2]}
    _choose_senses(parts, parts.terms.find(distinct), listed)
    spellings = _new_spellings(parts, distinct, listed)
    write_here(out / "spellings", TABLES["spellings"], [pa.Table.from_pylist(spellings, TABLES["spellings"])])
    if whole_texts:
        matches = draft.plus(Stage(out, {}), "spellings").open().terms.find(distinct)
        left_out = _left_out(matches.take(np.flatnonzero(np.isin(matches.text, list(whole_texts)))), listed)
        implied |= {span: {"sense": NONE, "listed": False, "source": source} for span in left_out}
    rows = textless
    for (text, start, end), row in (implied | listed).items():
        known, shift, token = keys[text][0], keys[text][1] or 0, distinct[text][start:end]
        rows.append(row | {"digest": known, "start": shift + start, "end": shift + end, "token": token})
    table = pa.Table.from_pylist(rows, TABLES["examples"])
    write_here(
        out / "examples", TABLES["examples"], [table.sort_by([(name, "ascending") for name in table.column_names[:3]])]
    )
    return {"examples": len(listed), "implied_none": len(rows) - len(listed), "spellings": len(spellings)}


def _spans(matches: Matches) -> list[tuple[int, int, int]]:
    return list(zip(matches.text.tolist(), matches.start.tolist(), matches.end.tolist(), strict=True))


def _choose_senses(parts: Parts, matches: Matches, listed: dict[tuple, Row]) -> None:
    """Give each example the sense of its concept that is `spelt` there or, failing that, the preferred label's."""
    network, match_at = parts.network, {span: at for at, span in enumerate(_spans(matches))}
    concept_ids = network.concept_ids.to_pylist()
    preferred = {concept_ids[sense]: sense for sense in np.argsort(network.preferred, kind="stable").tolist()}
    for span, example in listed.items():
        at = match_at.get(span)
        candidates = [] if at is None else matches.labels[matches.offsets[at] : matches.offsets[at + 1]].tolist()
        spelt = [sense for sense in candidates if concept_ids[sense] == example["concept_id"]]
        example["spelt"] = bool(spelt)
        example["sense"] = spelt[0] if spelt else preferred.get(example["concept_id"], NONE)
        # The verdict that a proposed term is no concept says nothing of the terms inside it.
        example["listed"] = not (example["verdict"] is not None and at is None and example["sense"] == NONE)


def _new_spellings(parts: Parts, texts: list[str], listed: dict[tuple, Row]) -> list[Row]:
    """Labelled spellings that the network lacks. A piece of a word is none."""
    unspelt = {
        span: (" ".join(example["token"].split()), example["sense"])
        for span, example in listed.items()
        if example["sense"] != NONE and not example["spelt"] and len(example["token"]) <= _LONGEST_SPELLING
    }
    written, language = sorted({spelling for spelling, _ in unspelt.values()}), parts.space.language
    finder = Finder(index_spellings(written, language), language)
    whole = set(_spans(finder.find(texts)))
    return [{"written": w, "sense": s} for w, s in sorted({pair for span, pair in unspelt.items() if span in whole})]


def _left_out(matches: Matches, listed: dict[tuple, Row]) -> list[tuple]:
    """The matches that complete examples do not list, but for those that a labelled mention would outlast anyway."""
    meant = np.array([span for span, example in listed.items() if example["sense"] != NONE], np.int64).reshape(-1, 3)
    order = np.lexsort((meant[:, 1], meant[:, 0]))
    starts, ends = ((meant[order, 0] << 32) + meant[order, side] for side in (1, 2))
    # The furthest end of the labelled mentions that start no later than each match.
    reach = np.append(-1, np.maximum.accumulate(ends))[
        np.searchsorted(starts, (matches.text << 32) + matches.start, "right")
    ]
    inside = reach >= (matches.text << 32) + matches.end
    return [span for span, nested in zip(_spans(matches), inside, strict=True) if not nested]


def labelled_matches(parts: Parts, texts: dict[str, list]) -> tuple[Matches, np.ndarray, np.ndarray]:
    """All matches; each one's concept, NONE or UNLABELLED; and for the labelled, their rows in `examples`."""
    matches, pinned = parts.terms.find(texts["text"]), parts.pins.of_digests(np.array(texts["digest"], np.int64))
    shifts = _shifts(texts)[matches.text]
    pin = pinned.at(matches.text, shifts + matches.start, shifts + matches.end)
    labels = np.where(pinned.sense == NONE, NONE, parts.network.concepts[pinned.sense])
    concepts = np.append(labels, UNLABELLED)[pin]
    usable = (concepts == NONE) | parts.terms.may_mean(matches, concepts)
    return matches, np.where(usable, concepts, UNLABELLED), np.append(pinned.row, -1)[pin]


def _shifts(texts: dict[str, list]) -> np.ndarray:
    return np.array([shift or 0 for shift in texts["shift"]], np.int64)


def gather_examples(
    spark: SparkSession, out: Location, texts: Stage, same_space: bool, draft: Draft, seed: int
) -> Summary:
    """The labelled mentions as uses."""

    def gather(batches: Batches, counts: Counter) -> Iterator[dict]:
        parts = draft.open()
        for group in in_groups(batches):
            matches, concepts, _ = labelled_matches(parts, group)
            labelled = np.flatnonzero(concepts != UNLABELLED)
            matches, concepts = matches.take(labelled), concepts[labelled]
            counts["uses"] += len(matches)
            digests, starts = np.array(group["digest"])[matches.text], _shifts(group)[matches.text] + matches.start
            facts = {"draw": draws_from(digests, starts, seed), "weight": np.zeros(len(matches)), "label": concepts}
            to_encode = (np.diff(matches.offsets) > 1) & (concepts != NONE) & (draft.encoder is not None)
            to_encode &= np.array([shift is None for shift in group["shift"]])[matches.text]
            yield from use_rows(parts, group, matches, facts, to_encode)

    return {"uses": write_rows(read_labelled(spark, texts, same_space), gather, out / "uses", USES)["uses"]}
