"""Where texts use the terms that the build proposed. One label makes such a term a spelling of a concept."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.special import expit, logit

from senselib.model.parts import Parts
from senselib.text.analyzer import in_slices
from senselib.text.finding import Finder, index_spellings, longest

# For the log odds that a proposed term names a concept. From `python -m tests.fitting reviewing`.
WEIGHTS = {"like_labels": 0.51, "frequency": -0.64, "bias": -0.85}


def unlisted_terms(parts: Parts, texts: Sequence[str]) -> pd.DataFrame:
    """For each proposed term that no example has labelled: the place of one use, and its likely `senses`.

    Its `worth` is the number of links that a label is expected to add.
    """
    proposals, uses = proposed_uses(parts, texts)
    proposals["worth"] = proposals["uses"] * expit(proposals[list(WEIGHTS)] @ pd.Series(WEIGHTS))
    asked = uses[uses["written_out"] & ~uses["is_settled"]]
    return asked.groupby("proposal").sample(random_state=0).join(proposals, on="proposal")


def proposed_uses(parts: Parts, texts: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The proposals, with the features that WEIGHTS names, and their uses."""
    proposals = parts.folder.read("proposals", ["term", "score", "senses"]).to_pandas()
    finder = Finder(index_spellings(proposals["term"].tolist(), parts.space.language), parts.space.language)
    uses = pd.concat([_uses(parts, finder, texts, rows) for rows in in_slices(texts)], ignore_index=True)
    uses["is_settled"] = uses["proposal"].isin(_labelled(parts, finder))
    proposals["uses"] = uses["proposal"].value_counts()
    proposals["like_labels"] = logit(proposals["score"].clip(0.001, 0.999))
    proposals["frequency"] = np.log(proposals["uses"] * 1e6 / sum(map(len, texts)))
    return proposals.assign(bias=1.0), uses


def _uses(parts: Parts, finder: Finder, texts: Sequence[str], rows: slice) -> pd.DataFrame:
    """Those that would stand against the network's own terms, and against each other."""
    listed, found = parts.terms.find(texts[rows]), finder.find(texts[rows])
    spans = (np.append(vars(listed)[name], vars(found)[name]) for name in ("text", "start", "end"))
    uses = {"row": rows.start + found.text, "start": found.start, "end": found.end}
    uses |= {"proposal": found.labels[found.offsets[:-1]], "written_out": found.definition < 0}
    return pd.DataFrame(uses)[longest(*spans)[len(listed) :]]


def _labelled(parts: Parts, finder: Finder) -> np.ndarray:
    """The proposals that an example has labelled."""
    tokens = pc.unique(parts.folder.read("examples", ["token"])["token"].drop_null())
    found = finder.find(tokens.to_pylist())
    is_whole = found.end - found.start == pc.utf8_length(tokens).to_numpy()[found.text]
    return found.labels[is_whole[found.owners]]
