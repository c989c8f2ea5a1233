"""python -m tests.benchmarks [NAME]...: each runs ours beside its baseline, and prints rows of JSON.

Needs SENSELIB_DATA and SENSELIB_WORDNET. Models are kept in SENSELIB_BENCH (default build/bench), because later
benchmarks use the ones that earlier ones built.
"""

import json
import sys

from tests.benchmarks import builds, discovery, kernels, network, tagging, word2vec

BENCHMARKS = {
    "full": builds.full,
    "topics": builds.topics,
    "word2vec": word2vec.speed,
    "mllib": word2vec.mllib,
    "shards": word2vec.shards,
    "lda": kernels.lda_fit,
    "sentence-topics": kernels.sentence_topics,
    "gmm": kernels.gmm,
    "mix": kernels.mix,
    "wordnet": network.wordnet,
    "graph": network.generated,
    "tag": tagging.speed,
    "tag-scaling": tagging.scaling,
    "discover": discovery.hidden_senses,
}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"Unknown: {', '.join(unknown)}. The benchmarks are: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    for row in BENCHMARKS[name]():
        print(json.dumps({"benchmark": name} | row), flush=True)
