import numpy as np
import pytest

from senselib.maths.contexts import NEAR, WIDE, context_vectors
from senselib.maths.vectors import unit


def by_definition(vectors, rarities, rows, start, end, text_start, text_end):
    at = np.arange(text_start, text_end)
    distance = np.maximum(start - at, at - end + 1)
    counted = (rows[at] >= 0) & (distance > 0) & ((rows[at] != rows[start]) | (start == end))
    weights = counted * rarities[rows[at]] / np.sqrt(distance.clip(1))
    return unit(np.array([(weights * (distance <= reach)) @ vectors[rows[at]] for reach in (NEAR, WIDE)]))


@pytest.mark.parametrize("width", [5, 32, 50])
def test_a_context_is_its_definition_to_the_bit_whatever_else_is_asked(width):
    random = np.random.default_rng(width)
    vectors, rarities = random.standard_normal((40, width), np.float32), random.random(40, np.float32)
    rows = random.integers(-1, 40, 700).astype(np.int32)
    starts = np.append(np.sort(random.integers(0, 690, 60)), [300, 0, 699])
    ends = np.minimum(starts + random.integers(0, 3, len(starts)), np.where(starts < 250, 250, 700))
    places = np.column_stack([starts, ends, np.where(starts < 250, 0, 250), np.where(starts < 250, 250, 700)])

    together = context_vectors(vectors, rarities, rows, places)
    for at, place in enumerate(places):
        np.testing.assert_allclose(together[:, at], by_definition(vectors, rarities, rows, *place), atol=1e-5)
        assert np.array_equal(together[:, at], context_vectors(vectors, rarities, rows, place[None])[:, 0])
