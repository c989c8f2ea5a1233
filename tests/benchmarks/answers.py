"""The subjects of FAO's documents, and how well an audit corrects counts."""

import time

import numpy as np
import pandas as pd
from scipy import sparse, stats

from senselib import SenseModel, evaluation
from senselib.link.weights import SUBJECTS
from senselib.maths.auditing import right_links
from senselib.readers import ReadOptions
from senselib.storage import Location
from tests.benchmarks import naming, sets
from tests.fitting import subjects as fitting
from tests.fitting.labelled import read_labels

_AUDITS, _AUDITED, _OFTEN = 100, 100, 20


def subjects():
    """AGROVOC and, unless it is alone, the text of all 98 documents. Eight subjects for each of the 48 test documents.

    The shipped weights were fitted on the 50 training documents and on job adverts, or if left out on those alone.
    """

    def row(given, model, weights=None):
        if weights:
            model.scoring = model.scoring.model_copy(update={"subjects": weights})
        test, corpus = Location.of(fitting.FAO / "test.csv"), [Location.of(fitting.CORPUS)]
        return {"given": given} | evaluation.subjects(model, test, corpus, ReadOptions(), 8)["results"][-1]

    rows, model = fitting.tuning_rows(), fitting.fao_model()
    yield row("No labels; FAO left out of the fit", model, fitting.fitted(rows[rows["set"] != "fao"]))
    yield row("No labels; the taxonomy alone", naming.alone("fao", fitting.AGROVOC), SUBJECTS)
    yield row("No labels; fitted without the sense vectors", model, fitting.fitted(rows, ["nil*nearness"]))
    shipped = row("No labels", model, SUBJECTS)
    texts, started = pd.read_json(fitting.CORPUS, lines=True)["text"], time.process_time()
    SenseModel(model).subjects_all(texts)
    yield shipped | {"documents_a_second": round(len(texts) / (time.process_time() - started), 1)}
    yield row(
        "50 labelled documents",
        SenseModel(model).teach(examples=fitting.FAO / "train.csv", corpus=fitting.CORPUS)._model,
    )


def _links(one):
    """In its test documents, each `right` or not."""
    gold, corpus = (
        read_labels(one.path(""), one.test),
        pd.read_json(one.path("corpus.jsonl"), lines=True, dtype={"id": str}),
    )
    links = SenseModel(one.model()).link_all(corpus[corpus["id"].isin(gold["id"])])
    links = links[~links["concept_id"].isin(one.path(one.unused).read_text().split() if one.unused else [])]
    gold = gold.assign(concept_id=gold["concept_id"].str.split("|")).explode("concept_id")
    wanted, found = (pd.MultiIndex.from_frame(rows[["id", "start", "end", "concept_id"]]) for rows in (gold, links))
    return links.assign(right=found.isin(wanted))


def audit():
    """100 random audits of 100 links, judged by each set's own labels. Often is a concept with 20 links or more.

    The audit alone is the Clopper-Pearson interval of the share right among the audited links of the same concepts.
    Widths are in percent of the links.
    """
    for one in sets.FIELDS[:3]:
        links = _links(one)
        concept, right = pd.factorize(links["concept_id"])[0], links["right"].to_numpy()
        sizes, expected = np.bincount(concept), np.bincount(concept, links["probability"])
        sums = sparse.vstack([np.ones((1, len(sizes))), sparse.eye(len(sizes))], "csr")
        truth, totals, trials = sums @ np.bincount(concept, right), sums @ sizes, []
        for seed in range(_AUDITS):
            drawn = np.random.default_rng(seed).permutation(len(links))[:_AUDITED]
            seen, good = (np.bincount(concept[drawn], each, len(sizes)) for each in (None, right[drawn]))
            _, low, high = right_links(np.arange(len(sizes)), sizes, expected, seen, good, sums)
            good, bad = sums @ good, sums @ (seen - good)
            alone = np.nan_to_num(stats.beta.ppf(0.975, good + 1, bad), nan=1) - np.nan_to_num(
                stats.beta.ppf(0.025, good, bad + 1)
            )
            trials.append([(low <= truth) & (truth <= high), (high - low) / totals, alone])
        is_total = np.arange(len(totals)) == 0
        for count, chosen in {
            "All links": is_total,
            "Each concept": ~is_total,
            "Those linked often": ~is_total & (totals >= _OFTEN),
        }.items():
            figures = (100 * np.mean(trials, axis=0)[:, chosen].mean(axis=1)).round(1).tolist()
            yield {"set": one.title, "count": count} | dict(
                zip(("covered", "width", "width_alone"), figures, strict=True)
            )
