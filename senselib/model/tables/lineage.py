"""How a model's senses descend from the previous model's."""

import pyarrow as pa

KEPT, SPLIT, MERGED, ADDED, RETIRED = CHANGES = ("kept", "split", "merged", "added", "retired")

TABLES: dict[str, pa.Schema] = {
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
}
