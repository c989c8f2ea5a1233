"""What a network and the general language say of each label, before any corpus is read."""

import numpy as np
from scipy import sparse

from senselib.link.taxonomy import Taxonomy
from senselib.match.wordings import ones
from senselib.pipeline.learning.staged import StagedLinker
from senselib.storage import Location
from senselib.store.manifest import Summary
from senselib.store.parquet import write_here
from senselib.store.schema import TABLES
from senselib.text.frequencies import commonness, frequencies_in

_COMMON_WORDS = 5_000
_AT_ONCE = 20_000


def find_signs(out: Location, staged: StagedLinker) -> Summary:
    """Writes `signs`."""
    taxonomy = Taxonomy.of(staged.open())
    frequencies = frequencies_in(taxonomy.linker.space.language)
    breadth, senses = _breadth(taxonomy, frequencies), len(taxonomy.senses)
    signs = {"commonness": _commonness(taxonomy), "heads": _heads(taxonomy)}
    signs |= {"part_of_label": _is_part_of_label(taxonomy), "breadth": np.full(senses, breadth)}
    write_here(out / "signs", TABLES["signs"], [{name: values.astype(np.float32) for name, values in signs.items()}])
    return {"breadth": round(breadth, 3), "general_words": len(frequencies)}


def _commonness(taxonomy: Taxonomy) -> np.ndarray:
    """A common word has meanings beside the network's."""
    words = taxonomy.linker.tables.read("profiles", ["key"])["key"].to_pandas().str.casefold().str.split("_").explode()
    return commonness(words, taxonomy.linker.space.language)


def _breadth(taxonomy: Taxonomy, frequencies: dict[str, float]) -> float:
    """The share of the commonest words that the network lists, names aside.

    One that lists most of a language also lists most of each word's meanings, and divides them finely.
    """
    space, senses = taxonomy.linker.space, taxonomy.linker.tables.read("profiles", ["key", "capitalised"]).to_pandas()
    listed = set(senses["key"][~senses["capitalised"]])
    common = list(frequencies or space.words)[:_COMMON_WORDS]
    return sum(word in listed or space.analyzer.base(word) in listed for word in common) / _COMMON_WORDS


def _is_part_of_label(taxonomy: Taxonomy) -> np.ndarray:
    """Whether each label is a mere part of its concept's preferred one, as "driver" is of "hearse driver"."""
    preferred = taxonomy.linker.tables.read("concepts", ["label"])["label"].to_pandas().fillna("")
    bags = taxonomy.read([*taxonomy.senses["written"], *preferred.str.replace(r" \([^()]*\)$", "", regex=True)]).bags()
    own, whole = bags[: len(taxonomy.senses)], bags[len(taxonomy.senses) + taxonomy.label_concepts]
    shared, words = own.multiply(whole).getnnz(axis=1), whole.getnnz(axis=1)
    return (shared == own.getnnz(axis=1)) & (shared < words)


def _heads(taxonomy: Taxonomy) -> np.ndarray:
    """The log of how many concepts below its own have the label within theirs, as "femoral nerve" has "nerve"."""
    ancestors = taxonomy.linker.tables.read("concepts", ["ancestors"])["ancestors"].to_pandas().explode().dropna()
    above = taxonomy.concepts.index.get_indexer(ancestors)
    below: sparse.csr_matrix = ones(above[above >= 0], ancestors.index[above >= 0], (len(taxonomy.concepts),) * 2)
    inner, counts = np.flatnonzero(below.getnnz(axis=1)[taxonomy.label_concepts]), np.zeros(len(taxonomy.senses))
    holders = taxonomy.in_labels(taxonomy.labels.keys()[inner])
    for first in range(0, len(inner), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        counts[inner[some]] = holders[some].multiply(below[taxonomy.label_concepts[inner[some]]]).getnnz(axis=1)
    return np.log1p(counts)
