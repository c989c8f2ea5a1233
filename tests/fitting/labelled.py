"""The tuning sets of linking: a model's matches, each with the right answer."""

import numpy as np
import pandas as pd

from senselib.link.features import Features
from senselib.link.scorer import Scores
from senselib.link.weights import learnt_scoring
from senselib.match.candidates import Candidates, place
from senselib.match.spellings import SHORTENED
from senselib.maths.contexts import softmax
from senselib.maths.vectors import cosine, unit
from senselib.teaching.refitting import Labelled
from tests.benchmarks import inputs

_MOST = 3000  # spans of a set
_TERM_POWER = 0.15  # a frequent term's mentions each count a little less
_OTHER_BOUNDS = 0.5  # the share of a wrong match that overlaps a mention: where a name ends is partly convention


class _Tried(Features):
    """With the features that the papers suggest and the score lacks, since they gained nothing."""

    model = None

    @property
    def sense_vector(self):
        """The cosine of the wide context with the published vector."""
        return np.sum(self.contexts[1][self.owners] * unit(self.model.sense_vectors[self.senses]), axis=1)

    @property
    def residual(self):
        """How far the word's vector lies from its senses' profiles as the prior mixes them."""
        space, offsets = self.lexicon.space, self.found.offsets
        rows = np.array([space.index.find(lemma) for lemma in self.lexicon.lemmas.take(self.found["term"]).to_pylist()])
        mixed = np.add.reduceat(
            softmax(self.prior, offsets)[:, None] * self.lexicon.profiles[self.senses], offsets[:-1]
        )
        return (rows >= 0) * (1 - cosine(space.vectors[rows.clip(min=0)], mixed))

    @property
    def prior(self):
        """A pair's `shift` takes its own document's tags out of the lexicon's counts."""
        return super().prior + self.found.pairs.get("shift", 0)


def read_labels(folder, *files):
    return pd.concat(pd.read_csv(folder / name, dtype={"id": str, "concept_id": str}) for name in files)


def mentions(model, folder, gold, complete=False, unused=(), most=None):
    """Batches of a Doc and its own Candidates. Each span has a `share`, and each pair says whether it is `right`.

    If the labels are `complete`, other matches in their documents are NIL, but for those of `unused` concepts.
    """
    corpus = pd.read_json(folder / "corpus.jsonl", lines=True, dtype={"id": str})
    corpus = corpus[corpus["id"].isin(gold["id"])]
    texts, gold = corpus["text"].tolist(), gold.assign(text=pd.Index(corpus["id"]).get_indexer(gold["id"]))
    matches, spans = model.lexicon.find(texts), Candidates.at(*gold[["text", "start", "end"]].to_numpy().T).in_order()
    concepts = model.lexicon.concept_ids.take(matches["sense"]).to_pandas()
    answers = gold.assign(concept_id=gold["concept_id"].str.split("|")).explode("concept_id")
    pairs = pd.MultiIndex.from_arrays([*(matches[name][matches.owners] for name in ("text", "start", "end")), concepts])
    right = pairs.isin(pd.MultiIndex.from_frame(answers[["text", "start", "end", "concept_id"]]))

    is_labelled = spans.index_of(matches.text, matches.start, matches.end) >= 0
    overlaps = spans.reach(place(matches.text, matches.end)) > place(matches.text, matches.start)
    kept = matches.longest() & (matches["long_start"] < 0) & (complete | is_labelled)
    # No set labels "breast" by itself in "breast and ovarian cancer", though each would take it for the concept.
    kept &= ~matches.highest(matches["form"] == SHORTENED)
    kept = np.flatnonzero(kept & matches.highest(~concepts.isin(unused).to_numpy()))
    found = matches.assign(share=np.where(overlaps & ~is_labelled, _OTHER_BOUNDS, 1))
    found = found.with_pairs(found.offsets, **found.pairs, right=right)
    found = found.take(np.sort(np.random.default_rng(0).permutation(kept)[:most]))
    return [(doc, doc.own(found)) for doc in model.space.docs(texts, None, matches)]


def of_set(one, model, files=None, most=_MOST):
    unused = one.path(one.unused).read_text().split() if one.unused else ()
    return mentions(model, one.path(""), read_labels(one.path(""), *files or one.tuning), one.complete, unused, most)


def scored(model, batches, read=False):
    """With `read`, the encoder reads every span that has several candidates."""
    for doc, found in batches:
        features = _Tried(model.scorer().evidence, doc, found)
        features.model, features.chosen = model, (found.sizes > 1) & read
        yield Scores(features, learnt_scoring(read).network)


def columns(model, batches, names, read=False):
    """Their columns, and each span's share of the set."""
    parts = [Labelled.of(each, each.features.found["right"], names).found for each in scored(model, batches, read)]
    found = Candidates.join(parts)
    shares = np.concatenate([own.spans.get("share", np.ones(len(own))) for _, own in batches])
    shares *= np.bincount(found["term"])[found["term"]] ** -_TERM_POWER
    return Labelled(names, found.assign(share=shares / shares.sum()))


def coarsewsd(model, gold=None):
    folder = inputs.DATA / "coarsewsd"
    return mentions(model, folder, read_labels(folder, "train.csv") if gold is None else gold)


def lopsided(which):
    """CoarseWSD's training labels, with each word's first or last sense and a twentieth of the uses of its others."""
    gold = read_labels(inputs.DATA / "coarsewsd", "train.csv")
    kept = gold["concept_id"].groupby(gold["concept_id"].str.split("-").str[0]).transform(which)
    return gold[(gold["concept_id"] == kept) | (np.random.default_rng(0).random(len(gold)) < 0.05)]
