"""The demo's inputs: gensim's Wikipedia excerpt (CC BY-SA, Wikipedia's contributors) and a tiny lexicon."""

import bz2
import json
from pathlib import Path

LEXICON = Path(__file__).parent / "lexicon"
SETTINGS = {
    "topics.count": 6,
    "topics.min_count": 10,
    "word2vec.dimensions": 64,
    "word2vec.epochs": 15,
    "word2vec.sample": 3e-4,
}
CONTEXTS = {
    "apollo": "The crew of Apollo reached lunar orbit",
    "court": "He won the final match on a clay court",
    "base": "A strong base reacts with the acid in water",
}
_EXCERPT = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def write_corpus(folder: Path) -> Path:
    """The excerpt's articles, without their markup, as JSON lines."""
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki
    from gensim.test.utils import datapath

    corpus = folder / "wikipedia.jsonl"
    with bz2.open(datapath(_EXCERPT)) as dump, open(corpus, "w", encoding="utf-8") as lines:
        for title, markup, _ in extract_pages(dump, filter_namespaces=("0",)):
            if markup and not markup.upper().startswith("#REDIRECT"):
                print(json.dumps({"id": title, "text": filter_wiki(markup)}), file=lines)
    return corpus
