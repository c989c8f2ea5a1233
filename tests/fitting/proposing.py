"""The weights that rank and place new terms, on labels of UBERON other than those which the benchmark hides."""

import numpy as np
import pandas as pd

from senselib.link.taxonomy import Taxonomy
from senselib.maths.proposing import membership
from senselib.maths.regression import fit_softmax
from senselib.maths.vectors import offsets_of
from senselib.pipeline.proposals import placing, ranking
from senselib.pipeline.proposals.counting import count_phrases
from tests.benchmarks import hiding
from tests.benchmarks.linking import craft_model

_PENALTY = 0.3


def fit():
    taxonomy = Taxonomy.of(craft_model("UBERON")[2])
    yield from fit_on(taxonomy, count_phrases(hiding.craft_texts(), "en", 50_000), hiding.frequent_labels("UBERON"))


def fit_on(taxonomy, phrases, labels):
    phrases = phrases[~phrases["key"].isin(labels.query("fold == 0")["key"])].reset_index(drop=True)
    named = taxonomy.concepts_named(phrases["term"].tolist())
    features = ranking.term_features(taxonomy, phrases, named)
    weights = membership(features, named >= 0, np.zeros(features.shape[1]), np.ones(features.shape[1]))
    yield {"ranking": dict(zip(ranking.PRIOR, weights.round(1).tolist(), strict=False)), "in the code": ranking.PRIOR}

    folds = [_options(taxonomy, phrases, labels.query(f"fold == {n}")) for n in range(1, hiding.LABEL_FOLDS)]
    options = pd.concat(folds, ignore_index=True)
    names = [name for name in options if name not in ("key", "is_parent", "is_synonym")]
    right = []
    for fold in folds:
        odds = np.logaddexp(*(fold[names].to_numpy() @ _fit(options[~options["key"].isin(fold["key"])], names)).T)
        best = fold.assign(offered=odds > placing.LEAST_ODDS).iloc[np.argsort(-odds)].groupby("key").head(5)
        right += ((best["is_parent"] | best["is_synonym"]) & best["offered"]).groupby(best["key"]).any().tolist()
    fitted = dict(zip(names, _fit(options, names).round(1).tolist(), strict=True))
    yield {"placing": fitted, "in the code": placing.WEIGHTS, "top five, cross-validated": round(np.mean(right), 2)}


def _options(whole, phrases, hidden):
    """The word vectors are those of the whole ontology's model."""
    gone = set(hidden.query("preferred")["concept_id"])

    def remaining(parents):
        return [up for one in parents for up in (remaining(whole.concepts["parents"][one]) if one in gone else [one])]

    concepts = whole.concepts.drop(list(gone))
    is_hidden = np.isin(whole.labels.keys(), whole.read(hidden["lemma"].tolist()).keys())
    senses = whole.senses[~is_hidden & ~whole.senses["concept_id"].isin(gone)]
    taxonomy = Taxonomy(whole.linker, senses, concepts.assign(parents=concepts["parents"].map(remaining)))
    hidden = hidden.merge(phrases, on="key")
    options = placing.options(taxonomy, hidden)
    labels = hidden.iloc[options.index.get_level_values("phrase")]
    offered, parents = concepts.index[options.index.get_level_values("concept")], labels["parents"].map(remaining)
    return options.assign(
        key=labels["key"].to_numpy(),
        is_parent=np.array(list(map(list.__contains__, parents, offered))) & labels["preferred"].to_numpy(),
        is_synonym=offered == labels["concept_id"].to_numpy(),
    )


def _fit(options, names):
    """A softmax over each term's options, of which any right one will do."""
    options = options[(options["is_parent"] | options["is_synonym"]).groupby(options["key"]).transform("any")]
    options = options.sort_values("key", kind="stable")
    design = np.kron(options[names].to_numpy(float), np.eye(2))
    right, offsets = options[["is_parent", "is_synonym"]].to_numpy(), offsets_of(options.groupby("key").size())
    return fit_softmax(design, 2 * offsets, right.ravel(), 1 / (2 * _PENALTY)).reshape(-1, 2)
