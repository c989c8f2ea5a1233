"""Whether the mentions that `review` chooses teach more than random ones."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.api.making import taught
from senselib.curate.documents import documents_of
from senselib.curate.reviewing import linked, worth_reviewing
from senselib.curate.terms import worth_ruling
from senselib.evaluation import links
from senselib.link.rows import Job, answers
from senselib.match.candidates import place
from senselib.match.finder import Finder
from senselib.match.index import index_loosely
from senselib.readers import ReadOptions, open_corpus
from senselib.storage import Location
from tests.benchmarks import inputs, linking

LABELS, SEEDS = (30, 100, 300), 3
SPAN = ["id", "start", "end"]


@dataclass(frozen=True)
class Task:
    """A model that has had no examples, and a set's own labels to stand in for a person."""

    name: str
    network: Path
    labels: str  # how the names of its files of labels start
    measure: str
    unused: Path | None = None  # concepts that the set never uses

    @property
    def flags(self):
        return linking.arguments(self.network.parent, self.network)

    @property
    def corpus(self):
        return [Location.of(self.network.parent / "corpus.jsonl")]

    @property
    def unused_ids(self):
        return self.unused.read_text().split() if self.unused else []

    def model(self):
        return inputs.kept(self.name, *self.flags)[0]

    def gold(self):
        table = pd.read_csv(self.network.parent / f"{self.labels}train.csv", dtype={"id": str})
        return table.drop_duplicates(SPAN).assign(concept_id=table["concept_id"].str.partition("|")[0])

    def training(self):
        """The ids and the texts of the training documents."""
        named, pieces = set(self.gold()["id"]), open_corpus(self.corpus, ReadOptions()).pieces()
        ids, texts, _ = zip(*(document for document in documents_of(pieces) if document.id in named), strict=True)
        return np.array(ids), texts

    def corrected(self, rows):
        """Rows with the right `concept_id`, or "" for none. Those that the labels cannot settle are deleted."""
        if self.measure != "F1":
            # The glossary has no concept for a word that it does not list.
            rows = rows[rows["probability"].isna() | rows.set_index(SPAN).index.isin(self.gold().set_index(SPAN).index)]
        else:
            rows = rows[~rows["concept_id"].isin(self.unused_ids)]
        return rows.drop(columns="concept_id").merge(self.gold(), how="left").fillna({"concept_id": ""})

    def score(self, model, file=None):
        test = Location.of(file or self.network.parent / f"{self.labels}test.csv")
        tables = links(model, test, self.corpus, ReadOptions(), self.unused and Location.of(self.unused))
        return next(
            row["score"] for row in tables["results"] + tables["labelled_spans"] if row["measure"] == self.measure
        )


_CRAFT = inputs.DATA / "craft"
TASKS = {
    "CoarseWSD": Task("coarsewsd-own", inputs.DATA / "coarsewsd/glossary.csv", "", "accuracy"),
    **{
        f"CRAFT {name}": Task(
            f"craft-{name}", _CRAFT / f"{name}.obo.gz", f"{name}.", "F1", _CRAFT / f"{name}.unused-classes.txt"
        )
        for name in ("UBERON", "CL")
    },
}


def score_taught(task, model, rows, count, file=None):
    examples = task.corrected(rows)[:count]
    assert len(examples) == count
    examples = examples.assign(verdict=np.where(examples["concept_id"] == "", "none", "yes"))
    examples[[*SPAN, "concept_id", "verdict"]].to_csv(sheet := inputs.fresh("reviewed.csv"), index=False)
    return task.score(taught(model, Location.of(sheet), None, task.corpus, ReadOptions(), {}), file)


def chosen_rows(model, ids, texts, count):
    rows = pd.DataFrame(map(vars, worth_reviewing(model, texts, [None] * len(texts), 3 * count)))
    return rows.assign(id=ids[rows["row"]])


def simulated():
    """A model of the taxonomy and all the text, taught some labels from the training documents.

    They are the set's own labels of the first rows of `review`, or of random rows of `link --with-none`. A row that
    they cannot settle is passed over. Scored on the test documents, from raw text.
    """
    for name, task in TASKS.items():
        model, (ids, texts) = task.model(), task.training()
        chosen = chosen_rows(model, ids, texts, max(LABELS))
        rows = pa.concat_tables(map(pa.table, answers(Job("link", with_none=True), model, texts))).to_pandas()
        rows = rows.assign(id=ids[rows["row"]])
        before = task.score(model)
        for count in LABELS:
            random = [score_taught(task, model, rows.sample(frac=1, random_state=seed), count) for seed in range(SEEDS)]
            yield {"set": name, "measure": task.measure, "labels": count, "before": before} | {
                "review": score_taught(task, model, chosen, count),
                "random": round(float(np.mean(random)), 1),
                "seeds": random,
            }


BY_TERM = {name: TASKS[name] for name in ("CRAFT UBERON", "CRAFT CL")} | {
    "BC5CDR": Task("bc5cdr", inputs.DATA / "bc5cdr-disease/glossary.csv.gz", "", "F1"),
    "AnnoCTR": Task("annoctr", inputs.DATA / "annoctr/glossary.csv", "", "F1"),
}


def _verdict(task, model, ids, texts, term):
    """What the labels mostly say where a rule on the term would hold, or None if they cannot tell."""
    if term.errors is not None and term.mentions[0].candidates[0].concept_id in task.unused_ids:
        return None
    found = Finder(index_loosely([term.written], "en"), "en").find(texts)
    listed = model.lexicon.find(texts)
    longer = listed.take(listed.longest())
    longer = longer.take(found.index_of(longer.text, longer.start, longer.end) < 0)
    found = found.take(longer.reach(place(found.text, found.start) + 1) < place(found.text, found.end))
    rows = pd.DataFrame({"id": ids[found.text], "start": found.start, "end": found.end}).merge(task.gold(), how="left")
    if rows.empty:
        return None
    usual = rows["concept_id"].fillna("").mode()[0]
    is_kept = term.errors is not None and usual == term.mentions[0].candidates[0].concept_id
    return {"term": term.written, "action": "keep" if is_kept else "link" if usual else "block", "concept_id": usual}


def verdicts():
    """A model of the taxonomy and all the text, taught the first 20 rows of `review --by term`, or 100 by mention.

    The training labels stand in for the person. A term's verdict is the commonest label of its matches there, which is
    surer than three sentences would make a person. Scored on the test documents, from raw text.
    """
    for name, task in BY_TERM.items():
        model, (ids, texts) = task.model(), task.training()
        terms = worth_ruling(model, texts, linked(model, texts, [None] * len(texts)), 60)
        listed, unlisted = ([term for term in terms if (term.errors is None) == wanted] for wanted in (False, True))
        said = (_verdict(task, model, ids, texts, term) for term in listed)
        rules = [*islice(filter(None, said), 18), *(_verdict(task, model, ids, texts, term) for term in unlisted[:2])]
        pd.DataFrame(filter(None, rules)).to_csv(sheet := inputs.fresh("rules.csv"), index=False)
        yield {"set": name, "before": task.score(model)} | {
            "by_term": task.score(taught(model, None, Location.of(sheet), [], ReadOptions(), {})),
            "by_mention": score_taught(task, model, chosen_rows(model, ids, texts, 100), 100),
        }
