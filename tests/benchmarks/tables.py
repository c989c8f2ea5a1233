"""python -m tests.benchmarks.tables: write the docs' tables from the records.

A page holds `<!-- table NAME -->` and `<!-- end -->`, where NAME is `module:function` in `layouts`.
"""

import re
from pkgutil import resolve_name

from tests.benchmarks.records import FOLDER, ROOT, Records

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_HEADLINES = ("figures:headline",)
_MARKED = re.compile(r"(<!-- table ([\w:]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def render(name, folder=FOLDER):
    records = Records(folder)
    header, *rows = resolve_name(f"tests.benchmarks.layouts.{name}")(records)
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(line)} |\n".replace("|  ", "| ") for line in lines)
    if name in _HEADLINES:
        return table
    return f"{table}\n<sub>From {', '.join(records.names())}.</sub>\n"


def in_step(text, folder=FOLDER):
    """A page's text with its tables as the records have them."""
    return _MARKED.sub(lambda marked: marked[1] + render(marked[2], folder) + marked[3], text)


def update_pages():
    for page in PAGES:
        page.write_text(in_step(page.read_text()))


if __name__ == "__main__":
    update_pages()
