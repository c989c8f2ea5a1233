"""Frequent terms that the network lacks, as the build proposed them."""

from senselib.curate.discovery.findings import Findings, estimated, examples, lacks_uses, named
from senselib.link.model import Model


def new_terms(model: Model, count: int) -> Findings:
    if not model.tables.has("proposals"):
        return lacks_uses(model)
    table = model.tables.read("proposals")
    if not len(table):
        return Findings([], 0, "No frequent term or phrase of the corpus is both unlisted and like the labels.")
    proposals = table.slice(0, count).to_pylist()
    names = named(model, (sense for row in proposals for sense in row["senses"]))
    rows = [
        {
            "term": row["term"],
            "uses": round(row["uses"]),
            "score": round(row["score"], 3),
            "concepts": [
                names[sense] | {"relation": "synonym" if is_synonym else "parent"}
                for sense, is_synonym in zip(row["senses"], row["synonyms"], strict=True)
            ],
            "examples": examples(row["documents"], row["starts"], row["ends"]),
        }
        for row in proposals
    ]
    return Findings(rows, len(table), estimated(model.manifest.stages["phrases"]["share"]))
