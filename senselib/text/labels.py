"""The labels of a concept that share a key, such as "IL-2" and "IL 2", are one sense with several spellings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A sense's labels beside the one in its own columns of these names. Null if it has none.
OTHER_LABELS = pa.list_(pa.struct({"written": pa.string(), "exact": pa.bool_(), "hidden": pa.bool_()}))


def every_label(senses: pa.Table) -> pa.Table:
    """The senses, then a copy of the row for each of their `other_labels`. `sense` is the row that a label is of."""
    others = senses["other_labels"].combine_chunks()
    own = senses.drop_columns("other_labels").append_column("sense", pa.array(np.arange(len(senses), dtype=np.int32)))
    if others.null_count == len(others):
        return own
    copies, labels = own.take(pc.list_parent_indices(others)), others.flatten()
    spelt = dict(zip(labels.type.names, labels.flatten(), strict=True))
    return pa.concat_tables([own, pa.table({name: spelt.get(name, copies[name]) for name in own.column_names})])
