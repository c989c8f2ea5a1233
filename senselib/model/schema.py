"""The tables of a model folder. Readers ignore columns and tables that they do not know."""

import pyarrow as pa

from senselib.text.finding import TERM_INDEX

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
WORK = "_work"

NETWORK, TOPICS = "network", "topics"
VECTOR = pa.list_(pa.float32())

TABLES: dict[str, pa.Schema] = {
    "words": pa.schema(
        {
            "word": pa.string(),
            "count": pa.int64(),  # null for given vectors
            "vector": VECTOR,
            "word_id": pa.int32(),  # 0, 1, ...: by falling count, or in the order of the given vectors
        }
    ),
    "senses": pa.schema(
        {
            "sense_id": pa.string(),
            "lemma": pa.string(),
            "source": pa.string(),
            "pos": pa.string(),
            "concept_id": pa.string(),
            "gloss": pa.string(),
            "weight": pa.float64(),
            "vector": VECTOR,
            "written": pa.string(),  # the lemma as the network spells it
            "key": pa.string(),  # what the analyzer looks the lemma up by
            "count": pa.int64(),  # the lexicon's tag count, or an induced sense's uses in its topics
            "topics": pa.list_(pa.int32()),  # of an induced sense, most used first
            "novelty": pa.float64(),  # of an induced sense whose word the network has: how badly that explains it
            "hidden": pa.bool_(),  # a label that is matched in text but not shown, such as a misspelling
        }
    ),
    "concepts": pa.schema(
        {
            "concept_id": pa.string(),
            "label": pa.string(),
            "gloss": pa.string(),
            "parents": pa.list_(pa.string()),
            "ancestors": pa.list_(pa.string()),  # nearest first
        }
    ),
    "topics": pa.schema(
        {
            "topic": pa.int32(),
            "name": pa.string(),
            "top_words": pa.list_(pa.string()),
            "tokens": pa.int64(),
        }
    ),
    "topic_vectors": pa.schema(
        {
            "word": pa.string(),
            "topic": pa.int32(),
            "count": pa.int64(),
            "sense_id": pa.string(),
            "vector": VECTOR,
        }
    ),
    "topic_mixes": pa.schema(
        {
            "sense_id": pa.string(),
            "topic": pa.int32(),
            "weight": pa.float64(),
            "count": pa.float64(),  # expected uses of the sense in the topic
        }
    ),
    # The tables below are outside the promise made to other readers.
    "profiles": pa.schema(
        {
            "sense_id": pa.string(),
            "key": pa.string(),
            "pos": pa.string(),
            "capitalised": pa.bool_(),
            "rank": pa.int32(),  # the lexicon's sense order, for the first-sense baseline
            "lemma": pa.string(),
            "written": pa.string(),
            "count": pa.int64(),
            "weight": pa.float64(),
            "prior": pa.float64(),  # the tagger's; unlike the mix, it need not explain the lemma's vector
            "profile": VECTOR,  # what a context is compared with
            "centroid": VECTOR,  # equation 6, for the senses of ambiguous lemmas; zeros for the others
            "concept_id": pa.string(),
            "exact": pa.bool_(),  # matched only as written
            "hidden": pa.bool_(),
        }
    ),
    "terms": TERM_INDEX,  # what `link` finds; a label is a row of `profiles`
    "spellings": pa.schema({"written": pa.string(), "sense": pa.int32()}),  # more labels, learnt from examples
    "keys": pa.schema({"key": pa.string(), "name": pa.bool_()}),  # the analyzer's lemmas; a name is always capitalised
    "edges": pa.schema({"source": pa.string(), "target": pa.string(), "weight": pa.float32(), "relation": pa.string()}),
    "topic_model": pa.schema({"word": pa.string(), "weights": VECTOR}),  # p(word | topic), in the order of `topics`
    "alignments": pa.schema(
        {
            "topic": pa.int32(),
            "anchors": pa.list_(pa.string()),  # most stable first
            "rotation": VECTOR,  # d x d by rows: aligned = unaligned @ rotation
            "direction": VECTOR,  # unit vector toward the words that the topic favours
            "shift": VECTOR,  # the mean of topic vector less global vector
            "error": pa.float64(),  # mean squared distance of the aligned anchors from their global vectors
        }
    ),
}

_SPAN = {"start": pa.int32(), "end": pa.int32(), "token": pa.string()}
_ANSWER = {"sense_id": pa.string(), "probability": pa.float64(), "model_id": pa.string()}
# What `tag` and `link` write after the caller's id. New columns go last, since programs may count on the order.
TAGS = pa.schema(_SPAN | {"lemma": pa.string()} | _ANSWER | {"concept_id": pa.string()})
LINKS = pa.schema(_SPAN | {"concept_id": pa.string()} | _ANSWER)
