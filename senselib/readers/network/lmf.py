"""WN-LMF, the Global WordNet Association's XML, versions 1.0 to 1.4."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html.entities import html5

from senselib.errors import InputError
from senselib.readers.files.xml_stream import Element, children, fault, need, read_elements, tag_of
from senselib.readers.network.builder import NetworkBuilder
from senselib.readers.network.languages import FOREIGN, distance, language_code
from senselib.readers.network.neutral import Network
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

_ENTRIES = ("LexicalEntry", "ExternalLexicalEntry")
_LEXICONS = ("Lexicon", "LexiconExtension")
_SYNSETS = ("Synset", "ExternalSynset")
_ESCAPED_KEY = re.compile(r"(.+)__(\d)\.(\d\d)\.(\d\d)\.(.*)\.(\d*)")
_ESCAPES = {"ap": "'", "sl": "/", "ex": "!", "cm": ",", "cn": ":", "cl": ":", "pl": "+", "lb": "(", "rb": ")"}
# Since its 2025 edition, Open English WordNet doubles a hyphen and writes other marks by their names in HTML.
_NAMED_ESCAPE = re.compile(r"--|-([a-z]+)-")


def read_lmf(file: Location, options: ReadOptions) -> Network:
    reader = _Reader(file)
    languages: list[str | None] = []
    prefixes: list[str] = []
    required: dict[str, list[str]] = defaultdict(list)  # the lexicons that each needs, by its prefix
    wanted, any_wanted = True, False
    for element in read_elements(file, _ENTRIES + _SYNSETS, (*_LEXICONS, "Requires")):
        tag = tag_of(element)
        if tag in _LEXICONS:
            reader.prefix = f"{element.get('id')}-"
            prefixes.append(reader.prefix)
            languages.append(language_code(element.get("language")))
            wanted = languages[-1] is None or distance(element.get("language"), options.language) < FOREIGN
            any_wanted |= wanted and languages[-1] is not None
        elif wanted and tag == "Requires":
            required[reader.prefix].append(element.get("ref") or need(element, "id", file))
        elif wanted and tag in _ENTRIES:
            reader.add_entry(element)
        elif wanted:
            reader.add_synset(element)
    lexicon = reader.finish()
    known = dict.fromkeys(filter(None, languages))
    if len(known) > 1 and not options.language:
        lexicon.warnings.append(f"{file}: has lexicons in {some(known)}, all used. Set text.language to choose one.")
    if options.language and known and not any_wanted:
        network = read_lmf(file, replace(options, language=None))
        network.warnings.append(f"{file}: is in {some(known)}, but text.language is {options.language!r}.")
        return network
    files, lacking = {file: None}, []
    for prefix, names in required.items():
        for name in names:
            if f"{name}-" in prefixes:
                _borrow_relations(lexicon, reader.ilis[prefix], file, name)
            elif options.wordnet and not options.wordnet.is_folder():
                _borrow_relations(lexicon, reader.ilis[prefix], options.wordnet, None)
                files[options.wordnet] = None
            else:
                lacking.append(name)
    if lacking:
        problem = f"{file}: takes relations from the lexicon {some(lacking)}. Give its WN-LMF file with --wordnet."
        if not lexicon.links:
            raise InputError(problem)
        lexicon.warnings.append(problem)
    return lexicon.network(list(files), language_code(options.language) or next(iter(known), None))


def _ili(synset: Element) -> str | None:
    """The synset's id in the Interlingual Index. "in" only proposes a new one."""
    return ili if (ili := synset.get("ili", "").strip()) not in ("", "in") else None


def _texts(parent: Element, tag: str) -> Iterator[str]:
    return (" ".join("".join(element.itertext()).split()) for element in children(parent, tag))


def _borrow_relations(lexicon: NetworkBuilder, own: dict[str, str], source: Location, only: str | None) -> None:
    """Adds the relations between the synsets of another lexicon, matched to this one's by `ili`."""
    concepts: dict[str, str] = {}
    links, wanted = [], True
    for element in read_elements(source, _ENTRIES + _SYNSETS, _LEXICONS):
        if tag_of(element) in _LEXICONS:
            wanted = only in (None, element.get("id"))
        elif wanted and tag_of(element) == "Synset":
            name = need(element, "id", source)
            # A synset that this lexicon lacks is a concept with no senses, which the hierarchy passes through.
            concepts[name] = own.get(_ili(element) or "", f"{name} (required)")
            for relation in children(element, "SynsetRelation"):
                links.append((name, need(relation, "target", source), need(relation, "relType", source)))
    if set(own.values()).isdisjoint(concepts.values()):
        raise InputError(f"{lexicon.path}: shares no ili with {only or source}. Give the lexicon that it requires.")
    for concept in concepts.values():
        lexicon.glosses.setdefault(concept)
    lexicon.links += [(concepts[a], concepts[b], relation) for a, b, relation in links if b in concepts]


class _Reader:
    def __init__(self, file: Location) -> None:
        self.file, self.lexicon, self.prefix = file, NetworkBuilder(file), ""
        self._lemmas: dict[str, tuple[str, str | None, str]] = {}  # by entry: lemma, pos, the form it is ranked under
        self._orders: dict[tuple, list[tuple[int, int, bool]]] = defaultdict(list)  # place, row, is the place meant
        self._sense_ids: set[str] = set()
        self._homeless: list[str] = []
        self.ilis: dict[str, dict[str, str]] = defaultdict(dict)  # by lexicon's prefix, the synset of each `ili`

    def add_entry(self, entry: Element) -> None:
        entry_id = need(entry, "id", self.file)
        for lemma in children(entry, "Lemma"):
            form, pos = need(lemma, "writtenForm", self.file), lemma.get("partOfSpeech")
            form = re.sub(r"\((a|p|ip)\)$", "", form) if pos in ("a", "s") else form
            self._lemmas[entry_id] = form, "a" if pos == "s" else pos, entry.get("index", form)
        for place, sense in enumerate(children(entry, "Sense", "ExternalSense"), 1):
            name = need(sense, "id", self.file)
            self._add_links(name, sense)
            if tag_of(sense) == "Sense" and entry_id in self._lemmas:
                self._add_sense(name, sense, place, *self._lemmas[entry_id])
            elif tag_of(sense) == "Sense":
                self._homeless.append(name)

    def _add_sense(self, name: str, sense: Element, place: int, lemma: str, pos: str | None, index: str) -> None:
        if name in self.lexicon.rows:
            raise fault(self.file, sense, f"sense id {quote(name)} is repeated. Make it unique.")
        identifier = next((value for key, value in sense.items() if key.endswith("}identifier")), "")
        key = _sense_key(name.removeprefix(self.prefix), lemma, identifier)
        sense_id = key if key and key not in self._sense_ids else name
        self._sense_ids.add(sense_id)
        counts = [self._whole("".join(count.itertext()), count) for count in children(sense, "Count")]
        place = self._whole(sense.attrib["n"], sense) if "n" in sense.attrib else place
        # The order in a file means something only if it is numbered, or comes from Princeton's.
        self._orders[index, pos].append((place, len(self.lexicon.senses), bool(key) or "n" in sense.attrib))
        count = sum(counts) if counts else None
        self.lexicon.add_sense(sense_id, lemma, concept := need(sense, "synset", self.file), pos, count, name=name)
        self.lexicon.illustrations += [(concept, text) for text in _texts(sense, "Example")]

    def add_synset(self, synset: Element) -> None:
        name = need(synset, "id", self.file)
        self._add_links(name, synset)
        self.lexicon.illustrations += [(name, text) for text in _texts(synset, "Example")]
        if tag_of(synset) == "Synset":
            self.lexicon.glosses[name] = next(_texts(synset, "Definition"), None)
            if ili := _ili(synset):
                self.ilis[self.prefix][ili] = name

    def _add_links(self, name: str, element: Element) -> None:
        for relation in children(element, "SenseRelation", "SynsetRelation"):
            self.lexicon.links.append((name, need(relation, "target", self.file), need(relation, "relType", self.file)))

    def _whole(self, text: str, element: Element) -> int:
        if not re.fullmatch(r"\s*\d{1,15}\s*", text):
            raise fault(self.file, element, f"{quote(text)} must be a whole number. Correct it.")
        return int(text)

    def finish(self) -> NetworkBuilder:
        senses = self.lexicon.senses
        for order in self._orders.values():
            if any(meant for _, _, meant in order):
                for rank, (_, row, _) in enumerate(sorted(order), 1):
                    senses[row] = (*senses[row][:-1], rank)
        if self._homeless:
            self.lexicon.warnings.append(f"{self.file}: left out senses whose lemma it lacks: {some(self._homeless)}.")
        return self.lexicon


def _sense_key(name: str, lemma: str, identifier: str) -> str | None:
    """The WordNet sense key, given outright or escaped in the id: `km-sl-h__1.28.00..` is `km/h%1:28:00::`."""
    if re.search(r"%\d:", identifier):
        return identifier
    if not (parts := _ESCAPED_KEY.fullmatch(name)):
        return None
    word, *numbers, head, head_id = parts.groups()
    if "-" in name:
        decoded = _NAMED_ESCAPE.sub(_unescape, word)
        for escape, character in _ESCAPES.items():
            # A lemma may hold "-ex-" in its own right.
            word = word.replace(f"-{escape}-", character) if character in lemma else word
            head = head.replace(f"-{escape}-", character)
        # The file does not say which scheme it uses, but the lemma does.
        word = decoded if decoded.lower() == lemma.lower().replace(" ", "_") else word
    return f"{word}%{':'.join(numbers)}:{head.replace('-sp-', '_')}:{head_id}"


def _unescape(escape: re.Match[str]) -> str:
    if escape[1] == "tilde":  # HTML's is the accent
        return "~"
    return html5.get(f"{escape[1]};", escape[0]) if escape[1] else "-"
