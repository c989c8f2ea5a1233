"""Whole strings and their concepts: how often `normalise` is right, and how fast."""

import time
from dataclasses import dataclass

import pandas as pd

from senselib import SenseModel
from senselib.evaluation import names
from senselib.evaluation.naming import CharacterTfidf
from senselib.link.rows import Job, answers
from senselib.readers import ReadOptions
from senselib.storage import Location
from tests.benchmarks import inputs, measure


@dataclass(frozen=True)
class Set:
    title: str
    folder: str
    network: str
    test: str | None = "test.csv"
    tuning: tuple[str, ...] = ()

    def path(self, name):
        return inputs.DATA / self.folder / name

    def model(self):
        return alone(self.folder.replace("/", "-"), self.path(self.network))

    def strings(self, *files):
        """`text`, `concept_id`, and the `id` of the document or the row. A span that names two skills has two rows."""
        rows = pd.concat([pd.read_csv(self.path(name), dtype={"id": str}) for name in files], ignore_index=True)
        if "text" not in rows:
            texts = pd.read_json(self.path("corpus.jsonl"), lines=True, dtype={"id": str}).set_index("id")["text"]
            rows["text"] = [texts[row.id][row.start : row.end] for row in rows.itertuples()]
            rows["text"] = rows.get("sub_span", rows["text"]).fillna(rows["text"])
        return rows[["id", "text", "concept_id"]]

    def sheet(self, *files):
        self.strings(*files).to_csv(file := inputs.fresh("strings.csv"), index=False)
        return file


JOBBERT = Set("JobBERT", "jobbert", "../taxonomies/esco", "test.csv.gz", ("train.csv.gz",))
BC5CDR = Set("BC5CDR", "bc5cdr-disease", "glossary.csv.gz", tuning=("train.csv",))
SKILLS = Set("TECH", "esco-skills", "esco", "tech.test.spans.csv", ("tech.dev.spans.csv", "house.dev.spans.csv"))
BB_NORM = Set("BB-norm", "bb-norm", "OntoBiotope.obo.gz", tuning=("train.csv",))
MELO = [Set(f"MELO, {name}", f"melo/{code}", "glossary.csv") for name, code in (("English", "en"), ("German", "de"))]


def alone(name, network):
    """A kept model of a taxonomy alone."""
    return inputs.kept(f"{name}-alone", "--network", network)[0]


def right_first():
    """The taxonomy alone, and the string; then also the document's abbreviations, and the training labels."""

    def row(one, given, model, data, *corpus):
        tables = names(model, Location.of(data), list(map(Location.of, corpus)), ReadOptions())
        (first, five), (calibration,) = tables["results"], tables["calibration"]
        others = {"in_five": five["score"], "calibration_error": calibration["error"], "auc": calibration["auc"]}
        return {"set": one.title, "given": given} | first | others

    for one in (*MELO, JOBBERT, SKILLS, BB_NORM, BC5CDR):
        yield row(one, "the string", one.model(), one.sheet(one.test))
    test = BC5CDR.path("test.csv"), BC5CDR.path("corpus.jsonl")
    yield row(BC5CDR, "and abbreviations", BC5CDR.model(), *test)
    for one in (BC5CDR, JOBBERT):
        taught = SenseModel(one.model()).teach(examples=one.sheet(*one.tuning))._model
        yield row(one, "and training labels", taught, *(test if one is BC5CDR else [one.sheet(one.test)]))


def speed():
    """JobBERT's 15,463 test titles against ESCO's occupations, five ranks each, on one thread. Both are warm."""
    model, texts = JOBBERT.model(), JOBBERT.strings(JOBBERT.test)["text"].tolist()
    baseline, rates = CharacterTfidf(model), {}
    sides = {"ours": lambda some: list(answers(Job("normalise", top=5), model, some))}
    for side, run in (sides | {"baseline": lambda some: baseline.ranked(some, 5)}).items():
        run(texts[:500])
        started = time.process_time()
        run(texts)
        rates[side] = round(len(texts) / (time.process_time() - started))
    yield rates | {"ratio": round(rates["ours"] / rates["baseline"], 1)}


_FIRST_LINK = "import sys, senselib; senselib.SenseModel.from_network(sys.argv[1]).link('a cancer of the liver')"


def first_link():
    """Seconds for a new process to import senselib, make a model of a taxonomy alone and link a text; and to teach."""
    sixty = inputs.fresh("sixty.csv")
    pd.read_csv(BC5CDR.path(BC5CDR.network))[-60:].drop(columns="parent").to_csv(sixty, index=False)
    cold = f"import os; os.environ['NUMBA_CACHE_DIR'] = {str(inputs.fresh('kernels'))!r}; {_FIRST_LINK}"
    yield {"work": "60 concepts, compiling the kernels"} | measure.python("-c", cold, sixty)
    measure.python("-c", _FIRST_LINK, sixty)
    uberon = inputs.DATA / "craft/UBERON.obo.gz"
    for name, network in (("60 concepts", sixty), ("UBERON", uberon), ("MEDIC", BC5CDR.path(BC5CDR.network))):
        yield {"work": name} | measure.python("-c", _FIRST_LINK, network)

    examples, corpus = inputs.fresh("hundred.csv"), inputs.DATA / "craft/corpus.jsonl"
    pd.read_csv(inputs.DATA / "craft/UBERON.train.csv").sample(100, random_state=0).to_csv(examples, index=False)
    model = inputs.kept("craft-UBERON", "--corpus", corpus, "--network", uberon)[0].folder.location
    flags = "--examples", examples, "--corpus", corpus, "--out", inputs.fresh("taught")
    yield {"work": "`teach` UBERON 100 examples"} | measure.senselib("teach", model, *flags)
