"""The tuning sets of linking: a model, and the right answer at its matches. No test label is read."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from senselib.link.features import Features
from senselib.maths.vectors import offsets_of
from tests.benchmarks import inputs, linking
from tests.fitting.search import Choices


@dataclass
class Labelled:
    """Batches of a Doc and its own Candidates, and for each pair whether it is right. Else NIL is."""

    batches: list
    right: np.ndarray
    by_term: bool = False  # each term counts alike, rather than each mention
    shifts: dict = field(default_factory=dict)  # to be added to features

    def __post_init__(self):
        self.sizes = np.concatenate([found.sizes for _, found in self.batches])
        self.terms = np.concatenate([found["term"] for _, found in self.batches])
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

    def features(self, model, names, none_names=()):
        """Those of the `choices` (pairs, k), and those of the `refusals`, between the candidates and "none"."""
        batches = [Features(model.scorer().evidence, *batch) for batch in self.batches]

        def stacked(names, rows):
            columns = [np.concatenate([getattr(batch, name) for batch in batches]) for name in names]
            columns = [column + self.shifts.get(name, 0) for name, column in zip(names, columns, strict=True)]
            return np.array(columns, float).reshape(len(names), rows).T

        of_none = stacked([f"nil_{name}" for name in none_names], len(self.sizes))
        either = np.stack([np.zeros_like(of_none), of_none], axis=1).reshape(2 * len(self.sizes), len(none_names))
        return stacked(names, len(self.right))[self._pairs], either


def read_labels(folder, *files):
    return pd.concat(pd.read_csv(folder / name, dtype={"id": str, "concept_id": str}) for name in files)


def labelled(model, folder, gold, complete=False, unused=(), by_term=False):
    """If the labels are `complete`, other matches in their documents are none, but for those of `unused` concepts."""
    corpus = pd.read_json(folder / "corpus.jsonl", lines=True, dtype={"id": str})
    corpus = corpus[corpus["id"].isin(gold["id"])]
    texts = corpus["text"].tolist()
    matches = model.lexicon.find(texts)
    spans = pd.DataFrame({"id": corpus["id"].to_numpy()[matches.text], "start": matches.start, "end": matches.end})
    labels = spans.merge(gold.drop_duplicates(list(spans)), how="left")["concept_id"]

    owners = matches.owners
    candidates = model.lexicon.concept_ids.take(matches["sense"]).to_pandas()
    kept = matches.longest() & (matches["long_start"] < 0)
    kept &= (np.bincount(owners, ~candidates.isin(unused)) > 0) & (complete | labels.notna().to_numpy())
    right = (candidates.to_numpy() == labels.to_numpy()[owners])[kept[owners]]
    batches = [(doc, doc.own(matches.take(kept))) for doc in model.space.docs(texts, None, matches)]
    return Labelled(batches, right, by_term)


def coarsewsd(model, gold=None):
    folder = inputs.DATA / "coarsewsd"
    return labelled(model, folder, read_labels(folder, "train.csv") if gold is None else gold, by_term=True)


def lopsided(which):
    """CoarseWSD's training labels, with each word's first or last sense and a twentieth of the uses of its others."""
    gold = read_labels(inputs.DATA / "coarsewsd", "train.csv")
    kept = gold["concept_id"].groupby(gold["concept_id"].str.split("-").str[0]).transform(which)
    return gold[(gold["concept_id"] == kept) | (np.random.default_rng(0).random(len(gold)) < 0.05)]


def craft(ontology):
    folder, model = inputs.DATA / "craft", linking.craft_model(ontology)[2]
    gold = read_labels(folder, f"{ontology}.train.csv", f"{ontology}.dev.csv")
    return model, labelled(model, folder, gold, True, (folder / f"{ontology}.unused-classes.txt").read_text().split())


def acronyms(name="science", encoder=None):
    folder, model = linking.acronyms_model(name, encoder)
    return model, labelled(model, folder, read_labels(folder, "train.csv")[:: 3 if encoder else 1])
