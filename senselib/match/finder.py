"""Finding the spellings of an index in texts."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.match import differences as differs
from senselib.match.abbreviations import Spans, find_definitions, with_abbreviations
from senselib.match.candidates import Candidates, place
from senselib.match.coordination import with_shortened
from senselib.match.keys import Keys, keys_of
from senselib.match.letters import read_each
from senselib.match.passages import Passage, passages
from senselib.match.rewording import ending_marks
from senselib.match.spellings import ACRONYM_LETTERS, AS_WRITTEN, REWORDED
from senselib.text import english
from senselib.text.languages import language_of
from senselib.text.markup import HIDDEN, unmarked

_HOUSE_STYLE_LABELS = 10  # fewer labels show no habit
_SAMPLED_LABELS = 10_000


class Finder:
    """Finds the labels of an index that `index_terms` made. It never changes, so threads can share it."""

    def __init__(self, index: pa.Table, language: str) -> None:
        self._language, self._rules = language, language_of(language)
        self._spellings = index["spelling"].cast(pa.large_string()).combine_chunks()
        if self._rules.swapped_capitals:
            self._spellings = pa.array(map(self._swapped, self._spellings.to_pylist()), pa.large_string())
        self._labels, self._forms = index["label"].to_numpy(), index["form"].to_numpy()
        self._keys = Keys(index["key"].to_numpy(), pc.list_flatten(index["openings"]).to_numpy())
        self._refuses = index["refuses"].to_numpy()
        self._telling = differs.FIRST_LOWERED | differs.INNER_LOWERED | differs.FIRST_RAISED | differs.INNER_RAISED
        self._allow_for_house_style()

    def _allow_for_house_style(self) -> None:
        """A taxonomy that capitalises most labels, or writes nearly all in capitals, says nothing by it."""
        rows = np.flatnonzero(self._forms == AS_WRITTEN)
        if len(rows) < _HOUSE_STYLE_LABELS:
            return
        labels = self._spellings.take(rows[:: 1 + len(rows) // _SAMPLED_LABELS])
        in_capitals = pc.utf8_is_upper(labels).to_numpy(zero_copy_only=False)
        capitalised = pc.utf8_is_upper(pc.utf8_slice_codeunits(labels, 0, 1)).to_numpy(zero_copy_only=False)
        too_long_for_acronyms = pc.utf8_length(labels).to_numpy() > ACRONYM_LETTERS
        if in_capitals.mean() > 0.9 and too_long_for_acronyms.mean() > 0.3:
            self._telling = 0
            is_word = pc.utf8_length(self._spellings).to_numpy() > 3
            self._refuses = np.where(is_word, self._refuses & ~(differs.LOWERED | differs.AMID_CAPITALS), self._refuses)
        elif 2 * np.sum(capitalised & ~in_capitals) > np.sum(~in_capitals):
            self._telling &= ~differs.FIRST_LOWERED

    def _swapped(self, text: str) -> str:
        capitals = self._rules.swapped_capitals
        return text.translate(str.maketrans(capitals, capitals[::-1])) if capitals else text

    def _as_read(self, text: str) -> str:
        text = self._swapped(unmarked(text))
        return (
            ending_marks(self._language).sub(lambda mark: HIDDEN * len(mark[0]), text) if self._rules.endings else text
        )

    def find_as_spelt(self, texts: Sequence[str]) -> Candidates:
        """Each pair has a `label` and its `form`, and says whether the text has it `recased` where case tells."""
        return self._spelt_in(list(map(self._as_read, texts)))

    def _spelt_in(self, texts: Sequence[str]) -> Candidates:
        return Candidates.join([self._match(passage) for passage in passages(texts)])

    def find(self, texts: Sequence[str], agrees: Callable[[int, str, str], bool] = lambda *_: True) -> Candidates:
        """The same in whole documents, where terms may share a word, and an abbreviation holds throughout its text.

        An abbreviation has the `long_start` and `long_end` of its long form. If that is no label, it keeps those of its
        own labels for which `agrees(label, short form, long form)`.
        """
        texts = list(map(self._as_read, texts))
        return with_shortened(self._with_abbreviations(texts, agrees), texts, self._language, self._spelt_in)

    def _with_abbreviations(self, texts: Sequence[str], agrees: Callable[[int, str, str], bool]) -> Candidates:
        shorts: dict[str, int] = {}
        definitions = [
            (row, start, end, shorts.setdefault(short, len(shorts)))
            for row, text in enumerate(texts)
            for short, start, end in find_definitions(text)
        ]
        if not definitions:
            return self._spelt_in(texts)
        names = list(shorts)
        short_forms = _ShortForms(names)
        found, uses = zip(*((self._match(each), short_forms.uses(each)) for each in passages(texts)), strict=True)

        @cache
        def fits(label: int, definition: int) -> bool:
            row, start, end, short = definitions[definition]
            return agrees(label, names[short], texts[row][start:end])

        return with_abbreviations(
            Candidates.join(found), Spans(*np.array(definitions).T), Spans(*np.hstack(uses)), fits
        )

    def _match(self, passage: Passage) -> Candidates:
        first, last, row = self._keys.find(passage.letters, passage.firsts, passage.closes)
        differences = _compare(passage, first, last, self._spellings, row)
        kept = (differences & self._refuses[row]) == 0
        for at in np.flatnonzero(kept & (differences & differs.SPLIT > 0)):
            kept[at] = self._is_compound(passage.written(first[at], last[at]), row[at])
        first, last, row, differences = first[kept], last[kept], row[kept], differences[kept]

        run = np.cumsum((np.diff(first, prepend=-1) != 0) | (np.diff(last, prepend=-1) != 0))
        label, form, recased = self._labels[row], self._forms[row], differences & self._telling > 0
        inexactness = 32 * (form >= REWORDED) + 16 * recased + 2 * form + (differences & differs.RESPELT > 0)
        order = np.argsort(place(64 * run + inexactness, label), kind="stable")
        # Two spellings of a label can have one key. The more exact stays.
        order = order[np.sort(np.unique(place(run, label)[order], return_index=True)[1])]

        # A label that is spelt out leaves no room for another's rewording.
        is_reworded = form[order] >= REWORDED
        order = order[~is_reworded | is_reworded[np.searchsorted(run[order], run[order])]]

        heads = np.flatnonzero(np.diff(run[order], prepend=-1))
        text, start, end = passage.locate(first[order[heads]], last[order[heads]])
        nowhere = np.full(len(heads), -1)
        return Candidates.at(text, start, end, long_start=nowhere, long_end=nowhere).with_pairs(
            np.append(heads, len(order)), label=label[order], form=form[order], recased=recased[order]
        )

    def _is_compound(self, token: str, row: int) -> bool:
        """Whether words that the spelling joins can be its parts: "hind limb" can, "the rapist" cannot."""
        parts = set(token.lower().split()).difference(self._spellings[row].as_py().lower().split())
        return all(len(part) > 2 and part not in self._rules.function_words for part in parts)


class _ShortForms:
    """Finds abbreviations exactly as they were defined, or in the plural."""

    def __init__(self, shorts: list[str]) -> None:
        spellings = [short + ending for short in shorts for ending in ("", "s")]
        letters, offsets = read_each(spellings)
        self._spellings = pa.array(spellings, pa.large_string())
        self._keys = Keys(*keys_of(letters.letter, offsets)[:2])
        common = np.array([spelling.lower() in english.FUNCTION_WORDS for spelling in spellings])
        refuses = differs.OTHER_TERM | differs.OTHER_CASE | differs.SPLIT | differs.NUMBER_SPLIT | differs.HYPHENATED
        self._refuses = np.where(common, refuses | differs.AMID_CAPITALS, refuses)

    def uses(self, passage: Passage) -> np.ndarray:
        """(4, uses), as in Spans."""
        first, last, row = self._keys.find(passage.letters, passage.firsts, passage.closes)
        same = (_compare(passage, first, last, self._spellings, row) & self._refuses[row]) == 0
        return np.stack([*passage.locate(first[same], last[same]), row[same] // 2])


def _compare(passage: Passage, first: np.ndarray, last: np.ndarray, spellings: pa.Array, row: np.ndarray) -> np.ndarray:
    rows, which = np.unique(row, return_inverse=True)
    letters, offsets = read_each(spellings.take(rows).to_pylist())
    bounds = np.stack([offsets[which], offsets[which + 1]], axis=1)
    return differs.compare(passage.letters, passage.capitals, first, last, letters, bounds)
