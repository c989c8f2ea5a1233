import pytest

import senselib.spark
from tests import planted


@pytest.fixture(scope="session")
def corpus(spark):
    return spark.createDataFrame(list(planted.documents()))


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory):
    return planted.write_lexicon(tmp_path_factory.mktemp("inputs") / "lexicon")


@pytest.fixture(scope="session")
def built(corpus, lexicon, tmp_path_factory):
    """Both methods at their defaults, in a folder whose name Spark would take for a glob."""
    out = tmp_path_factory.mktemp("built") / "my model [1]"
    settings = planted.SETTINGS | {"word2vec.shards": 2}
    senselib.spark.build(corpus, network=lexicon, out=out, settings=settings, work=out.with_name("work"))
    return out
