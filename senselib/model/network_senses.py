"""Disambiguating with the network's senses."""

import numpy as np
import pyarrow.compute as pc

from senselib.maths.profiles import log_priors
from senselib.model.candidates import NO_SENSES, SenseSource
from senselib.model.space import Targets, WordSpace
from senselib.text import english
from senselib.text.tokens import fold

_NAME_IN_LOWER_CASE = -2.0
_COMMON_WORD_CAPITALISED = -1.1
_VERB_CUE = 2.0


def _spelling(lemma: str) -> str:
    return fold(lemma).replace(" ", "_")


class NetworkSenses(SenseSource):
    def __init__(self, space: WordSpace) -> None:
        table = space.folder.read(
            "profiles",
            ["sense_id", "key", "lemma", "written", "pos", "capitalised", "count", "weight", "prior", "profile"],
        )
        super().__init__(space, table, space.folder.vectors(table, "profile"))
        self._written = table["written"].combine_chunks()
        self._pos = table["pos"].fill_null("").to_numpy()
        self._is_verb = self._pos == "v"
        self._capitalised = table["capitalised"].to_numpy()
        self._is_english = space.analyzer.language == "en"
        # A taxonomy that capitalises most of its terms says nothing by it.
        self._case_tells = 2 * self._capitalised.sum() < len(table)

        counts = table["count"].fill_null(0).to_numpy() * space.folder.manifest["settings"]["network"]["use_counts"]
        lemma = pc.dictionary_encode(self.lemmas).indices.to_numpy()
        self._priors = log_priors(lemma, table["prior"].to_numpy(), counts)

    def _candidates(self, key: str, lemma: str | None, pos: str | None) -> np.ndarray:
        analyzer = self.space.analyzer
        if key in analyzer.function_words and not (lemma or pos):
            return NO_SENSES
        senses, base = self._having(self.senses_of(key), pos), analyzer.base(key)
        if lemma and len(senses):
            # "no." and "no" share a key, and the caller has said which.
            exact = [_spelling(written) == _spelling(lemma) for written in self._written.take(senses).to_pylist()]
            return senses[exact] if any(exact) else senses
        if base == key:
            return senses
        of_base = self._having(self.senses_of(base), pos)
        if self._is_english:
            of_base = of_base[np.isin(self._pos[of_base], ["", *english.inflecting_pos(key)])]
        return np.concatenate([senses, of_base])

    def _having(self, senses: np.ndarray, pos: str | None) -> np.ndarray:
        return senses[(self._pos[senses] == pos) | (self._pos[senses] == "")] if pos else senses

    def _log_priors(self, targets: Targets, target: np.ndarray, senses: np.ndarray) -> np.ndarray:
        tokens, scores = targets.reading.tokens, self._priors[senses]
        if self._case_tells:
            capital, inside = tokens.capital[targets.start][target], ~tokens.after_stop[targets.start][target]
            # Text with no capitals at all has been lower-cased.
            capitals = np.append(0, np.cumsum(tokens.capital))[tokens.offsets]
            cased = (np.diff(capitals) > 0)[targets.text][target]
            scores = scores + _NAME_IN_LOWER_CASE * (self._capitalised[senses] & ~capital & cased)
            scores = scores + _COMMON_WORD_CAPITALISED * (~self._capitalised[senses] & capital & inside)
        if self._is_english:
            used, before = np.unique(tokens.form[targets.start - 1], return_inverse=True)
            cues = np.array([english.VERB_CUES.get(tokens.forms[form], 0) for form in used.tolist()])[before]
            scores = scores + _VERB_CUE * (cues * ~tokens.after_stop[targets.start])[target] * self._is_verb[senses]
        return scores
