"""Why a corpus gives no model. A build learns it from its stages, and `check` from a survey."""

from collections.abc import Iterable

import pyarrow as pa

from senselib.errors import InputError
from senselib.readers.files.listing import would_list
from senselib.readers.problems import some
from senselib.settings import MOST_TOPICS
from senselib.storage import Location
from senselib.store.schema import MANIFEST

PASSAGE_WORDS = 5_000  # a longer document is cut into passages, each of which counts as a document for LDA
LEAST_WORDS = 2
NO_TOPIC_ALIGNS = (
    "No topic has enough words with a global vector to be aligned. Give more text, lower topics.min_count or "
    "topics.count, or check that --vectors are in the corpus's language."
)


def too_few_words(tokens: int, words: int, min_count: int) -> str:
    return (
        f"The corpus is too small: of its {tokens:,} tokens, {words} words occur {min_count} times or more. "
        "Give more text, or lower word2vec.min_count."
    )


def too_few_for_topics(documents: int, passages: int, tokens: int, count: int, min_tokens: int) -> str | None:
    if passages >= count and tokens >= count * min_tokens:
        return None
    return (
        f"The corpus is too small for {count} topics: it has {documents:,} documents and {tokens:,} tokens, and each "
        f"topic needs a document and {min_tokens} tokens (topics.min_tokens). Give more text, or lower topics.count."
    )


def unusable_labels(count: int) -> str | None:
    if 2 <= count <= MOST_TOPICS:
        return None
    found = count if count < 2 else f"over {MOST_TOPICS}"
    return f"--topic-column needs 2 to {MOST_TOPICS} different values, and has {found}. Name another."


def no_lemma_has_a_vector(lemmas: pa.ChunkedArray, words: pa.Array, given: bool) -> str:
    """A refusal if the vectors were `given`, and else a warning."""
    found = (
        f"The network has {some(lemmas[:50].unique()[:5].to_pylist())}; the words are {some(words[:5].to_pylist())}."
    )
    if given:
        return f"No lemma of the network has a vector. {found} Give a network and vectors in one language."
    return (
        f"No lemma of the network has a vector. {found} Terms are still linked, but with little to choose a sense by."
    )


def check_not_read_back(out: Location, inputs: Iterable[Location], option: str = "--out") -> None:
    """Refuse an `out` whose files one of these folders or globs would take in."""
    for path in inputs:
        if any(would_list(path, out / name) for name in (MANIFEST, "words/part-00000-0.parquet")):
            raise InputError(
                f"{option} {out} lies inside the input {path}, so its files would be read as part of that. "
                f"Give {option} a folder elsewhere."
            )
