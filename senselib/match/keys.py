"""Looking spellings up by their key: a hash of their letters alone, whatever their case and the gaps between them."""

import numpy as np

from senselib.match.letters import PARAGRAPH, Letters
from senselib.maths.compiled import kernel
from senselib.maths.vectors import spans

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads small numbers best
_HALF = np.uint64(32)
_BITS_A_HASH = 16  # so about one run in sixteen that spells nothing gets through the sieve


class Keys:
    """Some keys, and a sieve with one bit set for each of them and for each of their openings.

    An opening is the hash of a spelling's first 2, 4, 8, ... letters. Reading on from a word stops at the first
    opening that the sieve lacks, so the work at each word does not grow with the number of spellings.
    """

    def __init__(self, keys: np.ndarray, openings: np.ndarray) -> None:
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]
        bits = min(32, max(16, (_BITS_A_HASH * (len(keys) + len(openings))).bit_length() - 1))
        self._sieve, self._shift = np.zeros(1 << (bits - 3), np.uint8), np.uint64(64 - bits)
        _set_bits(self._sieve, self._shift, (keys >> _HALF).astype(np.uint32))
        _set_bits(self._sieve, self._shift, openings.astype(np.uint32))

    def find(self, letters: Letters, firsts: np.ndarray, closes: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each run of letters first:last that has a key, with the key's row. Sorted by first, then longer first."""
        room = len(firsts)
        while True:
            runs, hashes = np.empty((room, 2), np.int64), np.empty(room, np.uint64)
            count = _sift(letters, firsts, closes, self._sieve, self._shift, runs, hashes)
            if count <= room:
                break
            room = count
        low, rising = np.empty(count, np.int64), np.argsort(hashes[:count])  # sorted searches miss the cache less
        low[rising] = np.searchsorted(self._keys, hashes[rising])
        known = np.flatnonzero(self._keys.take(low, mode="clip") == hashes[:count]) if len(self._keys) else low[:0]
        known = known[np.lexsort((-known, runs[known, 0]))]
        sizes = np.searchsorted(self._keys, hashes[known], "right") - low[known]
        first, last = np.repeat(runs[known].T, sizes, axis=1)
        return first, last, self._order[spans(low[known], sizes)]


@kernel
def keys_of(letter: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The key of each spelling letter[offsets[i]:offsets[i + 1]], their openings end to end, and offsets into those."""
    keys, bounds = np.empty(len(offsets) - 1, np.uint64), np.zeros(len(offsets), np.int32)
    openings, count = np.empty(len(letter), np.uint32), 0
    for row in range(len(keys)):
        hashed, next_opening = _MULTIPLIER, offsets[row] + 2
        for at in range(offsets[row], offsets[row + 1]):
            if at == next_opening:
                openings[count] = hashed >> _HALF
                count, next_opening = count + 1, 2 * at - offsets[row]
            hashed = _extended(hashed, letter[at])
        keys[row], bounds[row + 1] = hashed, count
    return keys, openings[:count], bounds


@kernel
def _sift(
    letters: Letters,
    firsts: np.ndarray,
    closes: np.ndarray,
    sieve: np.ndarray,
    shift: np.uint64,
    runs: np.ndarray,
    hashes: np.ndarray,
) -> int:
    """Counts the runs that pass the sieve, and writes as many as there is room for."""
    letter, gap, count = letters.letter, letters.gap, 0
    for first in firsts:
        hashed, next_opening = _MULTIPLIER, first + 2
        for last in range(first + 1, len(letter)):
            hashed = _extended(hashed, letter[last - 1])
            bit = np.int64(hashed >> shift)
            if closes[last] and sieve[bit >> 3] >> (bit & 7) & 1:
                if count < len(hashes):
                    runs[count, 0], runs[count, 1], hashes[count] = first, last, hashed
                count += 1
            if gap[last] == PARAGRAPH:
                break
            if last == next_opening:
                if not sieve[bit >> 3] >> (bit & 7) & 1:
                    break
                next_opening = 2 * last - first
    return count


@kernel
def _extended(hashed: np.uint64, letter: np.uint32) -> np.uint64:
    return (hashed ^ (hashed >> _HALF) ^ np.uint64(letter)) * _MULTIPLIER


@kernel
def _set_bits(sieve: np.ndarray, shift: np.uint64, halves: np.ndarray) -> None:
    for half in halves:
        bit = np.int64(np.uint64(half) >> (shift - _HALF))
        sieve[bit >> 3] |= 1 << (bit & 7)
