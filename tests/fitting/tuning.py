"""The tuning sets, as a model reads them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import chain, groupby

import numpy as np

from senselib.evaluation import datasets
from senselib.evaluation.disambiguation import given_mentions
from senselib.evaluation.scoring import spearman
from senselib.link.token import Token
from senselib.match.candidates import Candidates
from senselib.storage import Location
from senselib.vectors.space import Doc
from tests.benchmarks import inputs
from tests.fitting.search import Choices

_EVERY = 6  # of SemCor's documents, which leaves some 30,000 ambiguous instances


def scws(model):
    """The even pairs: their ratings, and the word and Token of each use. Pair i has the uses 2i and 2i + 1."""
    pairs = [pair for pair in datasets.scws(Location.of(inputs.DATA / "scws")) if pair.number % 2 == 0]
    uses = [use for pair in pairs for use in (pair.a, pair.b)]
    ratings = np.array([pair.gold for pair in pairs])
    return ratings, [tokens[at] for tokens, at in uses], [Token(model, *use) for use in uses]


def avg_sim_c(ratings, expected):
    """Spearman x 100 of AvgSimC, from each use's probability-weighted sum of unit vectors."""
    return {"scws_even": 100 * spearman(ratings, np.round(np.sum(expected[::2] * expected[1::2], axis=1), 5))}


@dataclass
class SemCor:
    """Instances with several candidates, one of them right. A pair is an instance and a candidate."""

    doc: Doc
    found: Candidates
    counts: np.ndarray  # each pair's count in WordNet, less its tags in that document, which the count came from
    choices: Choices


def _semcor_tags():
    documents = sorted(datasets.semcor(Location.of(inputs.DATA / "semcor")), key=lambda document: document[0])
    return [instance for _, instances in documents[::_EVERY] for instance in instances]


def _semcor_pairs(model, tagged, instances, given_pos=True):
    """A Doc and its Candidates; and for each pair if it is right, its count, and that less its document's tags."""
    doc, found = given_mentions(model, instances if given_pos else [replace(one, pos=None) for one in instances])
    table = model.tables.read("profiles", ["sense_id", "count"]).take(found["sense"])
    pairs = list(
        zip((instances[at] for at in found["instance"][found.owners]), table["sense_id"].to_pylist(), strict=True)
    )
    tags = Counter((id(instance.tokens), key) for instance in tagged for key in instance.gold)
    own = [tags[id(instance.tokens), sense_id] for instance, sense_id in pairs]
    counts = table["count"].fill_null(0).to_numpy()
    right = np.array([sense_id in instance.gold for instance, sense_id in pairs])
    return (doc, found), right, counts, np.maximum(0, counts - own)


def labelled_semcor(model, most, given_pos=True):
    """Whole documents, since a word's other mentions in its document are evidence."""
    tagged = _semcor_tags()
    documents = [list(own) for _, own in groupby(tagged, lambda instance: id(instance.tokens))]
    chosen = list(chain.from_iterable(documents[:: len(tagged) // most]))
    (doc, found), right, counts, others = _semcor_pairs(model, tagged, chosen, given_pos)
    found = found.with_pairs(found.offsets, **found.pairs, right=right, shift=np.log1p(others) - np.log1p(counts))
    return [(doc, found)]


def semcor_words(model, least, most):
    """Of every other ambiguous word with so many tags: the mentions, which pairs are right, and the priors' shifts."""
    tagged, words = _semcor_tags(), defaultdict(list)
    for instance in tagged:
        words[instance.lemma, instance.pos].append(instance)
    for instances in [instances for instances in words.values() if least <= len(instances) <= most][::2]:
        mentions, right, counts, others = _semcor_pairs(model, instances, instances)
        if len(right) > len(mentions[1]) and mentions[1].highest(right).all():
            yield mentions, right, np.log1p(others) - np.log1p(counts)


def semcor(model):
    tagged = _semcor_tags()
    (doc, found), right, _, counts = _semcor_pairs(model, tagged, tagged)
    found = found.with_pairs(found.offsets, **found.pairs, right=right, count=counts)
    found = found.take((found.sizes > 1) & found.highest(right))
    return SemCor(doc, found, found["count"], Choices(found.offsets, found["right"]))


def word_rows(model):
    """For each row of `profiles`, its lemma's row of `words`, or -1."""
    keys = model.tables.read("profiles", ["key"])["key"].to_pylist()
    return np.array([model.space.index.row_of_key(key) for key in keys])


def word_vectors(model, rows):
    return model.space.vectors.whole()[rows] * (rows >= 0)[:, None]
