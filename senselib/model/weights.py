"""How much each feature counts. A build stores its weights in the manifest, so retuning changes no stored model."""

from typing import Any

Weights = dict[str, Any]

_SPELLING = {"recased": -2.0, "inflected": -0.5}  # only `link` has these: an exact spelling wins a near tie

# What format 1 kept in its code. `python -m tests.fitting scoring` reproduces them.
FORMAT_1: Weights = {
    "network": {
        "prior": 1.0,
        "near": 3.2,
        "wide": 4.8,
        "name_in_lower_case": -2.0,
        "common_word_capitalised": -1.1,
        "verb_cue": 2.0,
    }
    | _SPELLING,
    "none": {},
    "topics": {"prior": 1.0, "near": 3.2, "wide": 4.8},
    "similarity": {"word": 1.0, "sense": 0.7, "context": 0.2, "prior": 0.5},
}


_EXAMPLES = {"examples": 1.0}  # corrections are fitted in log odds, on top of all the rest
# Not fitted, for want of labelled text with a topic column. A tilt is a log ratio of shares, damped as `share` is.
_TOPIC = {"topic": 0.7}
_NONE = {
    "bias": -2.2,
    "seen": 0.4,
    "cluster_fit": -7.5,
    "coherence": 4.1,
    "own_fit": -2.1,
    "short_word": 1.6,
    "field": -15.0,
    "recased": 1.8,
}

# From `python -m tests.fitting scoring`. A wordnet's senses are fine and its glosses alike, so context tells less.
_TAXONOMY = {"prior": 0.5, "share": 0.7, "uses": 15.0, "document": 5.0, "preferred": 1.0}
_WORDNET = FORMAT_1["network"] | {"share": 0.3, "uses": 1.0, "document": 1.0}
_ENCODED_TAXONOMY = {"uses": 10.0, "encoded_word": 2.0, "encoded_passage": 5.0, "encoded_uses": 12.0}
_ENCODED_WORDNET = {"encoded_word": 3.0, "encoded_passage": 3.0, "encoded_uses": 1.0}
_ENCODED_NONE = {"encoded_fit": -2.0}
# Uses count as they did when the senses were induced. The rest serves the words that had too few to learn from.
_INDUCED = FORMAT_1["topics"] | {"uses": 20.0, "encoded_uses": 20.0}


def current_weights(wordnet: bool, encoded: bool) -> Weights:
    """For a model that is built now."""
    network = _SPELLING | (_WORDNET if wordnet else _TAXONOMY) | _TOPIC | _EXAMPLES
    none = _NONE | _TOPIC | _EXAMPLES
    weights = FORMAT_1 | {"network": network, "none": none, "induced": _INDUCED}
    if encoded:
        more = _ENCODED_WORDNET if wordnet else _ENCODED_TAXONOMY
        weights["encoded"] = {"network": network | more, "none": none | _ENCODED_NONE}
    return weights


def weights_of(manifest: dict[str, Any]) -> Weights:
    return manifest.get("scoring", FORMAT_1)
