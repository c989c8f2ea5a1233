"""Language tags as the two-letter codes that settings use."""

_CODES = """
    als:sq arb:ar bul:bg cat:ca ces:cs cmn:zh dan:da deu:de ell:el eng:en est:et eus:eu fas:fa fin:fi fra:fr glg:gl
    heb:he hrv:hr hun:hu ind:id isl:is ita:it jpn:ja lat:la lav:lv lit:lt nld:nl nno:nn nob:nb pol:pl por:pt ron:ro
    rus:ru slk:sk slv:sl spa:es swe:sv tha:th tur:tr ukr:uk zsm:ms
"""
_TWO_LETTERS = dict(pair.split(":") for pair in _CODES.split())


def language_code(tag: str | None) -> str | None:
    """`en-GB` and `eng` both give `en`. None if the tag has no two-letter code here."""
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    return code if len(code) == 2 else _TWO_LETTERS.get(code)
