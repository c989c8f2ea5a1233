"""HTML, Markdown and simple LaTeX, replaced by signs of the same length, so that offsets stay those of the original."""

import html
import re
import unicodedata
from typing import Any

HIDDEN, CONTINUED, BREAK = "\u2060", "\u2064", "\u2029"  # CONTINUED is the rest of the character before it

_INLINE = frozenset(
    [
        "a",
        "abbr",
        "b",
        "big",
        "bold",
        "cite",
        "code",
        "del",
        "em",
        "font",
        "i",
        "ins",
        "italic",
        "kbd",
        "mark",
        "q",
        "s",
        "samp",
        "sc",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "tt",
        "u",
        "var",
        "wbr",
    ]
)
_UNCLOSED = frozenset(
    ["p", "br", "hr", "li", "dd", "dt", "td", "th", "tr", "html", "body"]
)  # tags even if the text never closes them
_ATTRIBUTE = r"""\s+[\w:.@-]+(?:\s*=\s*(?:"[^"<]{0,9999}"|'[^'<]{0,9999}'|[^\s"'<>]+))?"""
_TAG = re.compile(
    rf"<(?:(?P<closing>/)?(?P<name>[a-zA-Z][\w:-]{{0,40}})(?:{_ATTRIBUTE}){{0,99}}+\s*(?P<empty>/)?|[!?][^<>]{{1,999}})>"
)
_UNREAD = re.compile(r"<(?:(script|style)\b|!--)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_EMPHASIS = re.compile(r"([*`~])(?<![\w*`~].)(\1{0,2})(?=[^\s*`~])([^*`~\n]{1,300})(?<=\S)\1\2(?![\w*`~])")
_LINK = re.compile(r"\[([^\[\]\n]{1,300})\]\((?:[a-z]+:|[/#.])[^()\s]{0,999}\)")
_MATHS = re.compile(r"\$(?=\S)(?:[^$\n]{1,200}(?<=\S)\$(?!\d)|\\[^$\n]{1,200}\$)")
_STYLES = "emph|text(?:bf|it|rm|tt|sc|sf|sl)?|math(?:rm|bf|it|sf|cal)|mbox|underline"
_COMMAND = re.compile(
    rf"\\(?:(?:{_STYLES})\{{(?P<styled>[^{{}}]{{0,999}})\}}|(?P<escaped>[&%#])"
    r"|(?P<unread>(?:cite[a-z]*|(?:eq|auto|c)?ref|label|begin|end|url)\*?(?:\[[^\]\n]{0,99}\])*\{[^{}]{0,999}\})"
    r"|(?P<name>[a-zA-Z]+)(?P<opens>\{)?)"
)
_TIE = re.compile(r"~(?<=\w~)(?=[\w\\$])")


def unmarked(text: str) -> str:
    """Only what is well formed counts, so `a < b`, `2*3` and `$5` stay text."""
    if "<" in text:
        text = _without_tags(_without_code(text))
    for sign, pattern, replacement in _REPLACEMENTS:
        if sign in text:
            text = pattern.sub(replacement, text)
    return text


def _without_code(text: str) -> str:
    pieces, done = [], 0
    while opening := _UNREAD.search(text, done):
        if not (
            end := re.compile(f"</{opening[1]}\\s*>" if opening[1] else "-->", re.IGNORECASE).search(
                text, opening.end()
            )
        ):
            break
        pieces += [text[done : opening.start()], BREAK * (end.end() - opening.start())]
        done = end.end()
    return "".join(pieces) + text[done:]


def _without_tags(text: str) -> str:
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["closing"]}

    def replaced(tag: re.Match[str]) -> str:
        name, size = (tag["name"] or "p").lower(), len(tag[0])
        is_bare = size == len(name) + 2 or not tag["name"]
        if not (tag["closing"] or tag["empty"] or "=" in tag[0] or name in closed or (is_bare and name in _UNCLOSED)):
            return tag[0]  # "List<String>", "x<y and y>z"
        return (HIDDEN if name in _INLINE else "\n" if name == "br" else BREAK).ljust(size, HIDDEN)

    return _TAG.sub(replaced, text)


def _entity(found: re.Match[str]) -> str:
    character = html.unescape(found[0])
    return character.ljust(len(found[0]), CONTINUED) if len(character) == 1 else found[0]


def _only(found: re.Match[str], group: int | str) -> str:
    """The group in its place, with all else hidden."""
    return (HIDDEN * (found.start(group) - found.start()) + found[group]).ljust(len(found[0]), HIDDEN)


def _maths(found: re.Match[str]) -> str:
    inner = _COMMAND.sub(lambda command: _command(command, in_maths=True), found[0][1:-1])
    return HIDDEN + re.sub(r"[_^{}]", HIDDEN, inner) + HIDDEN


def _command(found: re.Match[str], in_maths: bool = False) -> str:
    size, name = len(found[0]), found["name"]
    if not name:
        return " " * size if found["unread"] else _only(found, "escaped" if found["escaped"] else "styled")
    try:
        case = "CAPITAL" if name[0].isupper() else "SMALL"
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}").ljust(
            size, CONTINUED
        )
    except KeyError:  # outside mathematics, a bare one may be a folder: C:\Users
        return " " * size if in_maths or found["opens"] else found[0]


_REPLACEMENTS: list[tuple[str, re.Pattern[str], Any]] = [
    ("&", _ENTITY, _entity),
    ("](", _LINK, lambda found: _only(found, 1)),
    *((sign, _EMPHASIS, lambda found: _only(found, 3)) for sign in ("*", "`", "~~")),
    ("~", _TIE, " "),
    ("$", _MATHS, _maths),
    ("\\", _COMMAND, _command),
]
