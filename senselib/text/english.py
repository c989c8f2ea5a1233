"""The little English grammar that tagging uses in place of a part-of-speech tagger."""

from senselib.text.languages import language_of

FUNCTION_WORDS = language_of("en").function_words

# A new term starts or ends with none of these either, though a network may list them with good reason.
_OTHER_GRAMMAR = """
    across against al along although among anybody anyone anything around because behind below beneath beside between
    beyond cannot circa despite during either else et etc every everybody everyone everything having herself himself
    however itself myself neither nobody nothing oneself onto other ourselves per since somebody someone something
    themselves therefore though through throughout thus toward towards unless unlike until upon versus via whatever
    whenever whereas whereby wherein wherever whether whichever whoever whose within without yourself
"""
GRAMMAR_WORDS = FUNCTION_WORDS | frozenset(_OTHER_GRAMMAR.split())

_NOT_BEFORE_VERBS = "a an the my your his its our their of in on at for with from by into 's"
_BEFORE_VERBS = "i we he she they can could will would shall should may might must not don't didn't doesn't who"
# 1 if a verb is likely to follow the word, -1 if it is unlikely to.
VERB_CUES = dict.fromkeys(_NOT_BEFORE_VERBS.split(), -1) | dict.fromkeys(_BEFORE_VERBS.split(), 1)
