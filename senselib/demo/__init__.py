"""The demo's inputs: articles of gensim's Wikipedia excerpt (CC BY-SA, Wikipedia's contributors), and a taxonomy."""

import bz2
import json
import re
from importlib import resources

from senselib.errors import InputError
from senselib.storage import Location

SETTINGS = {"topics.count": 6, "topics.min_count": 10, "word2vec.dimensions": 64}
WORD = "Apollo"
CONTEXTS = ["The crew of Apollo reached lunar orbit", "The Greeks built a temple to Apollo at Delphi"]
TEXT = (
    "Apollo, a son of the god Zeus, had a temple and an oracle at Delphi. "
    "In 1969 the Apollo 11 mission took three astronauts to the Moon and back. "
    "Thirty years later Agassi won the French Open final in five sets on a clay court."
)

_EXCERPT = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_ARTICLES = {
    *("Apollo", "Achilles"),
    *("Apollo 8", "Apollo 11", "Astronaut"),
    *("Appellate court", "Appellate procedure in the United States", "Arraignment"),
    *("Acid", "Alkane", "Alkali metal"),
    *("Algorithm", "ASCII"),
    "Andre Agassi",
}
_EMPHASIS = re.compile("'{2,}")
_PARAGRAPH = re.compile(r"^(?!File:)\w[^|\n]{100,}\.(?= *$)", re.MULTILINE)  # not a list, a table or a caption


def write_inputs(folder: Location) -> tuple[Location, Location]:
    """The corpus and the taxonomy. Files that are there already, and may have been edited, are left as they are."""
    corpus, taxonomy = folder / "wikipedia.jsonl", folder / "taxonomy.csv"
    try:
        if not corpus.exists():
            corpus.write_bytes(_articles().encode())
        if not taxonomy.exists():
            taxonomy.write_bytes((resources.files(__name__) / "taxonomy.csv").read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error}). Give --inputs a folder that can be written.") from error
    return corpus, taxonomy


def _articles() -> str:
    """Their prose, as JSON lines."""
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki
    from gensim.test.utils import datapath

    with bz2.open(datapath(_EXCERPT)) as dump:
        pages = [(title, markup) for title, markup, _ in extract_pages(dump) if title in _ARTICLES]
    texts = (
        (title, "\n\n".join(_PARAGRAPH.findall(_EMPHASIS.sub("", filter_wiki(markup))))) for title, markup in pages
    )
    return "".join(json.dumps({"id": title, "text": text}) + "\n" for title, text in texts)
