"""Where sentences end."""

import re

# Starting with the mark lets the search skip over words.
_END = re.compile(
    r"""
    [.!?。！？।؟\n\u2029] (?:
        (?<= [.!?] ) (?= ["”’'»)\]]* (?: \s | $ ) )
            (?<! \b[^\W\d_]\. ) (?<! \b(?:Mr|Dr|St|vs)\. ) (?<! \bMrs\. )    # not the stop of "J.", "e.g." or "Dr."
            (?! (?<= [^\W\d_]\. ) [ ] \d{1,2} (?! \d ) )                     # nor that of "Fig. 2"
      | (?<= \n ) [^\S\n]* \n                                                # one line break may be mere wrapping
      | (?<! [.!?\n] )
    ) ["”’'»)\]]*
    """,
    re.VERBOSE,
)


def sentence_ends(text: str, start: int = 0, end: int | None = None) -> list[int]:
    """The offset after each sentence's last mark and closing quotes, within text[start:end]."""
    return [found.end() for found in _END.finditer(text, start, len(text) if end is None else end)]
