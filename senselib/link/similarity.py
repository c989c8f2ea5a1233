"""The similarity of two words in their contexts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from senselib.link.linker import Linker
from senselib.link.token import Token
from senselib.maths.vectors import cosine, unit
from senselib.store.schema import NETWORK, TOPICS
from senselib.text.tokens import key_of

_BEFORE_CONTEXT = ("prior", "share", "rare", "preferred", "name_in_lower_case", "common_word_capitalised", "verb_cue")
# WiC's sentences are largely WordNet's own illustrations, so a similarity that read them could not be measured fairly.
_UNREAD = ("illustrations", "encoded_illustrations")


@dataclass(frozen=True)
class Use:
    """Three unit vectors for one use of a word. Each is zeros if the model has none."""

    word: np.ndarray
    sense: np.ndarray
    context: np.ndarray


def prototypes(
    linker: Linker, token: Token, source: str, factors: Mapping[str, float] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The token's senses (m,) and their probabilities, with some of the scorer's weights scaled."""
    found = (
        linker.scorer(source).scaled(factors or {}).score(token.doc, token.candidates(source, alone=True)).candidates
    )
    return found["sense"], found["chance"]


def use_of(linker: Linker, token: Token, damping: float | None = None) -> Use:
    word = sense = context = np.zeros(linker.dimensions, np.float32)
    if not len(token.span):
        return Use(word, sense, context)
    if (row := linker.space.row_of(key_of(token.written))) >= 0:
        word = sense = linker.space.vectors[row]
    # Two uses should match because their contexts agree, not because both fall back on the prior.
    damping = linker.scoring.similarity["prior"] if damping is None else damping
    factors = dict.fromkeys(_BEFORE_CONTEXT, damping) | dict.fromkeys(_UNREAD, 0)
    senses, chances = prototypes(linker, token, NETWORK, factors) if NETWORK in linker.sources else np.empty((2, 0))
    if len(senses):
        sense = unit(chances @ linker.lexicon.profiles[senses])
    elif row >= 0 and TOPICS in linker.sources:
        sense = unit(linker.topics.around(token.doc, token.span)[0] @ linker.topics.word_vectors(row))
        if linker.tables.has("induced_background"):
            senses, chances = prototypes(linker, token, TOPICS)
            sense = unit(sense + unit(chances @ linker.induced.profiles[linker.induced.profile_rows(senses)]))
    (near, wide), windows = linker.space.contexts(token.doc, token.span)[:, 0], linker.scoring.topics
    return Use(word if row >= 0 else sense, sense, unit(windows["near"] * near + windows["wide"] * wide))


def similarity(a: Use, b: Use, weights: Mapping[str, float]) -> float:
    """A weighted mean of three cosines: of the words, of their expected senses, and of their contexts."""
    cosines = {name: cosine(vector, vars(b)[name]) for name, vector in vars(a).items()}
    return float(np.average([*cosines.values()], weights=[weights[name] for name in cosines]))
