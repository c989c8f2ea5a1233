"""What `review` takes a label to be worth, by the accuracy that labels in half of the training documents give the rest.

Labels teach by their corrections alone. A build would move centroids and shares too, but takes a hundred times as long.
"""

from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.special import logit

from senselib.maths.choosing import SETTLING, WITNESSES, Settling, most_settling, thinned
from senselib.maths.teaching import BIAS_VARIANCE, corrections
from senselib.model import unlisted
from senselib.model.arrays import to_matrix
from senselib.model.reviewing import pool_of
from tests.benchmarks.reviewing import TASKS
from tests.fitting import search

_LABELS = 40, 160


class Simulation:
    def __init__(self, task):
        parts, (ids, texts) = task.model(), task.training()
        pool = pool_of(parts, texts, [None] * len(texts), each=10**6)[0].sort_by(
            [("row", "ascending"), ("start", "ascending")]
        )
        places = (pool[name].to_numpy() for name in ("row", "start", "end"))
        contexts = np.hstack(parts.space.contexts(parts.space.read(texts).targets_at(*places)))
        rows, concept_ids = pool.drop_columns("use").to_pandas(), np.array(parts.network.concept_ids.to_pylist())
        rows["candidates"] = [concept_ids[senses].tolist() for senses in rows["senses"]]
        guesses = [
            names[np.argmax(chances)] for names, chances in zip(rows["candidates"], rows["chances"], strict=True)
        ]
        self.rows = rows = task.corrected(rows.assign(id=ids[rows["row"]], concept_id=guesses, at=rows.index))
        self.contexts, self.uses = contexts[rows["at"]], to_matrix(pool["use"], parts.folder.dimensions)[rows["at"]]
        self.terms, self.half = rows["term"].to_numpy(), rows["row"].to_numpy() % 2
        self.by_term = {term: self._term(own) for term, own in rows.groupby("term")}
        self._right = {}

    @staticmethod
    def _term(rows):
        """The rows' numbers, scores of the candidates, log odds of none, and the right candidate or else -1."""
        names = sorted({name for candidates in rows["candidates"] for name in candidates})
        scores, labels = np.full((len(rows), len(names)), -np.inf), np.full(len(rows), -1)
        for at, row in enumerate(rows.itertuples()):
            scores[at, [names.index(name) for name in row.candidates]] = np.log(row.chances + 1e-12)
            labels[at] = names.index(row.concept_id) if row.concept_id in row.candidates else -1
        return rows.index.to_numpy(), scores, logit(rows["none"].to_numpy()), labels

    def _right_after(self, term, labelled, half):
        numbers, scores, none, labels = self.by_term[term]
        contexts, given = self.contexts[numbers], np.isin(numbers, labelled)
        inputs, either = np.column_stack([contexts, np.ones(len(numbers))]), np.column_stack([0 * none, none])
        if given.any():
            either += inputs @ corrections(contexts[given], either[given], 1 * (labels[given] < 0), BIAS_VARIANCE).T
        if (meant := given & (labels >= 0)).any() and scores.shape[1] > 1:
            scores = scores + inputs @ corrections(contexts[meant], scores[meant], labels[meant], BIAS_VARIANCE).T
        answers = np.where(either[:, 1] > either[:, 0], -1, scores.argmax(axis=1))
        return np.sum((answers == labels)[self.half[numbers] != half])

    def accuracy(self, choose):
        """`choose` puts some rows in order."""
        right = 0
        for half in (0, 1):
            chosen = choose(np.flatnonzero(self.half == half))
            for labelled in (chosen[:count] for count in _LABELS):
                for term in self.by_term:
                    key = term, tuple(sorted(labelled[self.terms[labelled] == term])), half
                    if key not in self._right:
                        self._right[key] = self._right_after(*key)
                    right += self._right[key]
        return 100 * right / len(_LABELS) / len(self.rows)

    def reviewed(self, settling):
        def choose(open_rows):
            terms, doubt, draws, followers = self.rows.loc[
                open_rows, ["term", "doubt", "draw", "followers"]
            ].T.to_numpy()
            totals = np.bincount(terms := terms.astype(int), doubt * followers)
            kept = thinned(terms, draws, totals, WITNESSES, len(terms))
            uses = self.uses[open_rows[kept]]
            return open_rows[kept][list(most_settling(terms[kept], uses, doubt[kept], totals, max(_LABELS), settling))]

        return self.accuracy(choose)


def baselines(simulation):
    doubt, seeds = simulation.rows["doubt"].to_numpy(), map(np.random.default_rng, range(3))
    return {
        "no labels": simulation.accuracy(lambda rows: rows[:0]),
        "at random": np.mean([simulation.accuracy(generator.permutation) for generator in seeds]),
        "by doubt alone": simulation.accuracy(lambda rows: rows[np.argsort(-doubt[rows])]),
    }


def _proposals(task):
    """Those in the training documents, each with the share of its uses that are `labelled` with a concept."""
    parts, (ids, texts) = task.model(), task.training()
    proposals, uses = unlisted.proposed_uses(parts, texts)
    uses = uses.assign(id=ids[uses["row"]]).merge(task.gold(), how="left")
    return proposals.assign(labelled=uses["concept_id"].notna().groupby(uses["proposal"]).mean()).dropna()


def unlisted_weights():
    """A term counts by the root of its uses, lest a handful decide everything."""
    terms = pd.concat(map(_proposals, TASKS.values()))
    is_named = np.repeat([True, False], len(terms))
    shares = np.append(terms["labelled"], 1 - terms["labelled"]) * np.tile(np.sqrt(terms["uses"]), 2)
    right = np.column_stack([~is_named, is_named]).ravel()
    choices = search.Choices(2 * np.arange(len(is_named) + 1), right, shares / shares.sum())
    features = np.zeros((len(right), len(unlisted.WEIGHTS)))
    features[1::2] = np.tile(terms[list(unlisted.WEIGHTS)], (2, 1))
    for name, weights in (("in the code", list(unlisted.WEIGHTS.values())), ("fitted", choices.fit(features)[0])):
        loss = choices.loss(features @ weights)
        yield search.row(name, dict(zip(unlisted.WEIGHTS, weights, strict=True)) | {"loss": loss})


def fit():
    yield from unlisted_weights()
    simulations = {name: Simulation(task) for name, task in TASKS.items()}
    others = {name: baselines(simulation) for name, simulation in simulations.items()}
    for way in next(iter(others.values())):
        yield search.row(way, {name: accuracies[way] for name, accuracies in others.items()})

    def accuracies(*values):
        return {name: simulation.reviewed(Settling(*values)) for name, simulation in simulations.items()}

    yield from search.on_grid(accuracies, asdict(SETTLING), [(0.01, 0.03, 0.1), (1, 2), (0, 0.5, 1)])
