"""Scoring a finished model on benchmarks, each result beside a baseline from the same model."""

from senselib.evaluation import classification, disambiguation, induction, similarity
from senselib.evaluation.linking import links
from senselib.evaluation.naming import names
from senselib.evaluation.scoring import Results
from senselib.evaluation.subjects import subjects
from senselib.link.model import Model
from senselib.storage import Location

__all__ = ["evaluate", "links", "names", "subjects"]


def evaluate(task: str, model: Model, data: Location, keys: Location | None = None) -> Results:
    """Score a published benchmark. Each row has a score, a baseline and an interval for their difference."""
    if task == "wsd":
        return disambiguation.wsd(model, data, keys)
    return {
        "scws": similarity.scws,
        "wic": similarity.wic,
        "wordsim": similarity.wordsim,
        "wsi": induction.wsi,
        "mix": disambiguation.mix,
        "newsgroups": classification.newsgroups,
        "paraphrase": classification.paraphrase,
    }[task](model, data)
