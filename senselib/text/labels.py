"""The labels of a concept that share a key, such as "IL-2" and "IL 2", are one sense with several spellings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A sense's labels beside the one in its own columns of these names. Null if it has none.
OTHER_LABELS = pa.list_(pa.struct({"written": pa.string(), "exact": pa.bool_(), "hidden": pa.bool_()}))
_LABEL = ["written", "pos", "exact", "key"]


def every_label(senses: pa.Table) -> pa.Table:
    """The senses, then a copy of the row for each of their `other_labels`. `sense` is the row that a label is of."""
    others = senses["other_labels"].combine_chunks()
    own = senses.drop_columns("other_labels").append_column("sense", pa.array(np.arange(len(senses), dtype=np.int32)))
    if others.null_count == len(others):
        return own
    copies, labels = own.take(pc.list_parent_indices(others)), others.flatten()
    spelt = dict(zip(labels.type.names, labels.flatten(), strict=True))
    return pa.concat_tables([own, pa.table({name: spelt.get(name, copies[name]) for name in own.column_names})])


def distinct_labels(senses: pa.Table) -> pa.Table:
    """A row for each way of writing a label, with the `senses` that have it. The order depends on the labels alone."""
    labels = every_label(senses.select([*_LABEL, "other_labels"]))
    labels = labels.set_column(_LABEL.index("exact"), "exact", labels["exact"].fill_null(False))
    grouped = labels.group_by(_LABEL, use_threads=False).aggregate([("sense", "list")])
    return grouped.sort_by([(name, "ascending") for name in _LABEL]).rename_columns({"sense_list": "senses"})


def analyzer_keys(labels: pa.Table) -> pa.Table:
    """The labels' keys, sorted, and whether each is a `name`: always capitalised."""
    capitalised = pc.utf8_is_upper(pc.utf8_slice_codeunits(labels["written"], 0, 1))
    keys = pa.table({"key": labels["key"], "name": capitalised}).group_by("key").aggregate([("name", "all")])
    return keys.sort_by("key").rename_columns({"name_all": "name"})
