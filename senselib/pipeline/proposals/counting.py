"""Counting the words and short phrases of texts, with the signs that tell a term from a stray run of words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from senselib.match.abbreviations import find_definitions
from senselib.match.wordings import MOST_WORDS, stem
from senselib.maths.vectors import offsets_of
from senselib.text import english
from senselib.text.languages import language_of
from senselib.text.tokens import code_points, cut, fold

LEAST_USES = 4
_EXAMPLES = 3
_LONGEST_WORD = 40  # letters
_JOINING, _OF_AN_ADDRESS = " \n\xa0-‐‑/", ".@_=\\"
# In a language with no list, the commonest short words stand in for function words.
_COMMON_WORDS, _COMMON_LETTERS = 60, 4


@dataclass(frozen=True)
class _Tokens:
    """Texts end to end. Arrays have an entry for each token."""

    text: str
    stems: np.ndarray  # the distinct ones
    word: np.ndarray  # index into `stems`
    spelling: np.ndarray  # equal for tokens that are written alike
    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    origins: np.ndarray  # where each document starts in `text`
    joined: np.ndarray  # to the token before, with no punctuation between; a last entry is for the end
    function: np.ndarray
    opens: np.ndarray  # may stand first in a term
    closes: np.ndarray
    capital: np.ndarray
    inflected: np.ndarray


def count_phrases(texts: Sequence[str], language: str, most: int) -> pd.DataFrame:
    """The `most` most frequent, a row each. `documents` are numbers of texts."""
    tokens = _read(texts, language)
    if not (found := list(_of_each_length(tokens, most))):
        return pd.DataFrame()
    phrases = pd.concat(found, ignore_index=True)
    phrases = phrases.loc[[sum(map(str.isalpha, term)) > 1 for term in phrases["term"]]]
    phrases = phrases.sort_values(["uses", "key"], ascending=[False, True]).head(most).reset_index(drop=True)
    return phrases.assign(long_form=phrases["term"].map(_long_forms(texts).get))


def _read(texts: Sequence[str], language: str) -> _Tokens:
    text = "\n\n".join(texts)
    found, origins = cut(text), offsets_of([len(one) + 2 for one in texts])
    forms = list(map(fold, found.written))
    numbers, stems = pd.factorize(np.array([stem(form, language) for form in forms], object))
    word = numbers[found.token]

    gaps = found.start - np.append(-len(text) - 9, found.end[:-1])
    between = code_points(text)[found.start - 1] * (gaps == 1)
    is_wrapped = (found.line_breaks == 1) & (gaps <= 2) & ~found.after_pause
    joined = (gaps == 0) | np.isin(between, code_points(_JOINING)) | is_wrapped
    dotted = np.append(np.isin(between, code_points(_OF_AN_ADDRESS)), False)
    in_address = dotted[:-1] | dotted[1:]

    function = _function_words(stems, word, language)[word]
    is_word = np.array([form[0].isalnum() and "'" not in form and len(form) <= _LONGEST_WORD for form in forms], bool)
    closes = is_word[found.token] & ~function & ~in_address
    return _Tokens(
        text=text,
        stems=stems,
        word=word,
        spelling=found.token,
        document=np.searchsorted(origins, found.start, "right") - 1,
        start=found.start,
        end=found.end,
        origins=origins,
        joined=np.append(joined, False),
        function=function,
        opens=closes & ~np.array(list(map(str.isdigit, forms)), bool)[found.token],
        closes=closes,
        capital=np.array([not one.islower() for one in found.written], bool)[found.token] & ~found.after_stop,
        inflected=(stems[numbers] != np.array(forms, object))[found.token],
    )


def _function_words(stems: np.ndarray, word: np.ndarray, language: str) -> np.ndarray:
    if language == "en":
        return np.array([one in english.GRAMMAR_WORDS for one in stems], bool)
    if listed := language_of(language).function_words:
        return np.isin(stems, [stem(one, language) for one in listed])
    ranks = np.argsort(np.argsort(-np.bincount(word, minlength=len(stems)), kind="stable"))
    return (ranks < _COMMON_WORDS) & np.array([len(one) <= _COMMON_LETTERS for one in stems], bool)


def _of_each_length(tokens: _Tokens, most: int) -> Iterator[pd.DataFrame]:
    """A run can be frequent only if it is so without its last word, so each length has fewer places to look at."""
    first, run = np.arange(len(tokens.word)), tokens.word
    for length in range(1, MOST_WORDS + 1):
        frequent = np.bincount(run)[run] >= LEAST_USES
        first, run = first[frequent], run[frequent]
        whole = tokens.closes[first + length - 1] & tokens.opens[first]
        counts = np.bincount(run[whole], minlength=len(run) and run.max() + 1)
        least = max(LEAST_USES, np.sort(counts)[-most] if len(counts) > most else 0)
        if (chosen := whole & (counts[run] >= least)).any():
            yield _describe(tokens, first[chosen], pd.factorize(run[chosen])[0], length)
        goes_on = tokens.joined[first + length] & tokens.opens[first]
        first = first[goes_on]
        run = pd.factorize(run[goes_on] * len(tokens.stems) + tokens.word[first + length])[0]


def _describe(tokens: _Tokens, first: np.ndarray, phrase: np.ndarray, length: int) -> pd.DataFrame:
    """Use i starts at the token first[i], and is of phrase[i]."""
    uses, last = np.bincount(phrase), first + length - 1
    before, after = first - 1, (last + 1) % len(tokens.word)
    led, followed = tokens.joined[first] & ~tokens.function[before], tokens.joined[last + 1] & ~tokens.function[after]

    def share(holds: np.ndarray) -> np.ndarray:
        return np.bincount(phrase, holds) / uses

    def commonest(values: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first use that has each phrase's commonest value, and that value's share."""
        pair = pd.factorize(phrase * (values.max() + 1) + values)[0]
        counts, most = np.bincount(pair, counted)[pair], np.zeros(len(uses))
        np.maximum.at(most, phrase, counts)
        best = np.flatnonzero(counts == most[phrase])
        return best[np.unique(phrase[best], return_index=True)[1]], most / uses

    spelling = np.zeros(len(first), np.int64)
    for at in range(length):
        spelling = pd.factorize(spelling * len(tokens.word) + tokens.spelling[first + at])[0]
    # The singular is preferred, unless it is hardly used.
    shown = first[commonest(spelling, np.where(tokens.inflected[last], 0.2, 1))[0]]
    words = tokens.word[shown[:, None] + np.arange(length)]
    is_new = ~pd.Series(phrase * len(tokens.origins) + tokens.document[first]).duplicated().to_numpy()
    spans = zip(tokens.start[shown].tolist(), tokens.end[shown + length - 1].tolist(), strict=True)
    described = {
        "key": list(map("_".join, tokens.stems[words])),
        "term": [" ".join(tokens.text[start:end].split()) for start, end in spans],
        "uses": uses,
        "spread": share(is_new),
        "cohesion": uses / np.bincount(tokens.word)[words].min(axis=1),
        "led": share(led),
        "followed": share(followed),
        "same_before": commonest(tokens.word[before], led)[1],
        "same_after": commonest(tokens.word[after], followed)[1],
        "after_function_word": share(tokens.joined[first] & ~led),
        "after_commonest": share(tokens.joined[first] & (tokens.word[before] == np.bincount(tokens.word).argmax())),
        "before_pause": share(~tokens.joined[last + 1]),
        "capitalised": share(tokens.capital[first]),
    }
    order = np.lexsort((led.astype(int) + followed, ~is_new, phrase))  # in several documents, and standing alone
    places = first[order[offsets_of(uses)[:-1, None] + np.arange(_EXAMPLES)]]
    documents = tokens.document[places]
    starts, ends = np.stack([tokens.start[places], tokens.end[places + length - 1]]) - tokens.origins[documents]
    return pd.DataFrame(described | {"documents": list(documents), "starts": list(starts), "ends": list(ends)})


def _long_forms(texts: Sequence[str]) -> dict[str, str]:
    """What the texts most often define each abbreviation as."""
    defined: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for short, start, end in find_definitions(text):
            defined[short][" ".join(text[start:end].split())] += 1
    return {short: counts.most_common(1)[0][0] for short, counts in defined.items()}
