from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from senselib.maths.mix import soft_mix
from senselib.maths.sweep import Block, advance, has_settled, introduce, settle, sweep

LEMMAS, SENSES, WIDTH = 100, 300, 6


@pytest.fixture(scope="module")
def network():
    """Three senses a lemma, with random edges both ways."""
    random = np.random.default_rng(0)
    lemmas, glosses = (random.normal(size=(rows, WIDTH)).astype(np.float32) for rows in (LEMMAS, SENSES))
    pairs = random.integers(SENSES, size=(400, 2))
    pairs = pairs[pairs[:, 0] // 3 != pairs[:, 1] // 3]
    source, target = np.unique(np.vstack([pairs, pairs[:, ::-1]]), axis=0).T.astype(np.int32).copy()
    edges = source, target, np.ones(len(source), np.float32)
    return Block(np.arange(0, SENSES + 1, 3), lemmas, glosses, np.zeros(SENSES), 0), edges


def mix_of(block, edges, soft):
    profiles = introduce(block, [(*edges, block.introductions())])
    return soft_mix(block.offsets, block.lemmas, *profiles) if soft else None


@pytest.mark.parametrize("soft", [True, False])
def test_ambiguous_neighbours_settle_and_meet_the_constraint(network, soft):
    block, edges = network
    swept, history = settle(block, [edges], 0, mix_of(block, edges, soft), most=200, tolerance=1e-3)
    assert has_settled(history, 1e-3)
    assert history[-1].objective < history[0].objective
    assert_allclose(np.add.reduceat(swept.mix[:, None] * swept.senses, block.offsets[:-1]), block.lemmas, atol=1e-5)


def test_sweeps_stop_at_their_limit(network):
    _, history = settle(network[0], [network[1]], 0, None, most=3, tolerance=1e-3)
    assert (len(history), has_settled(history, 1e-3)) == (3, False)


@pytest.mark.parametrize("soft", [True, False])
def test_cutting_a_network_into_blocks_changes_no_bit(network, soft):
    whole, (source, target, weight) = network
    mix, vectors = mix_of(whole, network[1], soft), whole.words()
    before = whole.words()
    for number in range(8):
        solved = []
        for start, end in pairwise([0, 30, 210, SENSES]):
            own, inside = slice(start, end), (start <= source) & (source < end)
            lemmas = whole.lemmas[start // 3 : end // 3]
            block = Block(np.arange(0, end - start + 1, 3), lemmas, whole.glosses[own], whole.counts[own], start)
            inbox = [(source[inside] - start, target[inside], weight[inside], vectors)]
            swept = sweep(block, inbox, 3, mix[own] if soft else None)
            advance(block, vectors[own], before[own], swept, number, soft)
            solved.append(swept.senses)
        vectors, before = before, vectors
    assert_array_equal(np.vstack(solved), settle(whole, [network[1]], 3, mix, most=8, tolerance=0)[0].senses)


def test_a_long_chain_of_concepts_without_vectors_settles():
    """Each end has a vector, and all between learn theirs from them."""
    size, random = 16, np.random.default_rng(0)
    lemmas, steps = np.zeros((size, 8), np.float32), np.arange(size - 1)
    lemmas[[0, -1]] = random.normal(size=(2, 8))
    block = Block(np.arange(size + 1), lemmas, np.zeros_like(lemmas), np.zeros(size), 0)
    source, target = np.append(steps, steps + 1), np.append(steps + 1, steps)
    order = np.lexsort((target, source))
    edges = source[order], target[order], np.ones(len(order), np.float32)
    _, history = settle(block, [edges], 0, np.ones(size), most=50, tolerance=1e-3)
    assert has_settled(history, 1e-3)
