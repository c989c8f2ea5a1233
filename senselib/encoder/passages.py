"""The passage of a mention: the stretch of text that the encoder reads for it."""

import regex

from senselib.text.sentences import sentence_ends

# Words in a passage. Few sentences are longer, so the mentions of a sentence nearly always share one passage.
WINDOW = 64
# A heading or a sentence of fewer words says little, so its neighbours are read with it.
SHORT_SENTENCE = 8
# Text is searched this far for each word of the window: over twice the length of a usual word and its space.
CHARACTERS_PER_WORD = 16

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")


def passage_of(text: str, start: int, end: int, window: int) -> tuple[int, int]:
    """The span of the sentence that holds text[start:end], cut to the mention and the `window` words nearest to it.

    Only text near the mention is looked at, so neither the answer nor its cost depends on the rest.
    """
    reach = window * CHARACTERS_PER_WORD
    low, high = max(0, start - reach), min(len(text), end + reach)
    breaks = sentence_ends(text, low, high)
    openings = [low, *(place for place in breaks if place <= start)]
    closings = [high, *(place for place in reversed(breaks) if place >= end)]

    first, last = openings.pop(), closings.pop()
    while (openings or closings) and len(_WORD.findall(text, first, last)) < SHORT_SENTENCE:
        first = openings.pop() if openings else first
        last = closings.pop() if closings else last

    before = [word.start() for word in _WORD.finditer(text, first, start)]
    after = [word.end() for word in _WORD.finditer(text, end, last)]
    left = min(len(before), max(window // 2, window - len(after)))
    right = min(len(after), window - left)
    return before[-left] if left else start, after[right - 1] if right else end
