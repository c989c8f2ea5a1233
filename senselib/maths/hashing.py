"""The rows that fastText keeps a word's character n-grams in."""

import numpy as np

from senselib.maths.compiled import kernel


@kernel
def ngram_buckets(word: np.ndarray, shortest: int, longest: int, buckets: int) -> np.ndarray:
    """`word` is its UTF-8 between < and >, as signed bytes, which is how fastText's FNV-1a takes them."""
    bounds = np.append(np.flatnonzero((word & 0xC0) != 0x80), len(word))
    characters, count = len(bounds) - 1, 0
    found = np.empty(characters * min(longest, characters), np.int64)
    for first in range(characters):
        hashed = np.int64(2166136261)
        for last in range(first + 1, min(first + longest, characters) + 1):
            for byte in word[bounds[last - 1] : bounds[last]]:
                hashed = ((hashed ^ np.int64(byte)) * 16777619) & 0xFFFFFFFF
            is_bracket = last - first == 1 and (first == 0 or last == characters)
            if last - first >= shortest and buckets and not is_bracket:
                found[count] = hashed % buckets
                count += 1
    return found[:count]
