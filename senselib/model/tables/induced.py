"""What the topic method learns from uses."""

import pyarrow as pa

TABLES: dict[str, pa.Schema] = {}
