"""How much each feature counts. A build stores its weights in the manifest, so retuning changes no stored model."""

from typing import Any

Weights = dict[str, Any]

_SPELLING = {"recased": -2.0, "inflected": -0.5}  # only `link` has these: an exact spelling wins a near tie

# What format 1 kept in its code. `python -m tests.fitting scoring` fits weights that score the same.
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
_ENCODED_EXAMPLES = {"encoded_examples": 1.0}
# Not fitted, for want of labelled text with a topic column. A tilt is a log ratio of shares, as the prior is.
_TOPIC = {"topic": 0.7}
# These are from `python -m tests.fitting scoring`.
_NONE = {"bias": -3.0, "seen": 1.7, "cluster_fit": -9.7, "coherence": 5.0, "own_fit": -4.4, "short_word": 1.9}
_NONE |= {"field": 1.7, "recased": 0.7}
_TAXONOMY = {"rare": 2.2, "uses": 5.2, "wide": 6.1}
# Not fitted: only a dozen of UBERON's terms would decide them. A preferred label must not outweigh a plain context, and
# a document's other mentions together count as the mention itself does.
_TAXONOMY |= {"preferred": 1.5, "document": 5.2}
# A wordnet's senses are fine and its glosses alike, so context tells less. The fit has 1.2 for `share`, which is held
# to the prior's weight: the two are the same kind of thing.
_WORDNET = FORMAT_1["network"] | {"prior": 0.8, "near": 3.9, "wide": 2.8, "illustrations": 5.4}
_WORDNET |= {"uses": 0.3, "document": 1.5, "share": 0.8}
# Where a term's concepts have only labels, as in a list of acronyms, nothing holds their learnt shares to the truth.
_BARE = {"rare": 0.0, "wide": 0.0}
_ENCODED_BARE = _BARE | {"encoded_uses": 0.0, "encoded_gloss": 6.7}
_ENCODED_TAXONOMY = {"rare": 1.3, "uses": 4.6, "wide": 0.0, "encoded_uses": 13.9}
_ENCODED_WORDNET = {"near": 3.0, "wide": 2.0, "illustrations": 4.0, "encoded_gloss": 9.0, "encoded_illustrations": 6.1}
_ENCODED_NONE = {"seen": 5.7, "encoded_fit": -10.1}
# Uses count as they did when the senses were induced. The rest serves the words that had too few to learn from.
_INDUCED = FORMAT_1["topics"] | {"uses": 20.0, "encoded_uses": 20.0}


def current_weights(wordnet: bool, encoded: bool) -> Weights:
    """For a model that is built now."""
    network = _SPELLING | (_WORDNET if wordnet else _TAXONOMY) | _TOPIC | _EXAMPLES
    none = _NONE | _TOPIC | _EXAMPLES
    weights = FORMAT_1 | {"network": network, "none": none, "induced": _INDUCED}
    if not wordnet:
        weights["bare"] = _BARE
    if encoded:
        more = _ENCODED_WORDNET if wordnet else _ENCODED_TAXONOMY
        weights["encoded"] = {"network": network | more | _ENCODED_EXAMPLES, "none": none | _ENCODED_NONE}
        if not wordnet:
            weights["encoded"]["bare"] = _ENCODED_BARE
    return weights


def weights_of(manifest: dict[str, Any]) -> Weights:
    return manifest.get("scoring", FORMAT_1)
