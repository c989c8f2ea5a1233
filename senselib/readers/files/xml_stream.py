"""Streaming XML. No entity, DTD or URL outside the file is ever read."""

from collections import deque
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from senselib.errors import InputError
from senselib.readers.files.streams import open_bytes
from senselib.readers.limits import MAX_ENTITY_CHARACTERS, MAX_RECORD_CHARACTERS
from senselib.readers.problems import quote
from senselib.storage import Location

Element: TypeAlias = etree._Element


class _NothingOutside(etree.Resolver):
    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_string("", context)


def read_elements(file: Location, whole: tuple[str, ...] = (), opening: tuple[str, ...] = ()) -> Iterator[Element]:
    """In order, the elements with a tag in `whole`, and those in `opening` as they open. "*" is any tag.

    An element is emptied once the next one is asked for.
    """
    parser = etree.XMLPullParser(
        ("start", "end"),
        tag=[f"{{*}}{tag}" for tag in whole + opening],
        resolve_entities="internal",
        no_network=True,
        huge_tree=True,  # the limits here apply instead
        remove_comments=True,
        remove_pis=True,
    )
    parser.resolvers.add(_NothingOutside())
    with open_bytes(file) as stream:
        pending, checked, block = 0, False, b"start"
        while block:
            failure = None
            try:
                if block := stream.read(2**16):
                    parser.feed(block)
                else:
                    parser.close()
            except etree.XMLSyntaxError as error:
                failure = error
            pending += len(block)
            for event, element in parser.read_events():
                if not checked:
                    _check_entities(file, element)
                pending, checked = 0, True
                if (event == "end") == (tag_of(element) in whole):
                    yield element
                if event == "end":
                    element.clear()
                    while (earlier := element.getprevious()) is not None:
                        element.getparent().remove(earlier)
            if failure:
                cause = " ".join(failure.msg.split())
                problem = f"is not well-formed XML ({cause}). Check that it is whole, and check its encoding."
                raise InputError(f"{file}, line {failure.lineno or 1}: {problem}")
            if pending > MAX_RECORD_CHARACTERS:
                raise InputError(f"{file}: an element has over {MAX_RECORD_CHARACTERS:,} bytes. Shorten it.")


def check_xml(file: Location) -> None:
    deque(read_elements(file, opening=("*",)), 0)


def _check_entities(file: Location, element: Element) -> None:
    """RDF/XML often abbreviates a namespace with an entity, so short plain ones are allowed."""
    declarations = element.getroottree().docinfo.internalDTD
    for entity in declarations.iterentities() if declarations is not None else ():
        if entity.system_url or "&" in entity.content or len(entity.content) > MAX_ENTITY_CHARACTERS:
            raise InputError(
                f"{file}: the XML entity {quote(entity.name)} names a file or another entity, "
                f"or has over {MAX_ENTITY_CHARACTERS} characters. Write its text in place."
            )


def tag_of(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2]


def children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if tag_of(child) in tags]


def need(element: Element, name: str, file: Location) -> str:
    if not (value := element.get(name, "").strip()):
        raise fault(file, element, f"<{tag_of(element)}> has no {name}. Add it, or remove the element.")
    return value


def fault(file: Location, element: Element, problem: str) -> InputError:
    return InputError(f"{file}, line {element.sourceline}: {problem}")
