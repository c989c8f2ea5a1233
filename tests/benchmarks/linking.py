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


def craft(encoder=None):
    """The ontology and the text of all 97 articles; then also every mention in the 60 training articles.

    Scored on the 30 test articles from raw text, without the classes that the annotators never used.
    """
    folder = inputs.DATA / "craft"

    def row(ontology, given, model, built):
        scores, calibration = craft_scores(model, ontology)
        others = {name: scores[name]["score"] for name in ("precision", "recall")}
        others |= {"calibration_error": calibration["links"]["error"], "build_s": built["seconds"]}
        return {"ontology": ontology, "given": given} | scores["F1"] | others

    for ontology in ("UBERON", "CL"):
        name, flags, model, built = craft_model(ontology, encoder)
        yield row(ontology, "taxonomy", model, built)
        examples = "--examples", folder / f"{ontology}.train.csv", "--set", "examples.complete=true"
        yield row(ontology, "examples", *inputs.rebuilt(name, *flags, *examples))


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


def coarsewsd_model(vectors="own", encoder=None):
    name, flags = kept_name(f"coarsewsd-{vectors}", encoder), arguments(_COARSE, _COARSE / "glossary.csv", encoder)
    if vectors == "wikipedia":
        flags += ["--vectors", inputs.model("full").folder.location / "words"]
    return name, flags, inputs.kept(name, *flags)[0]


def coarsewsd(encoder=None):
    """A model-written glossary of one line a sense, and the text of all sentences; examples are the training labels.

    The span is not given. The score is the mean over words of the accuracy at the labelled test spans.
    """
    folder, lacking = _COARSE, without_senses("first")

    def row(given, vectors, model, test):
        scores, calibration = evaluate(model, folder, test / "test.csv")
        found = {"given": given, "vectors": vectors} | scores["accuracy, mean over terms"]
        if "none refused" in scores:
            found["refused"] = scores["none refused, mean over terms"]["score"]
            found["others_right"] = scores["concepts right, mean over terms"]["score"]
        return found | {"calibration_error": calibration["labelled spans"]["error"]}

    for vectors in ["own"] if encoder else ["own", "wikipedia"]:
        name, flags, model = coarsewsd_model(vectors, encoder)
        yield row("glossary", vectors, model, folder)
        yield row("examples", vectors, inputs.rebuilt(name, *flags, "--examples", folder / "train.csv")[0], folder)
        fewer = [lacking / "glossary.csv" if flag == folder / "glossary.csv" else flag for flag in flags]
        model, _ = inputs.rebuilt(name, *fewer)
        yield row("glossary without first senses", vectors, model, lacking)


def acronyms_model(name, encoder=None):
    folder, language = inputs.DATA / f"acronyms-{name}", {"science": "en", "french": "fr"}[name]
    flags = *arguments(folder, folder / "glossary.csv", encoder), "--set", f"text.language={language}"
    return folder, inputs.kept(kept_name(folder.name, encoder), *flags)[0]


def acronyms(encoder=None):
    """Each acronym's long forms, with no definitions, and the text of all sentences. No labels, and not the span."""
    for name in ("science", "french"):
        folder, model = acronyms_model(name, encoder)
        scores, calibration = evaluate(model, folder, folder / "test.csv")
        yield {"set": name} | scores["accuracy"] | {"calibration_error": calibration["labelled spans"]["error"]}
