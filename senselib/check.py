"""`senselib check`: what is wrong with the inputs and what a build would have to work with. Starts no JVM."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.maths.alignment import LEAST_SHARED_WORDS
from senselib.plan import Plan, make_plan, refusals
from senselib.plan.inputs import CorpusFiles
from senselib.plan.lemmas import ONE_BLOCK_FLOATS, match_words, named_senses
from senselib.readers import Network, ReadOptions, network_warnings
from senselib.readers.corpus.survey import survey_corpus
from senselib.readers.problems import some
from senselib.settings import Settings
from senselib.storage import Location
from senselib.text.analyzer import Analyzer, Words, analyzer_keys
from senselib.text.finding import Finder, index_terms
from senselib.text.finding.inflection import is_word

Result = dict[str, Any]

_JVM_BYTES = 4 * 10**9
_WORKER_BYTES = 800_000_000  # Python and its libraries
_VOCABULARY_GROWTH = 0.6  # Heaps' exponent, which fits English Wikipedia
_SHOWN = 10
_LISTED = 1000  # terms in a list of the JSON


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
    plan = make_plan(partial(CorpusFiles, corpus, options) if corpus else None, network, vectors, options, settings)
    result: Result = {"problems": list(plan.problems), "warnings": []}
    result |= dict.fromkeys(("corpus", "network", "vectors", "coverage", "terms", "needs"))
    if not (corpus or network or vectors):
        result["problems"].append("Nothing to check. Give --corpus, --network or --vectors.")
    senses = named_senses(plan.network) if plan.network else None
    words: list[str] = []
    if plan.network:
        with _noting_problems(result):
            result["network"] = _check_network(plan.network, result)
    if plan.corpus:
        with _noting_problems(result):
            trained = _check_corpus(plan, plan.corpus, senses, result)
            words = [] if vectors else trained
    if plan.vectors:
        with _noting_problems(result):
            words = [word for batch, _ in plan.vectors.batches() for word in batch]
            result["vectors"] = {"words": len(words), "dimensions": plan.vectors.dimensions}
            result["warnings"] += plan.vectors.warnings
    if plan.network and words:
        result["coverage"] = _check_coverage(plan.network, senses, pa.array(words), bool(vectors), result)
    if result["corpus"] or result["vectors"]:
        result["needs"] = _needs(result, plan.settings)
    # Only Spark knows the credentials for a remote one.
    if out and not out.scheme and not result["problems"]:
        with _noting_problems(result):
            plan.check_output(out, overwrite)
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


def _check_corpus(plan: Plan, files: CorpusFiles, senses: pa.Table | None, result: Result) -> list[str]:
    """Fills in the sections on the corpus and the terms, and returns the words that are likely to get a vector."""
    survey, settings, text = survey_corpus(files.corpus), plan.settings, plan.settings.text
    result["warnings"] += [*files.warnings, *survey.warnings]
    result["problems"] += survey.problems
    analyzer = Analyzer(text.language, (), text.lemmatise, text.multiwords)
    if senses:
        analyzer = Analyzer.from_keys(analyzer_keys(senses), text.language, text.lemmatise, text.multiwords)
    words = analyzer.words(survey.sample if survey.characters else [""])
    counts = Counter(words.words.tolist())
    characters = survey.characters / survey.share
    scale = characters / max(sum(map(len, survey.sample)), 1) or 1
    least, most = settings.word2vec.min_count, settings.word2vec.max_words
    frequent = sum(count >= least for count in counts.values())
    facts = result["corpus"] = {
        "files": len(files.files),
        "documents": round(survey.documents / survey.share),
        "empty_documents": round(survey.empty / survey.share),
        "skipped_records": round(survey.skipped / survey.share),
        "characters": round(characters),
        "tokens": round(counts.total() * scale),
        "vocabulary": min(round(frequent * scale**_VOCABULARY_GROWTH), most),
        "topics": len(survey.topics) if plan.options.topic_column else None,
        "estimated": scale > 1,
        "share_read": survey.share,
    }
    if survey.problems:
        return []
    if not counts:
        result["problems"].append("The corpus has no words. Check --text-column, and the files.")
        return []
    # A sample may be wrong about the whole corpus, so what it shows is only a warning.
    refused = result["warnings" if facts["estimated"] else "problems"]
    if frequent < refusals.LEAST_WORDS and (len(counts) < refusals.LEAST_WORDS or not plan.rare_words_will_do):
        refused.append(refusals.too_few_words(facts["tokens"], frequent, least))
    elif settings.topics.count:
        if plan.options.topic_column and (problem := refusals.unusable_labels(len(survey.topics))):
            refused.append(problem)
        elif problem := _topics_problem(plan, words, counts, scale):
            if plan.topics_are_optional:
                result["warnings"].append(f"The model will have the network's senses only. {problem}")
            else:
                refused.append(problem)
    if survey.share < 1:
        result["warnings"].append(f"About {survey.share:.0%} of the corpus was read. The build validates the rest.")
    if senses:
        result["terms"] = _check_terms(senses, survey.sample, text.language) | {"estimated": facts["estimated"]}
    least = least if frequent >= refusals.LEAST_WORDS else 1
    return [word for word, count in counts.most_common(most) if count * scale >= least]


def _topics_problem(plan: Plan, words: Words, counts: Counter[str], scale: float) -> str | None:
    """What can be told without fitting the topics."""
    topics = plan.settings.topics
    starts = np.split(words.sentences[:-1], words.texts[1:-1])  # of each text's sentences
    cuts = [len(np.unique((own - own[0]) // refusals.PASSAGE_WORDS)) for own in starts if len(own)]
    documents, passages, tokens = (round(size * scale) for size in (len(cuts), sum(cuts), counts.total()))
    count = 2 if plan.options.topic_column else topics.count  # the others of the user's own topics may be dropped
    if problem := refusals.too_few_for_topics(documents, passages, tokens, count, topics.min_tokens):
        return problem
    if sum(count * scale >= topics.min_count for count in counts.values()) < LEAST_SHARED_WORDS:
        return refusals.NO_TOPIC_ALIGNS
    return None


def _check_terms(senses: pa.Table, texts: list[str], language: str) -> Result:
    """Which terms `link` finds nowhere in the texts, and which it finds as ordinary words of the language."""
    labels = senses.group_by(["written", "pos", "exact"], use_threads=False).aggregate([])
    matches = Finder(index_terms(labels["written"], labels["pos"], labels["exact"], language), language).find(texts)
    terms = labels["written"].combine_chunks().dictionary_encode()
    match = np.repeat(np.arange(len(matches)), np.diff(matches.offsets))
    _, term = np.unique([match, terms.indices.to_numpy()[matches.labels]], axis=1)
    uses = np.bincount(term, minlength=len(terms.dictionary))

    found = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    common = (
        {"term": name, "matches": count}
        for name, count in zip(terms.dictionary.take(found).to_pylist(), uses[found].tolist(), strict=True)
        if name.isalpha() and not name.isupper() and is_word(name.lower(), language)  # an acronym's case guards it
    )
    return {
        "terms": len(uses),
        "terms_found": len(found),
        "never_found": terms.dictionary.take(np.flatnonzero(uses == 0)[:_LISTED]).to_pylist(),
        "ordinary_words": list(islice(common, _LISTED)),
    }


def _check_coverage(network: Network, senses: pa.Table, words: pa.Array, given: bool, result: Result) -> Result:
    sizes = network.lemma_sizes
    found = set(senses["key"].filter(match_words(senses, words)[1] >= 0).unique().to_pylist())
    totals = senses.group_by("key").aggregate([("count", "sum", pc.ScalarAggregateOptions(min_count=0))])
    uses = dict(zip(totals["key"].to_pylist(), totals["count_sum"].to_pylist(), strict=True))
    # The lexicon's own counts say which misses are common; failing those, a common word has many senses.
    misses = sorted(sizes.keys() - found, key=lambda key: (-uses[key], -sizes[key], key))[:_SHOWN]
    ambiguous = [key for key, size in sizes.items() if size > 1]
    covered = len(found.intersection(ambiguous))
    if not found:
        result["problems" if given else "warnings"].append(
            refusals.no_lemma_has_a_vector(senses["written"], words, given)
        )
    elif ambiguous and not covered:
        result["warnings"].append(f"No ambiguous lemma has a vector: {some(ambiguous)}. Use text that mentions them.")
    return {
        "lemmas_with_vector": len(found),
        "share": len(found) / len(sizes),
        "ambiguous_lemmas": len(ambiguous),
        "ambiguous_lemmas_with_vector": covered,
        "common_misses": misses,
        "estimated": not given and result["corpus"]["estimated"],
    }


def _needs(result: Result, settings: Settings) -> Result:
    corpus, network, vectors = (result[name] or {} for name in ("corpus", "network", "vectors"))
    vector_bytes = 4 * settings.word2vec.dimensions
    vocabulary, senses = corpus.get("vocabulary", 0), network.get("senses", 0)
    words = max(vocabulary, vectors.get("words", 0))
    return {
        "jvm_bytes": _JVM_BYTES,
        "task_bytes": _WORKER_BYTES
        + max(3 * vocabulary * vector_bytes, 6 * min(senses * vector_bytes, 4 * ONE_BLOCK_FLOATS)),
        "disk_bytes": math.ceil(2.5 * corpus.get("characters", 0)) + vector_bytes * (8 * words + 10 * senses),
    }


def format_check(result: Result) -> str:
    lines = [f"{name:<9} {line}" for name, line in _sections(result)]
    for heading in ("warning", "problem"):
        lines += [f"{heading.capitalize():<9} {message}" for message in result[f"{heading}s"]]
    count = len(result["problems"])
    verdict = {0: "No problems found.", 1: "1 problem to fix."}.get(count, f"{count} problems to fix.")
    return "\n".join([*lines, verdict])


def _sections(result: Result) -> Iterator[tuple[str, str]]:
    if facts := result["corpus"]:
        documents = f"{'about ' if facts['share_read'] < 1 else ''}{facts['documents']:,}"
        yield "Corpus", f"files: {facts['files']:,}; documents: {documents}; empty: {facts['empty_documents']:,}"
        if facts["skipped_records"]:
            yield "", f"malformed records skipped: {facts['skipped_records']:,}"
        if facts["topics"] is not None:
            yield "", f"topics: {facts['topics']:,}"
        about, note = ("about ", " (estimated from a sample)") if facts["estimated"] else ("", "")
        yield "", f"tokens: {about}{facts['tokens']:,}; vocabulary: {about}{facts['vocabulary']:,}{note}"
    if facts := result["network"]:
        yield "Network", "senses: {senses:,}; lemmas: {lemmas:,}; edges: {edges:,}".format(**facts)
        examples = f", such as {some(alone)}" if (alone := facts["examples_without_neighbours"]) else ""
        yield "", f"ambiguous lemmas: {facts['ambiguous_lemmas']:,}"
        yield "", f"senses without neighbours: {facts['senses_without_neighbours']:,}{examples}"
    if facts := result["terms"]:
        where = "a sample of the corpus" if facts["estimated"] else "the corpus"
        yield "Terms", f"found in {where}: {facts['terms_found']:,} of {facts['terms']:,}"
        if never := facts["never_found"][:_SHOWN]:
            more = facts["terms"] - facts["terms_found"] - len(never)
            yield "", f"never found: {some(never, _SHOWN)}" + (f" and {more:,} more" if more else "")
        if ordinary := facts["ordinary_words"][:_SHOWN]:
            listed = ", ".join(f"{word['term']} ({word['matches']:,})" for word in ordinary)
            yield "", f"ordinary words, which may match by accident: {listed}"
            yield "", "If they do, give them definitions or examples, or set their matching to exact."
    if facts := result["vectors"]:
        yield "Vectors", "words: {words:,}; dimensions: {dimensions}".format(**facts)
    if facts := result["coverage"]:
        note = " in the sample alone; the whole corpus will cover more" if facts["estimated"] else ""
        yield "Coverage", f"lemmas with a vector: {facts['lemmas_with_vector']:,} ({facts['share']:.1%}){note}"
        covered = f"{facts['ambiguous_lemmas_with_vector']:,} of {facts['ambiguous_lemmas']:,}"
        yield "", f"ambiguous lemmas with a vector: {covered}"
        if facts["common_misses"]:
            yield "", f"common misses: {some(facts['common_misses'], _SHOWN)}"
            yield "", "A miss is still linked, but its sense is chosen by definitions and related terms alone."
    if facts := result["needs"]:
        jvm, task, disk = (f"{max(facts[f'{name}_bytes'] / 1e9, 0.1):,.1f} GB" for name in ("jvm", "task", "disk"))
        yield "Needs", f"roughly {jvm} of memory for the JVM, {task} for each task, and {disk} of disk"
