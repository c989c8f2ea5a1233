"""What `evaluate links` says on the test splits of three kinds of taxonomy."""

import pandas as pd

from senselib.evaluation import links
from senselib.readers import ReadOptions
from senselib.storage import Location
from tests.benchmarks import inputs

_COARSE = inputs.DATA / "coarsewsd"
_SHOWN = ("score", "baseline", "difference", "interval", "items")


def evaluate(model, folder, mentions, leave_out=None, nested=False):
    """The rows of scores by measure, and those of calibration by what they are of."""
    corpus = [Location.of(folder / "corpus.jsonl")]
    tables = links(model, Location.of(mentions), corpus, ReadOptions(), leave_out and Location.of(leave_out), nested)
    scores = {row["measure"]: {key: row[key] for key in _SHOWN} for row in tables["results"] + tables["labelled_spans"]}
    return scores, {row["of"]: row for row in tables["calibration"]}


def kept_name(name, encoder):
    return f"{name}-{encoder.rpartition('/')[2]}" if encoder else name


def arguments(folder, network, encoder=None):
    flags = ["--corpus", folder / "corpus.jsonl", "--network", network]
    return [*flags, "--encoder", encoder] if encoder else flags


def craft_model(ontology, encoder=None):
    folder, name = inputs.DATA / "craft", kept_name(f"craft-{ontology}", encoder)
    flags = arguments(folder, folder / f"{ontology}.obo.gz", encoder)
    return name, flags, *inputs.kept(name, *flags)


def craft_scores(model, ontology):
    folder = inputs.DATA / "craft"
    return evaluate(model, folder, folder / f"{ontology}.test.csv", folder / f"{ontology}.unused-classes.txt")


def without_senses(which):
    """A folder with CoarseWSD's glossary less each word's "first" or "last" sense, whose test uses are then "none"."""
    glossary, test = (pd.read_csv(_COARSE / name, dtype=str) for name in ("glossary.csv", "test.csv"))
    gone = glossary[glossary.duplicated("term", keep=False) & ~glossary.duplicated("term", keep=which)]["id"]
    out = inputs.fresh(f"without-{which}-senses")
    out.mkdir()
    glossary[~glossary["id"].isin(gone)].to_csv(out / "glossary.csv", index=False)
    test["concept_id"] = test["concept_id"].mask(test["concept_id"].isin(gone))
    test.to_csv(out / "test.csv", index=False)
    return out
