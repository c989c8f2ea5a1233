"""What the topic method learns from uses."""

import pyarrow as pa

_VECTOR = pa.list_(pa.float32())

TABLES: dict[str, pa.Schema] = {
    # A row for each sense of a word whose uses were sampled.
    "induced_centroids": pa.schema(
        {
            "sense_id": pa.string(),
            "by_topic": _VECTOR,  # p(sense | topic), in the order of `topics`
            "centroid": _VECTOR,  # of its uses, without the background
            "encoded": _VECTOR,  # the same in the encoder's space, or null if that did not read the word
        }
    ),
    "induced_background": pa.schema({"static": _VECTOR, "encoded": _VECTOR}),  # the mean of all words' uses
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
}
