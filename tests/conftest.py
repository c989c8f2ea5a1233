import os
from pathlib import Path

import pytest


def _folder_from_environment(name, holds):
    if not os.environ.get(name):
        pytest.skip(f"set {name} to {holds}")
    return Path(os.environ[name])


@pytest.fixture(scope="session")
def data():
    return _folder_from_environment("SENSELIB_DATA", "the folder of real corpora and benchmarks")


@pytest.fixture(scope="session")
def wordnet():
    return _folder_from_environment("SENSELIB_WORDNET", "a WordNet 3.0 database folder")
