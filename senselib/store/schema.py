"""The tables of a model folder. Readers ignore columns and tables that they do not know."""

import pyarrow as pa

from senselib.match.index import TERM_INDEX
from senselib.readers.network.hierarchy import CONCEPTS
from senselib.readers.rules import RULES
from senselib.text.labels import OTHER_LABELS

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
WORK = "_work"

NETWORK, TOPICS = "network", "topics"
VECTOR = pa.list_(pa.float32())
# Senses, terms and concepts are numbered by rows of `profiles`. A concept of -1 is "none".
_TERM_AND_CONCEPT = {"term": pa.int32(), "concept": pa.int32()}

KEPT, SPLIT, MERGED, ADDED, RETIRED = CHANGES = ("kept", "split", "merged", "added", "retired")  # in `lineage`
INDUCED_TABLES = ("induced_centroids", "induced_background", "induced_examples")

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
            "other_labels": OTHER_LABELS,
        }
    ),
    "concepts": CONCEPTS,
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
            "other_labels": OTHER_LABELS,
            "scope": pa.string(),  # "narrow" or "related", unless it is an exact synonym
        }
    ),
    "labels": pa.schema(
        {
            "written": pa.string(),
            "pos": pa.string(),
            "exact": pa.bool_(),
            "key": pa.string(),
            "senses": pa.list_(pa.int32()),
        }
    ),
    "terms": TERM_INDEX,  # the spellings that the finder looks for; `label` is a row of `labels`
    "illustrations": pa.schema(
        {
            "concept": pa.int32(),
            "texts": pa.list_(pa.string()),  # with `starts` and `ends`: the concept's word in each
            "starts": pa.list_(pa.int32()),
            "ends": pa.list_(pa.int32()),
            "context": VECTOR,  # the mean of their contexts, at unit length
        }
    ),
    # For each sense, what the network and the general language say of its label. See pipeline/learning/signs.py.
    "signs": pa.schema(dict.fromkeys(("commonness", "part_of_label", "heads", "breadth"), pa.float32())),
    "spellings": pa.schema({"written": pa.string(), "sense": pa.int32()}),  # more labels, learnt from examples
    "learnt": pa.schema(
        _TERM_AND_CONCEPT
        | {
            "sense": pa.int32(),
            "uses": pa.float64(),  # estimated for the whole corpus
            "log_ratio": pa.float64(),  # the log of the learnt share over the prior
            "overlap": pa.float64(),  # of the words around the term with the concept's, against other concepts'
            "centroid": VECTOR,
            "encoded": VECTOR,  # the same in the encoder's space, if there is one
        }
    ),
    "clusters": pa.schema(
        {
            "term": pa.int32(),
            "uses": pa.float64(),
            "trust": pa.float64(),  # from 0 to 1; 0 if the term's senses have no gloss to compare it with
            "fit": pa.float64(),
            "coherence": pa.float64(),
            "none": pa.float64(),  # the share of its uses that mean none of the senses
            "centroid": VECTOR,
            "documents": pa.list_(pa.string()),  # with `starts` and `ends`: its most typical uses
            "starts": pa.list_(pa.int32()),
            "ends": pa.list_(pa.int32()),
        }
    ),
    "topic_ratios": pa.schema(_TERM_AND_CONCEPT | {"topic": pa.string(), "log_ratio": pa.float64()}),
    "background": pa.schema(
        {
            "static": VECTOR,  # the mean of all uses
            "encoded": VECTOR,
            "field": pa.float64(),  # from 0 to 1: how far the corpus is about the network's own field
        }
    ),
    "examples": pa.schema(
        {
            "digest": pa.int64(),  # of the document's text, in ascending order
            "start": pa.int32(),
            "end": pa.int32(),
            "sense": pa.int32(),  # or -1
            "listed": pa.bool_(),  # else a none that hides no other match
            "document": pa.string(),
            "token": pa.string(),
            "place": pa.string(),  # the file and line; null if complete examples imply it
            "source": pa.string(),  # the name of the file or folder that --examples gave
        }
    ),
    "taught": pa.schema(_TERM_AND_CONCEPT | {"bias": pa.float64(), "near": VECTOR, "wide": VECTOR, "encoded": VECTOR}),
    "taught_by": pa.schema({"term": pa.int32(), "example": pa.int32(), "context": VECTOR}),
    "strings": pa.schema(dict.fromkeys(("text", "concept_id", "source"), pa.string())),  # labelled whole
    "rules": RULES,
    "subjects": pa.schema(  # the concepts that each labelled document mentions, or is about
        {
            "digest": pa.int64(),
            "concept_id": pa.string(),
            "is_subject": pa.bool_(),
            "columns": VECTOR,
            "source": pa.string(),
        }
    ),
    "pieces": pa.schema({"piece": pa.string(), "vector": VECTOR}),  # of words, in a space of their own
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
    # A row for each sense of a word whose uses were sampled.
    "induced_centroids": pa.schema(
        {
            "sense_id": pa.string(),
            "by_topic": VECTOR,  # p(sense | topic), in the order of `topics`
            "centroid": VECTOR,  # of its uses, without the background
            "encoded": VECTOR,  # the same in the encoder's space, or null if that did not read the word
        }
    ),
    "induced_background": pa.schema({"static": VECTOR, "encoded": VECTOR}),  # the mean of all words' uses
    "induced_examples": pa.schema(
        {
            "sense_id": pa.string(),  # its rows are together, the most typical first
            "document": pa.string(),
            "start": pa.int32(),  # of the word, in code points
            "end": pa.int32(),
            "sentence": pa.string(),  # null unless induction.store_text is set
            "sentence_start": pa.int32(),  # in the document
        }
    ),
    "lineage": pa.schema(
        {
            "previous_id": pa.string(),  # null if added
            "sense_id": pa.string(),  # null if retired
            "change": pa.string(),
            "lemma": pa.string(),
            "source": pa.string(),
            "cosine": pa.float64(),  # of an induced sense's two vectors
        }
    ),
    # The induced ids of all earlier generations that are no longer in use. None is given out again.
    "retired_ids": pa.schema(
        {
            "sense_id": pa.string(),
            "lemma": pa.string(),
            "model_id": pa.string(),  # of the last model that had it
        }
    ),
    "proposals": pa.schema(  # best first
        {
            "term": pa.string(),
            "uses": pa.float64(),  # estimated for the whole corpus
            "score": pa.float64(),
            "senses": pa.list_(pa.int32()),  # a row of `profiles` for each likely concept, likeliest first
            "synonyms": pa.list_(pa.bool_()),  # whether the term is that concept's synonym, rather than its child
            "documents": pa.list_(pa.string()),  # with `starts` and `ends`: some of its uses
            "starts": pa.list_(pa.int32()),
            "ends": pa.list_(pa.int32()),
        }
    ),
}

_SPAN = {"start": pa.int32(), "end": pa.int32(), "token": pa.string()}
_ANSWER = {"sense_id": pa.string(), "probability": pa.float64(), "model_id": pa.string()}
# What `tag` and `link` write after the caller's id. New columns go last, since programs may count on the order.
TAGS = pa.schema(_SPAN | {"lemma": pa.string()} | _ANSWER | {"concept_id": pa.string()})
LINKS = pa.schema(_SPAN | {"concept_id": pa.string()} | _ANSWER | {"label": pa.string()})
RANKS = pa.schema(
    {
        "rank": pa.int32(),
        "concept_id": pa.string(),
        "label": pa.string(),
        "probability": pa.float64(),
        "model_id": pa.string(),
    }
)
