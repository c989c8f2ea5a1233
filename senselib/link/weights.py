"""How much each feature counts. A build stores its weights in the manifest, so retuning changes no stored model."""

from senselib.store.manifest import Scoring, Weights

_SPELLING = {"recased": -2.0, "inflected": -0.5}  # an exact spelling wins a near tie
# For senses that were not learnt from uses. `python -m tests.fitting scoring` fits weights that score the same.
_CONTEXT = {"prior": 1.0, "near": 3.2, "wide": 4.8}
_GRAMMAR = {"name_in_lower_case": -2.0, "common_word_capitalised": -1.1, "verb_cue": 2.0}
_SIMILARITY = {"word": 1.0, "sense": 0.7, "context": 0.2, "prior": 0.5}
PAPER = Scoring(
    network=Weights(choice=_CONTEXT | _GRAMMAR | _SPELLING), topics=Weights(choice=_CONTEXT), similarity=_SIMILARITY
)

_EXAMPLES = {"examples": 1.0}  # corrections are fitted in log odds, on top of all the rest
_ENCODED_EXAMPLES = {"encoded_examples": 1.0}
# Not fitted, for want of labelled text with a topic column. It is a log ratio of shares, as the prior is.
_TOPIC = {"topic": 0.7}
# These are from `python -m tests.fitting scoring`.
_NIL = {"bias": -3.0, "seen": 1.7, "cluster_fit": -9.7, "coherence": 5.0, "own_fit": -4.4, "short_word": 1.9}
_NIL |= {"field": 1.7, "recased": 0.7}
_TAXONOMY = {"rare": 2.2, "uses": 5.2, "wide": 6.1}
# Not fitted: only a dozen of UBERON's terms would decide them. A preferred label must not outweigh a plain context, and
# a document's other mentions together count as the mention itself does.
_TAXONOMY |= {"preferred": 1.5, "document": 5.2}
# A wordnet's senses are fine and its glosses alike, so context tells less. The fit has 1.2 for `share`, which is held
# to the prior's weight: the two are the same kind of thing.
_WORDNET = _GRAMMAR | {"prior": 0.8, "near": 3.9, "wide": 2.8, "illustrations": 5.4}
_WORDNET |= {"uses": 0.3, "document": 1.5, "share": 0.8}
# Where a term's concepts have only labels, as in a list of acronyms, nothing holds their learnt shares to the truth.
_UNDESCRIBED = {"rare": 0.0, "wide": 0.0}
_ENCODED_UNDESCRIBED = _UNDESCRIBED | {"encoded_uses": 0.0, "encoded_gloss": 6.7}
_ENCODED_TAXONOMY = {"rare": 1.3, "uses": 4.6, "wide": 0.0, "encoded_uses": 13.9}
_ENCODED_WORDNET = {"near": 3.0, "wide": 2.0, "illustrations": 4.0, "encoded_gloss": 9.0, "encoded_illustrations": 6.1}
_ENCODED_NIL = {"seen": 5.7, "encoded_fit": -10.1}
# Uses count as they did when the senses were induced. The rest serves the words that had too few to learn from.
_INDUCED, _ENCODED_INDUCED = _CONTEXT | {"centroid": 20.0}, _CONTEXT | {"centroid": 10.0, "encoded_uses": 10.0}


def learnt_scoring(wordnet: bool, encoded: bool) -> Scoring:
    """For a model that learns from uses, examples or an encoder."""
    choice = _SPELLING | (_WORDNET if wordnet else _TAXONOMY) | _TOPIC | _EXAMPLES
    nil, read = _NIL | _TOPIC | _EXAMPLES, None
    if encoded:
        closer = choice | (_ENCODED_WORDNET if wordnet else _ENCODED_TAXONOMY) | _ENCODED_EXAMPLES
        read = Weights(choice=closer, nil=nil | _ENCODED_NIL, undescribed={} if wordnet else _ENCODED_UNDESCRIBED)
    return Scoring(
        network=Weights(choice=choice, nil=nil, undescribed={} if wordnet else _UNDESCRIBED, encoded=read),
        topics=Weights(choice=_INDUCED, encoded=Weights(choice=_ENCODED_INDUCED) if encoded else None),
        similarity=_SIMILARITY,
    )
