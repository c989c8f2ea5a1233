"""Which of a taxonomy's terms `link` finds nowhere, and which it may find by accident."""

import numpy as np
import pyarrow as pa

from senselib.check.wording import Result
from senselib.match.candidates import place
from senselib.match.finder import Finder
from senselib.match.inflection import is_word

_LISTED = 1000  # terms in a list of the JSON
_SHORT_WORD = 4  # letters


class TermCounts:
    """Counts the matches of each term in the texts that it is shown."""

    def __init__(self, labels: pa.Table, index: pa.Table, language: str) -> None:
        self._finder = Finder(index, language)
        terms = labels["written"].combine_chunks().dictionary_encode()
        self._terms, self._label_terms, self._language = terms.dictionary, terms.indices.to_numpy(), language
        self._found = np.zeros(len(self._terms), bool)
        self._alone = np.zeros(len(self._terms), np.int64)  # matches that no longer term covers

    def add(self, ids: pa.Array, texts: list[str]) -> None:
        matches = self._finder.find(texts)
        owners = matches.owners
        terms = self._label_terms[matches["label"]]
        self._found[terms] = True
        once = np.unique(place(owners, terms), return_index=True)[1]  # a term may have several labels
        alone = matches.longest()[owners[once]]
        self._alone += np.bincount(terms[once][alone], minlength=len(self._terms))

    def facts(self) -> Result:
        commonest = np.argsort(-self._alone, kind="stable")[: np.count_nonzero(self._alone)]
        counted = dict(zip(self._terms.take(commonest).to_pylist(), self._alone[commonest].tolist(), strict=True))
        plurals = {term for term in counted if term.endswith("s") and counted.get(term[:-1]) == counted[term]}
        ordinary = [term for term in counted if term not in plurals and self._is_ordinary(term)]
        capitals_tell = 2 * sum(term[0].isupper() for term in counted) < len(counted)
        ordinary.sort(key=lambda term: not (self._is_everyday(term.lower()) or (capitals_tell and term[0].isupper())))
        return {
            "terms": len(self._terms),
            "terms_found": int(self._found.sum()),
            "never_found": self._terms.take(np.flatnonzero(~self._found)[:_LISTED]).to_pylist(),
            "ordinary_words": [{"term": term, "matches": counted[term]} for term in ordinary[:_LISTED]],
        }

    def _is_ordinary(self, term: str) -> bool:
        """An acronym's capitals guard it."""
        return term.isalpha() and not term.isupper() and is_word(term.lower(), self._language)

    def _is_everyday(self, word: str) -> bool:
        """Short words, and those that are English verbs too, have other meanings more often than "retina" does."""
        is_verb = self._language == "en" and is_word(word.removesuffix("e") + "ing", "en")
        return len(word) <= _SHORT_WORD or is_verb
