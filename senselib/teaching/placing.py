"""Labelled examples, checked against their documents: the spellings that they add, and each one's place."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.lexicon import Lexicon
from senselib.link.linker import Linker
from senselib.match.candidates import Candidates, place
from senselib.match.finder import Finder
from senselib.match.index import index_spellings
from senselib.maths.learning import NIL
from senselib.readers.examples import EXAMPLES, check_named_documents
from senselib.store.schema import TABLES, VECTOR
from senselib.teaching.corrections import Corrections
from senselib.text.sampling import digest

_LONGEST_SPELLING = 200  # characters; a longer mention is obeyed, but is no term
# An example that is carried on may have lost its document. Its mention then stands for that, at the offset `shift`.
LABELLED_TEXTS = pa.schema(
    dict.fromkeys(("id", "text", "topic"), pa.string())
    | {"digest": pa.int64(), "shift": pa.int32(), "remembered": VECTOR}
)

Row = dict


def labelled_texts(corrections: Corrections, fetch: Callable[[set[str], set[int]], Iterable[Row]]) -> pa.Table:
    """The documents that the examples name, or hold. `fetch` gives those of the corpus with such ids or digests."""
    examples, carried = corrections.examples, corrections.carried
    given = examples.table if examples else EXAMPLES.empty_table()
    named = set(examples.named["id"].to_pylist() if examples else ())
    known = set(carried["digest"].to_pylist() if carried else ())
    found = list(fetch(named, known)) if named or known else []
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
    return texts.sort_by([(name, "ascending") for name in ("id", "text", "digest", "shift")])


def place_examples(linker: Linker, corrections: Corrections, texts: pa.Table, complete: bool) -> dict[str, pa.Table]:
    """The tables `spellings`, and `examples` with a row for each mention whose answer is known."""
    examples, source, carried = corrections.examples, corrections.source, corrections.carried
    documents = texts.select(["id", "text", "digest", "shift"]).to_pylist()
    keys = list(dict.fromkeys((row["digest"], row["shift"], row["text"]) for row in documents))
    distinct, numbers = [text for _, _, text in keys], {key: number for number, key in enumerate(keys)}
    whole = {key[0]: number for key, number in numbers.items() if key[1] is None}
    by_id = {row["id"]: whole[row["digest"]] for row in documents if row["shift"] is None}
    listed: dict[tuple, Row] = {}  # by text, start, end and concept
    implied: dict[tuple, Row] = {}
    textless, whole_texts = [], set()
    for example in examples.table.to_pylist() if examples else ():
        text = whole[digest(example["text"])] if example["text"] else by_id[example["id"]]
        listed[text, example["start"], example["end"], example["concept_id"]] = example | {
            "document": example["id"],
            "source": source,
        }
        if complete and not example["reviewed"]:
            whole_texts.add(text)
    given = {key[:3] for key in listed}
    for row in carried.drop_columns("context").to_pylist() if carried else ():
        text = whole.get(row["digest"], numbers.get((row["digest"], row["start"], row["token"]), -1))
        if text < 0:
            textless.append(row)
        elif text not in whole_texts:
            span = text, row["start"] - (keys[text][1] or 0), row["end"] - (keys[text][1] or 0)
            if span not in given:
                row["verdict"] = None if row["listed"] else ""
                (listed if row["place"] else implied)[*span, row["concept_id"]] = row

    lexicon = linker.lexicon
    for (text, start, end, _), row in listed.items():
        # A model is shared, and the folders of its maker are not.
        row |= {"token": distinct[text][start:end], "place": row["place"].rpartition("/")[2]}
    _choose_senses(lexicon, lexicon.find(distinct), listed)
    spellings = pa.Table.from_pylist(_new_spellings(distinct, listed, lexicon.space.language), TABLES["spellings"])
    if whole_texts:
        matches = linker.with_tables(spellings=spellings).lexicon.find(distinct)
        left_out = _left_out(matches.take(np.isin(matches.text, list(whole_texts))), listed)
        implied |= {(*span, None): {"sense": NIL, "listed": False, "source": source} for span in left_out}
    rows = textless
    for (text, start, end, _), row in (implied | listed).items():
        known, shift, token = keys[text][0], keys[text][1] or 0, distinct[text][start:end]
        rows.append(row | {"digest": known, "start": shift + start, "end": shift + end, "token": token})
    table = pa.Table.from_pylist(rows, TABLES["examples"])
    return {"spellings": spellings, "examples": table.sort_by([(name, "ascending") for name in table.column_names[:4]])}


def _choose_senses(lexicon: Lexicon, matches: Candidates, listed: dict[tuple, Row]) -> None:
    """Give each example the sense of its concept that is `spelt` there or, failing that, the preferred label's."""
    concept_ids, match_at = lexicon.concept_ids.to_pylist(), {span: at for at, span in enumerate(matches.triples())}
    preferred = {concept_ids[sense]: sense for sense in np.argsort(lexicon.preferred, kind="stable").tolist()}
    for span, example in listed.items():
        at = match_at.get(span[:3])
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
    whole = set(finder.find(texts).triples())
    return [
        {"written": w, "sense": s} for w, s in sorted({pair for span, pair in unspelt.items() if span[:3] in whole})
    ]


def _left_out(matches: Candidates, listed: dict[tuple, Row]) -> list[tuple]:
    """The matches that complete examples do not list, but for those inside a labelled mention."""
    meant = np.array([span[:3] for span, example in listed.items() if example["sense"] != NIL], np.int64).reshape(-1, 3)
    reach = Candidates.at(*meant.T).in_order().reach(place(matches.text, matches.start) + 1)
    return matches.take(reach < place(matches.text, matches.end)).triples()
