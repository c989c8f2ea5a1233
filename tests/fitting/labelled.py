"""The tuning sets of linking: a model, and the right answer at its matches. No test label is read."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from senselib.maths.vectors import offsets_of
from senselib.model.features import NetworkFeatures
from senselib.text.finding import longest
from tests.benchmarks import inputs, linking
from tests.fitting.search import Choices


@dataclass
class Labelled:
    """Mentions in batches, and for each pair of mention and candidate whether it is right. Else "none" is."""

    batches: list
    right: np.ndarray
    by_term: bool = False  # each term counts alike, rather than each mention
    shifts: dict = field(default_factory=dict)  # to be added to features

    def __post_init__(self):
        self.sizes = np.concatenate([np.diff(batch.offsets) for batch in self.batches])
        self.terms = np.concatenate([batch.terms for batch in self.batches])
        self.is_none = ~np.logical_or.reduceat(self.right, offsets_of(self.sizes)[:-1])
        self.is_choice = (self.sizes > 1) & ~self.is_none
        self._pairs = np.repeat(self.is_choice, self.sizes)
        offsets = offsets_of(self.sizes[self.is_choice])
        self.choices = Choices(offsets, self.right[self._pairs], self._shares(self.terms[self.is_choice]))
        self.refusals = Choices(
            2 * np.arange(len(self.sizes) + 1),
            np.column_stack([~self.is_none, self.is_none]).ravel(),
            self._shares(self.terms),
        )

    def _shares(self, terms):
        shares = 1 / np.bincount(terms)[terms] if self.by_term else np.ones(len(terms))
        return shares / shares.sum()

    def features(self, parts, names, none_names=()):
        """Those of the `choices` (pairs, k), and those of the `refusals`, between the candidates and "none"."""
        batches = [NetworkFeatures(parts.network, batch) for batch in self.batches]

        def stacked(names, rows):
            columns = [np.concatenate([getattr(batch, name) for batch in batches]) for name in names]
            columns = [column + self.shifts.get(name, 0) for name, column in zip(names, columns, strict=True)]
            return np.array(columns, float).reshape(len(names), rows).T

        of_none = stacked([f"none_{name}" for name in none_names], len(self.sizes))
        either = np.stack([np.zeros_like(of_none), of_none], axis=1).reshape(2 * len(self.sizes), len(none_names))
        return stacked(names, len(self.right))[self._pairs], either


def read_labels(folder, *files):
    return pd.concat(pd.read_csv(folder / name, dtype={"id": str, "concept_id": str}) for name in files)


def labelled(parts, folder, gold, complete=False, unused=(), by_term=False):
    """If the labels are `complete`, other matches in their documents are none, but for those of `unused` concepts."""
    corpus = pd.read_json(folder / "corpus.jsonl", lines=True, dtype={"id": str})
    corpus = corpus[corpus["id"].isin(gold["id"])]
    texts, network = corpus["text"].tolist(), parts.network
    matches = parts.terms.find(texts)
    spans = pd.DataFrame({"id": corpus["id"].to_numpy()[matches.text], "start": matches.start, "end": matches.end})
    labels = spans.merge(gold.drop_duplicates(list(spans)), how="left")["concept_id"]

    owners = matches.owners
    candidates = network.concept_ids.take(parts.terms.senses_of(matches.labels)).to_pandas()
    kept = longest(matches.text, matches.start, matches.end) & (matches.definition < 0)
    kept &= (np.bincount(owners, ~candidates.isin(unused)) > 0) & (complete | labels.notna().to_numpy())
    right = (candidates.to_numpy() == labels.to_numpy()[owners])[kept[owners]]
    batches = [batch for _, batch in parts.terms.batches(matches.take(np.flatnonzero(kept)), texts)]
    return Labelled(batches, right, by_term)


def coarsewsd(parts, gold=None):
    folder = inputs.DATA / "coarsewsd"
    return labelled(parts, folder, read_labels(folder, "train.csv") if gold is None else gold, by_term=True)


def lopsided(which):
    """CoarseWSD's training labels, with each word's first or last sense and a twentieth of the uses of its others."""
    gold = read_labels(inputs.DATA / "coarsewsd", "train.csv")
    kept = gold["concept_id"].groupby(gold["concept_id"].str.split("-").str[0]).transform(which)
    return gold[(gold["concept_id"] == kept) | (np.random.default_rng(0).random(len(gold)) < 0.05)]


def craft(ontology):
    folder, parts = inputs.DATA / "craft", linking.craft_model(ontology)[2]
    gold = read_labels(folder, f"{ontology}.train.csv", f"{ontology}.dev.csv")
    return parts, labelled(parts, folder, gold, True, (folder / f"{ontology}.unused-classes.txt").read_text().split())


def acronyms(name="science", encoder=None):
    folder, parts = linking.acronyms_model(name, encoder)
    return parts, labelled(parts, folder, read_labels(folder, "train.csv")[:: 3 if encoder else 1])
