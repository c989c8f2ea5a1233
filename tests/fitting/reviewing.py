"""What `review` takes a label to be worth, by the accuracy that labels in half of the training documents give the rest.

Labels teach by their corrections alone. A build would move centroids and shares too, but takes a hundred times as long.
"""

from dataclasses import asdict

import numpy as np
from scipy.special import logit

from senselib.maths.choosing import SETTLING, WITNESSES, Settling, most_settling, thinned
from senselib.maths.refusing import at_home
from senselib.maths.teaching import BIAS_VARIANCE, SAMPLED_NONE_VARIANCE, corrections, none_variance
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
        self.at_home, self._right = at_home(parts.network.learnt.field), {}

    @staticmethod
    def _term(rows):
        """The rows' numbers, scores of the candidates, log odds of none, and the right candidate or else -1."""
        names = sorted({name for candidates in rows["candidates"] for name in candidates})
        scores, labels = np.full((len(rows), len(names)), -np.inf), np.full(len(rows), -1)
        for at, row in enumerate(rows.itertuples()):
            scores[at, [names.index(name) for name in row.candidates]] = np.log(row.chances + 1e-12)
            labels[at] = names.index(row.concept_id) if row.concept_id in row.candidates else -1
        return rows.index.to_numpy(), scores, logit(rows["none"].to_numpy()), labels

    def _right_after(self, term, labelled, half, variance):
        numbers, scores, none, labels = self.by_term[term]
        contexts, given = self.contexts[numbers], np.isin(numbers, labelled)
        inputs, either = np.column_stack([contexts, np.ones(len(numbers))]), np.column_stack([0 * none, none])
        if given.any():
            either += inputs @ corrections(contexts[given], either[given], 1 * (labels[given] < 0), variance).T
        if (meant := given & (labels >= 0)).any() and scores.shape[1] > 1:
            scores = scores + inputs @ corrections(contexts[meant], scores[meant], labels[meant], BIAS_VARIANCE).T
        answers = np.where(either[:, 1] > either[:, 0], -1, scores.argmax(axis=1))
        return np.sum((answers == labels)[self.half[numbers] != half])

    def accuracy(self, choose, sampled=SAMPLED_NONE_VARIANCE):
        """`choose` puts some rows in order."""
        right, variance = 0, none_variance(self.at_home, sampled)
        for half in (0, 1):
            chosen = choose(np.flatnonzero(self.half == half))
            for labelled in (chosen[:count] for count in _LABELS):
                for term in self.by_term:
                    key = term, tuple(sorted(labelled[self.terms[labelled] == term])), half, variance
                    if key not in self._right:
                        self._right[key] = self._right_after(*key)
                    right += self._right[key]
        return 100 * right / len(_LABELS) / len(self.rows)

    def reviewed(self, settling, sampled=SAMPLED_NONE_VARIANCE):
        def choose(open_rows):
            terms, doubt, draws, followers = self.rows.loc[
                open_rows, ["term", "doubt", "draw", "followers"]
            ].T.to_numpy()
            totals = np.bincount(terms := terms.astype(int), doubt * followers)
            kept = thinned(terms, draws, totals, WITNESSES, len(terms))
            uses = self.uses[open_rows[kept]]
            chosen = most_settling(terms[kept], uses, doubt[kept], totals, max(_LABELS), self.at_home, settling)
            return open_rows[kept][chosen]

        return self.accuracy(choose, sampled)

    def mistakes_alone(self, sampled):
        wrong = np.zeros(len(self.rows), bool)
        for numbers, scores, none, labels in self.by_term.values():
            wrong[numbers] = np.where(none > 0, -1, scores.argmax(axis=1)) != labels
        return self.accuracy(lambda rows: np.random.default_rng(0).permutation(rows[wrong[rows]]), sampled)


def baselines(simulation):
    doubt, seeds = simulation.rows["doubt"].to_numpy(), map(np.random.default_rng, range(3))
    return {
        "no labels": simulation.accuracy(lambda rows: rows[:0]),
        "at random": np.mean([simulation.accuracy(generator.permutation) for generator in seeds]),
        "by doubt alone": simulation.accuracy(lambda rows: rows[np.argsort(-doubt[rows])]),
    }


def fit():
    simulations = {name: Simulation(task) for name, task in TASKS.items()}
    others = {name: baselines(simulation) for name, simulation in simulations.items()}
    for way in next(iter(others.values())):
        yield search.row(way, {name: accuracies[way] for name, accuracies in others.items()})

    def accuracies(*values):
        return {name: simulation.reviewed(Settling(*values)) for name, simulation in simulations.items()}

    yield from search.on_grid(
        accuracies, asdict(SETTLING), [(0.01, 0.05, 0.1, 0.2), (0.3, 0.5, 0.7), (1, 2), (0.1, 0.5, 1)]
    )
    own_field = simulations["CRAFT UBERON"]
    for variance in (BIAS_VARIANCE, 3, SAMPLED_NONE_VARIANCE, 8):
        scores = {"review": own_field.reviewed(SETTLING, variance), "mistakes": own_field.mistakes_alone(variance)}
        yield search.row(
            "in the code" if variance == SAMPLED_NONE_VARIANCE else "tried", {"variance": variance} | scores
        )
