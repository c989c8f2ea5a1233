"""Why the published topic method loses to its global vectors here: by corpus size, and by each of its settings.

The preset's mathematics runs in this process, so that a setting which does not touch training need not repeat it.
"""

from functools import cache
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from senselib.evaluation import datasets
from senselib.evaluation.scoring import compare, percent, spearman
from senselib.maths import lda, word2vec
from senselib.maths.alignment import TopicWords, align_topic
from senselib.maths.vectors import offsets_of, unit
from senselib.settings import TextSettings, resolve_settings
from senselib.storage import Location
from senselib.store.tables import Tables
from senselib.vectors.analyzer import Analyzer
from tests.benchmarks import inputs

_PAPER = resolve_settings("paper", {"topics.count": 20})
_VARIED = [{"anchor_choice": "random"}, {"anchors": 500}, {"threshold": 0.5}, {"count": 5}, {"count": 50}]
_WELL_SEEN = 100  # uses of a word in a topic
_LDA_WORDS = slice(200, 50_000)
_ANALYZER = Analyzer(Tables(0), TextSettings(language="en", lemmatise=False, multiwords=False))


def _trained(tokens, offsets, words):
    """Unit vectors, and the counts."""
    settings, counts = _PAPER.word2vec, np.bincount(tokens, minlength=words)
    weights = word2vec.initial_weights(words, settings.dimensions, _PAPER.seed)
    sampling = word2vec.Sampling.from_counts(np.maximum(counts, 1e-9), settings.sample)
    options = {"skipgram": False, "window": settings.window, "negatives": settings.negatives}
    for epoch, rates in enumerate(pairwise(np.linspace(settings.learning_rate, 1e-4, settings.epochs + 1))):
        word2vec.train(weights, tokens, offsets, sampling, rates=rates, seed=epoch, **options)
    return unit(weights[0, :, : settings.dimensions]), counts


class _Corpus:
    def __init__(self, texts, pairs):
        read = _ANALYZER.sentences(texts)
        counts = pd.Series(read.words).value_counts()
        self._words, self.size = counts.index[counts >= _PAPER.word2vec.min_count], len(read.words)
        self._tokens, self._sentences, self._documents = self._numbered(read)
        self._vectors, self._counts = _trained(self._tokens, self._sentences, len(self._words))
        self.topics, self.spaces = cache(self._topics), cache(self._spaces)

        uses = [use for pair in pairs for use in (pair.a, pair.b)]
        self._gold = np.array([pair.gold for pair in pairs])
        self._targets = self._words.get_indexer([tokens[at].lower() for tokens, at in uses])
        self._contexts = self._numbered(_ANALYZER.sentences([" ".join(tokens) for tokens, _ in uses]))

    def _numbered(self, read):
        """The known words, and the offsets of sentences and of texts among them."""
        ids = self._words.get_indexer(read.words).astype(np.int32)
        sentences = offsets_of(ids >= 0)[read.sentences]
        return ids[ids >= 0], sentences, sentences[read.texts]

    def _topics(self, count):
        """The posteriors of the corpus's sentences, and of the contexts of SCWS."""
        bags = sparse.csr_matrix((np.ones(len(self._tokens), np.float32), self._tokens.copy(), self._documents.copy()))
        bags.sum_duplicates()
        bags = bags[:, _LDA_WORDS]
        model = lda.fit(bags.indices, bags.data, bags.indptr, bags.shape[1], count, _PAPER.seed)
        return [
            lda.posteriors(model, np.where(ids < _LDA_WORDS.stop, ids - _LDA_WORDS.start, -1), ends[:-1], ends[1:])
            for ids, ends in ((self._tokens, self._sentences), self._contexts[::2])
        ]

    def _spaces(self, count, threshold):
        """For each topic: its words, their vectors and their counts."""
        lengths, spaces = np.diff(self._sentences), []
        for joins in threshold < self.topics(count)[0].T:
            tokens = self._tokens[np.repeat(joins, lengths)]
            vectors, counts = _trained(tokens, offsets_of(lengths[joins]), len(self._words))
            ids = np.flatnonzero(counts >= _PAPER.topics.min_count)
            spaces.append((ids, vectors[ids], counts[ids]))
        return spaces

    def scores(self, settings):
        spaces, posteriors = self.spaces(settings.count, settings.threshold), self.topics(settings.count)[1]
        plain = (self._vectors[self._targets] * (self._targets >= 0)[:, None])[:, None]
        vectors, uses = np.repeat(plain, len(spaces), axis=1), np.zeros(posteriors.shape)
        for topic, (ids, own, counts) in enumerate(spaces):
            random = np.random.default_rng(topic) if settings.anchor_choice == "random" else None
            words = TopicWords(own, self._vectors[ids], None, counts, self._counts[ids] / self.size)
            if aligned := align_topic(words, settings.anchors, random):
                has = np.isin(self._targets, ids)
                rows = np.searchsorted(ids, self._targets[has])
                vectors[has, topic], uses[has, topic] = aligned.vectors[rows], counts[rows]
        baseline, covered = _similarities(np.ones((len(plain), 1)), plain), (self._targets >= 0).reshape(-1, 2).all(1)
        row = compare(spearman, self._gold, _similarities(posteriors, vectors), baseline, covered)
        for name, values in {
            "other_context": _similarities(np.random.default_rng(0).permutation(posteriors), vectors),
            "well_seen": _similarities(posteriors, np.where(uses[..., None] >= _WELL_SEEN, vectors, plain)),
        }.items():
            row[name] = percent(spearman(self._gold, values) - spearman(self._gold, baseline))
        everywhere = np.bincount(np.concatenate([ids for ids, _, _ in spaces])) == len(spaces)
        topic_tokens = np.diff(self._sentences) @ (self.topics(settings.count)[0] > settings.threshold)
        return {"topic_tokens": int(topic_tokens.mean()), "words_in_every_topic": int(everywhere.sum())} | row


def _similarities(posteriors, vectors):
    """AvgSimC of uses 2i and 2i + 1, from their posteriors (n, K) and their words' vectors (n, K, d)."""
    expected = np.einsum("nk,nkd->nd", posteriors, vectors)
    return np.round(np.sum(expected[::2] * expected[1::2], axis=1), 5)


def _scores(every, settings=({},)):
    corpus = _Corpus(
        list(islice(inputs.texts("full"), 0, None, every)), datasets.scws(Location.of(inputs.DATA / "scws"))
    )
    for varied in settings:
        yield {"tokens": corpus.size, "topics": varied} | corpus.scores(_PAPER.topics.model_copy(update=varied))


def scws_small():
    """Every 32nd, 16th and 8th document of Wikipedia; the paper preset's steps with 20 topics, trained by the kernel.

    AvgSimC of the topic vectors on all SCWS pairs. `other_context` is the difference if each use gets the topics of
    another, and `well_seen` if a word keeps its global vector in the topics where it has under 100 uses.
    """
    return chain(_scores(32, [{}, *_VARIED]), _scores(16), _scores(8))


def scws_growth():
    """Every 4th and every 2nd document of Wikipedia, and otherwise as in `scws-small`."""
    return chain(_scores(4), _scores(2))
