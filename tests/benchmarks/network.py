"""The network method on generated graphs, for scale."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from senselib.store.arrays import to_lists
from tests.benchmarks import inputs, measure


def _generate(folder, senses):
    """Ten edges a sense. A tenth of the ends are hubs, drawn by a power law; a third of the lemmas have a vector."""
    random, lemmas = np.random.default_rng(0), senses * 7 // 10
    (folder / "network").mkdir(parents=True)

    def names(prefix, numbers):
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    def ends():
        hubs = random.zipf(1.5, senses) * 7919 % senses
        return names("s", np.where(random.random(senses) < 0.1, hubs, random.integers(senses, size=senses)))

    lemma = np.append(np.arange(lemmas), (lemmas * random.random(senses - lemmas) ** 1.5).astype(int))
    pq.write_table(
        pa.table({"sense_id": names("s", np.arange(senses)), "lemma": names("w", lemma)}),
        folder / "network/senses.parquet",
    )
    pq.write_table(
        pa.concat_tables(pa.table({"source": ends(), "target": ends()}) for _ in range(10)),
        folder / "network/edges.parquet",
    )
    vectors = to_lists(random.standard_normal((lemmas // 3, 300), np.float32))
    pq.write_table(
        pa.table({"word": names("w", np.arange(lemmas // 3)), "vector": vectors}), folder / "vectors.parquet", 1 << 15
    )


def generated():
    """Generated graphs and vectors, two sweeps. The smaller would fit one task, but gets the same size of block."""
    os.environ["SPARK_DRIVER_MEMORY"] = "4g"
    for senses in (200_000, 2_000_000):
        _generate(folder := inputs.fresh("graph"), senses)
        settings = ["--set", "network.max_sweeps=2", "--set", f"partitions={-(-senses // 80_000)}"]
        yield {"senses": senses} | measure.build(
            folder / "model", "--network", folder / "network", "--vectors", folder / "vectors.parquet", *settings
        )
    inputs.fresh("graph")
