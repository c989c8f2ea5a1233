"""Every spelling of the network's labels, indexed for `link`."""

from pyspark.sql import SparkSession

from senselib.model.schema import TABLES
from senselib.model.terms import INDEXED, index_senses
from senselib.pipeline.network.lemmas import read_lemmas
from senselib.pipeline.runtime.tables import run_tasks
from senselib.storage import Location
from senselib.stored.tables import part, write_file
from senselib.stored.work import Stage, Summary


def index_labels(spark: SparkSession, out: Location, lemmas: Stage, language: str, finder: int) -> Summary:
    """`finder` is the revision of the index, which a reader of the model compares with its own."""

    def write(block: int) -> int:
        index = index_senses(read_lemmas(lemmas, block, INDEXED), language, lemmas["block_starts"][block])
        write_file(part(out / "terms", block), TABLES["terms"], [index])
        return len(index)

    return {"spellings": sum(run_tasks(spark, len(lemmas["block_starts"]), write)), "revision": finder}
