"""The topic paper's pipeline as one would write it with gensim and scikit-learn."""

import json
import re
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import LdaModel, Word2Vec
from scipy.linalg import orthogonal_procrustes
from sklearn.mixture import GaussianMixture

from senselib.evaluation import datasets
from senselib.evaluation.scoring import spearman
from senselib.storage import Location
from tests.benchmarks import inputs

K, ANCHORS = 20, 5000
texts, out = pd.read_parquet(sys.argv[1])["text"], Path(sys.argv[2])
out.mkdir()
marks = {"start": time.monotonic()}


def words_of(text):
    return re.findall(r"\w+", text.lower())


def word2vec(sentences):
    (out / "text").write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    return Word2Vec(corpus_file=str(out / "text"), vector_size=300, window=5, min_count=5, epochs=5, workers=2).wv


def posterior(words):
    gamma = lda.inference([dictionary.doc2bow(words)])[0][0]
    return gamma / gamma.sum()


documents = [[words_of(sentence) for sentence in re.split(r"(?<=[.!?])\s+|\n", text)] for text in texts]
sentences = [sentence for document in documents for sentence in document if sentence]
marks["sentences"] = time.monotonic()
world = word2vec(sentences)
marks["word2vec"] = time.monotonic()

documents = [[word for sentence in document for word in sentence] for document in documents]
dictionary = Dictionary(documents)
dictionary.filter_extremes(keep_n=50_000)
lda = LdaModel([dictionary.doc2bow(document) for document in documents], K, dictionary, random_state=0, eval_every=None)
marks["lda"] = time.monotonic()
joins = np.array([posterior(sentence) > 0.1 for sentence in sentences])
marks["assign"] = time.monotonic()
spaces = [word2vec([sentences[at] for at in np.flatnonzero(joins[:, topic])]) for topic in range(K)]
marks["topic_word2vec"] = time.monotonic()

aligned = {}
for topic, space in enumerate(spaces):
    x, y = (
        space.get_normed_vectors(),
        world.get_normed_vectors()[[world.key_to_index[word] for word in space.index_to_key]],
    )
    scores = np.concatenate(
        [np.square(x[at : at + 2000] @ x.T - y[at : at + 2000] @ y.T).sum(axis=1) for at in range(0, len(x), 2000)]
    )
    anchors = np.argsort(scores)[:ANCHORS]
    for word, vector in zip(space.index_to_key, x @ orthogonal_procrustes(x[anchors], y[anchors])[0], strict=True):
        aligned.setdefault(word, {})[topic] = vector
marks["align"] = time.monotonic()
senses = {
    word: GaussianMixture(2, covariance_type="spherical", random_state=0).fit(np.float64(list(vectors.values()))).means_
    for word, vectors in aligned.items()
    if len(vectors) > 2
}
marks["gmm"] = time.monotonic()


def expected_vector(tokens, at):
    word = tokens[at].lower()
    fallback = world.get_vector(word, norm=True) if word in world else np.zeros(300)
    return posterior(words_of(" ".join(tokens))) @ [aligned.get(word, {}).get(topic, fallback) for topic in range(K)]


pairs = datasets.scws(Location.of(inputs.DATA / "scws"))
answers = np.array([expected_vector(*pair.a) @ expected_vector(*pair.b) for pair in pairs])
result = {
    "stages": dict(zip(list(marks)[1:], np.diff(list(marks.values())).round(1).tolist(), strict=True)),
    "scws": round(100 * spearman(np.array([pair.gold for pair in pairs]), answers), 1),
}
(out / "result.json").write_text(json.dumps(result))
