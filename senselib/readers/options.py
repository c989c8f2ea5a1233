"""What the user can say about how to read the inputs."""

from dataclasses import dataclass, replace

from senselib.errors import InputError
from senselib.storage import Location


@dataclass(frozen=True)
class ReadOptions:
    text_column: str = "text"
    id_column: str | None = None  # None: `id` if there is one, else ids are made from the path and line
    topic_column: str | None = None
    encoding: str = "utf-8"
    bad_bytes: str = "strict"
    skip_malformed: bool = False
    documents: str = "line"  # what a document is in plain text
    wordnet: Location | None = None  # supplies the relations of an Open Multilingual Wordnet tab file
    language: str | None = None  # which labels of a multilingual network to use

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(f"--encoding {self.encoding!r} is unknown. Try utf-8, utf-16 or cp1252.") from None
        if self.bad_bytes not in ("strict", "replace"):
            raise InputError(f"--bad-bytes {self.bad_bytes!r} is unknown. Use strict or replace.")
        if self.documents not in ("line", "file"):
            raise InputError(f"--documents {self.documents!r} is unknown. Use line or file.")

    def in_utf8(self) -> "ReadOptions":
        """For a format that fixes its own encoding, which --encoding for another input must not change."""
        return replace(self, encoding="utf-8")
