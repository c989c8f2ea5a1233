"""How fast `link` is."""

import json
import subprocess

import pyarrow as pa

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
