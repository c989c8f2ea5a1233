"""Both presets on more of Wikipedia. SENSELIB_MORE_WIKI names a folder of WikiExtractor's `wiki_NN` files."""

import os
import re
from pathlib import Path

import pandas as pd

from senselib import evaluation
from senselib.storage import Location
from tests.benchmarks import inputs

_ARTICLE = re.compile(r'<doc id="(\d+)"[^\n]*\n[^\n]*\n(.*?)</doc>', re.DOTALL)  # its second line repeats the title
_ARTICLES_A_FILE = 5000


def corpora():
    """The 64M tokens, and the articles that they lack."""
    if not (folder := inputs.KEPT / "more-wiki").exists():
        parts = (pd.read_json(file, lines=True, dtype={"id": str}) for file in (inputs.DATA / "wiki").glob("part-*"))
        known, texts = {name for part in parts for name in part["id"]}, {}
        for file in sorted(Path(os.environ["SENSELIB_MORE_WIKI"]).rglob("wiki_*")):
            for name, text in _ARTICLE.findall(file.read_text("utf-8", "replace")):
                if name not in known and text.strip():
                    texts.setdefault(name, re.sub(r"\n\s*\n", "\n", text.strip()))
        articles = pd.DataFrame(texts.items(), columns=["id", "text"]).sample(frac=1, random_state=0)
        folder.mkdir()
        for first in range(0, len(articles), _ARTICLES_A_FILE):
            articles[first : first + _ARTICLES_A_FILE].to_parquet(folder / f"{first}.parquet", index=False)
    return "--corpus", inputs.corpus("full"), "--corpus", folder


def _rows(name, flags, *changed):
    """The kept model takes long to train, so it is built again by the present code from the stages that still hold."""
    inputs.kept(name, *corpora(), *flags)
    model, _ = inputs.rebuilt(name, *corpora(), *(changed or flags))
    size = {"tokens": model.manifest.stages["sentences"]["tokens"], "topics": model.manifest.settings.topics.count}
    for task, folder in (("scws", "scws"), ("newsgroups", "20newsgroups")):
        for row in evaluation.evaluate(task, model, Location.of(inputs.DATA / folder))["results"]:
            yield size | {"task": task} | row


def paper():
    """The paper preset with 20 topics, and no network."""
    return _rows("more-paper", inputs.PAPER)


def paper_fifty():
    """The paper preset with its own 50 topics. It reuses what stages it can of the build with 20."""
    return _rows("more-paper", inputs.PAPER, "--preset", "paper")


def default():
    """The default settings with no network, and so 20 topics."""
    return _rows("more-default", ())
