"""Scoring `link` against labelled mentions, beside the finder alone."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.errors import InputError
from senselib.evaluation.scoring import Results, Row, auc, calibration_error, compare, percent, ratio
from senselib.link.examples import Examples as Taught
from senselib.link.linker import Linker
from senselib.link.model import Model
from senselib.link.rows import open_for_model
from senselib.link.weights import FINDER
from senselib.maths.learning import NIL
from senselib.readers import Corpus, ReadOptions
from senselib.readers.examples import Examples, as_ids, check_examples, read_examples, with_concept_ids
from senselib.readers.files.streams import read_lines
from senselib.readers.problems import quote, some
from senselib.storage import Location
from senselib.store.manifest import Scoring
from senselib.store.schema import NETWORK
from senselib.store.tables import Tables
from senselib.text.batches import as_text, in_slices

# Mentions are frames of these columns. `row` is the document, and the concept of a mention of none is "".
_SPAN = ["row", "start", "end"]
_MENTION = [*_SPAN, "concept_id"]
_THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_ERRORS_SHOWN = 5  # of each kind
_FEW_DOCUMENTS = 10


def links(
    model: Model,
    data: Location,
    paths: Sequence[Location],
    options: ReadOptions,
    leave_out: Location | None = None,
    nested: bool = False,
) -> Results:
    """Link the documents of the corpus at `paths` that the mentions in `data` name. `leave_out` lists concept ids."""
    left_out = {line.strip() for _, line in read_lines(leave_out, options.for_input("examples"))} if leave_out else ()
    examples, corpus = read_labelled(model, data, paths, options)
    if not len(examples.table):
        raise InputError(
            f"{data}: labels no mention, so there is nothing to score. It needs offsets, and any verdicts."
        )
    texts, topics, gold = labelled_mentions(examples, corpus)
    finder = Linker(model.tables, model.settings, Scoring(network=FINDER))
    finder.lexicon, finder.examples = model.lexicon, Taught(Tables(model.dimensions))
    finder = finder.with_rules(model.rules.table[:0])
    ours, baseline = _linked(model, texts, topics, nested), _linked(finder, texts, topics, nested)
    baseline = baseline.loc[baseline["concept_id"] != "", _MENTION]
    sides = (gold, "concept_id"), (ours, "best"), (baseline, "concept_id")
    kept = [mentions[~mentions[column].isin(left_out)] for mentions, column in sides]
    if kept[0].empty:
        raise InputError("--leave-out lists the concept of every labelled mention, so nothing is left to score.")
    results = score_links(texts, *kept)
    for row in results["commonest_errors"]:
        row |= {f"{side}_label": model.lexicon.labels_by_id.get(row[side]) for side in ("labelled", "linked")}
    # Whoever labels every mention lists no match that is none, and gives no verdicts.
    if (gold["concept_id"] == "").any() or any(examples.table["reviewed"].to_pylist()):
        results = {name: results[name] for name in ("labelled_spans", "calibration")} | results
    if left_out:
        results["notes"].append(
            f"Left out: {len(gold) - len(kept[0]):,} labelled and {len(ours) - len(kept[1]):,} linked mentions."
        )
    if taught := np.count_nonzero(model.examples.of(texts).index_of(*kept[0][_SPAN].to_numpy().T) >= 0):
        results["notes"].append(f"No fair test: the model obeys its own examples at {taught:,} of these mentions.")
    if unknown := sorted(set(kept[0]["concept_id"]) - {"", *model.lexicon.concept_ids.to_pylist()}):
        results["notes"].append(f"The model lacks the labelled concepts {some(unknown)}, which count as errors.")
    return results


def read_labelled(
    model: Model, data: Location, paths: Sequence[Location], options: ReadOptions
) -> tuple[Examples, Corpus | None]:
    model.choose_source(NETWORK)
    examples, corpus = read_examples(data, options), open_for_model(model.folder, paths, options) if paths else None
    for warning in examples.warnings + (corpus.warnings if corpus else []):
        logging.getLogger("senselib").warning(warning)
    return with_concept_ids(examples, model.lexicon.named_concepts()), corpus


def _linked(linker: Linker, texts: list[str], topics: list[str | None], nested: bool) -> pd.DataFrame:
    """The rows of `link --with-none`, each with its `best` concept even if it is refused, and the `chance` of that."""
    frames = []
    for rows in in_slices(texts):
        found = linker.link(texts[rows], topics[rows], nested)
        best = linker.lexicon.concept_ids.take(pa.array(found["best"], mask=found["best"] == NIL)).fill_null("")
        is_linked, best = found["answer"] != NIL, np.array(best.to_pylist(), object)
        columns = {"row": rows.start + found.text, "start": found.start, "end": found.end, "best": best}
        columns |= {"concept_id": np.where(is_linked, best, ""), "probability": found["probability"]}
        chance = np.where(is_linked, found["probability"], (1 - found["probability"]) * found["best_chance"])
        frames.append(pd.DataFrame(columns | {"chance": chance}).astype(dict.fromkeys(_SPAN, int)))
    return pd.concat(frames, ignore_index=True)


def labelled_mentions(examples: Examples, corpus: Corpus | None) -> tuple[list[str], list[str | None], pd.DataFrame]:
    """The texts that the examples name or hold, their values of the topic column, and the examples as mentions."""
    gold = examples.table.to_pandas().fillna({"concept_id": ""})
    wanted = set(gold["id"].dropna())
    if wanted and corpus is None:
        raise InputError(f"{examples.files[0]} names documents by their ids. Give --corpus.")
    named: dict[Any, tuple[str, str | None]] = {}
    for batch in (batch for piece in corpus.pieces() for batch in piece.read()) if corpus and wanted else ():
        for at, name in enumerate(as_ids(batch["id"])):
            if name in named:
                raise InputError(f"The corpus has two documents with the id {quote(name)}. Give each its own.")
            if name in wanted:
                named[name] = as_text(batch["text"][at].as_py()), batch["topic"][at].as_py()
    check_examples(examples, {name: text for name, (text, _) in named.items()}, None)

    rows: dict[tuple[str | None, str | None], int] = {}
    gold["row"] = [rows.setdefault(key, len(rows)) for key in zip(gold["id"], gold["text"], strict=True)]
    documents = [(text, None) if text else named[name] for name, text in rows]
    return [text for text, _ in documents], [topic for _, topic in documents], gold[_MENTION].drop_duplicates()


def score_links(texts: list[str], gold: pd.DataFrame, ours: pd.DataFrame, baseline: pd.DataFrame) -> Results:
    """`ours` has all the columns of `_linked`."""
    gold, ours = (mentions.assign(token=_tokens(texts, mentions)) for mentions in (gold, ours))
    wanted, linked = (mentions[mentions["concept_id"] != ""] for mentions in (gold, ours))
    linked, baseline = (mentions.assign(right=_among(mentions, wanted)) for mentions in (linked, baseline))
    at_labels = ours[_among(ours, gold, _SPAN)]
    at_labels = at_labels.assign(right=_among(at_labels, gold))
    matches = ours.assign(concept_id=ours["best"], probability=ours["chance"]).query("concept_id != ''")
    matches = matches.assign(right=_among(matches, wanted))
    errors = pd.DataFrame(_errors(wanted, linked), columns=["error", "token", "labelled", "linked"])

    notes = [
        "A link is right if its span and concept are exact. Intervals are by drawing documents.",
        "The baseline is the finder alone: it refuses nothing, and chooses by spelling and the preferred label.",
        "`matches` are the likeliest concepts, refused or not. AUC is how well probability ranks right above wrong.",
        "`results`, `thresholds` and the calibration of links and matches hold only if every mention is labelled.",
        "If not, read `labelled spans`, where `coverage` is the share of them at which a term was found.",
    ]
    if len(texts) < _FEW_DOCUMENTS:
        notes.append(f"With fewer than {_FEW_DOCUMENTS} documents the intervals say little.")
    return {
        "results": _overall(len(texts), wanted, linked, baseline, ours),
        "labelled_spans": _at_labelled_spans(len(texts), gold, ours, baseline),
        "thresholds": [_at_threshold(linked, threshold, len(wanted)) for threshold in _THRESHOLDS],
        "calibration": [
            calibration(name, *rows[["probability", "right"]].to_numpy(float).T)
            for name, rows in (
                ("links", linked),
                ("matches", matches),
                ("labelled spans", at_labels),
                ("labelled matches", matches[_among(matches, gold, _SPAN)]),
            )
            if len(rows)
        ],
        "errors": _most_first(errors[["error"]]).to_dict("records"),
        "commonest_errors": _most_first(errors).groupby("error").head(_ERRORS_SHOWN).to_dict("records"),
        "notes": notes,
    }


def calibration(name: str, probabilities: np.ndarray, right: np.ndarray) -> Row:
    error = round(calibration_error(probabilities, right), 3)
    return {"of": name, "error": error, "auc": auc(probabilities, right), "items": len(right)}


def _tokens(texts: list[str], mentions: pd.DataFrame) -> list[str]:
    return [" ".join(texts[row][start:end].split()) for row, start, end in mentions[_SPAN].itertuples(index=False)]


def _among(mentions: pd.DataFrame, others: pd.DataFrame, columns: list[str] = _MENTION) -> np.ndarray:
    return pd.MultiIndex.from_frame(mentions[columns]).isin(pd.MultiIndex.from_frame(others[columns]))


def _by_document(documents: int, mentions: pd.DataFrame, values: Any = None) -> np.ndarray:
    return np.bincount(mentions["row"], values, documents)


def _compared(measure: str, ours: np.ndarray, baseline: np.ndarray, covered: np.ndarray) -> Row:
    """Each side has a numerator and a denominator for each document (2, documents). The items are mentions."""
    row = compare(ratio, ours[0], ours.T, baseline.T, covered if len(covered) else np.zeros(1))
    return {"measure": measure} | row | {"items": len(covered)}


def _overall(
    documents: int, wanted: pd.DataFrame, linked: pd.DataFrame, baseline: pd.DataFrame, found: pd.DataFrame
) -> list[Row]:
    def fractions(mentions: pd.DataFrame) -> np.ndarray:
        right = _by_document(documents, mentions, mentions["right"])
        said, true = _by_document(documents, mentions), _by_document(documents, wanted)
        return np.array([[right, said], [right, true], [2 * right, said + true]])

    sides = zip(("precision", "recall", "F1"), fractions(linked), fractions(baseline), strict=True)
    return [_compared(*side, _among(wanted, found, _SPAN)) for side in sides]


def _at_labelled_spans(documents: int, gold: pd.DataFrame, ours: pd.DataFrame, baseline: pd.DataFrame) -> list[Row]:
    """A span labelled "none" is right if it is not linked."""
    groups = {"accuracy": gold}
    if (none := gold["concept_id"] == "").any():
        groups |= {"none refused": gold[none], "concepts right": gold[~none]}

    def fraction(labelled: pd.DataFrame, mentions: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
        is_linked = _among(labelled, mentions[mentions["concept_id"] != ""], _SPAN)
        right = np.where(labelled["concept_id"] == "", ~is_linked, _among(labelled, mentions))
        return np.array([_by_document(documents, labelled, values) for values in (weights * right, weights)])

    def precision(mentions: pd.DataFrame) -> np.ndarray:
        linked = mentions[_among(mentions, gold, _SPAN) & (mentions["concept_id"] != "")]
        return np.array([_by_document(documents, linked, values) for values in (_among(linked, gold), None)])

    rows = []
    for name, labelled in ((name, labelled) for name, labelled in groups.items() if len(labelled)):
        terms = labelled["token"].str.lower()
        shares = 1 / terms.map(terms.value_counts()).to_numpy()
        for measure, weights in ((name, np.ones(len(labelled))), (f"{name}, mean over terms", shares)):
            sides = (fraction(labelled, mentions, weights) for mentions in (ours, baseline))
            rows.append(_compared(measure, next(sides), next(sides), _among(labelled, ours, _SPAN)))
    if none.any():
        rows.append(_compared("links right", precision(ours), precision(baseline), _among(gold, ours, _SPAN)))
    return rows


def _at_threshold(linked: pd.DataFrame, threshold: float, wanted: int) -> Row:
    right = linked.loc[linked["probability"] >= threshold, "right"]
    return {
        "threshold": threshold,
        "links": len(right),
        "precision": percent(right.mean()) if len(right) else None,
        "recall": percent(right.sum() / (wanted or 1)),
        "F1": percent(2 * right.sum() / (len(right) + wanted or 1)),
    }


def _errors(wanted: pd.DataFrame, linked: pd.DataFrame) -> Iterator[tuple[str, str, str, str]]:
    """(kind, text, labelled concept, what was linked). A wrong link that explains a miss is not spurious as well."""
    wrong = list(linked[~linked["right"]].sort_values(_SPAN).itertuples())
    starts, ends = (
        [(link.row, link.start) for link in wrong],
        list(accumulate(((link.row, link.end) for link in wrong), max)),
    )
    explained = set()
    for label in wanted[~_among(wanted, linked)].itertuples():
        near = wrong[bisect_right(ends, (label.row, label.start)) : bisect_left(starts, (label.row, label.end))]
        if same_span := [link for link in near if (link.start, link.end) == (label.start, label.end)]:
            explained.add(same_span[0])
            yield "wrong concept", label.token, label.concept_id, same_span[0].concept_id
        elif same_concept := [link for link in near if link.concept_id == label.concept_id]:
            explained.add(same_concept[0])
            yield "wrong span", label.token, label.concept_id, same_concept[0].token
        else:
            yield "missed", label.token, label.concept_id, ""
    yield from (("spurious", link.token, "", link.concept_id) for link in wrong if link not in explained)


def _most_first(errors: pd.DataFrame) -> pd.DataFrame:
    counts = errors.groupby(list(errors)).size().reset_index(name="count")
    return counts.sort_values(["error", "count"], ascending=[True, False])
