"""Sweeps over a block of lemmas. Blocks on many machines and one block in one task share this arithmetic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from senselib.maths.closed_form import Neighbourhoods, solve_lemmas
from senselib.maths.compiled import kernel
from senselib.maths.profiles import WORDNET_NEIGHBOURS, introductions, normalised, priors_of, profiles_of, softened
from senselib.maths.vectors import cosine, unit

# All lemmas update at once, so full steps make pairs of neighbours swap places for ever.
_STEP = 0.7
# No damping stops two neighbours' exact mixes from flipping together, so those lemmas take turns.
_CHANCE_OF_TURN = 0.6
# Through concepts that have no word vector a change spreads one edge a sweep, so later sweeps keep some of their speed.
_PLAIN_SWEEPS, _MOST_MOMENTUM = 4, 0.75

Edges = tuple[np.ndarray, np.ndarray, np.ndarray]  # a block's senses, their neighbours, and the weights
# Edges from a block's senses into `vectors`: senses, rows of `vectors`, weights, vectors. Parts, and the edges of each
# sense come in the order of their targets, so that sums round the same way however the graph is cut into blocks.
Inbox = Iterable[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Block:
    offsets: np.ndarray  # lemma i has senses offsets[i]:offsets[i + 1]
    lemmas: np.ndarray  # (L, d)
    glosses: np.ndarray  # (n, d)
    counts: np.ndarray  # (n,)
    start: int  # the first sense's place in the whole network

    def words(self) -> np.ndarray:
        """Each sense's lemma vector (n, d), which is also where the sense starts."""
        return np.repeat(self.lemmas, np.diff(self.offsets), axis=0)

    def introductions(self) -> np.ndarray:
        return introductions(self.glosses, self.words())


class Profiles(NamedTuple):
    vectors: np.ndarray  # (n, d) unit, or zeros
    priors: np.ndarray  # (n,)


class LearntSenses(NamedTuple):
    """What a block's senses were seen to be like in use, or zeros."""

    log_ratios: np.ndarray  # (n,) the log of the learnt share over the prior
    centroids: np.ndarray  # (n, d)

    def as_neighbours(self, block: Block) -> Block:
        """A sense's uses join its gloss, as one neighbour."""
        return replace(block, glosses=unit(block.glosses + self.centroids))

    def correct(self, profiles: Profiles, offsets: np.ndarray) -> Profiles:
        """What the soft mix is to start from."""
        return Profiles(
            unit(profiles.vectors + self.centroids), normalised(profiles.priors * np.exp(self.log_ratios), offsets)
        )


class Totals(NamedTuple):
    """What one sweep did. Each of these adds up across blocks."""

    objective: float  # before the step
    moved: float  # the squared distance to the solution
    size: float  # the solution's squared length
    reached: float  # how many senses got their first vector

    @property
    def movement(self) -> float:
        return (self.moved / self.size) ** 0.5 if self.size else 0.0


@dataclass(frozen=True)
class Swept:
    senses: np.ndarray  # (n, d) meets the constraint
    mix: np.ndarray  # (n,)
    neighbourhoods: Neighbourhoods


def _gather(block: Block, inbox: Inbox, gloss_weight: float) -> Neighbourhoods:
    neighbourhoods = Neighbourhoods.around(block.glosses, gloss_weight)
    for part in inbox:
        neighbourhoods.add(*part)
    return neighbourhoods


def introduce(block: Block, inbox: Inbox, neighbours: float = WORDNET_NEIGHBOURS) -> Profiles:
    """Profiles and priors, from the neighbours' introductions."""
    neighbourhoods = _gather(block, inbox, 0)
    profiles = profiles_of(block.glosses, neighbourhoods.sums, neighbours)
    priors = priors_of(block.offsets, cosine(profiles, block.words()), neighbourhoods.weights, block.counts)
    return Profiles(profiles, priors)


def sweep(block: Block, inbox: Inbox, gloss_weight: float, mix: np.ndarray | None) -> Swept:
    """Solve every lemma against its neighbours' last vectors. Without a `mix`, each lemma's optimum is searched for."""
    neighbourhoods = _gather(block, inbox, gloss_weight)
    prior = normalised(block.counts + 1.0, block.offsets) if mix is None else mix
    senses, mix = solve_lemmas(
        block.offsets, block.lemmas, neighbourhoods.sums, neighbourhoods.weights, prior, mix is None
    )
    return Swept(senses, mix, neighbourhoods)


def _steps_of(block: Block, number: int, soft: bool) -> np.ndarray:
    """How far each sense (n,) moves in sweep `number`. A lemma's turns do not depend on which block it is in."""
    sizes, steps = np.diff(block.offsets), np.full(len(block.lemmas), _STEP, np.float32)
    if not soft:
        draws = np.random.Generator(np.random.PCG64(number).advance(block.start)).random(block.offsets[-1])
        searched = (sizes > 1) & block.lemmas.any(axis=1)
        steps[searched] = draws[block.offsets[:-1][searched]] < _CHANCE_OF_TURN
    return np.repeat(steps, sizes)


def advance(block: Block, vectors: np.ndarray, before: np.ndarray, swept: Swept, number: int, soft: bool) -> Totals:
    """Step `vectors` (n, d) toward the solution of sweep `number`. The result overwrites the ones `before` them."""
    objective = swept.neighbourhoods.objective(vectors)[swept.neighbourhoods.weights > 0].sum()
    late = max(0, number - _PLAIN_SWEEPS) * soft
    momentum = np.float32(min(_MOST_MOMENTUM, late / (late + 4)))
    return Totals(float(objective), *_step(vectors, before, swept.senses, _steps_of(block, number, soft), momentum))


def has_settled(history: Sequence[Totals], tolerance: float) -> bool:
    return bool(history) and history[-1].movement <= tolerance and not history[-1].reached


def next_is_last(history: Sequence[Totals], most: int, tolerance: float) -> bool:
    """Sweeps pass on damped vectors. One more then gives the undamped ones, which meet the constraint."""
    return len(history) == most - 1 or has_settled(history, tolerance)


def settle(
    block: Block, edges: Sequence[Edges], gloss_weight: float, mix: np.ndarray | None, most: int, tolerance: float
) -> tuple[Swept, list[Totals]]:
    """All the sweeps of a network that is one block."""
    vectors, before = block.words(), block.words()
    history: list[Totals] = []
    while True:
        is_last = next_is_last(history, most, tolerance)
        swept = sweep(block, [(*part, vectors) for part in edges], gloss_weight, mix)
        history.append(advance(block, vectors, before, swept, len(history), soft=mix is not None))
        vectors, before = before, vectors
        if is_last:
            return swept, history
        del swept  # so that two sweeps' arrays are never held at once


@kernel
def _step(
    vectors: np.ndarray, before: np.ndarray, solution: np.ndarray, steps: np.ndarray, momentum: np.float32
) -> tuple[float, float, float]:
    moved = size = reached = 0.0
    for j in range(len(vectors)):
        old, new = vectors[j], solution[j]
        blank = not old.any()
        step = np.float32(1) if blank else steps[j]
        kept = momentum if before[j].any() else np.float32(0)
        reached += blank and new.any()
        distance = length = np.float32(0)
        for k in range(len(old)):
            distance += (new[k] - old[k]) ** 2
            length += new[k] ** 2
            before[j, k] = old[k] + step * (new[k] - old[k]) + kept * (old[k] - before[j, k])
        moved, size = moved + np.float64(distance), size + np.float64(length)
    return moved, size, reached


def for_tagging(block: Block, swept: Swept, known: Profiles | None) -> Profiles:
    """Where no profile is `known`, the centroid or else the sense stands in."""
    profiles = known.vectors.copy() if known else np.zeros_like(swept.senses)
    for fallback in (swept.neighbourhoods.sums, swept.senses):
        missing = ~profiles.any(axis=1)
        profiles[missing] = unit(fallback[missing])
    return Profiles(profiles, known.priors if known else softened(swept.mix, block.offsets))


def ambiguous_centroids(block: Block, swept: Swept) -> np.ndarray:
    """Equation 6 (n, d), with zeros for a lemma's only sense."""
    sizes, weights = np.diff(block.offsets), swept.neighbourhoods.weights
    scale = np.repeat(sizes > 1, sizes) / np.where(weights > 0, weights, 1)
    return swept.neighbourhoods.sums * scale.astype(np.float32)[:, None]
