"""The terms that are most worth a person's verdict, by the errors that they are expected to cause."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from senselib.curate.reviewing import Doubtful, described, unlisted_mentions
from senselib.link.model import Model
from senselib.match.candidates import Candidates
from senselib.match.spellings import INFLECTED
from senselib.maths.learning import NIL

SENTENCES = 3
_UNLISTED = 0.1  # of the rows, and at most the next figure
_MOST_UNLISTED = 5


@dataclass(frozen=True)
class Term:
    written: str
    links: int
    refused: int
    errors: float | None  # None for a term that the taxonomy lacks
    mentions: list[Doubtful]  # the first is of its commonest concept
    spans: list[int]  # their numbers among those that were found


def doubtful_terms(model: Model, texts: Sequence[str], found: Candidates, count: int) -> list[Term]:
    """Of what `link` has `found`. Mentions that an example or a rule decides are left out."""
    rows = pd.DataFrame(
        {name: found[name] for name in ("text", "term", "example", "rule", "long_start", "probability")}
    )
    rows = rows.assign(concept=model.lexicon.concepts[found["best"]], linked=found["answer"] != NIL)
    rows = rows.query("example < 0 and rule < 0").eval("errors = 1 - probability")
    totals = rows.groupby("term").agg(errors=("errors", "sum"), links=("linked", "sum"), matches=("linked", "size"))
    # An abbreviation counts toward its long form, and follows the rule on that.
    spelt = rows.query("long_start < 0").sample(frac=1, random_state=0).groupby("term")
    terms = []
    for total in totals[totals.index.isin(spelt.groups)].nlargest(count, "errors").itertuples():
        own = spelt.get_group(total.Index)
        is_usual = own["concept"] == own["concept"].mode()[0]
        shown = own.index[np.lexsort((own["text"].duplicated(), ~is_usual))[:SENTENCES]]
        written, mentions = (
            _usual_spelling(texts, found.take(own.index.to_numpy())),
            described(model, texts, found, shown),
        )
        terms.append(Term(written, total.links, total.matches - total.links, total.errors, mentions, shown.tolist()))
    return terms


def _usual_spelling(texts: Sequence[str], found: Candidates) -> str:
    """One that is not inflected if there is any, so that a rule on it holds for all the term's forms."""
    is_plain = found["form"][found.offsets[:-1]] < INFLECTED
    found = found.take(is_plain) if is_plain.any() else found
    spans = found.triples()
    return pd.Series([" ".join(texts[row][start:end].split()) for row, start, end in spans]).mode().iloc[-1]


def worth_ruling(model: Model, texts: Sequence[str], found: Candidates, count: int) -> list[Term]:
    """At most `count` terms. The last few are ones that the taxonomy lacks."""
    unlisted = sorted(unlisted_mentions(model, texts), key=lambda mention: -mention.worth)
    unlisted = unlisted[: min(int(_UNLISTED * count), _MOST_UNLISTED)]
    added = [Term(mention.token, 0, 0, None, [mention], []) for mention in unlisted]
    return doubtful_terms(model, texts, found, count - len(added)) + added
