"""What a build with --previous keeps: with more text, and with an edited taxonomy."""

import gzip
import re
import subprocess
import sys
import time
from contextlib import suppress
from itertools import accumulate, islice

import numpy as np
import pandas as pd
import psutil

from senselib.curate.comparing import compare
from senselib.link.model import Model
from senselib.maths.anchors import procrustes
from senselib.maths.vectors import cosine
from senselib.readers import ReadOptions, open_corpus
from senselib.storage import Location
from tests.benchmarks import inputs

_FIRST_WORDS, USES, CLOSE = 2_000_000, 100, 0.85
OTHER_ARTICLES = 10_000  # where those that are not reported start

# In the stanza of each concept, a pattern and what replaces it.
_EDITS = {
    "UBERON:0002048": ("(?m)^def: .*", 'def: "The paired organ of breathing, with airways and alveoli." []'),
    "UBERON:0000955": ("(?m)^(name: .*)", r'\1\nsynonym: "mouse brain" EXACT []'),
    "UBERON:0002113": ("is_a: UBERON:0005172.*", "is_a: UBERON:0000062"),
    "UBERON:0000473": ("name: testis", "name: mouse testis"),
    "UBERON:0000966": ("name: retina", "name: neural retina layer"),
}


def _share(flags):
    return round(100 * float(np.mean(flags)), 1)


def _table(model, name, key):
    return pd.read_parquet(model / name).set_index(key)


def _kept(old, new):
    """Shares in percent. A word or a sense that is gone has not kept its cosine."""
    words = [_table(model, "words", "word") for model in (old, new)]
    senses = [_table(model, "senses", "sense_id") for model in (old, new)]
    common = words[0].index[words[0]["count"] >= USES]

    def close(sides, names):
        shared = names.intersection(sides[1].index)
        cosines = cosine(*(np.stack(side["vector"][shared]) for side in sides))
        return pd.Series(cosines > CLOSE, shared).reindex(names, fill_value=False)

    trained = pd.read_parquet((inputs.stage_of(new, "words") / "words").uri).set_index("word")
    rotation = procrustes(*(np.stack(side["vector"][common]) for side in (trained, words[0])))
    trained["vector"] = list(np.stack(trained["vector"]) @ rotation)
    own = senses[0][senses[0]["lemma"].isin(common)]
    kept, of_split = close(senses, own.index), own["lemma"].duplicated(keep=False)
    before, after = (_table(model, "topics", "topic")["top_words"].map(set) for model in (old, new))
    same = [topic in after and 2 * len(top & after[topic]) >= len(top) for topic, top in before.items()]
    return {
        "words": len(common),
        "words_close": _share(close(words, common)),
        "trained_close": _share(close([words[0], trained], common)),
        "trained_similarity": inputs.word_similarity(trained.index, np.stack(trained["vector"])),
        "senses": len(own),
        "senses_kept": _share(kept),
        "senses_of_split_words": int(of_split.sum()),
        "those_kept": _share(kept[of_split]),
        "topics": len(same),
        "topics_kept": int(sum(same)),
    }


def wikipedia_model(name, share, *flags, skipped=0):
    texts, corpus = list(islice(inputs.texts("full"), skipped, skipped + 2_000)), inputs.fresh(f"{name}.parquet")
    sizes = np.array(list(accumulate(len(text.split()) for text in texts)))
    pd.DataFrame({"text": texts[: np.searchsorted(sizes, share * _FIRST_WORDS)]}).to_parquet(corpus)
    return inputs.kept(name, "--corpus", corpus, *flags)[0]


def first_model():
    return wikipedia_model("first-week", 1)


def other_week():
    """As much text of other articles, for fitting."""
    return wikipedia_model("other-week", 1, skipped=OTHER_ARTICLES)


def _facts(model):
    quality = inputs.word_similarity(model.space.words, model.space.vectors.whole())
    return {"tokens": model.manifest.stages["sentences"]["tokens"], "word_similarity": quality}


def more_text():
    """Wikipedia's first articles, to 2M words, then the next ones too. Default settings and no network.

    Of the words with 100 uses in the first model: how many have a cosine over 0.85 with their old vector, and how many
    of their senses have that and their old id. A topic is kept if its number still has half of its top words.
    `trained` is the new training by itself, given the rotation that fits these very words best.
    """
    yield {"text": "first"} | _facts(first_model())
    first = inputs.KEPT / "first-week"
    for text, share in (("third", 4 / 3), ("tenth", 1.1)):
        later = inputs.fresh(f"{text}-more")
        model = wikipedia_model(later.name, share, "--previous", first)
        yield {"text": text} | _facts(model) | _kept(first, later)


def _cpu_seconds(*arguments):
    """Of a build on one core and all that it starts. The JVM is never waited for, so the processes are polled."""
    command = [sys.executable, "-m", "senselib", "build", "--master", "local[1]", *map(str, arguments)]
    build, spent = psutil.Popen(command, stdout=sys.stderr), {}
    while (status := build.poll()) is None:
        with suppress(psutil.Error):
            spent |= {process: sum(process.cpu_times()[:2]) for process in (build, *build.children(recursive=True))}
        time.sleep(0.5)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return round(sum(spent.values()))


def _edited(ontology):
    stanzas = gzip.decompress(ontology.read_bytes()).decode().split("[Term]\n")
    for concept, (pattern, replacement) in _EDITS.items():
        (at,) = (at for at, stanza in enumerate(stanzas) if stanza.startswith(f"id: {concept}\n"))
        stanzas[at], made = re.subn(pattern, replacement, stanzas[at], count=1)
        assert made, concept
    (file := inputs.KEPT / "edited.obo").write_text("[Term]\n".join(stanzas))
    return file


def edited_taxonomy():
    """CRAFT's 97 articles and UBERON, with default settings; then five edits to concepts that are often mentioned.

    They are a definition, a synonym, a parent and two labels. The links are those of all the articles, as `diff`
    counts them.
    """
    corpus, ontology = inputs.DATA / "craft/corpus.jsonl", inputs.DATA / "craft/UBERON.obo.gz"
    first, second = inputs.fresh("before-edits"), inputs.fresh("after-edits")
    spent = _cpu_seconds("--corpus", corpus, "--network", ontology, "--set", "topics.count=20", "--out", first)
    again = _cpu_seconds("--corpus", corpus, "--network", _edited(ontology), "--previous", first, "--out", second)
    pieces = open_corpus([Location.of(corpus)], ReadOptions()).pieces()
    result = compare(Model.open(first), Model.open(second), (batch for piece in pieces for batch in piece.read()))
    links = result["links"]
    yield {
        "first_cpu_s": spent,
        "again_cpu_s": again,
        "share_of_time": round(100 * again / spent),
        "new_vectors": result["words"]["added"],
        "links": links["old"],
        "changes": links["added"] + links["removed"] + links["changed"],
        "links_away": links["away_from_edits"],
        "changes_away": links["changed_away_from_edits"],
        "share_changed_away": round(100 * links["changed_away_from_edits"] / links["away_from_edits"], 2),
    }
