"""The constants of maths/profiles.py, by the log loss of SemCor's senses with WordNet's counts and without."""

from functools import cache

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from senselib.maths import profiles
from senselib.maths.contexts import paired_products
from senselib.maths.vectors import unit
from tests.benchmarks import inputs
from tests.fitting import search, tuning


def _gloss_vectors(model, rows):
    sense_ids = model.lexicon.sense_ids.take(rows)
    glosses = model.senses["gloss"].take(pc.index_in(sense_ids, model.senses["sense_id"])).fill_null("")
    glosses = glosses.combine_chunks().dictionary_encode()  # synonyms share theirs
    doc = model.space.doc(glosses.dictionary.to_pylist())
    bags = profiles.bags(doc.rows, doc.tokens.offsets, model.space.rarities)
    return unit(bags @ model.space.vectors.whole())[glosses.indices.to_numpy()]


def _edges(model):
    edges, sense_ids = model.tables.read("edges"), model.lexicon.sense_ids
    ends = [pc.index_in(edges[end], sense_ids).to_numpy() for end in ("source", "target")]
    return sparse.csr_matrix((edges["weight"].to_numpy(), ends), (len(sense_ids),) * 2)


def fit():
    model = inputs.model("full")
    semcor = tuning.semcor(model)
    senses, sense = np.unique(semcor.found["sense"], return_inverse=True)
    edges = _edges(model)[senses]
    needed = np.union1d(senses, edges.indices)
    edges, own = edges[:, needed], np.searchsorted(needed, senses)
    glosses, words = _gloss_vectors(model, needed), tuning.word_vectors(model, tuning.word_rows(model)[needed])
    degrees, contexts = (
        edges @ (glosses.any(axis=1) | words.any(axis=1)),
        model.space.contexts(semcor.doc, semcor.found),
    )
    counted = (np.bincount(semcor.found.owners, semcor.counts) > 0)[semcor.found.owners]

    @cache
    def introduced(gloss_to_word):
        return edges @ profiles.introductions(glosses, words, gloss_to_word)

    @cache
    def regressions(gloss_to_word, neighbours_to_gloss):
        vectors = profiles.profiles_of(glosses[own], introduced(gloss_to_word), neighbours_to_gloss)
        near, wide = (paired_products(context, semcor.found.owners, vectors, sense) for context in contexts)
        fits = np.sum(vectors * words[own], axis=1)[sense]
        with_counts = semcor.choices.fit(np.column_stack([fits * counted, near, wide]), np.log1p(semcor.counts))
        return with_counts, semcor.choices.fit(np.column_stack([fits, np.log1p(degrees)[sense], near, wide]))

    def score(*shares):
        (_, with_counts), (_, without) = regressions(*shares)
        return {"log_likelihood_with_counts": -with_counts, "log_likelihood_without": -without}

    current = search.defaults_of(profiles.introductions) | search.defaults_of(profiles.profiles_of)
    yield from search.on_grid(score, current, [(0.5, 1, 1.5, 2.5, 4), (1, 1.5, 2.5, 4, 6)])

    (with_counts, _), (without, _) = regressions(*current.values())
    priors = search.defaults_of(profiles.priors_of)
    yield search.row("in the code", priors)
    yield search.row("fitted", dict(zip(priors, (without[0], with_counts[0], without[1]), strict=True)))
