"""Parts of speech as WordNet's four letters."""

# Each with its names in English, in Universal Dependencies and in the Penn Treebank.
_NAMES = {
    "n": "n noun nouns propn nn nns nnp nnps",
    "v": "v verb verbs vb vbd vbg vbn vbp vbz",
    "a": "a s adj adjective adjectives jj jjr jjs",
    "r": "r adv adverb adverbs rb rbr rbs",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def pos_code(name: str) -> str | None:
    """`noun`, `NOUN`, `NN` and `n` all give `n`. None for any other part of speech."""
    return _CODES.get(name.strip().rstrip(".").lower())
