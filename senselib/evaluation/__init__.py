"""Scoring a finished model on benchmarks, each result beside a baseline from the same model."""

from typing import Any

from senselib.evaluation import classification, disambiguation, similarity
from senselib.model.parts import Parts
from senselib.storage import Location


def evaluate(task: str, parts: Parts, data: Location, keys: Location) -> dict[str, Any]:
    """Each of `results` has a score, a baseline and an interval for their difference. `notes` explain them."""
    if task == "wsd":
        results, notes = disambiguation.wsd(parts, data, keys)
    else:
        results, notes = {
            "scws": similarity.scws,
            "wic": similarity.wic,
            "wordsim": similarity.wordsim,
            "mix": disambiguation.mix,
            "newsgroups": classification.newsgroups,
            "paraphrase": classification.paraphrase,
        }[task](parts, data)
    return {"task": task, "model_id": parts.folder.manifest["model_id"], "results": results, "notes": notes}
