"""How fast `link` is. Run as a module it links CRAFT with one model, in a process whose memory is its own."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.model.linking import link
from senselib.model.parts import Parts
from tests.benchmarks import inputs, linking, measure

_CRAFT = inputs.DATA / "craft"


def _texts():
    return [json.loads(line)["text"] for line in (_CRAFT / "corpus.jsonl").read_text().splitlines()]


def _labels(parts):
    return pa.table({"written": parts.network.written, "concept_id": parts.network.concept_ids}).to_pandas()


def _timed(start, rows_of):
    """The first article counts as loading. Neither side has seen the others, so their caches are as in a real run."""
    first, *texts = _texts()
    rows_of([first])
    loaded = time.process_time()
    rows = rows_of(texts)
    speed = sum(len(text.split()) for text in texts) / (time.process_time() - loaded)
    return {"words_a_second": round(speed), "rows": len(rows), "load_s": round(loaded - start, 1)}


def _best(run):
    return max((run() for _ in range(3)), key=lambda timed: timed["words_a_second"])


def _ours(parts):
    command = [sys.executable, "-m", __name__, str(parts.folder.location)]
    return _best(lambda: json.loads(subprocess.check_output(command)))


def _spacy(labels):
    import spacy
    from spacy.matcher import PhraseMatcher

    start, language = time.process_time(), spacy.blank("en")
    matcher = PhraseMatcher(language.vocab, attr="LOWER")
    for concept, names in labels.groupby("concept_id")["written"]:
        matcher.add(concept, list(language.tokenizer.pipe(names)))

    def rows_of(texts):
        return [
            (row, span.start_char, span.end_char, span.text, span.label_)
            for row, document in enumerate(language.tokenizer.pipe(texts))
            for span in spacy.util.filter_spans(matcher(document, as_spans=True))
        ]

    return _timed(start, rows_of) | {"version": spacy.__version__}


def beside_spacy():
    """CRAFT's articles as text in memory, to rows, with UBERON's labels and no examples.

    The baseline is spaCy's blank English tokenizer and its PhraseMatcher on lower case, longest first. Each side
    has the best of three fresh starts.
    """
    sys.path += filter(None, [os.environ.get("SENSELIB_SPACY")])
    if not find_spec("spacy"):
        sys.exit("The baseline needs spaCy: run `pip install --target FOLDER spacy`, and set SENSELIB_SPACY=FOLDER.")
    parts = linking.craft_model("UBERON")[2]
    ours, theirs = _ours(parts), _best(lambda: _spacy(_labels(parts)))
    ratio = round(ours["words_a_second"] / theirs["words_a_second"], 1)
    yield ours | {f"spacy_{name}": value for name, value in theirs.items()} | {"ratio": ratio}


def _generate(file, real, count):
    """The real labels, and concepts of four labels, each of two to four of CRAFT's words, in a tree."""
    random = np.random.default_rng(0)
    uses = Counter(word for text in _texts() for word in text.lower().split() if word.isalpha())
    words = np.array([word for word, _ in uses.most_common(20_000)[100:]], object)
    concepts = -(-(count - len(real)) // 4)
    drawn, lengths = random.choice(words, (4 * concepts, 4)), random.integers(2, 5, 4 * concepts)
    labels = [" ".join(label[:length]) for label, length in zip(drawn, lengths, strict=True)]
    rows = [(f"G{at}", labels[at::concepts], f"G{at // 8}" if at else "") for at in range(concepts)]
    rows += [(concept, list(names), "") for concept, names in real.groupby("concept_id")["written"]]
    rows = [(concept, names[0], "|".join(names[1:]), parent) for concept, names, parent in rows]
    pd.DataFrame(rows, columns=["id", "term", "synonyms", "parent"]).to_csv(file, index=False)


def million_labels(count=1_000_000):
    """CRAFT's text, and UBERON's labels with generated ones up to a million. None has a definition.

    The build runs two sweeps, since each needs the same memory.
    """
    small, folder = linking.craft_model("UBERON")[2], inputs.fresh("million-labels")
    folder.mkdir()
    _generate(folder / "taxonomy.csv", _labels(small), count)
    flags = *linking.arguments(_CRAFT, folder / "taxonomy.csv"), "--set", "network.max_sweeps=2"
    built = measure.build(folder / "model", *flags)
    large = Parts.open(folder / "model")
    ours = _ours(large)
    share = round(ours["words_a_second"] / _ours(small)["words_a_second"], 2)
    yield {"labels": len(large.network.sense_ids)} | built | ours | {"share_of_uberons_speed": share}
    inputs.fresh("million-labels")


def _link_craft(model):
    start, parts = time.process_time(), Parts.open(model)
    timed = _timed(start, lambda texts: pa.concat_tables(map(pa.table, link(parts, texts, None, False))))
    return timed | {"link_gb": measure.own_peak()}


if __name__ == "__main__":
    print(json.dumps(_link_craft(sys.argv[1])))
