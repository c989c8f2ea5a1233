"""Labelled examples, checked against their documents: the spellings that they add, and each one's place."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from senselib.link.lexicon import Lexicon
from senselib.link.linker import Linker
from senselib.match.candidates import Candidates, place
from senselib.match.finder import Finder
from senselib.match.index import index_spellings
from senselib.maths.learning import NIL, UNLABELLED
from senselib.pipeline.corpus.documents import Documents
from senselib.pipeline.learning.sample import TEXTS, as_texts, in_groups
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import USES, use_rows
from senselib.pipeline.runtime import compat
from senselib.pipeline.runtime.tables import Batches, map_batches, read, write_rows
from senselib.plan.refusals import check_named_documents
from senselib.readers.examples import EXAMPLES, Examples
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import part, read_here, write_file, write_here
from senselib.store.schema import TABLES, VECTOR
from senselib.store.work import Stage
from senselib.text.sampling import digest, draws

_TEXT_FILES = 8  # so that several tasks share the texts
_LONGEST_SPELLING = 200  # characters; a longer mention is obeyed, but is no term

Row = dict


# An example that is carried on may have lost its document. Its mention then stands for that, at the offset `shift`.
LABELLED_TEXTS = pa.schema([*TEXTS, ("shift", pa.int32()), ("remembered", VECTOR)])


def fetch_texts(
    spark: SparkSession, out: Location, examples: Examples | None, carried: pa.Table | None, corpus: Documents | None
) -> Summary:
    """The documents that the examples name, or hold. It comes first, so that a wrong line is reported at once."""
    given = examples.table if examples else EXAMPLES.empty_table()
    named, known = set(given["id"].drop_null().to_pylist()), set(carried["digest"].to_pylist() if carried else ())

    def select(batches: Batches) -> Iterator[dict]:
        for rows in map(as_texts, batches):
            is_named = pc.is_in(rows["id"], pa.array(named, pa.string()))
            yield rows.filter(pc.or_(is_named, pc.is_in(rows["digest"], pa.array(known, pa.int64())))).to_pydict()

    found = []
    if (named or known) and corpus:
        found = compat.to_arrow(map_batches(corpus.frame(spark), select, TEXTS)).to_pylist()
    if examples:
        check_named_documents(examples, ((row["id"], row["text"]) for row in found if row["id"] in named))
    own = pc.unique(given["text"].drop_null()).to_pylist()
    rows = found + [{"id": None, "text": text, "digest": digest(text)} for text in own]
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
    staged: StagedLinker,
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

    lexicon = staged.open().lexicon
    for (text, start, end), row in listed.items():
        # A model is shared, and the folders of its maker are not.
        row |= {"token": distinct[text][start:end], "place": row["place"].rpartition("/")[2]}
    _choose_senses(lexicon, lexicon.find(distinct), listed)
    spellings = _new_spellings(distinct, listed, lexicon.space.language)
    write_here(out / "spellings", TABLES["spellings"], [pa.Table.from_pylist(spellings, TABLES["spellings"])])
    if whole_texts:
        matches = staged.plus(Stage(out, {}), "spellings").open().lexicon.find(distinct)
        left_out = _left_out(matches.take(np.isin(matches.text, list(whole_texts))), listed)
        implied |= {span: {"sense": NIL, "listed": False, "source": source} for span in left_out}
    rows = textless
    for (text, start, end), row in (implied | listed).items():
        known, shift, token = keys[text][0], keys[text][1] or 0, distinct[text][start:end]
        rows.append(row | {"digest": known, "start": shift + start, "end": shift + end, "token": token})
    table = pa.Table.from_pylist(rows, TABLES["examples"])
    write_here(
        out / "examples", TABLES["examples"], [table.sort_by([(name, "ascending") for name in table.column_names[:3]])]
    )
    return {"examples": len(listed), "implied_none": len(rows) - len(listed), "spellings": len(spellings)}


def _spans(found: Candidates) -> list[tuple[int, int, int]]:
    return list(zip(found.text.tolist(), found.start.tolist(), found.end.tolist(), strict=True))


def _choose_senses(lexicon: Lexicon, matches: Candidates, listed: dict[tuple, Row]) -> None:
    """Give each example the sense of its concept that is `spelt` there or, failing that, the preferred label's."""
    concept_ids, match_at = lexicon.concept_ids.to_pylist(), {span: at for at, span in enumerate(_spans(matches))}
    preferred = {concept_ids[sense]: sense for sense in np.argsort(lexicon.preferred, kind="stable").tolist()}
    for span, example in listed.items():
        at = match_at.get(span)
        candidates = [] if at is None else matches["sense"][slice(*matches.offsets[at : at + 2])].tolist()
        spelt = [sense for sense in candidates if concept_ids[sense] == example["concept_id"]]
        example["spelt"] = bool(spelt)
        example["sense"] = spelt[0] if spelt else preferred.get(example["concept_id"], NIL)
        # The verdict that a proposed term is no concept says nothing of the terms inside it.
        example["listed"] = not (example["verdict"] is not None and at is None and example["sense"] == NIL)


def _new_spellings(texts: list[str], listed: dict[tuple, Row], language: str) -> list[Row]:
    """Labelled spellings that the network lacks. A piece of a word is none."""
    unspelt = {
        span: (" ".join(example["token"].split()), example["sense"])
        for span, example in listed.items()
        if example["sense"] != NIL and not example["spelt"] and len(example["token"]) <= _LONGEST_SPELLING
    }
    written = sorted({spelling for spelling, _ in unspelt.values()})
    finder = Finder(index_spellings(written, language), language)
    whole = set(_spans(finder.find(texts)))
    return [{"written": w, "sense": s} for w, s in sorted({pair for span, pair in unspelt.items() if span in whole})]


def _left_out(matches: Candidates, listed: dict[tuple, Row]) -> list[tuple]:
    """The matches that complete examples do not list, but for those inside a labelled mention."""
    meant = np.array([span for span, example in listed.items() if example["sense"] != NIL], np.int64).reshape(-1, 3)
    reach = Candidates.at(*meant.T).in_order().reach(place(matches.text, matches.start) + 1)
    return _spans(matches.take(reach < place(matches.text, matches.end)))


def labelled_matches(linker: Linker, texts: dict[str, list]) -> Candidates:
    """All matches. Each has its `answer`: a concept, NIL or UNLABELLED; and if it has one, its row as `example`."""
    found, examples = linker.lexicon.find(texts["text"]), linker.examples.of_digests(np.array(texts["digest"]))
    shifts = np.array([shift or 0 for shift in texts["shift"]], np.int64)[found.text]
    at = examples.index_of(found.text, shifts + found.start, shifts + found.end)
    concepts = linker.lexicon.concepts
    answers = np.append(np.where(examples["answer"] == NIL, NIL, concepts[examples["answer"]]), UNLABELLED)[at]
    is_possible = (answers == NIL) | found.highest(concepts[found["sense"]] == answers[found.owners])
    found = found.assign(
        answer=np.where(is_possible, answers, UNLABELLED), example=np.append(examples["example"], -1)[at]
    )
    if any(texts["remembered"]):
        remembered = np.array([context or [0] * linker.dimensions for context in texts["remembered"]], np.float32)
        found = found.assign(remembered=remembered[found.text])
    return found.assign(origin=shifts + found.start)


def gather_examples(
    spark: SparkSession, out: Location, texts: Stage, same_space: bool, staged: StagedLinker, seed: int
) -> Summary:
    """The labelled mentions as uses."""

    def gather(batches: Batches, counts: Counter) -> Iterator[dict]:
        linker = staged.open()
        for group in in_groups(batches):
            matches = labelled_matches(linker, group)
            found = matches.take(matches["answer"] != UNLABELLED)
            counts["uses"] += len(found)
            has_text = np.array([shift is None for shift in group["shift"]])[found.text]
            found = found.assign(
                draw=draws(np.array(group["digest"])[found.text], found["origin"], seed),
                weight=np.zeros(len(found)),
                worded=np.zeros(len(found), bool),
                encode=(found.sizes > 1) & (found["answer"] != NIL) & has_text & (staged.encoder is not None),
            )
            for doc in linker.space.docs(group["text"], group["topic"], matches):
                yield from use_rows(linker, doc, doc.own(found), group)

    return {"uses": write_rows(read_labelled(spark, texts, same_space), gather, out / "uses", USES)["uses"]}
