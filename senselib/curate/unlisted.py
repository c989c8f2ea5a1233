"""Where texts use the terms that the build proposed. One label makes such a term a spelling of a concept."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from senselib.link.model import Model
from senselib.match.candidates import Candidates
from senselib.match.finder import Finder
from senselib.match.index import index_spellings
from senselib.text.batches import in_slices
from senselib.text.frequencies import commonness

# For the log odds that a proposed term names a concept. From `python -m tests.fitting reviewing`.
WEIGHTS = {"like_labels": 0.58, "frequency": -0.29, "commonness": -0.81, "bias": -0.81}


def unlisted_terms(model: Model, texts: Sequence[str]) -> pd.DataFrame:
    """For each proposed term that no example has labelled: the place of one use, and its likely `senses`.

    Its `worth` is the number of links that a label is expected to add.
    """
    proposals, uses = proposed_uses(model, texts)
    proposals["worth"] = proposals["uses"] * expit(proposals[list(WEIGHTS)] @ pd.Series(WEIGHTS))
    asked = uses[uses["written_out"] & ~uses["is_settled"]]
    return asked.groupby("proposal").sample(random_state=0).join(proposals, on="proposal")


def proposed_uses(model: Model, texts: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The proposals, with the features that WEIGHTS names, and their uses."""
    proposals = model.tables.read("proposals", ["term", "score", "senses"]).to_pandas()
    finder = Finder(index_spellings(proposals["term"].tolist(), model.space.language), model.space.language)
    uses = pd.concat([_uses(model, finder, texts, rows) for rows in in_slices(texts)], ignore_index=True)
    uses["is_settled"] = uses["proposal"].isin(_labelled(model, finder))
    proposals["uses"] = uses["proposal"].value_counts()
    proposals["like_labels"] = logit(proposals["score"].clip(0.001, 0.999))
    proposals["frequency"] = np.log(proposals["uses"] * 1e6 / sum(map(len, texts)))
    words = proposals["term"].str.casefold().str.split().explode()
    proposals["commonness"] = commonness(words, model.space.language)
    return proposals.assign(bias=1.0), uses


def _uses(model: Model, finder: Finder, texts: Sequence[str], rows: slice) -> pd.DataFrame:
    """Those that would stand against the network's own terms, and against each other."""
    listed, found = model.lexicon.find(texts[rows]), finder.find(texts[rows])
    own = Candidates.at(found.text, found.start, found.end, proposal=found["label"][found.offsets[:-1]])
    others = Candidates.at(listed.text, listed.start, listed.end, proposal=np.full(len(listed), -1))
    both = Candidates.join([others.assign(long_start=listed["long_start"]), own.assign(long_start=found["long_start"])])
    uses = pd.DataFrame(dict((both := both.in_order()).spans))[both.longest()].query("proposal >= 0")
    return uses.assign(row=rows.start + uses["text"], written_out=uses["long_start"] < 0)


def _labelled(model: Model, finder: Finder) -> np.ndarray:
    """The proposals that an example has labelled, or a rule names."""
    named = model.tables.read("examples", ["token"])["token"], model.rules.table["term"]
    found = finder.find(terms := [term for column in named for term in column.drop_null().unique().to_pylist()])
    return found.take(found.are_whole(terms))["label"]
