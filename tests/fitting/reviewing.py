"""How `review` tells whether a proposed term names a concept, and weighs that against the network's own terms."""

from unittest.mock import patch

import numpy as np
import pandas as pd

from senselib.curate import reviewing, unlisted
from tests.benchmarks import inputs
from tests.benchmarks.reviewing import BY_TERM, TASKS, chosen_rows, score_taught
from tests.fitting import search


def _proposals(task):
    """Those in the training documents, each with the share of its uses that are `labelled` with a concept."""
    model, (ids, texts) = task.model(), task.training()
    proposals, uses = unlisted.proposed_uses(model, texts)
    uses = uses.assign(id=ids[uses["row"]]).merge(task.gold(), how="left")
    return proposals.assign(labelled=uses["concept_id"].notna().groupby(uses["proposal"]).mean()).dropna()


def _settled():
    """Half of each set's training documents are reviewed, and the other half scored after 30 and after 150 labels."""
    for task in (TASKS | BY_TERM).values():
        model, (ids, texts), gold = task.model(), task.training(), task.gold()
        gold[gold["id"].isin(ids[1::2][:: 1 + len(ids) // 3000])].to_csv(held := inputs.fresh("held.csv"), index=False)
        scores = {}
        for share in (0.05, 0.2, 0.6):
            with patch.object(reviewing, "SETTLED", share):
                rows = chosen_rows(model, ids[::2], texts[::2], 300)
            scores[share] = [score_taught(task, model, rows, count, held) for count in (30, 150)]
        yield {"set": task.name, "untaught": task.score(model, held), "in the code": reviewing.SETTLED} | scores


def fit():
    yield from _weights()
    yield from _settled()


def _weights():
    """A term counts by the root of its uses, lest a handful decide everything."""
    terms = pd.concat(map(_proposals, (TASKS | BY_TERM).values()))
    is_named = np.repeat([True, False], len(terms))
    shares = np.append(terms["labelled"], 1 - terms["labelled"]) * np.tile(np.sqrt(terms["uses"]), 2)
    right = np.column_stack([~is_named, is_named]).ravel()
    choices = search.Choices(2 * np.arange(len(is_named) + 1), right, shares / shares.sum())
    features = np.zeros((len(right), len(unlisted.WEIGHTS)))
    features[1::2] = np.tile(terms[list(unlisted.WEIGHTS)], (2, 1))
    for name, weights in (("in the code", list(unlisted.WEIGHTS.values())), ("fitted", choices.fit(features)[0])):
        loss = choices.loss(features @ weights)
        yield search.row(name, dict(zip(unlisted.WEIGHTS, weights, strict=True)) | {"loss": loss})
