"""How fast `link` is."""

import json
import subprocess
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.link.model import Model
from tests.benchmarks import inputs, linking, measure, timed_linking
from tests.benchmarks.records import ROOT

_CRAFT = inputs.DATA / "craft"


def _labels(model):
    labels = model.lexicon.labels
    return pa.table({"written": labels["written"], "concept_id": model.lexicon.concept_ids.take(labels["sense"])})


def _best(way, source, checkout=ROOT):
    def run():
        arguments = timed_linking.__file__, way, source, _CRAFT / "corpus.jsonl"
        return json.loads(measure.start(checkout, arguments, subprocess.PIPE).communicate()[0])

    return max((run() for _ in range(3)), key=lambda timed: timed["words_a_second"])


def beside_spacy():
    """CRAFT's articles as text in memory, to rows, with UBERON's labels and no examples.

    The baseline is spaCy's blank English tokenizer and its PhraseMatcher on lower case, longest first. Each side
    has the best of three fresh starts. An earlier release links with the model that it built itself.
    """
    name, flags, model, _ = linking.craft_model("UBERON")
    _labels(model).to_pandas().to_json(labels := inputs.fresh("labels.jsonl"), orient="records", lines=True)
    theirs = _best("spacy", labels)
    runs = [("batches", ROOT), *(("documents", checkout) for checkout in inputs.CHECKOUTS)]
    for way, checkout in runs:
        ours = _best(way, inputs.model_of(checkout, name, [*flags, "--set", "topics.count=0"]), checkout)
        ours["ratio"] = round(ours["words_a_second"] / theirs["words_a_second"], 1)
        yield {"way": way, "release": measure.release(checkout)} | ours | {f"spacy_{k}": v for k, v in theirs.items()}


def _generate(file, real, count):
    """The real labels, and concepts of four labels, each of two to four of CRAFT's words, in a tree."""
    random = np.random.default_rng(0)
    uses = Counter(
        word for text in timed_linking.texts(_CRAFT / "corpus.jsonl") for word in text.lower().split() if word.isalpha()
    )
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
    _generate(folder / "taxonomy.csv", _labels(small).to_pandas(), count)
    flags = *linking.arguments(_CRAFT, folder / "taxonomy.csv"), "--set", "network.max_sweeps=2"
    built = measure.build(folder / "model", *flags)
    large = Model.open(folder / "model")
    ours = _best("batches", folder / "model")
    share = round(ours["words_a_second"] / _best("batches", small.folder.location)["words_a_second"], 2)
    yield {"labels": len(large.lexicon.sense_ids)} | built | ours | {"share_of_uberons_speed": share}
    inputs.fresh("million-labels")
