"""`senselib check`: what is wrong with the inputs and what a build would have to work with. Starts no JVM."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow.compute as pc
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from senselib.errors import InputError
from senselib.readers import Network, ReadOptions, network_warnings, open_corpus, open_vectors, read_network
from senselib.readers.corpus.survey import survey_corpus
from senselib.readers.problems import some
from senselib.settings import Settings
from senselib.storage import Location
from senselib.text.analyzer import Analyzer
from senselib.text.matching import WordIndex

Result = dict[str, Any]

_JVM_BYTES = 4 * 10**9
_WORKER_BYTES = 800_000_000  # Python and its libraries
_BLOCK_BYTES = 288_000_000  # the vectors of the largest network that one task sweeps
_VOCABULARY_GROWTH = 0.6  # Heaps' exponent, which fits English Wikipedia
_MISSES = 10


def check_inputs(
    corpus: Sequence[Location],
    network: Location | None,
    vectors: Location | None,
    options: ReadOptions,
    settings: Settings,
    out: Location | None = None,
    overwrite: bool = False,
) -> Result:
    """A JSON-ready report. A section is None if its input is absent or unreadable; bad input never raises."""
    result: Result = {"problems": [], "warnings": []}
    result |= dict.fromkeys(("corpus", "network", "vectors", "coverage", "needs"))
    if not (corpus or network or vectors):
        result["problems"].append("Nothing to check. Give --corpus, --network or --vectors.")
    lexicon = words = None
    if network:
        with _noting_problems(result):
            lexicon = read_network(network, options)
            result["network"] = _check_network(lexicon, result)
    if corpus:
        with _noting_problems(result):
            trained = _check_corpus(corpus, options, settings, lexicon, result)
            words = None if vectors else trained
    if vectors:
        with _noting_problems(result):
            opened = open_vectors(vectors, options)
            words = [word for batch, _ in opened.batches() for word in batch]
            result["vectors"] = {"words": len(words), "dimensions": opened.dimensions}
            result["warnings"] += opened.warnings
    if lexicon and words:
        result["coverage"] = _check_coverage(lexicon, words, not vectors and result["corpus"]["estimated"], result)
    if result["corpus"] or result["vectors"]:
        result["needs"] = _needs(result, settings)
    return result


@contextmanager
def _noting_problems(result: Result) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        result["problems"] += str(error).splitlines()


def _check_network(network: Network, result: Result) -> Result:
    edges, connected = 0, np.zeros(len(network.senses), bool)
    for batch in network.edges():
        source, target, weight = (batch[name].to_numpy() for name in ("source", "target", "weight"))
        connected[source[(source != target) & (weight > 0)]] = True
        edges += len(batch)
    result["warnings"] += [*network.warnings, *network_warnings(network)]
    alone = np.flatnonzero(~connected)
    return {
        "language": network.language,
        "senses": len(network.senses),
        "lemmas": len(network.lemma_sizes),
        "ambiguous_lemmas": sum(size > 1 for size in network.lemma_sizes.values()),
        "edges": edges,
        "senses_without_neighbours": len(alone),
        "examples_without_neighbours": network.senses["sense_id"].take(alone[:5]).to_pylist(),
    }


def _analyzer(settings: Settings, network: Network | None) -> Analyzer:
    language = settings.text.language
    if language == "auto":
        language = (network and network.language) or "en"
    keys = network.lemma_keys if network else {}
    names = set(keys.values()) - {key for lemma, key in keys.items() if not lemma[:1].isupper()}
    language = language if language in SUPPORTED_LANGUAGES else "none"
    return Analyzer(language, keys.values(), settings.text.lemmatise, settings.text.multiwords, names)


def _check_corpus(
    paths: Sequence[Location], options: ReadOptions, settings: Settings, network: Network | None, result: Result
) -> list[str]:
    """Fills in the corpus section, and returns the words that are likely to get a vector."""
    corpus = open_corpus(paths, options)
    survey = survey_corpus(corpus)
    result["warnings"] += corpus.warnings
    result["problems"] += survey.problems
    counts = Counter(_analyzer(settings, network).words(survey.sample).words.tolist() if survey.characters else ())
    characters = survey.characters / survey.share
    scale = characters / max(sum(map(len, survey.sample)), 1) or 1
    least, most = settings.word2vec.min_count, settings.word2vec.max_words
    frequent = sum(count >= least for count in counts.values())
    facts = result["corpus"] = {
        "files": len(corpus.files),
        "documents": round(survey.documents / survey.share),
        "empty_documents": round(survey.empty / survey.share),
        "skipped_records": round(survey.skipped / survey.share),
        "characters": round(characters),
        "tokens": round(counts.total() * scale),
        "vocabulary": min(round(frequent * scale**_VOCABULARY_GROWTH), most),
        "topics": len(survey.topics) if options.topic_column else None,
        "estimated": scale > 1,
        "share_read": survey.share,
    }
    topics = len(survey.topics) if options.topic_column else settings.topics.count
    if survey.problems:
        return []
    if not counts:
        result["problems"].append("The corpus has no words. Check --text-column, and the files.")
    elif not frequent:
        result["warnings"].append(f"No word of the corpus occurs {least} times. Add text, or lower word2vec.min_count.")
    elif topics < 2:
        result["warnings"].append(f"Column {options.topic_column!r} names fewer than two topics. Choose another.")
    elif facts["tokens"] < topics * settings.topics.min_tokens:
        result["warnings"].append(
            f"{facts['tokens']:,} tokens are too few for {topics} topics. Use fewer, or add text."
        )
    if survey.share < 1:
        result["warnings"].append(f"About {survey.share:.0%} of the corpus was read. The build validates the rest.")
    return [word for word, count in counts.most_common(most) if count * scale >= least]


def _check_coverage(network: Network, words: list[str], estimated: bool, result: Result) -> Result:
    index, sizes, keys = WordIndex(words), network.lemma_sizes, network.lemma_keys
    totals = [("count", "sum", pc.ScalarAggregateOptions(min_count=0))]
    forms = network.senses.group_by(["lemma", "pos"], use_threads=False).aggregate(totals).to_pydict()
    found: set[str] = set()
    uses: Counter[str] = Counter()
    for lemma, pos, count in zip(forms["lemma"], forms["pos"], forms["count_sum"], strict=True):
        if index.find(lemma, pos) >= 0:
            found.add(keys[lemma])
        uses[keys[lemma]] += count
    # The lexicon's own counts say which misses are common; failing those, a common word has many senses.
    misses = sorted(sizes.keys() - found, key=lambda key: (-uses[key], -sizes[key], key))[:_MISSES]
    ambiguous = [key for key, size in sizes.items() if size > 1]
    covered = len(found.intersection(ambiguous))
    if not found:
        result["warnings" if estimated else "problems"].append(
            f"No lemma of the network has a vector. The network has {some(keys)}; the words are {some(words)}. "
            "Give a network and vectors, or a corpus, in one language."
        )
    elif ambiguous and not covered:
        result["warnings"].append(f"No ambiguous lemma has a vector: {some(ambiguous)}. Use text that mentions them.")
    return {
        "lemmas_with_vector": len(found),
        "share": len(found) / len(sizes),
        "ambiguous_lemmas": len(ambiguous),
        "ambiguous_lemmas_with_vector": covered,
        "common_misses": misses,
        "estimated": estimated,
    }


def _needs(result: Result, settings: Settings) -> Result:
    corpus, network, vectors = (result[name] or {} for name in ("corpus", "network", "vectors"))
    vector_bytes = 4 * vectors.get("dimensions", settings.word2vec.dimensions)
    vocabulary, senses = corpus.get("vocabulary", 0), network.get("senses", 0)
    words = max(vocabulary, vectors.get("words", 0))
    return {
        "jvm_bytes": _JVM_BYTES,
        "task_bytes": _WORKER_BYTES + max(3 * vocabulary * vector_bytes, 6 * min(senses * vector_bytes, _BLOCK_BYTES)),
        "disk_bytes": math.ceil(2.5 * corpus.get("characters", 0)) + vector_bytes * (8 * words + 10 * senses),
    }


def format_check(result: Result) -> str:
    lines = [f"{name:<9} {line}" for name, line in _sections(result)]
    for heading in ("warning", "problem"):
        lines += [f"{heading.capitalize():<9} {message}" for message in result[f"{heading}s"]]
    count = len(result["problems"])
    return "\n".join([*lines, f"{count} problem{'s' * (count > 1)} to fix." if count else "No problems found."])


def _sections(result: Result) -> Iterator[tuple[str, str]]:
    if facts := result["corpus"]:
        about = "about " * facts["estimated"]
        documents = f"{'about ' * (facts['share_read'] < 1)}{facts['documents']:,}"
        yield "Corpus", f"files: {facts['files']:,}; documents: {documents}; empty: {facts['empty_documents']:,}"
        if facts["skipped_records"]:
            yield "", f"malformed records skipped: {facts['skipped_records']:,}"
        if facts["topics"] is not None:
            yield "", f"topics: {facts['topics']:,}"
        note = " (estimated from a sample)" * facts["estimated"]
        yield "", f"tokens: {about}{facts['tokens']:,}; vocabulary: {about}{facts['vocabulary']:,}{note}"
    if facts := result["network"]:
        yield "Network", "senses: {senses:,}; lemmas: {lemmas:,}; edges: {edges:,}".format(**facts)
        examples = f", such as {some(facts['examples_without_neighbours'])}" * bool(facts["senses_without_neighbours"])
        yield "", f"ambiguous lemmas: {facts['ambiguous_lemmas']:,}"
        yield "", f"senses without neighbours: {facts['senses_without_neighbours']:,}{examples}"
    if facts := result["vectors"]:
        yield "Vectors", "words: {words:,}; dimensions: {dimensions}".format(**facts)
    if facts := result["coverage"]:
        note = " in the sample alone; the whole corpus will cover more" * facts["estimated"]
        yield "Coverage", f"lemmas with a vector: {facts['lemmas_with_vector']:,} ({facts['share']:.1%}){note}"
        yield (
            "",
            "ambiguous lemmas with a vector: {ambiguous_lemmas_with_vector:,} of {ambiguous_lemmas:,}".format(**facts),
        )
        if facts["common_misses"]:
            yield "", f"common misses: {', '.join(facts['common_misses'])}"
    if facts := result["needs"]:
        jvm, task, disk = (f"{max(facts[f'{name}_bytes'] / 1e9, 0.1):,.1f} GB" for name in ("jvm", "task", "disk"))
        yield "Needs", f"roughly {jvm} of memory for the JVM, {task} for each task, and {disk} of disk"
