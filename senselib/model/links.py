"""What `SenseModel.link` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

_LINKED = "background: #ffe9a8; color: #1c2430"
_REFUSED = "background: none; color: inherit; text-decoration: line-through"


@dataclass(frozen=True)
class Link:
    """A row of the table that `link` writes. A match that means none of the concepts has no concept or sense."""

    start: int
    end: int
    token: str
    concept_id: str | None
    sense_id: str | None
    probability: float
    model_id: str


class Links(list[Link]):
    """A list that a notebook shows as its text, highlighted."""

    def __init__(self, text: str, links: Iterable[Link]) -> None:
        super().__init__(links)
        self._text = text

    def _repr_html_(self) -> str:
        pieces, done = [], 0
        for link in sorted(self, key=lambda link: link.start):
            style = _REFUSED if link.concept_id is None else _LINKED
            note = f"{escape(link.concept_id or 'none')} {link.probability:.2f}"
            pieces.append(escape(self._text[done : link.start]))
            pieces.append(f'<mark style="{style}">{escape(link.token)}</mark><sub> {note}</sub>')
            done = link.end
        body = "".join(pieces) + escape(self._text[done:])
        # The classes keep a notebook from reading dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap">{body}</div>'
