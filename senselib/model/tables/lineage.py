"""How a model's senses descend from the previous model's."""

import pyarrow as pa

TABLES: dict[str, pa.Schema] = {}
