"""How much each feature counts. A build stores its weights in the manifest, so retuning changes no stored model."""

from senselib.store.manifest import Scoring, Weights

# For senses that were not learnt from uses.
_CONTEXT = {"prior": 1.0, "near": 3.2, "wide": 4.8}
_GRAMMAR = {"name_in_lower_case": -2.0, "common_word_capitalised": -1.1, "verb_cue": 2.0}
_SPELLING = {"recased": -2.0, "inflected": -0.5}  # an exact spelling wins a near tie
_INEXACT = {"narrow": -9.0, "related": -9.0}
_SIMILARITY = {"word": 1.0, "sense": 0.7, "context": 0.2, "prior": 0.5}
PAPER = Scoring(network=_CONTEXT | _GRAMMAR | _SPELLING | _INEXACT, topics=_CONTEXT, similarity=_SIMILARITY)
# The baseline, which reads no context, and takes exact synonyms only.
FINDER = _SPELLING | _INEXACT | {"preferred": 0.1, "nil": -20.0, "nil*narrow": 40.0, "nil*related": 40.0}

# From `python -m tests.fitting scoring`.
FITTED = {
    "described*rare": 1.4,
    "uses": 4.4,
    "described*wide": 6.0,
    "breadth*preferred": -1.8,
    "described*breadth*rare": -1.7,
    "breadth*uses": -3.6,
    "described*breadth*wide": -3.8,
    "breadth*document": -5.6,
    "breadth*prior": 1.2,
    "breadth*near": 4.0,
    "illustrations": 5.1,
    "breadth*name_in_lower_case": -0.8,
    "breadth*common_word_capitalised": -1.4,
    "verb_cue": 2.8,
    "narrow": -2.1,
    "related": -1.6,
    "nil": -1.2,
    "nil*counted": 0.6,
    "nil*reworded": 0.8,
    "nil*substituted": 0.6,
    "nil*breadth": -3.6,
    "nil*candidates": -1.5,
    "nil*commonness": 0.9,
    "nil*part_of_label": 1.0,
    "nil*heads": -0.3,
    "nil*short_word": -1.1,
    "nil*recased": 0.8,
    "nil*hyphenated": 1.4,
    "nil*overlap": -0.5,
    "nil*away*stray": 7.6,
}
FITTED_WITH_ENCODER = {
    "read*described*wide": -6.8,
    "read*described*encoded_uses": 14.9,
    "read*encoded_gloss": 6.3,
    "read*described*breadth*wide": 7.0,
    "read*breadth*near": -0.4,
    "read*illustrations": -0.9,
    "read*breadth*encoded_uses": -11.7,
    "read*breadth*encoded_gloss": -4.3,
    "read*encoded_illustrations": 4.2,
}
# Not fitted. Corrections are in log odds already. No labelled text has a topic column, and like `share` that is a log
# ratio of shares, which counts as the prior does. Tuning sets of single sentences cannot say what a document's other
# mentions are worth: together they count as the mention itself does.
UNFITTED = {"examples": 1.0, "nil*examples": 1.0, "topic": 0.7, "nil*topic": 0.7, "breadth*share": 0.9, "document": 5.2}
# In the tuning sets the exact spelling is always right, as in running text it is not, and a dozen terms would decide
# what a preferred label is worth. It must not outweigh a plain context.
UNFITTED |= _SPELLING | {"preferred": 1.5}
# A fit gives 1.9 and 2.3, nearly all from CRAFT. With the log odds of `REFUSAL` added, such a synonym is linked only
# where it is likelier right than wrong.
UNFITTED |= {"nil*narrow": 2.7, "nil*related": 3.1}
_UNFITTED_WITH_ENCODER = {"read*encoded_examples": 1.0}
# Refusing a right link costs more F1 than keeping a wrong one. A round figure, chosen on the tuning sets.
REFUSAL = 0.7

# Of whole strings. From `python -m tests.fitting naming`.
NAMES = {
    "name": 3.5,
    "all_names": 2.4,
    "gloss": 1.9,
    "same_words": 3.5,
    "says_label": 3.2,
    "exact": 0.4,
    "abbreviated": 4.7,
    "frequent": 0.6,
    "nil": 3.1,
    "nil*name": -3.8,
    "nil*same_words": -2.5,
    "nil*exact": 0.2,
    "nil*abbreviated": -3.2,
}

# Of a document's concepts, for being none of its subjects. From `python -m tests.fitting subjects`.
# The table `subjects` stores their columns in this order.
SUBJECTS = {
    "nil": 1.28,
    "nil*share": -0.59,
    "nil*first": 0.55,
    "nil*sure": 0.31,
    "nil*preferred": -1.19,
    "nil*outermost": -0.92,
    "nil*commonness": 0.48,
    "nil*phrase": -0.11,
    "nil*keyness": -0.08,
    "nil*related": -0.95,
    "nil*nearness": -2.43,
    "nil*labelled": -1.06,
}

# Uses count as they did when the senses were induced. The rest serves the words that had too few to learn from.
_INDUCED, _INDUCED_WITH_ENCODER = _CONTEXT | {"centroid": 20.0}, {"read*centroid": -10.0, "read*encoded_uses": 10.0}


def learnt_scoring(encoded: bool) -> Scoring:
    """For a model that learns from uses, examples or an encoder."""
    network: Weights = FITTED | UNFITTED | (FITTED_WITH_ENCODER | _UNFITTED_WITH_ENCODER if encoded else {})
    topics = _INDUCED | (_INDUCED_WITH_ENCODER if encoded else {})
    return Scoring(
        network=network, topics=topics, names=NAMES, subjects=SUBJECTS, similarity=_SIMILARITY, refusal=REFUSAL
    )
