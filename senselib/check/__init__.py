"""`senselib check`: what is wrong with the inputs and what a build would have to work with. Starts no JVM."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyarrow as pa

from senselib.check.corpus import check_corpus
from senselib.check.examples import NamedDocuments
from senselib.check.network import check_coverage, check_network
from senselib.check.terms import TermCounts
from senselib.check.wording import Result, format_check
from senselib.errors import InputError
from senselib.link.weights import PAPER
from senselib.match.index import index_terms
from senselib.plan import Plan, make_plan
from senselib.plan.inputs import CorpusFiles
from senselib.plan.lemmas import ONE_BLOCK_FLOATS, named_senses, substitutions_in
from senselib.readers import ReadOptions, network_warnings
from senselib.readers.corpus.survey import survey_corpus
from senselib.settings import Settings
from senselib.storage import Location
from senselib.text.labels import analyzer_keys, distinct_labels

__all__ = ["check_inputs", "format_check"]

_SECTIONS = ("corpus", "network", "vectors", "coverage", "terms", "examples", "encoder", "needs")
_JVM_BYTES = 4 * 10**9
_WORKER_BYTES = 800_000_000  # Python and its libraries


def check_inputs(
    corpus: Sequence[Location],
    network: Location | None,
    vectors: Location | None,
    options: ReadOptions,
    settings: Settings,
    out: Location | None = None,
    overwrite: bool = False,
    examples: Location | None = None,
    encoder: str | None = None,
    previous: Location | None = None,
    keep: Location | None = None,
    rules: Location | None = None,
) -> Result:
    """A JSON-ready report. A section is None if its input is absent or unreadable; bad input never raises."""
    files = partial(CorpusFiles, corpus, options) if corpus else None
    plan = make_plan(files, network, vectors, options, settings, examples, encoder, previous, rules)
    result: Result = {"problems": list(plan.problems), "warnings": []} | dict.fromkeys(_SECTIONS)
    if not (corpus or network or vectors):
        result["problems"].append("Nothing to check. Give --corpus, --network or --vectors.")
    senses = named_senses(plan.network) if plan.network else None
    words: list[str] = []
    if plan.network:
        with _noting_problems(result):
            result["network"] = check_network(plan.network, result)
            result["warnings"] += network_warnings(plan.network) if plan.scoring == PAPER else []
    if examples_read := plan.corrections.examples:
        tables = examples_read.table, examples_read.strings, examples_read.subjects
        concepts = pa.concat_tables(table.select(["concept_id"]) for table in tables)["concept_id"]
        labelled = len(concepts.drop_null().unique())
        result["examples"] = {"mentions": len(concepts), "concepts": labelled, "none": concepts.null_count}
    result["warnings"] += plan.corrections.warnings
    if plan.encoder:
        result["encoder"] = {"dimensions": plan.encoder.width}
    if plan.corpus:
        with _noting_problems(result):
            trained = _read_corpus(plan, plan.corpus, senses, result)
            words = [] if vectors else trained
    if plan.vectors:
        with _noting_problems(result):
            words = [word for batch, _ in plan.vectors.batches() for word in batch]
            result["vectors"] = {"words": len(words), "dimensions": plan.vectors.dimensions}
            result["warnings"] += plan.vectors.warnings
    if plan.network and words:
        result["coverage"] = check_coverage(plan.network, senses, pa.array(words), bool(vectors), result)
    if result["corpus"] or result["vectors"]:
        result["needs"] = _needs(result, plan.settings)
    # Only Spark knows the credentials for a remote one.
    if out and not out.scheme and not result["problems"]:
        with _noting_problems(result):
            plan.check_output(out, overwrite, None if keep and keep.scheme else keep)
    return result


@contextmanager
def _noting_problems(result: Result) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        result["problems"] += str(error).splitlines()


def _read_corpus(plan: Plan, files: CorpusFiles, senses: pa.Table | None, result: Result) -> list[str]:
    """One pass serves the corpus, the terms and the examples. Returns the words that are likely to get a vector."""
    labels, language = _label_tables(senses, plan) if senses else None, plan.settings.text.language
    # Nearly all of a wordnet's terms are ordinary words, and no corpus has them all.
    terms = TermCounts(labels["labels"], labels["terms"], language) if labels and not plan.is_wordnet else None
    named = NamedDocuments(plan.corrections.examples) if plan.corrections.examples else None
    survey = survey_corpus(files.corpus, [reader.add for reader in (terms, named) if reader], numbered=bool(named))
    words = check_corpus(plan, files, survey, labels, result)
    if terms and words:
        result["terms"] = terms.facts() | {"estimated": survey.share < 1}
    if named and not survey.problems:
        with _noting_problems(result):
            named.check(read_all=survey.share == 1)
    return words


def _label_tables(senses: pa.Table, plan: Plan) -> dict[str, pa.Table]:
    labels, language = distinct_labels(senses), plan.settings.text.language
    terms = index_terms(labels, language, 0, substitutions_in(plan.network, language) if plan.network else {})
    return {"labels": labels, "keys": analyzer_keys(labels), "terms": terms}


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
