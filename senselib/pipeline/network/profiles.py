"""Each sense's profile and prior, from its gloss and from what its neighbours first tell it."""

import numpy as np
from pyspark.sql import SparkSession

from senselib.maths.profiles import TAXONOMY_NEIGHBOURS, WORDNET_NEIGHBOURS
from senselib.maths.sweep import Block, Inbox, LearntSenses, Profiles, introduce
from senselib.pipeline.network.blocks import load_block
from senselib.pipeline.network.exchange import exchange
from senselib.pipeline.network.lemmas import read_lemmas
from senselib.storage import Location
from senselib.store.arrays import columns_of, to_matrix
from senselib.store.manifest import Summary
from senselib.store.parquet import QUERIED_ROWS, parquet_files, part, read_file, write_file
from senselib.store.schema import TABLES
from senselib.store.work import Stage


def find_profiles(spark: SparkSession, out: Location, blocks: Stage, lemmas: Stage, wordnet: bool) -> Summary:
    """Writes `profiles` as the model will have it, but for what the sweeps add."""
    neighbours = WORDNET_NEIGHBOURS if wordnet else TAXONOMY_NEIGHBOURS

    def update(number: int, inbox: Inbox) -> None:
        profiles, senses = introduce(load_block(blocks, number), inbox, neighbours), read_lemmas(lemmas, number)
        rows = columns_of(senses) | {"weight": None, "centroid": None}
        rows |= {"profile": profiles.vectors, "prior": profiles.priors}
        write_file(part(out / "profiles", number), TABLES["profiles"], [rows], QUERIED_ROWS)

    exchange(spark, blocks, lambda number: load_block(blocks, number).introductions(), update)
    return {}


def load_profiles(stage: Stage, number: int, width: int) -> Profiles:
    table = read_file(part(stage / "profiles", number), ["profile", "prior"])
    return Profiles(to_matrix(table["profile"], width), table["prior"].to_numpy().copy())


def load_learnt(learnt: Stage, block: Block) -> LearntSenses:
    """Of a block's senses. A sense that several terms may mean has what the term with most uses of it learnt."""
    count, width = block.glosses.shape
    uses, log_ratios, centroids = np.zeros(count), np.zeros(count), np.zeros((count, width), np.float32)
    for name in parquet_files(learnt / "learnt"):
        table = read_file(learnt / "learnt" / name, ["sense", "uses", "log_ratio", "centroid"]).sort_by("uses")
        own = table["sense"].to_numpy() - block.start
        rows = np.flatnonzero((own >= 0) & (own < count))
        rows = rows[table["uses"].to_numpy()[rows] >= uses[own[rows]]]
        table, own = table.take(rows), own[rows]
        uses[own], log_ratios[own], centroids[own] = (
            table["uses"],
            table["log_ratio"],
            to_matrix(table["centroid"], width),
        )
    return LearntSenses(log_ratios, centroids)
