"""What a sense looks like in text, and how likely it is before any context is seen.

The numbers are round figures near those that `python -m tests.fitting profiles` finds on SemCor.
"""

import numpy as np
from scipy import sparse

from senselib.maths.vectors import offsets_of, unit

_RARITY = 3e-4  # not fitted: the middle of the range that Arora et al. recommend
_GLOSS_TO_WORD = 1.5
# The neighbours' weight beside the gloss. In a taxonomy they are few and general, and its glosses written with care.
WORDNET_NEIGHBOURS, TAXONOMY_NEIGHBOURS = 2.5, 0.6
_FIT_SHARPNESS = 3.4  # how much a lemma's vector favours the profiles near it
_FIT_SHARPNESS_WITH_COUNTS = 0.6  # above its fit, since SemCor is the very text that the counts come from


def word_shares(counts: np.ndarray | None, words: int) -> np.ndarray:
    """Each word's share (V,) of running text. Vector files are sorted by frequency, so Zipf's law can stand in."""
    counts = 1 / np.arange(10, words + 10) if counts is None else counts
    return counts / counts.sum()


def rarity(shares: np.ndarray) -> np.ndarray:
    """Smooth inverse frequency (Arora et al. 2017): near 1 for a rare word, near 0 for "the"."""
    return (_RARITY / (_RARITY + shares)).astype(np.float32)


def bags(rows: np.ndarray, offsets: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
    """A matrix (texts, V) that sums weighted word vectors. Text i is rows[offsets[i]:offsets[i + 1]]; -1 is no word."""
    known = rows >= 0
    bounds = offsets_of(known)[offsets]
    return sparse.csr_matrix((weights[rows[known]], rows[known], bounds), (len(offsets) - 1, len(weights)))


def introductions(glosses: np.ndarray, words: np.ndarray, gloss_to_word: float = _GLOSS_TO_WORD) -> np.ndarray:
    """What each sense (n, d) first tells its neighbours: its gloss vector and its lemma's vector."""
    return unit(gloss_to_word * glosses + unit(words))


def profiles_of(glosses: np.ndarray, introduced: np.ndarray, neighbours: float = WORDNET_NEIGHBOURS) -> np.ndarray:
    """Unit profiles (n, d), from gloss vectors and the weighted sums of the neighbours' introductions."""
    return unit(glosses + neighbours * unit(introduced))


def priors_of(
    offsets: np.ndarray,
    fit: np.ndarray,
    degrees: np.ndarray,
    counts: np.ndarray,
    sharpness: float = _FIT_SHARPNESS,
    sharpness_with_counts: float = _FIT_SHARPNESS_WITH_COUNTS,
    degree_power: float = 0.6,
) -> np.ndarray:
    """How likely each sense (n,) is in general, where lemma i has the senses offsets[i]:offsets[i + 1].

    This follows `fit`, the cosine of profile and lemma, and the lexicon's `counts`. For a lemma with none, the senses'
    `degrees` stand in, since lexicographers link common senses most.
    """
    starts, sizes = offsets[:-1], np.diff(offsets)
    counted = np.repeat(np.add.reduceat(counts, starts) > 0, sizes)
    odds = np.where(
        counted,
        (counts + 1) * np.exp(sharpness_with_counts * fit),
        (degrees + 1) ** degree_power * np.exp(sharpness * fit),
    )
    return normalised(odds, offsets)


def normalised(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """`values` (n,) scaled to sum to 1 within each run offsets[i]:offsets[i + 1]."""
    return values / np.repeat(np.add.reduceat(values, offsets[:-1]), np.diff(offsets))


def softened(mix: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Priors (n,) from an exact mix, which as it stands would rule out every sense but one."""
    return (mix + normalised(np.ones(len(mix)), offsets)) / 2


def log_priors(lemma: np.ndarray, priors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The tagger's log prior (n,), comparable between lemmas so that "saw" can be weighed against "see"."""
    sizes, uses = np.bincount(lemma)[lemma], np.bincount(lemma, counts)[lemma]
    return np.log(priors * (uses + sizes))
