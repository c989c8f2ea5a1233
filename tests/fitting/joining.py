"""How far a topic moves a lemma's mix, by the log loss of SemCor's senses given only the likeliest topic."""

import numpy as np

from senselib.maths.contexts import paired_products
from senselib.maths.joining import topic_mixes
from tests.benchmarks import inputs
from tests.fitting import search, tuning


def fit():
    model = inputs.model("full")
    semcor = tuning.semcor(model)
    rows = tuning.word_rows(model)[semcor.found["sense"][semcor.found.offsets[:-1]]]
    topics = model.topics.around(semcor.doc, semcor.found).argmax(axis=1)
    directions = model.tables.vectors(model.tables.read("alignments").sort_by("topic"), "direction")[topics]
    vectors = np.array([model.topics.word_vectors(max(row, 0))[topic] for row, topic in zip(rows, topics, strict=True)])
    drifts = (vectors - tuning.word_vectors(model, rows)) * (rows >= 0)[:, None]
    profiles = model.lexicon.profiles.whole()
    features = np.column_stack(
        [
            paired_products(evidence, semcor.found.owners, profiles, semcor.found["sense"])
            for evidence in (directions, drifts)
        ]
    )
    # The model's own prior would not do, since it has counted these very tags.
    priors, current = np.log1p(semcor.counts), search.defaults_of(topic_mixes)
    fitted = dict(zip(current, semcor.choices.fit(features, priors)[0], strict=True))
    for name, values in (("no topics", dict.fromkeys(current, 0)), ("in the code", current), ("fitted", fitted)):
        loss = semcor.choices.loss(priors + features @ list(values.values()))
        yield search.row(name, values | {"log_likelihood": -loss})
