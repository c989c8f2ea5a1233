"""WN-LMF, the Global WordNet Association's XML, versions 1.0 to 1.4."""

import re
from collections import defaultdict
from dataclasses import replace

from senselib.errors import InputError
from senselib.readers.files.xml_stream import Element, read_elements
from senselib.readers.network.languages import language_code
from senselib.readers.network.lexicon import Lexicon
from senselib.readers.network.neutral import Network
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote, some
from senselib.storage import Location

_ENTRIES = ("LexicalEntry", "ExternalLexicalEntry")
_SYNSETS = ("Synset", "ExternalSynset")
_ESCAPED_KEY = re.compile(r"(.+)__(\d)\.(\d\d)\.(\d\d)\.(.*)\.(\d*)")
_ESCAPES = {"ap": "'", "sl": "/", "ex": "!", "cm": ",", "cn": ":", "cl": ":", "pl": "+", "lb": "(", "rb": ")"}


def read_lmf(file: Location, options: ReadOptions) -> Network:
    reader = _Reader(file)
    languages: list[str | None] = []
    wanted = True
    for element in read_elements(file, _ENTRIES + _SYNSETS):
        if element.tag in ("Lexicon", "LexiconExtension"):
            reader.prefix = f"{element.attributes.get('id')}-"
            languages.append(language_code(element.attributes.get("language")))
            wanted = options.language in (None, languages[-1]) or languages[-1] is None
        elif wanted and element.tag in _ENTRIES:
            reader.add_entry(element)
        elif wanted and element.tag in _SYNSETS:
            reader.add_synset(element)
    lexicon = reader.finish()
    known = dict.fromkeys(filter(None, languages))
    if len(known) > 1 and not options.language:
        lexicon.warnings.append(f"{file}: has lexicons in {some(known)}, all used. Set text.language to choose one.")
    if options.language and known and options.language not in known:
        network = read_lmf(file, replace(options, language=None))
        network.warnings.append(f"{file}: is in {some(known)}, but text.language is {options.language!r}.")
        return network
    return lexicon.network([file], options.language or next(iter(known), None))


class _Reader:
    def __init__(self, file: Location) -> None:
        self.file, self.lexicon, self.prefix = file, Lexicon(file), ""
        self._lemmas: dict[str, tuple[str, str | None, str]] = {}  # by entry: lemma, pos, the form it is ranked under
        self._orders: dict[tuple, list[tuple[int, int, bool]]] = defaultdict(list)  # place, row, is the place meant
        self._sense_ids: set[str] = set()
        self._homeless: list[str] = []

    def add_entry(self, entry: Element) -> None:
        entry_id = entry.need("id", self.file)
        for lemma in entry.all("Lemma"):
            form, pos = lemma.need("writtenForm", self.file), lemma.attributes.get("partOfSpeech")
            form = re.sub(r"\((a|p|ip)\)$", "", form) if pos in ("a", "s") else form
            self._lemmas[entry_id] = form, "a" if pos == "s" else pos, entry.attributes.get("index", form)
        for place, sense in enumerate(entry.all("Sense", "ExternalSense"), 1):
            name = sense.need("id", self.file)
            self._add_links(name, sense)
            if sense.tag == "Sense" and entry_id in self._lemmas:
                self._add_sense(name, sense, place, *self._lemmas[entry_id])
            elif sense.tag == "Sense":
                self._homeless.append(name)

    def _add_sense(self, name: str, sense: Element, place: int, lemma: str, pos: str | None, index: str) -> None:
        if name in self.lexicon.rows:
            raise InputError(f"{self.file}, line {sense.line}: sense id {quote(name)} is repeated. Make it unique.")
        key = _sense_key(name.removeprefix(self.prefix), lemma, sense.attributes.get("dc:identifier", ""))
        sense_id = key if key and key not in self._sense_ids else name
        self._sense_ids.add(sense_id)
        counts = [self._whole("".join(count.text), count) for count in sense.all("Count")]
        place = self._whole(sense.attributes["n"], sense) if "n" in sense.attributes else place
        # The order in a file means something only if it is numbered, or comes from Princeton's.
        self._orders[index, pos].append((place, len(self.lexicon.senses), bool(key) or "n" in sense.attributes))
        count = sum(counts) if counts else None
        self.lexicon.add_sense(sense_id, lemma, sense.need("synset", self.file), pos, count, name=name)

    def add_synset(self, synset: Element) -> None:
        name = synset.need("id", self.file)
        self._add_links(name, synset)
        if synset.tag == "Synset":
            definitions = (" ".join("".join(element.text).split()) for element in synset.all("Definition"))
            self.lexicon.glosses[name] = next(definitions, None)

    def _add_links(self, name: str, element: Element) -> None:
        for relation in element.all("SenseRelation", "SynsetRelation"):
            self.lexicon.links.append((name, relation.need("target", self.file), relation.need("relType", self.file)))

    def _whole(self, text: str, element: Element) -> int:
        if not re.fullmatch(r"\s*\d{1,15}\s*", text):
            raise InputError(f"{self.file}, line {element.line}: {quote(text)} must be a whole number. Correct it.")
        return int(text)

    def finish(self) -> Lexicon:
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
        for escape, character in _ESCAPES.items():
            # A lemma may hold "-ex-" in its own right.
            word = word.replace(f"-{escape}-", character) if character in lemma else word
            head = head.replace(f"-{escape}-", character)
    return f"{word}%{':'.join(numbers)}:{head.replace('-sp-', '_')}:{head_id}"
