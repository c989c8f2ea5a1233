"""Each sense's profile and prior, from its gloss and from what its neighbours first tell it."""

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

from senselib.maths.sweep import Inbox, Profiles, introduce
from senselib.pipeline.network.blocks import load_block
from senselib.pipeline.network.exchange import exchange
from senselib.storage import Location
from senselib.stored.tables import part, read_file, read_matrix, write_file
from senselib.stored.work import Stage, Summary

_PROFILES = pa.schema({"index": pa.int32(), "profile": pa.binary(), "prior": pa.float64()})


def find_profiles(spark: SparkSession, out: Location, blocks: Stage) -> Summary:
    def update(number: int, inbox: Inbox) -> None:
        block = load_block(blocks, number)
        write_profiles(out, number, block.start, introduce(block, inbox))

    exchange(spark, blocks, lambda number: load_block(blocks, number).introductions(), update)
    return {}


def write_profiles(out: Location, number: int, start: int, profiles: Profiles) -> None:
    """One block's. Any stage that writes these for every block can be given to `sweeps`."""
    rows = {"index": start + np.arange(len(profiles.priors)), "profile": profiles.vectors, "prior": profiles.priors}
    write_file(part(out / "by_block", number), _PROFILES, [rows])


def load_profiles(stage: Stage, number: int, width: int) -> Profiles:
    file = part(stage / "by_block", number)
    return Profiles(read_matrix(file, "profile", width), read_file(file, ["prior"])["prior"].to_numpy().copy())
