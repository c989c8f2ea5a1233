"""A job over a pandas DataFrame or a list of texts, in batches."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.errors import InputError
from senselib.link.model import Model
from senselib.link.rows import Job, answers
from senselib.text.batches import as_text

Texts: TypeAlias = pd.DataFrame | pd.Series | Iterable[str | None]


def apply_to_frame(job: Job, model: Model, data: Texts, text_column: str, id_column: str | None) -> pd.DataFrame:
    """A row's id is that of `id_column`, else of a column `id`, else the index."""
    if isinstance(data, str):
        raise InputError("This takes several texts, and was given one string. Write [text].")
    if not isinstance(data, pd.DataFrame):
        data = (data if isinstance(data, pd.Series) else pd.Series(list(data), dtype=object)).to_frame(text_column)
    for name in filter(None, (text_column, id_column, *job.keep)):
        if name not in data.columns:
            raise InputError(f"There is no column {name!r}. The columns are: {', '.join(map(str, data.columns))}.")
    job.check(model.folder, id_column := id_column or "id")
    texts = list(map(as_text, _values(data[text_column])))
    topic_column = model.manifest.topic_column
    topics = _values(data[topic_column].astype("string")) if topic_column in data.columns else None

    rows, tables = [np.empty(0, int)], [job.columns.empty_table()]
    for found in answers(job, model, texts, topics):
        found["model_id"] = pa.repeat(model.manifest.model_id, len(found["row"]))
        rows.append(found["row"])
        tables.append(pa.table([found[name] for name in job.columns.names], schema=job.columns))
    result, source = pa.concat_tables(tables).to_pandas(), np.concatenate(rows)
    ids = data[id_column] if id_column in data.columns else data.index.to_flat_index()
    result.insert(0, id_column, ids.array.take(source))
    return result.assign(**{name: data[name].array.take(source) for name in job.keep})


def _values(column: pd.Series) -> list:
    return column.astype(object).where(column.notna(), None).tolist()
