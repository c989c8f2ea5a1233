"""The network method: WordNet beside plain NumPy, and generated graphs for scale."""

import json
import os

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from senselib.pipeline.network.blocks import load_block, load_links
from senselib.store.arrays import to_lists
from tests.benchmarks import inputs, measure


def _numpy_sweeps(block, links, mix, sweeps, gloss_weight=3):
    (source, target, weight), lemma = links, np.repeat(np.arange(len(block.lemmas)), np.diff(block.offsets))
    edges = sparse.csr_matrix((weight, (source, target)), (len(lemma),) * 2)
    members = sparse.csr_matrix((mix, (lemma, np.arange(len(lemma)))))
    vectors, has_word = block.words(), block.lemmas.any(axis=1)[lemma]
    for _ in range(sweeps):
        weights = np.maximum(edges @ vectors.any(axis=1) + gloss_weight * block.glosses.any(axis=1), 1e-9).astype("f4")
        centroids = (edges @ vectors + gloss_weight * block.glosses) / weights[:, None]
        residuals = (members @ centroids - block.lemmas) / (members @ (mix / weights))[:, None]
        senses = centroids - (has_word * mix / weights)[:, None] * residuals[lemma]
        vectors += np.where(vectors.any(axis=1), 0.7, 1).astype("f4")[:, None] * (senses - vectors)
    return senses


def wordnet():
    """WordNet and vectors of 300 dimensions. NumPy does only the sweeps, and is handed their arrays and mix."""
    out, words = inputs.fresh("wordnet"), inputs.model("full").folder.location / "words"
    ours = measure.build(out, "--network", inputs.WORDNET, "--vectors", words)
    facts = json.loads((out / "manifest.json").read_text())["stages"]
    blocks, swept = inputs.stage_of(out, "blocks"), inputs.stage_of(out, "sweeps")
    solved = pq.read_table((swept / "solved").uri, columns=["index", "weight", "vector"]).sort_by("index")
    arguments = (
        load_block(blocks, 0),
        load_links(blocks, 0)[0],
        solved["weight"].to_numpy().astype("f4"),
        len(facts["sweeps"]["sweeps"]),
    )
    senses, seconds = measure.call(_numpy_sweeps, *arguments)
    gaps = np.abs(senses - np.frombuffer(b"".join(solved["vector"].to_pylist()), "f4").reshape(senses.shape)).max(
        axis=1
    )
    first_result = (
        "from senselib.pipeline.runtime import session, tables; tables.run_tasks(session.start_spark(), 2, int)"
    )
    start = measure.python("-c", first_result)["seconds"]
    ratio = round((ours["seconds"] - start) / seconds, 1)
    yield ours | {
        "numpy_s": round(seconds, 1),
        "spark_start_s": start,
        "times_numpy": ratio,
        "agreeing": float(np.mean(gaps < 1e-4)),
    }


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
