import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.cluster.conftest import ENVIRONMENT, ROOT


def install(source, folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder, source], check=True
    )
    return folder


def test_the_demo_runs_from_the_wheel_and_git_installs_the_same_files(tmp_path):
    (wheel,) = ROOT.glob("dist/*.whl")
    installed, from_git = install(wheel, tmp_path / "wheel"), install(f"git+{ROOT.as_uri()}", tmp_path / "git")
    shipped = [name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("senselib/")]
    assert [name for name in shipped if not (from_git / name).exists()] == []

    def senselib(*arguments):
        environment = ENVIRONMENT | {"PYTHONPATH": f"{installed}:{sysconfig.get_path('purelib')}"}
        return subprocess.check_output(
            [sys.executable, "-S", "-m", "senselib", *arguments], cwd=tmp_path, env=environment, text=True
        )

    shown = senselib("demo")
    assert shown.index("apollo.program") < shown.index("apollo.god")
    assert "This model is small" in shown
    assert senselib("report", "demo-model", "--out", "r.html") == f"{tmp_path / 'r.html'}\n"


def test_the_compose_file_is_valid():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("docker compose is not installed")
    services = subprocess.check_output(
        [*compose, "--file", ROOT / "docker/compose.yaml", "config", "--services"], text=True
    )
    assert sorted(services.split()) == ["master", "s3", "worker-1", "worker-2"]
