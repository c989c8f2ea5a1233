"""What a shrunk topic vector keeps, by the topic vectors' AvgSimC on the even SCWS pairs."""

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.maths.drift import shrink
from senselib.maths.neighbours import POOL_WORDS, drift_among, neighbours_of
from senselib.maths.vectors import unit
from senselib.store.arrays import to_matrix, unpack
from tests.benchmarks import inputs
from tests.fitting import search, tuning

_EVERY = 8  # of the other words, which are needed only to tell the typical drift


def _topics(model, wanted, temperatures):
    """For each topic: its words, and `shrink`'s arguments by temperature. The model's words are its corpus's."""
    vectors, width = model.space.vectors.whole(), model.dimensions
    pool, kept = vectors[:POOL_WORDS], np.union1d(wanted, np.arange(0, len(vectors), _EVERY))
    neighbours = neighbours_of(vectors[wanted], wanted, pool)
    stage = inputs.stage("full", "topic_word2vec") / "vectors"
    trained = pq.read_table(stage.uri, filters=pc.field("word_id").isin(kept)).sort_by("word_id")
    alignments = model.tables.read("alignments").sort_by("topic")
    rotations, directions = to_matrix(alignments["rotation"], width**2), to_matrix(alignments["direction"], width)
    for topic, rotation, direction in zip(alignments["topic"], rotations, directions, strict=True):
        table = trained.filter(pc.field("topic") == topic)
        words = table["word_id"].to_numpy()
        world = vectors[words]
        drifts = (unpack(table["vector"], width) - world) @ rotation.reshape(width, width)
        _, here, there = np.intersect1d(words, wanted, return_indices=True)
        arguments = {}
        for temperature in temperatures:
            among = np.zeros_like(world)
            among[here] = drift_among(unit(world + drifts)[here], world[here], neighbours[there], pool, temperature)
            arguments[temperature] = world, drifts, table["count"].to_numpy(), direction, among
        yield words, arguments


def fit():
    model = inputs.model("full")
    ratings, words, tokens = tuning.scws(model)
    rows = np.array([model.space.row_of(word) for word in words])
    alike = np.full(len(model.topics.topics), 1 / len(model.topics.topics))
    posteriors = np.array([model.topics.around(one.doc, one.span)[0] if len(one.span) else alike for one in tokens])
    current = search.defaults_of(drift_among) | search.defaults_of(shrink)
    temperatures = 0.05, current["temperature"], 0.2
    plain, topics = tuning.word_vectors(model, rows), list(_topics(model, np.unique(rows[rows >= 0]), temperatures))

    def similarity(temperature, *shares):
        expected = plain.copy()
        for posterior, (own, arguments) in zip(posteriors.T, topics, strict=True):
            has = np.isin(rows, own)
            vectors = shrink(*arguments[temperature], *shares)[np.searchsorted(own, rows[has])]
            expected[has] += posterior[has, None] * (vectors - plain[has])
        return tuning.avg_sim_c(ratings, expected)

    return search.on_grid(similarity, current, [temperatures, (0.1, 0.2, 0.3), (0, 0.05, 0.1), (0, 0.25, 0.5, 1)])
