"""The file that `count` writes: a sheet, or one file of Parquet."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from senselib.errors import InputError
from senselib.readers.files.guarding import guarded
from senselib.storage import Location
from senselib.store.sheets import check_sheet, write_sheet

_MARK = {b"senselib": b"counts"}


def _is_sheet(out: Location) -> bool:
    return out.name.lower().endswith(".csv")


def check_counts(out: Location, overwrite: bool, inputs: Sequence[Location]) -> None:
    if _is_sheet(out):
        return check_sheet(out, overwrite, inputs)
    if not out.name.lower().endswith(".parquet"):
        raise InputError(f"--out {out}: give a name that ends in .csv or .parquet.")
    if any(given.contains(out) for given in inputs):
        raise InputError(f"--out {out} lies inside an input of this command. Give another.")
    if out.exists() and not (overwrite and _are_counts(out)):
        raise InputError(f"{out} exists. Give another --out or, if `count` wrote it, add --overwrite.")


def _are_counts(file: Location) -> bool:
    with suppress(OSError, pa.ArrowException), file.open() as source:
        return pq.read_schema(source).metadata == _MARK
    return False


def write_counts(out: Location, rows: pd.DataFrame, overwrite: bool) -> None:
    table = pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata(_MARK)
    if _is_sheet(out):
        cells = (
            [guarded(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in table.to_pylist()
        )
        return write_sheet(out, table.column_names, cells, overwrite, sealed=True)
    pq.write_table(table, content := pa.BufferOutputStream())
    try:
        out.write_bytes(content.getvalue().to_pybytes())
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error}). Give an --out that you may write to.") from None
