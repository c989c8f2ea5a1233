"""How common words are in the general language."""

from functools import cache

import numpy as np
import pandas as pd

_UNKNOWN = 1e-8  # the frequency of a word that is too rare to be listed
_RARE, _COMMONEST = 2, 6  # on the Zipf scale: the log of a word's uses in a billion


@cache
def frequencies_in(language: str) -> dict[str, float]:
    """The commonest word first. A language that has no list gives no such evidence."""
    import wordfreq  # slow to import

    language = language.partition("-")[0]
    return wordfreq.get_frequency_dict(language) if language in wordfreq.available_languages() else {}


def commonness(words: pd.Series, language: str) -> np.ndarray:
    """From 0 to 4, for each phrase, whose words share a number in the index. It is as likely as they are by chance."""
    logs = np.log10(words.map(pd.Series(frequencies_in(language), dtype=float)).fillna(_UNKNOWN))
    return np.clip(9 + logs.groupby(level=0).sum().to_numpy(), _RARE, _COMMONEST) - _RARE
