"""Collects a taxonomy's concepts and their labels, whatever the file's format."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from operator import itemgetter

from senselib.readers.network.builder import NetworkBuilder
from senselib.readers.network.hierarchy import DOWNWARD, UPWARD, parents_of
from senselib.readers.network.neutral import INDUCED_ID, Network
from senselib.readers.problems import some
from senselib.storage import Location
from senselib.text.tokens import fold, key_of

INEXACT_SCOPES = ("broad", "narrow", "related")  # a broad synonym is left out, since it names more than the concept

_BRACKETS = re.compile(r"(?<=\S) \([^()]*\)$")
# Brackets that are part of a name: "iron (III)", "lipoprotein (a)", "Ca (2+)", "poly (vinyl chloride)".
_OF_THE_NAME = re.compile(r"(\((I[VX]|VI{0,3}|I{2,3}|\w|\d*[-+−±/]+\d*|\d\d?)\)|\b[Pp]oly \(.*\))$")
# The relations of ontologies that have a name in WN-LMF.
_RELATIONS = dict.fromkeys(("part_of", "BFO:0000050", "BFO_0000050"), "holo_part")
_RELATIONS |= dict.fromkeys(("has_part", "BFO:0000051", "BFO_0000051"), "mero_part")


def _bare(label: str) -> str:
    return _BRACKETS.sub("", label) if label.endswith(")") else label


def name_of(term: str) -> str:
    return fold("_".join(term.split()))


class Taxonomy(NetworkBuilder):
    def __init__(self, path: Location) -> None:
        super().__init__(path)
        self.obsolete: dict[str, None] = {}
        self.successors: dict[str, list[str]] = {}  # what a link to a merged or replaced id now means
        self.inexact: list[tuple[str, str, str]] = []  # a concept, the scope of a synonym, and that
        self._made: dict[str, tuple[str, ...]] = {}  # the path behind each id that the file did not give
        # By concept and key: whether each spelling is exact, and whether hidden.
        self._spellings: dict[tuple[str, str], dict[str, tuple[bool, bool]]] = {}

    def made_id(self, path: tuple[str, ...], given: Container[str]) -> str:
        """`parent/term`. "TCP/IP" at the top and "IP" under "TCP" must not get the same one."""
        concept = "/".join(path)
        while concept in given or self._made.setdefault(concept, path) != path:
            concept += "~"
        return concept

    def add_concept(
        self,
        concept: str,
        labels: Iterable[str],
        gloss: str | None = None,
        hidden: Iterable[str] = (),
        exact: Container[str] = (),
    ) -> None:
        """The preferred label comes first. "Mercury (planet)" is a label of "Mercury"."""
        self.glosses[concept] = self.glosses.get(concept) or gloss
        for group, is_hidden in ((labels, False), (hidden, True)):
            for given in filter(str.strip, group):
                label = " ".join(given.split())
                self.labels.setdefault(concept, label)
                lemma = label if label.endswith(")") and _OF_THE_NAME.search(label) else _bare(label)
                spellings = self._spellings.setdefault((concept, key_of(lemma)), {})
                was_exact, was_hidden = spellings.get(lemma, (False, True))
                spellings[lemma] = was_exact or given in exact, was_hidden and is_hidden

    def _add_senses(self) -> None:
        """One for each key of each concept, written as its first label that is not hidden."""
        for concept, scope, label in self.inexact:
            if scope != "broad" and concept in self.labels and (concept, key_of(_bare(label))) not in self._spellings:
                known = len(self._spellings)
                self.add_concept(concept, [], hidden=[label])
                self.scopes |= dict.fromkeys(range(known, len(self._spellings)), scope)
        for row, ((concept, key), spellings) in enumerate(self._spellings.items()):
            labels = [(written, *flags) for written, flags in spellings.items()]
            first = labels[0][0]
            sense_id = f"{concept}#{key_of(_bare(first)) if first.endswith(')') else key}"
            if sense_id in self.rows or (INDUCED_ID.search(sense_id) and key_of(concept) == concept):
                sense_id = f"{sense_id}~{first}"
            (lemma, is_exact, is_hidden), *others = sorted(labels, key=itemgetter(2))
            self.add_sense(sense_id, lemma, concept)
            if is_exact:
                self.exact.add(row)
            if is_hidden:
                self.hidden.add(row)
            if others:
                self.other_labels[row] = others

    def retire(self, concept: str, successors: Iterable[str] = ()) -> None:
        self.obsolete[concept] = None
        self.glosses.setdefault(concept)
        if successors := list(successors):
            self.successors[concept] = successors

    def relate(self, source: str, target: str, relation: str) -> None:
        self.links.append((source, target, _RELATIONS.get(relation, relation)))

    def network(self, files: list[Location], language: str | None) -> Network:
        self._add_senses()
        unnamed = [concept for concept in self.glosses if concept not in self.labels and concept not in self.obsolete]
        if obsolete := self.obsolete.keys() - self.labels.keys():
            self.warnings.append(f"{self.path}: left out {len(obsolete):,} obsolete concepts.")
        if broad := sum(scope == "broad" for _, scope, _ in self.inexact):
            self.warnings.append(
                f"{self.path}: left out {broad:,} broad synonyms, which name more than their concepts."
            )
        if unnamed:
            within = f" in {language!r}" if language else ""
            self.warnings.append(
                f"{self.path}: left out {len(unnamed):,} concepts that have no label{within}: {some(unnamed, 3)}. "
                "Their children take their parents."
            )
        if self.successors:
            # Children move to a concept's replacement, which keeps its own parents.
            upward = ((b, a, "hypernym") if name == "hyponym" else (a, b, name) for a, b, name in self.links)
            self.links = [(a, b, name) for a, old, name in upward for b in self._current(old) if a != b]
        if unnamed or self.obsolete:
            self._link_across()
        return replace(super().network(files, language), obsolete_ids=frozenset(obsolete))

    def _current(self, concept: str) -> list[str]:
        if concept in self.labels:
            return [concept]
        return [new for new in self.successors.get(concept, ()) if new in self.glosses] or [concept]

    def _link_across(self) -> None:
        """Joins a concept to what lies above a parent that was left out."""
        parents = parents_of(self.links, self.labels)
        direct = {(a, b) if name in UPWARD else (b, a) for a, b, name in self.links if name in UPWARD + DOWNWARD}
        self.links += [(a, b, "hypernym") for a in parents for b in parents[a] if (a, b) not in direct]
