"""Words that a taxonomy's own synonyms show to stand for each other, as "renal" does for "kidney"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from senselib.match.wordings import stem
from senselib.text.languages import language_of

Substitutions = Mapping[str, Sequence[str]]  # by a word's stem

_WORD = re.compile(r"[^\W_]+")
# Round figures from the tuning sets. So many concepts must show a pair, and so large a share of those with the word.
_LEAST_CONCEPTS, _LEAST_SHARE = 3, 0.2
_AGREEING = 0.9  # of the labels that differ by just this pair, the share that must be of one concept
_LEAST_LETTERS, _MOST_EACH, _LONGEST_LABEL = 4, 2, 4


def learn_substitutions(labels: Iterable[tuple[str, str]], language: str) -> dict[str, list[str]]:
    """From pairs of a label and its concept."""
    grammar, concepts_of = language_of(language).function_words, defaultdict(set)
    for label, concept in labels:
        words = frozenset(stem(word, language) for word in _WORD.findall(label.lower()) if word not in grammar)
        concepts_of[words].add(concept)
    fillers, holders = defaultdict(set), defaultdict(list)
    for words, concepts in concepts_of.items():
        for word in (word for word in words if len(word) >= _LEAST_LETTERS and word.isalpha()):
            holders[word].append(words)
            for concept in concepts if len(words) > 1 else ():
                fillers[concept, words - {word}].add(word)
    shown = {(concept, *pair) for (concept, _), words in fillers.items() for pair in permutations(words, 2)}

    found: dict[str, list[str]] = defaultdict(list)
    for (word, other), count in sorted(Counter(pair[1:] for pair in shown).items(), key=lambda item: (-item[1], item)):
        if count < _LEAST_CONCEPTS or len(found[word]) == _MOST_EACH:
            continue
        if count >= _LEAST_SHARE * len(set().union(*map(concepts_of.__getitem__, holders[word]))):
            twins = ((concepts_of[words], concepts_of.get(words - {word} | {other})) for words in holders[word])
            agree = [bool(own & theirs) for own, theirs in twins if theirs]
            found[word] += [other] * (sum(agree) >= _AGREEING * len(agree))
    return {word: others for word, others in found.items() if others}


def substituted(spelling: str, substitutions: Substitutions, language: str) -> Iterator[str]:
    """With one word of a phrase replaced. A word alone is mostly used otherwise: "temporal" is seldom of a temple."""
    words = list(_WORD.finditer(spelling)) if substitutions else []
    for word in words if 1 < len(words) <= _LONGEST_LABEL else ():
        for other in substitutions.get(stem(word[0].lower(), language), ()):
            yield spelling[: word.start()] + other + spelling[word.end() :]
