import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.cluster.conftest import EARLIER_HOME, ENVIRONMENT, PACKED, ROOT, SHARED_KERNELS, SPARK_HOME

PIP = [sys.executable, "-m", "pip"]


def test_the_demo_needs_only_what_the_wheel_requires(tmp_path):
    (tmp_path / "spark").mkdir()
    for name in ("pyspark", "py4j"):
        (tmp_path / "spark" / name).symlink_to(SPARK_HOME.parent / name)

    def senselib(*arguments):
        environment = ENVIRONMENT | SHARED_KERNELS
        environment["PYTHONPATH"] += f":{tmp_path / 'spark'}"
        return subprocess.check_output([PACKED, "-m", "senselib", *arguments], cwd=tmp_path, env=environment, text=True)

    shown = senselib("demo")
    assert shown.index("space.apollo") < shown.index("myth.apollo")
    assert "This model is small" in shown
    assert senselib("report", "demo-model", "--out", "r.html") == f"{tmp_path / 'r.html'}\n"


def test_pip_leaves_an_earlier_pyspark_alone_and_else_would_install_one():
    (wheel,) = ROOT.glob("dist/*.whl")
    command = [*PIP, "--python", PACKED, "install", "--dry-run", "--no-index", "--quiet", "--report", "-", wheel]
    beside = subprocess.check_output(command, env=ENVIRONMENT | {"PYTHONPATH": str(EARLIER_HOME.parent)})
    assert {item["metadata"]["name"] for item in json.loads(beside)["install"]} <= {"senselib"}
    assert "pyspark" in subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True).stderr


def test_git_installs_the_files_of_the_wheel(tmp_path):
    (wheel,) = ROOT.glob("dist/*.whl")
    subprocess.check_call([*PIP, "install", "--quiet", "--no-deps", "--target", tmp_path, f"git+{ROOT.as_uri()}"])
    shipped = [name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("senselib/")]
    assert [name for name in shipped if not (tmp_path / name).exists()] == []


def test_the_compose_file_is_valid():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("docker compose is not installed")
    services = subprocess.check_output(
        [*compose, "--file", ROOT / "docker/compose.yaml", "config", "--services"], text=True
    )
    assert sorted(services.split()) == ["master", "s3", "worker-1", "worker-2"]


def test_kernels_run_from_the_wheel_itself(tmp_path):
    (wheel,) = ROOT.glob("dist/*.whl")
    program = (
        "import numpy, senselib.maths.hashing as h; print(h.__file__, h.ngram_buckets(numpy.ones(3, 'i1'), 3, 3, 1))"
    )
    printed = subprocess.check_output(
        [PACKED, "-c", program], cwd=tmp_path, env=ENVIRONMENT | {"PYTHONPATH": str(wheel)}
    )
    assert printed.decode().split() == [f"{wheel}/senselib/maths/hashing.py", "[0]"]
