"""Whether the mentions that `review` chooses teach more than random ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.cli import app
from senselib.curate.documents import documents_of
from senselib.curate.reviewing import worth_reviewing
from senselib.evaluation import links
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.readers import ReadOptions, open_corpus
from senselib.storage import Location
from tests.benchmarks import inputs, linking, measure

LABELS, SEEDS = (30, 100, 300), 3
SPAN = ["id", "start", "end"]


@dataclass(frozen=True)
class Task:
    """A model that has had no examples, and a set's own labels to stand in for a person."""

    name: str
    network: Path
    labels: str  # how the names of its files of labels start
    measure: str
    unused: Path | None = None  # concepts that a completely labelled set never uses

    @property
    def flags(self):
        return linking.arguments(self.network.parent, self.network)

    @property
    def corpus(self):
        return [Location.of(self.network.parent / "corpus.jsonl")]

    def model(self):
        return inputs.kept(self.name, *self.flags)[0]

    def gold(self):
        table = pd.read_csv(self.network.parent / f"{self.labels}train.csv", dtype={"id": str})
        return table.drop_duplicates(SPAN)

    def training(self):
        """The ids and the texts of the training documents."""
        named, pieces = set(self.gold()["id"]), open_corpus(self.corpus, ReadOptions()).pieces()
        ids, texts, _ = zip(*(document for document in documents_of(pieces) if document.id in named), strict=True)
        return np.array(ids), texts

    def corrected(self, rows):
        """Rows with the right `concept_id`, or "" for none. Those that the labels cannot settle are deleted."""
        if self.unused is None:
            # The glossary has no concept for a word that it does not list.
            rows = rows[rows["probability"].isna() | rows.set_index(SPAN).index.isin(self.gold().set_index(SPAN).index)]
        else:
            rows = rows[~rows["concept_id"].isin(self.unused.read_text().split())]
        return rows.drop(columns="concept_id").merge(self.gold(), how="left").fillna({"concept_id": ""})

    def score(self, model):
        test = Location.of(self.network.parent / f"{self.labels}test.csv")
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


def _taught(task, out, rows, count):
    """Builds share this process's Spark session, since starting one costs more than they do."""
    examples = task.corrected(rows)[:count]
    assert len(examples) == count
    examples = examples.assign(verdict=np.where(examples["concept_id"] == "", "none", "yes"))
    examples[[*SPAN, "concept_id", "verdict"]].to_csv(sheet := out.with_suffix(".csv"), index=False)
    flags = *task.flags, "--examples", sheet, "--out", out, "--work", measure.work_of(out), "--overwrite"
    app(["build", *map(str, flags)], standalone_mode=False)
    return task.score(Model.open(out))


def simulated():
    """A model of the taxonomy and all the text, built again with some labels from the training documents.

    They are the set's own labels of the first rows of `review`, or of random rows of `link --with-none`. A row that
    they cannot settle is passed over. Scored on the test documents, from raw text.
    """
    for name, task in TASKS.items():
        model, (ids, texts) = task.model(), task.training()
        out = inputs.with_stages_of(task.name, "reviewed")
        chosen = pd.DataFrame(map(vars, worth_reviewing(model, texts, [None] * len(texts), 3 * max(LABELS))))
        linked = pa.concat_tables(map(pa.table, answers(Job("link", with_none=True), model, texts))).to_pandas()
        chosen, linked = (rows.assign(id=ids[rows["row"]]) for rows in (chosen, linked))
        before = task.score(model)
        for count in LABELS:
            random = [_taught(task, out, linked.sample(frac=1, random_state=seed), count) for seed in range(SEEDS)]
            yield {"set": name, "measure": task.measure, "labels": count, "before": before} | {
                "review": _taught(task, out, chosen, count),
                "random": round(float(np.mean(random)), 1),
                "seeds": random,
            }
