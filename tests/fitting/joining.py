"""How far a topic moves a lemma's mix, by the log loss of SemCor's senses given only the likeliest topic."""

import numpy as np

from senselib.maths.contexts import paired_products
from senselib.maths.joining import topic_mixes
from tests.benchmarks import inputs
from tests.fitting import search, tuning


def fit():
    parts = inputs.model("full")
    semcor = tuning.semcor(parts)
    rows, topics = tuning.word_rows(parts)[semcor.senses[semcor.offsets[:-1]]], parts.topics.around(semcor.targets)
    topics = topics.argmax(axis=1)
    directions = parts.folder.vectors(parts.folder.read("alignments").sort_by("topic"), "direction")[topics]
    vectors = np.array([parts.topics.word_vectors(max(row, 0))[topic] for row, topic in zip(rows, topics, strict=True)])
    drifts = (vectors - tuning.word_vectors(parts, rows)) * (rows >= 0)[:, None]
    profiles = parts.network.profiles.whole()
    features = np.column_stack(
        [paired_products(evidence, semcor.owners, profiles, semcor.senses) for evidence in (directions, drifts)]
    )
    # The model's own prior would not do, since it has counted these very tags.
    priors, current = np.log1p(semcor.counts), search.defaults_of(topic_mixes)
    fitted = dict(zip(current, semcor.choices.fit(features, priors)[0], strict=True))
    for name, values in (("no topics", dict.fromkeys(current, 0)), ("in the code", current), ("fitted", fitted)):
        loss = semcor.choices.loss(priors + features @ list(values.values()))
        yield search.row(name, values | {"log_likelihood": -loss})
