"""Disambiguating with the network's senses."""

import numpy as np
import pyarrow.compute as pc

from senselib.maths.profiles import log_priors
from senselib.maths.vectors import unit
from senselib.model.candidates import NO_SENSES, SenseSource
from senselib.model.space import Targets, WordSpace
from senselib.text import english

_NAME_IN_LOWER_CASE = -2.0
_COMMON_WORD_CAPITALISED = -1.1
_VERB_CUE = 2.0


class NetworkSenses(SenseSource):
    def __init__(self, space: WordSpace) -> None:
        table = space.folder.read(
            "profiles", ["sense_id", "key", "lemma", "pos", "capitalised", "count", "weight", "profile"]
        )
        super().__init__(space, table, space.folder.vectors(table, "profile"))
        self._pos = table["pos"].fill_null("").to_numpy()
        self._is_verb = self._pos == "v"
        self._capitalised = table["capitalised"].to_numpy()
        self._is_english = space.analyzer.language == "en"
        # A taxonomy that capitalises most of its terms says nothing by it.
        self._case_tells = 2 * self._capitalised.sum() < len(table)

        settings = space.folder.manifest["settings"]["network"]
        counts = table["count"].fill_null(0).to_numpy() * settings["use_counts"]
        lemma = pc.dictionary_encode(self.lemmas).indices.to_numpy()
        background = unit((space.shares * space.rarities).astype(np.float32) @ space.vectors)
        self._priors = log_priors(lemma, self.weights, counts, self.profiles @ background, settings["mix"] == "exact")

    def _candidates(self, key: str, named: bool, pos: str | None) -> np.ndarray:
        analyzer = self.space.analyzer
        if key in analyzer.function_words and not (named or pos):
            return NO_SENSES
        senses, base = self._having(self.senses_of(key), pos), analyzer.base(key)
        if base == key or (named and len(senses)):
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
