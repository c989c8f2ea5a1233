"""Streaming XML with line numbers. No entity, DTD or URL outside the file is ever read."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from xml.parsers import expat

from senselib.errors import InputError
from senselib.readers.files.streams import open_bytes
from senselib.readers.limits import MAX_ENTITY_CHARACTERS, MAX_RECORD_CHARACTERS
from senselib.readers.problems import quote
from senselib.storage import Location


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list["Element"]
    text: list[str]

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def need(self, name: str, file: Location) -> str:
        if not (value := self.attributes.get(name, "").strip()):
            raise InputError(f"{file}, line {self.line}: <{self.tag}> has no {name}. Add it, or remove the element.")
        return value


def read_elements(file: Location, whole: Collection[str] = ()) -> Iterator[Element]:
    """Elements in order. One whose tag is in `whole` comes with its content; any other comes bare, as it opens."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    ready: list[Element] = []
    unclosed: list[Element] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, parser.CurrentLineNumber, [], [])
        if unclosed:
            unclosed[-1].children.append(element)
        (unclosed if unclosed or tag in whole else ready).append(element)

    def end(tag: str) -> None:
        if unclosed:
            element = unclosed.pop()
            if not unclosed:
                ready.append(element)

    def text(content: str) -> None:
        if unclosed:
            unclosed[-1].text.append(content)

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        # RDF/XML often abbreviates a namespace with an entity, so short plain ones are allowed.
        if is_parameter or value is None or "&" in value or len(value) > MAX_ENTITY_CHARACTERS:
            raise InputError(
                f"{file}, line {parser.CurrentLineNumber}: the XML entity {quote(name)} names a file or another "
                f"entity, or has over {MAX_ENTITY_CHARACTERS} characters. Write its text in place."
            )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, entity
    with open_bytes(file) as stream:
        pending, finished = 0, False
        while not finished:
            # Blocks grow inside a long element, because expat scans an unfinished token again for each block.
            block = stream.read(max(2**16, pending // 2))
            pending, finished = pending + len(block), not block
            try:
                parser.Parse(block, finished)
            except InputError:
                raise
            except (expat.ExpatError, ValueError, LookupError) as error:
                problem = f"is not well-formed XML ({error}). Check that it is whole and in the encoding it declares."
                raise InputError(f"{file}, line {parser.CurrentLineNumber}: {problem}") from None
            if ready:
                pending = 0
                yield from ready
                ready.clear()
            elif pending > MAX_RECORD_CHARACTERS:
                problem = f"an element has over {MAX_RECORD_CHARACTERS:,} bytes. Shorten it."
                raise InputError(f"{file}, line {parser.CurrentLineNumber}: {problem}")
