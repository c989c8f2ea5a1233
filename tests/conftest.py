import os
from pathlib import Path

import pytest

from tests import planted


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, one process takes all the tests that need Spark, so that there is one JVM."""
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("spark"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Who sets SENSELIB_DATA means the tests of real files to run, so one that skips has failed."""
    report = yield
    needs_data = {"data", "wordnet"} & set(item.fixturenames)
    if report.skipped and needs_data and os.environ.get("SENSELIB_DATA"):
        report.outcome, report.longrepr = "failed", f"SENSELIB_DATA is set, and yet: {report.longrepr[-1]}"
    return report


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


@pytest.fixture(scope="session")
def stored():
    """A model of the present format, so that most tests need no JVM. `python -m tests.planted` builds it again."""
    return planted.MODEL


@pytest.fixture(scope="session")
def released():
    """What earlier releases wrote. It is never built again."""
    return Path(__file__).parent / "stored"


@pytest.fixture(scope="session")
def spark():
    from senselib.pipeline.runtime.session import start_spark

    return start_spark("local[2]", small=True)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Returns its exit status, stdout and stderr."""
    from senselib.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run
