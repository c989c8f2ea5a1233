"""The tuning sets, as a model reads them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from senselib.evaluation import datasets
from senselib.evaluation.disambiguation import given_mentions
from senselib.evaluation.scoring import spearman
from senselib.maths.vectors import offsets_of
from senselib.model.space import Targets
from senselib.storage import Location
from tests.benchmarks import inputs, newsgroups
from tests.fitting.labelled import Labelled
from tests.fitting.search import Choices

_EVERY = 6  # of SemCor's documents, which leaves some 30,000 ambiguous instances


def scws(parts):
    """The even pairs: their ratings, and the word and target of each use. Pair i has the uses 2i and 2i + 1."""
    pairs = [pair for pair in datasets.scws(Location.of(inputs.DATA / "scws")) if pair.number % 2 == 0]
    uses = [use for pair in pairs for use in (pair.a, pair.b)]
    targets = [parts.space.target(*use, alone=True) for use in uses]
    return np.array([pair.gold for pair in pairs]), [tokens[at] for tokens, at in uses], targets


def avg_sim_c(ratings, expected):
    """Spearman x 100 of AvgSimC, from each use's probability-weighted sum of unit vectors."""
    return {"scws_even": 100 * spearman(ratings, np.round(np.sum(expected[::2] * expected[1::2], axis=1), 5))}


@dataclass
class SemCor:
    """Instances with several candidates, one of them right. A pair is an instance and a candidate."""

    targets: Targets
    offsets: np.ndarray
    owners: np.ndarray  # each pair's instance
    senses: np.ndarray  # each pair's row of `profiles`
    counts: np.ndarray  # each pair's count in WordNet, less its tags in that document, which the count came from
    choices: Choices


def _semcor_tags():
    documents = sorted(datasets.semcor(Location.of(inputs.DATA / "semcor")), key=lambda document: document[0])
    return [instance for _, instances in documents[::_EVERY] for instance in instances]


def _semcor_pairs(parts, tagged, instances, given_pos=True):
    """Mentions; and for each pair whether it is right, its count, and that count less its document's own tags."""
    mentions, kept = given_mentions(parts, instances if given_pos else [replace(one, pos=None) for one in instances])
    table = parts.folder.read("profiles", ["sense_id", "count"]).take(mentions.senses)
    pairs = list(zip((instances[at] for at in kept[mentions.owners]), table["sense_id"].to_pylist(), strict=True))
    tags = Counter((id(instance.tokens), key) for instance in tagged for key in instance.gold)
    own = [tags[id(instance.tokens), sense_id] for instance, sense_id in pairs]
    counts = table["count"].fill_null(0).to_numpy()
    right = np.array([sense_id in instance.gold for instance, sense_id in pairs])
    return mentions, right, counts, np.maximum(0, counts - own)


def labelled_semcor(parts, most=None, given_pos=True):
    tagged = _semcor_tags()
    instances = tagged[:: len(tagged) // most] if most else tagged
    mentions, right, counts, others = _semcor_pairs(parts, tagged, instances, given_pos)
    return Labelled([mentions], right, shifts={"prior": np.log1p(others) - np.log1p(counts)})


def semcor_words(parts, least, most):
    """Of every other ambiguous word with so many tags: the mentions, which pairs are right, and the priors' shifts."""
    tagged, words = _semcor_tags(), defaultdict(list)
    for instance in tagged:
        words[instance.lemma, instance.pos].append(instance)
    for instances in [instances for instances in words.values() if least <= len(instances) <= most][::2]:
        mentions, right, counts, others = _semcor_pairs(parts, instances, instances)
        if len(right) > len(mentions) and np.bincount(mentions.owners, right).all():
            yield mentions, right, np.log1p(others) - np.log1p(counts)


def labelled_semeval(parts):
    """semeval2007, whose text, unlike SemCor's, is not what the counts were taken from."""
    instances = dict(datasets.wsd_sets(Location.of(inputs.DATA / "wsd-eval")))["semeval2007"]
    mentions, kept = given_mentions(parts, instances)
    pairs = zip(kept[mentions.owners], parts.network.sense_ids.take(mentions.senses).to_pylist(), strict=True)
    return Labelled([mentions], np.array([sense_id in instances[at].gold for at, sense_id in pairs]))


def labelled_computing(parts):
    """Words of computing in the comp.* groups' training messages, each taken to have that sense."""
    network, space = parts.network, parts.space
    targets = space.every_word(space.read(newsgroups.computing("train")["text"].tolist()))
    is_wanted = np.array([space.analyzer.base(key) in newsgroups.TUNING for key in targets.keys])
    mentions = network.mentions(targets.select(is_wanted[targets.key]), least=2)
    right = np.isin(network.sense_ids.take(mentions.senses).to_pylist(), newsgroups.keys_of(newsgroups.TUNING))
    return Labelled([mentions], right, by_term=True)


def semcor(parts):
    tagged = _semcor_tags()
    mentions, right, _, counts = _semcor_pairs(parts, tagged, tagged)
    sizes = np.diff(mentions.offsets)
    usable = (sizes > 1) & (np.bincount(mentions.owners, right) > 0)
    offsets, chosen = offsets_of(sizes[usable]), usable[mentions.owners]
    owners = np.repeat(np.arange(usable.sum()), sizes[usable])
    targets, choices = mentions.targets.select(usable), Choices(offsets, right[chosen])
    return SemCor(targets, offsets, owners, mentions.senses[chosen], counts[chosen], choices)


def word_rows(parts):
    """For each row of `profiles`, its lemma's row of `words`, or -1."""
    keys = parts.folder.read("profiles", ["key"])["key"].to_pylist()
    return np.array([parts.space.index.row_of_key(key) for key in keys])


def word_vectors(parts, rows):
    return parts.space.vectors.whole()[rows] * (rows >= 0)[:, None]
