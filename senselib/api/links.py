"""What `SenseModel.link` and `normalise` return."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

_LINKED = "background: #ffe9a8; color: #1c2430"
_REFUSED = "background: none; color: inherit; border: 1px dashed"
_MARK = "display: inline-block; padding: 0 0.3em; border-radius: 0.3em; line-height: 1.4"
_NOTE = "margin-left: 0.4em; font-size: 0.75em; opacity: 0.8"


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
    label: str | None = None


@dataclass(frozen=True)
class Ranked:
    """A row of the table that `normalise` or `subjects` writes."""

    rank: int
    concept_id: str
    label: str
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
            is_inside = link.start < done
            pieces += [escape(self._text[done : link.start]), _mark(link, "" if is_inside else link.token)]
            done = max(done, link.end)
        body = "".join(pieces) + escape(self._text[done:])
        # The classes keep a notebook from reading dollar signs as mathematics.
        style = "white-space: pre-wrap; line-height: 1.9"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def _mark(link: Link, token: str) -> str:
    style = _REFUSED if link.concept_id is None else _LINKED
    named = link.concept_id and f"{link.label} ({link.concept_id})"
    note = f'<small style="{_NOTE}">{escape(named or "refused")} {link.probability:.2f}</small>'
    return f'<mark style="{style}; {_MARK}">{escape(token)}{note}</mark>'
