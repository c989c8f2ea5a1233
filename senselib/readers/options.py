"""What the user can say about how to read the inputs."""

import codecs
from dataclasses import dataclass, replace
from typing import Literal, get_args

from senselib.errors import InputError
from senselib.storage import Location

Input = Literal["network", "vectors", "examples"]


@dataclass(frozen=True)
class ReadOptions:
    text_column: str = "text"
    id_column: str | None = None  # None: `id` if there is one, else ids are made from the path and line
    topic_column: str | None = None
    encoding: str = "utf-8"
    bad_bytes: str = "strict"
    skip_malformed: bool = False
    documents: str = "line"  # what a document is in plain text
    wordnet: Location | None = None  # supplies the relations of a wordnet that has none of its own
    language: str | None = None  # which labels of a multilingual network to use
    columns: tuple[tuple[str, str], ...] = ()  # a role, and the header that it has in the network's tables
    network_encoding: str | None = None  # None, here and below: `encoding`
    vectors_encoding: str | None = None
    examples_encoding: str | None = None
    encoding_option: str = "--encoding"  # the option that messages name; set by `for_input`
    encoding_is_borrowed: bool = False  # it was given for all inputs, and may be meant for the corpus alone
    keep: tuple[str, ...] = ()  # more columns of the corpus, which are read under their `kept_names`

    def __post_init__(self) -> None:
        own = {f"--{name}-encoding": getattr(self, f"{name}_encoding") for name in get_args(Input)}
        for option, encoding in ({"--encoding": self.encoding} | own).items():
            try:
                "".encode("utf-8" if encoding is None else encoding)
            except LookupError:
                raise InputError(f"{option} {encoding!r} is unknown. Try utf-8, utf-16 or cp1252.") from None
        if self.bad_bytes not in ("strict", "replace"):
            raise InputError(f"--bad-bytes {self.bad_bytes!r} is unknown. Use strict or replace.")
        if self.documents not in ("line", "file"):
            raise InputError(f"--documents {self.documents!r} is unknown. Use line or file.")

    def for_input(self, name: Input) -> "ReadOptions":
        """With that input's encoding in `encoding`."""
        own = getattr(self, f"{name}_encoding")
        borrowed = own is None and not codecs.lookup(self.encoding).name.startswith("utf-8")
        option = f"--{name}-encoding"
        return replace(self, encoding=own or self.encoding, encoding_option=option, encoding_is_borrowed=borrowed)

    def in_utf8(self) -> "ReadOptions":
        """For a format that fixes its own encoding, which --encoding for another input must not change."""
        return replace(self, encoding="utf-8", encoding_is_borrowed=False)


def kept_names(keep: tuple[str, ...]) -> list[str]:
    """Their own names might be those that we give the id, the text and the topic."""
    return [f"kept_{number}" for number in range(len(keep))]


def parse_columns(assignments: list[str] | None) -> tuple[tuple[str, str], ...]:
    """The values of --network-column, for `ReadOptions.columns`."""
    columns: dict[str, str] = {}
    for assignment in assignments or ():
        role, _, header = (part.strip() for part in assignment.partition("="))
        if not role or not header or role.lower() in columns:
            raise InputError(f"--network-column {assignment}: write ROLE=HEADER, as in term=Name, once for each role.")
        columns[role.lower()] = header
    return tuple(sorted(columns.items()))
