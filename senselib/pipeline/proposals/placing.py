"""Where a new term belongs: below a concept, or beside its labels as a synonym."""

import numpy as np
import pandas as pd
from scipy import sparse

from senselib.link.taxonomy import Taxonomy
from senselib.match.wordings import Wordings, ones
from senselib.maths.proposing import nearest

_NEAREST, _CONCEPTS = 30, 5
# For a parent, and for a synonym. From `python -m tests.fitting proposing`.
WEIGHTS = {
    "abbreviates": (-0.1, 5.4),
    "head_is_label": (-0.5, -0.4),
    "tail_is_label": (0.9, -0.9),
    "same_head": (-0.5, -0.3),
    "ends_label": (-1.3, -1.0),
    "in_label": (-0.8, 2.2),
    "in_gloss": (1.4, 0.4),
    "meaning": (-0.3, 1.0),
    "letters": (-1.1, 5.5),
    "child_abbreviates": (-0.1, -0.1),
    "child_head_is_label": (-0.2, -0.1),
    "child_tail_is_label": (-0.3, -0.1),
    "child_same_head": (0.0, 0.5),
    "child_ends_label": (1.3, 0.6),
    "child_in_label": (-1.4, -0.3),
    "child_in_gloss": (1.8, 0.2),
    "child_meaning": (1.0, 0.4),
    "child_letters": (3.0, 2.2),
    "children": (0.1, -0.4),
    "bias": (0.0, 0.0),
}
# A concept that no sign points to has log odds of 0.7. This cut loses under 1% of the tuning labels' right places.
LEAST_ODDS = 1.5


def place(taxonomy: Taxonomy, phrases: pd.DataFrame) -> dict[str, list[list]]:
    """The columns `senses` and `synonyms` of the proposals."""
    features = options(taxonomy, phrases)
    as_parent, as_synonym = (features[list(WEIGHTS)].to_numpy() @ np.array(list(WEIGHTS.values()))).T
    ranked = features.index.to_frame(index=False).assign(odds=np.logaddexp(as_parent, as_synonym))
    senses = taxonomy.linker.lexicon.preferred_senses[ranked["concept"]]
    ranked = ranked.assign(senses=senses, synonyms=as_synonym > as_parent)
    offered = ranked[ranked["odds"] > LEAST_ODDS]
    best = offered.sort_values("odds", ascending=False, kind="stable").groupby("phrase").head(_CONCEPTS)
    lists = best.groupby("phrase")[["senses", "synonyms"]].agg(list).to_dict()
    return {name: [column.get(row, []) for row in range(len(phrases))] for name, column in lists.items()}


def options(taxonomy: Taxonomy, phrases: pd.DataFrame) -> pd.DataFrame:
    """Features of each (phrase, concept) that some sign points to, or points to a child of."""
    own = _signs(taxonomy, phrases)
    features = own | {f"child_{name}": (sign @ taxonomy.parents).log1p() for name, sign in own.items()}
    phrase, concept = sum(features.values(), own["meaning"]).nonzero()
    columns = {name: np.ravel(matrix[phrase, concept] if len(phrase) else []) for name, matrix in features.items()}
    columns |= {"children": np.log1p(taxonomy.parents.getnnz(axis=0))[concept], "bias": np.ones(len(phrase))}
    return pd.DataFrame(columns, pd.MultiIndex.from_arrays([phrase, concept], names=["phrase", "concept"]))


def _signs(taxonomy: Taxonomy, phrases: pd.DataFrame) -> dict[str, sparse.csr_matrix]:
    """Each is (phrases, concepts), from 0 to 1: one way in which a phrase is like a concept."""
    terms = taxonomy.read(phrases["term"].tolist())
    long_forms = taxonomy.concepts_named(phrases["long_form"].fillna("").tolist())
    defined = np.flatnonzero(long_forms >= 0)
    return {
        "abbreviates": ones(defined, long_forms[defined], (len(phrases), len(taxonomy.concepts))),
        "head_is_label": taxonomy.in_labels(terms.keys(-1), opens=True, closes=True),
        "tail_is_label": taxonomy.in_labels(terms.keys(1), opens=True, closes=True),
        "same_head": _shared(taxonomy.in_labels(terms.keys(-1), closes=True)),
        "ends_label": _shared(taxonomy.in_labels(terms.keys(), closes=True)),
        "in_label": _shared(taxonomy.in_labels(terms.keys())),
        "in_gloss": _shared(taxonomy.in_glosses(terms.keys())),
        "meaning": nearest(taxonomy.vectors_of(terms), taxonomy.concept_vectors(), _NEAREST).power(2),
        "letters": _spelt_alike(taxonomy, terms).power(2),
    }


def _spelt_alike(taxonomy: Taxonomy, terms: Wordings) -> sparse.csr_matrix:
    """The cosine with each concept's nearest label, as sets of letter trigrams that are weighted by their rarity."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    count = len(terms.lengths)
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), binary=True, dtype=np.float32)
    held = trigrams.fit_transform([*terms.stemmed(), *taxonomy.labels.stemmed()])
    near = nearest(held[:count], held[count:], _NEAREST).tocoo()
    best = pd.Series(near.data).groupby([near.row, taxonomy.label_concepts[near.col]]).max()
    places = tuple(best.index.get_level_values(level) for level in (0, 1))
    return sparse.csr_matrix((best.to_numpy(), places), (count, len(taxonomy.concepts)))


def _shared(holders: sparse.csr_matrix) -> sparse.csr_matrix:
    """The more concepts a sign points to, the less it says of each."""
    return (sparse.diags(1 / np.sqrt(np.maximum(holders.getnnz(axis=1), 1))) @ holders).tocsr()
