"""python -m tests.benchmarks [NAME]...: run each, write docs/results/NAME.json, and bring the docs' tables in step.

Needs SENSELIB_DATA and SENSELIB_WORDNET. docs/performance.md describes these and the other variables.
"""

import json
import sys
from pkgutil import resolve_name

from tests.benchmarks import inputs, measure, records, tables

# Each yields rows. Its docstring goes into the record, and so says what the system was given.
BENCHMARKS = {
    "fields": "fields:left_out",
    "features": "fields:ablation",
    "ambiguous-encoder": "fields:with_encoder",
    "naming": "naming:right_first",
    "naming-speed": "naming:speed",
    "first-link": "naming:first_link",
    "alone": "fields:alone",
    "verdicts": "reviewing:verdicts",
    "subjects": "answers:subjects",
    "audit": "answers:audit",
    "curves": "curves:learning",
    "link-speed": "link_speed:beside_spacy",
    "small-builds": "waiting:small_builds",
    "full": "builds:full",
    "scores": "scores:senses",
    "encoders": "encoders:side_by_side",
    "classification": "scores:classification",
    "no-counts": "scores:no_counts",
    "paper": "scores:paper",
    "more-paper": "more_wiki:paper",
    "more-paper-50": "more_wiki:paper_fifty",
    "more-default": "more_wiki:default",
    "discover": "discovery:hidden_senses",
    "proposals": "discovery:hidden_labels",
    "suggest": "discovery:hidden_members",
    "suggest-ambiguous": "discovery:ambiguous_members",
    "induction": "induction:coarsewsd",
    "induction-encoder": "induction:coarsewsd",
    "semeval-wsi": "induction:semeval",
    "splits": "induction:splits",
    "scws-small": "growth:scws_small",
    "scws-growth": "growth:scws_growth",
    "review": "reviewing:simulated",
    "more-text": "next_week:more_text",
    "edited-taxonomy": "next_week:edited_taxonomy",
    "faults": "faults:kills",
    "many-senses": "scale:many_senses",
    "link-command": "scale:link_command",
    "report": "reporting:page",
    "cold-start": "waiting:cold_start",
    "topics": "builds:topics",
    "word2vec": "word2vec:speed",
    "mllib": "word2vec:mllib",
    "shards": "word2vec:shards",
    "lda": "kernels:lda_fit",
    "sentence-topics": "kernels:sentence_topics",
    "gmm": "kernels:gmm",
    "mix": "kernels:mix",
    "graph": "network:generated",
}


def run(name):
    benchmark = resolve_name(f"tests.benchmarks.{BENCHMARKS[name]}")
    options = {"encoder": inputs.ENCODER} if name.endswith("-encoder") else {}
    inputs.builders.clear()
    idle, rows = measure.is_idle(), []
    for row in benchmark(**options):
        print(json.dumps({"benchmark": name} | row), flush=True)
        rows.append(row)
    record = {
        "release": measure.release(),
        "models_built_by": sorted(inputs.builders),
        "machine": measure.machine(),
        "idle": idle and measure.is_idle(),
        "given": " ".join(benchmark.__doc__.split()),
    }
    records.write(name, record | options, rows)
    tables.update_pages()


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"Unknown: {', '.join(unknown)}. The benchmarks are: {', '.join(BENCHMARKS)}.")
    for name in sys.argv[1:] or BENCHMARKS:
        run(name)
