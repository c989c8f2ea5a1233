"""When two clusters of uses are one sense, and what a sense's vector takes from them.

The first by CoarseWSD's training labels, as long as few words with one WordNet sense are split; the second by AvgSimC
on the even SCWS pairs.
"""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sklearn.metrics import adjusted_rand_score

from senselib.link.similarity import prototypes
from senselib.maths.induction import Splitting, Word, induce, sense_vectors
from senselib.maths.neighbours import POOL_WORDS, neighbours_of
from senselib.pipeline.corpus.vocabulary import read_vocabulary
from senselib.pipeline.topics.induce import usable, words_of
from senselib.store.schema import TOPICS
from tests.benchmarks import inputs
from tests.benchmarks.induction import COARSEWSD, coarsewsd_model, frequent_words, labelled_uses
from tests.benchmarks.next_week import USES, other_week
from tests.fitting import search, tuning

_MOST_SPLIT = 0.07  # leaves room for chance below a tenth


def sampled(model, names, words="words"):
    """The words as the build saw them, and the table of their uses. `words` names the stage of their vectors."""

    def stage(name):
        return inputs.stage_of(model.folder.location, name)

    vocabulary = pd.Index(read_vocabulary(stage("vocabulary")).to_pylist())
    wanted = pc.field("term").isin(vocabulary.get_indexer(names))
    uses = usable(pq.read_table((stage("word_uses") / "uses").uri, filters=wanted).to_pandas())
    uses["word"] = vocabulary[uses["term"]]
    vectors = pq.read_table((stage("gmm") / "topic_vectors").uri, filters=pc.field("word").isin(list(names)))
    return list(words_of(uses, vectors, stage(words), stage("align"), stage("word_uses"))), uses


def splitting_of(model):
    sentences = model.manifest.stages["sentences"]
    return Splitting().for_corpus(sentences["passages"], sentences["tokens"])


def _splitting(full):
    listed = frequent_words(full, tuning=True)
    single, _ = sampled(full, listed.index[listed == 1])
    ambiguous, uses = sampled(coarsewsd_model(), list(labelled_uses("train").groups))
    labels = pd.read_csv(COARSEWSD / "train.csv").rename(columns={"id": "document"})
    gold = uses.merge(labels, how="left")["concept_id"]

    def agreement(word, splitting):
        own = gold[word.first : word.first + len(word.topics)]
        return adjusted_rand_score(own.dropna(), induce(word.word, 5, splitting).members[own.notna()])

    def measures(*values):
        splitting = Splitting(*values)
        split = np.mean([induce(each.word, 5, splitting).members.any() for each in single])
        ari = np.mean([agreement(each, splitting) for each in ambiguous])
        return {"ari_train": ari, "too_many_split": -10 * max(0, split - _MOST_SPLIT)}

    current = {name: value for name, value in asdict(Splitting()).items() if name != "inertia"}
    return search.on_grid(measures, current, [[20], [0.7], (0.05, 0.15, 0.25), (0.45, 0.55), (0.3, 1)])


def _caution(full):
    """In small corpora. The margin should stop short of where words of many senses split less than in a large one."""
    listed = frequent_words(full, tuning=True)
    for model in (full, inputs.model("small"), other_week()):
        counts = model.tables.read("words", ["word", "count"]).to_pandas().set_index("word")["count"]
        common = listed[listed.index.isin(counts.index[counts >= USES])]
        kinds = {"one_sense": common.index[common == 1], "many_senses": common.index[common >= 8]}
        words = {kind: sampled(model, names[:150])[0] for kind, names in kinds.items()}
        passages = model.manifest.stages["sentences"]["passages"]
        own = splitting_of(model).margin
        for margin in sorted({own, 0.15, 0.3, 0.45, 0.6}):
            split = {
                kind: np.mean([induce(each.word, 5, Splitting(margin=margin)).members.any() for each in some])
                for kind, some in words.items()
            }
            yield search.row(
                "in the code" if margin == own else "tried", {"passages": passages, "margin": margin} | split
            )


def _vectors(model):
    ratings, words, tokens = tuning.scws(model)
    rows, source = np.array([model.space.row_of(word) for word in words]), model.induced
    plain, pool, learnt = tuning.word_vectors(model, rows), model.space.vectors.whole()[:POOL_WORDS], []
    for at, neighbours in enumerate(neighbours_of(plain, rows, pool)):
        senses, chances = prototypes(model, tokens[at], TOPICS)
        if len(senses) and (own := source.learnt.rows(source.terms[senses], senses)).min() >= 0:
            learnt.append((at, neighbours, source.learnt.vectors("centroid", own, model.dimensions)[0][own], chances))

    def similarity(*values):
        expected = plain.copy()
        for at, neighbours, centroids, probabilities in learnt:
            word = Word(plain[at], pool[neighbours], None, None, None)
            expected[at] = probabilities @ sense_vectors(word, centroids, *values)
        return tuning.avg_sim_c(ratings, expected)

    return search.on_grid(similarity, search.defaults_of(sense_vectors), [[0.7], (0, 0.3, 0.6, 1), (0, 0.2, 0.5)])


def fit():
    full = inputs.model("full")
    yield from _splitting(full)
    yield from _caution(full)
    yield from _vectors(full)
