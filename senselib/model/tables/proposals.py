"""What the corpus has and the network lacks."""

import pyarrow as pa

TABLES: dict[str, pa.Schema] = {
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
    )
}
