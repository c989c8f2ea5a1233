"""Labelled examples, checked against their documents: the spellings that they add, and each one's place."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from senselib.maths.learning import NONE, UNLABELLED
from senselib.model.parts import Parts
from senselib.model.pins import digest
from senselib.model.schema import TABLES
from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.learning.sample import TEXTS, as_texts, read_texts
from senselib.pipeline.learning.uses import USES, draws_of, in_groups, use_rows
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches, write_rows
from senselib.plan.refusals import check_named_documents
from senselib.readers.examples import Examples
from senselib.storage import Location
from senselib.stored.tables import part, read_here, write_file, write_here
from senselib.stored.work import Stage, Summary
from senselib.text.finding import Finder, Matches, index_spellings

_TEXT_FILES = 8  # so that several tasks share the texts
_LONGEST_SPELLING = 200  # characters; a longer mention is obeyed, but is no term

Row = dict


def fetch_texts(spark: SparkSession, out: Location, examples: Examples, corpus: Documents | None) -> Summary:
    """The documents that the examples name, or hold. It comes first, so that a wrong line is reported at once."""
    named = set(examples.table["id"].drop_null().to_pylist())

    def select(batches: Batches) -> Iterator[dict]:
        for rows in map(as_texts, batches):
            wanted = [at for at, name in enumerate(rows["id"]) if name in named]
            yield {name: [rows[name][at] for at in wanted] for name in ("id", "text")} | {
                "topic": rows["topic"].take(pa.array(wanted, pa.int64()))
            }

    found = TEXTS.empty_table()
    if named and corpus:
        found = compat.to_arrow(map_batches(corpus.frame(spark), select, TEXTS)).cast(TEXTS)
    check_named_documents(examples, zip(found["id"].to_pylist(), found["text"].to_pylist(), strict=True))
    own = pc.unique(examples.table["text"].drop_null())
    texts = pa.concat_tables([found, pa.table([pa.nulls(len(own)), own, pa.nulls(len(own))], schema=TEXTS)])
    texts = texts.sort_by([("id", "ascending"), ("text", "ascending")])
    for number, rows in enumerate(np.array_split(np.arange(len(texts)), np.clip(len(texts), 1, _TEXT_FILES))):
        write_file(part(out / "texts", number), TEXTS, [texts.take(rows)])
    return {"texts": len(texts), "warnings": examples.warnings}


def place_examples(out: Location, examples: Examples, texts: Stage, draft: Draft, complete: bool) -> Summary:
    """Writes `spellings`, and `examples` with a row for each mention whose answer is known."""
    documents = read_here(texts / "texts", TEXTS).to_pydict()
    by_id = dict(zip(documents["id"], documents["text"], strict=True))
    numbers = {text: number for number, text in enumerate(dict.fromkeys(documents["text"]))}
    listed, whole_texts = {}, set()
    for example in examples.table.to_pylist():
        text = example["text"] or by_id[example["id"]]
        token = text[example["start"] : example["end"]]
        place = example["place"].rpartition("/")[2]  # a model is shared, and the folders of its maker are not
        span = numbers[text], example["start"], example["end"]
        listed[span] = example | {"token": token, "place": place}
        if not example["reviewed"]:
            whole_texts.add(numbers[text])
    distinct, parts = list(numbers), draft.open()

    _choose_senses(parts, parts.terms.find(distinct), listed)
    spellings = _new_spellings(parts, distinct, listed)
    write_here(out / "spellings", TABLES["spellings"], [pa.Table.from_pylist(spellings, TABLES["spellings"])])
    implied = {}
    if complete:
        matches = draft.plus(Stage(out, {}), "spellings").open().terms.find(distinct)
        implied = _left_out(matches.take(np.flatnonzero(np.isin(matches.text, list(whole_texts)))), listed)
    digests = list(map(digest, distinct))
    rows = [
        row | {"digest": digests[text], "start": start, "end": end, "document": row.get("id")}
        for (text, start, end), row in (implied | listed).items()
    ]
    table = pa.Table.from_pylist(rows, TABLES["examples"])
    write_here(
        out / "examples", TABLES["examples"], [table.sort_by([(name, "ascending") for name in table.column_names[:3]])]
    )
    return {"examples": len(listed), "implied_none": len(implied), "spellings": len(spellings)}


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


def _left_out(matches: Matches, listed: dict[tuple, Row]) -> dict[tuple, Row]:
    """The matches that complete examples do not list, but for those that a labelled mention would outlast anyway."""
    meant = np.array([span for span, example in listed.items() if example["sense"] != NONE], np.int64).reshape(-1, 3)
    order = np.lexsort((meant[:, 1], meant[:, 0]))
    starts, ends = ((meant[order, 0] << 32) + meant[order, side] for side in (1, 2))
    # The furthest end of the labelled mentions that start no later than each match.
    reach = np.append(-1, np.maximum.accumulate(ends))[
        np.searchsorted(starts, (matches.text << 32) + matches.start, "right")
    ]
    inside = reach >= (matches.text << 32) + matches.end
    none = {"sense": NONE, "listed": False}
    return {span: none for span, nested in zip(_spans(matches), inside, strict=True) if not nested}


def labelled_matches(parts: Parts, texts: list[str]) -> tuple[Matches, np.ndarray, np.ndarray]:
    """All matches; each one's concept, NONE or UNLABELLED; and for the labelled, their rows in `examples`."""
    matches, pinned = parts.terms.find(texts), parts.pins.of(texts)
    pin = pinned.at(matches.text, matches.start, matches.end)
    labels = np.where(pinned.sense == NONE, NONE, parts.network.concepts[pinned.sense])
    concepts = np.append(labels, UNLABELLED)[pin]
    usable = (concepts == NONE) | parts.terms.may_mean(matches, concepts)
    return matches, np.where(usable, concepts, UNLABELLED), np.append(pinned.row, -1)[pin]


def gather_examples(spark: SparkSession, out: Location, texts: Stage, draft: Draft, seed: int) -> Summary:
    """The labelled mentions as uses."""

    def gather(batches: Batches, counts: Counter) -> Iterator[dict]:
        parts = draft.open()
        for group in in_groups(batches):
            matches, concepts, _ = labelled_matches(parts, group["text"])
            labelled = np.flatnonzero(concepts != UNLABELLED)
            matches, concepts = matches.take(labelled), concepts[labelled]
            counts["uses"] += len(matches)
            facts = {"draw": draws_of(group, matches, seed), "weight": np.zeros(len(matches)), "label": concepts}
            to_encode = (np.diff(matches.offsets) > 1) & (concepts != NONE) & (draft.encoder is not None)
            yield from use_rows(parts, group, matches, facts, to_encode)

    return {"uses": write_rows(read_texts(spark, texts), gather, out / "uses", USES)["uses"]}
