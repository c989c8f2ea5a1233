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


def weights_of(manifest: dict[str, Any]) -> Weights:
    return manifest.get("scoring", FORMAT_1)
