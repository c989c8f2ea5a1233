"""Benchmarks of word similarity, with and without context."""

from functools import lru_cache

import numpy as np

from senselib.evaluation import datasets
from senselib.evaluation.scoring import Results, accuracy, compare, spearman
from senselib.link.model import Model
from senselib.link.similarity import prototypes, similarity, use_of
from senselib.link.token import Token
from senselib.maths.vectors import cosine, unit
from senselib.storage import Location
from senselib.store.schema import NETWORK, TOPICS

_SENSE_TERM_NOTE = "Under `sense term` the baseline is the same measure from word and context alone."

Prototypes = tuple[np.ndarray, np.ndarray]  # a word's vectors (m, d), and their probabilities (m,) in a context


def _global_vector(model: Model, word: str) -> np.ndarray:
    row = model.space.row_of(word)
    return model.space.vectors[max(row, 0)] * (row >= 0)


def _prototypes(model: Model, token: Token, word: str) -> dict[str, Prototypes]:
    """By each kind of sense that the model has. A word with none falls back on its global vector."""
    row, alone = model.space.row_of(word), (_global_vector(model, word)[None], np.ones(1))
    found: dict[str, Prototypes] = {}
    if TOPICS in model.sources:
        found["topic vectors"] = found["GMM senses"] = alone
        if row >= 0 and len(token.span):
            posterior, vectors = model.topics.around(token.doc, token.span)[0], model.topics.word_vectors(row)
            found["topic vectors"], slots = (vectors, posterior), model.topics.slots[row]
            # The topics where the word has no vector count together, as one more component.
            owners = np.where(slots >= 0, _owners_of_topic_vectors(model)[slots], -1)
            senses, first, component = np.unique(owners, return_index=True, return_inverse=True)
            means = np.where(senses[:, None] >= 0, model.sense_vectors[senses], vectors[first])
            found["GMM senses"] = means, np.bincount(component, posterior)
    kinds = {TOPICS: "induced senses"} if model.tables.has("induced_background") else {}
    for source, kind in (kinds | ({NETWORK: "network senses"} if NETWORK in model.sources else {})).items():
        senses, chances = prototypes(model, token, source)
        vectors = model.sense_vectors[model.sense_rows(model.lexicon_of(source).sense_ids.take(senses).to_pylist())]
        found[kind] = (vectors, chances) if vectors.any() else alone
    return found


@lru_cache(1)
def _owners_of_topic_vectors(model: Model) -> np.ndarray:
    return model.sense_rows(model.tables.read("topic_vectors", ["sense_id"])["sense_id"].to_pylist())


def avg_sim_c(a: Prototypes, b: Prototypes) -> float:
    return float(a[1] @ unit(a[0]) @ (b[1] @ unit(b[0])))


def max_sim_c(a: Prototypes, b: Prototypes) -> float:
    return float(cosine(a[0][a[1].argmax()], b[0][b[1].argmax()]))


def _with_and_without_senses(model: Model) -> tuple[dict[str, float], dict[str, float]]:
    """Weights of `similarity`. The second show how much of its gain is owed to plain context."""
    return model.scoring.similarity, model.scoring.similarity | {"sense": 0}


def scws(model: Model, data: Location) -> Results:
    pairs, baseline, covered = datasets.scws(data), [], []
    answers: dict[tuple[str, str], list[float]] = {}
    for pair in pairs:
        words = [tokens[at] for tokens, at in (pair.a, pair.b)]
        targets = [Token(model, *use) for use in (pair.a, pair.b)]
        a, b = (_prototypes(model, *use) for use in zip(targets, words, strict=True))
        found = {
            (kind, name): measure(a[kind], b[kind])
            for kind in a
            for name, measure in (("AvgSimC", avg_sim_c), ("MaxSimC", max_sim_c))
        }
        uses = [use_of(model, target) for target in targets]
        for senses, weights in zip(("all", "none"), _with_and_without_senses(model), strict=True):
            found[senses, "similarity"] = similarity(uses[0], uses[1], weights)
        for key, value in found.items():
            answers.setdefault(key, []).append(value)
        vectors = np.array([_global_vector(model, word) for word in words])
        baseline.append(cosine(*vectors))
        covered.append(vectors.any(axis=1).all())
    gold, odd = np.array([pair.gold for pair in pairs]), np.array([pair.number % 2 == 1 for pair in pairs])
    # Rounding keeps the many pairs of a word with itself tied, rather than ranked by float error.
    scores, plain = {key: np.round(values, 5) for key, values in answers.items()}, np.round(baseline, 5)
    no_senses = scores.pop(("none", "similarity"))
    rows, ablation = [], []
    for name, chosen in (("all", np.ones_like(odd)), ("odd", odd)):
        if not chosen.any():
            continue
        known = np.array(covered)[chosen]
        for (senses, measure), values in scores.items():
            row = compare(spearman, gold[chosen], values[chosen], plain[chosen], known)
            rows.append({"pairs": name, "senses": senses, "measure": measure} | row)
        row = compare(spearman, gold[chosen], scores["all", "similarity"][chosen], no_senses[chosen], known)
        ablation.append({"pairs": name, "measure": "similarity"} | row)
    note = "Spearman x 100. The baseline is the global vectors. The default model was tuned on the even pairs."
    notes = [note, _SENSE_TERM_NOTE]
    if ("induced senses", "AvgSimC") in scores:
        notes.append("`GMM senses` chooses among the induced senses by the context's topics alone.")
    return {"results": rows, "sense_term": ablation, "notes": notes}


def wic(model: Model, data: Location) -> Results:
    def scored(split: str) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
        pairs = datasets.wic(data, split)
        uses = [[use_of(model, Token(model, *use)) for use in (pair.a, pair.b)] for pair in pairs]
        texts = [" ".join(tokens) for pair in pairs for tokens, _ in (pair.a, pair.b)]
        means = model.text_features(texts, ["global"])["global"]
        values = [np.array([similarity(a, b, weights) for a, b in uses]) for weights in _with_and_without_senses(model)]
        covered = np.array([a.word.any() and b.word.any() for a, b in uses])
        return np.array([pair.gold for pair in pairs], bool), [*values, cosine(means[::2], means[1::2])], covered

    (train_gold, train, _), (gold, dev, covered) = scored("train"), scored("dev")
    answers, *baselines = (values > best_threshold(tried, train_gold) for tried, values in zip(train, dev, strict=True))
    ablation, row = (
        {"set": "dev", "measure": "similarity"} | compare(accuracy, gold, answers, baseline, covered)
        for baseline in baselines
    )
    note = "Accuracy, with thresholds chosen on train. The baseline compares the sentences' mean global vectors."
    return {"results": [row], "sense_term": [ablation], "notes": [note, _SENSE_TERM_NOTE]}


def best_threshold(values: np.ndarray, gold: np.ndarray) -> float:
    """The t for which `values > t` agrees most with `gold`."""
    cuts, group = np.unique(values, return_inverse=True)
    return float(cuts[np.cumsum(np.bincount(group, np.where(gold, -1, 1))).argmax()])


def wordsim(model: Model, data: Location) -> Results:
    def senses(word: str) -> dict[str, Prototypes]:
        rows = model.rows_of_word(word)
        table, found = model.senses.take(rows), {}
        for source in model.sources:
            own = table["source"].to_numpy() == source
            vectors, weights = model.sense_vectors[rows[own]], table["weight"].to_numpy()[own]
            found[source] = (
                (vectors, weights / weights.sum()) if vectors.any() else (_global_vector(model, word)[None], np.ones(1))
            )
        return found

    rows = []
    for name, pairs in datasets.word_pairs(data):
        gold = np.array([score for _, _, score in pairs])
        of_word = {word: senses(word) for pair in pairs for word in pair[:2]}
        vectors = np.array([[_global_vector(model, word) for word in pair[:2]] for pair in pairs])
        baseline, covered = cosine(vectors[:, 0], vectors[:, 1]), np.array([both.any(axis=1).all() for both in vectors])
        for source in model.sources:
            both = [(of_word[a][source], of_word[b][source]) for a, b, _ in pairs]
            measures = {
                "AvgSim": [avg_sim_c(a, b) for a, b in both],
                "MaxSim": [(unit(a[0]) @ unit(b[0]).T).max() for a, b in both],
            }
            rows += [
                {"set": name, "senses": source, "measure": measure}
                | compare(spearman, gold, np.array(values), baseline, covered)
                for measure, values in measures.items()
            ]
    note = "Spearman x 100. AvgSim weighs senses by their mix. The baseline is the global vectors."
    return {"results": rows, "notes": [note]}
