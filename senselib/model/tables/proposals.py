"""What the corpus has and the network lacks."""

import pyarrow as pa

TABLES: dict[str, pa.Schema] = {}
