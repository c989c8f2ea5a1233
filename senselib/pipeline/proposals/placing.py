"""Where a new term belongs, by the concepts that `normalise` finds for it: as a synonym of one, or below one."""

import numpy as np
import pandas as pd

from senselib.link.linker import Linker

# Round figures, not fitted.
_NEAREST, _CONCEPTS = 12, 5
_LEAST_COSINE = 0.5  # a concept whose names are all further off is no guess
_OF_A_SIBLING = 0.5  # the share of a near concept's chance that goes to its parent


def place(linker: Linker, phrases: pd.DataFrame) -> dict[str, list[list]]:
    """The columns `senses` and `synonyms` of the proposals. An abbreviation is placed by its long form."""
    scores = linker.score_names(phrases["long_form"].fillna(phrases["term"]).tolist(), _NEAREST)
    found, features, concepts = scores.candidates, scores.features, linker.tables.read("concepts").to_pandas()
    near = pd.DataFrame({"phrase": found.text[found.owners], "concept": found["concept"], "chance": found["chance"]})
    near = near.assign(nil=found["nil"][found.owners], holds=features.holds_name)[features.name >= _LEAST_COSINE]
    own = near.assign(
        synonym=(1 - near["nil"]) * near["chance"] * ~near["holds"], parent=near["chance"] * near["holds"]
    )
    above = near.assign(concept=concepts["parents"].to_numpy()[near["concept"]]).explode("concept").dropna()
    above = above.assign(concept=pd.Index(concepts["concept_id"]).get_indexer(above["concept"]), synonym=0.0)
    above["parent"] = _OF_A_SIBLING * above["nil"] * above["chance"] * ~above["holds"]

    odds = pd.concat([own, above]).groupby(["phrase", "concept"], as_index=False)[["synonym", "parent"]].sum()
    odds = odds.assign(
        senses=linker.lexicon.preferred_senses[odds["concept"]], synonyms=odds["synonym"] > odds["parent"]
    )
    best = odds.iloc[np.argsort(-odds["synonym"] - odds["parent"], kind="stable")].groupby("phrase").head(_CONCEPTS)
    lists = best.groupby("phrase")[["senses", "synonyms"]].agg(list).to_dict()
    return {name: [column.get(row, []) for row in range(len(phrases))] for name, column in lists.items()}
