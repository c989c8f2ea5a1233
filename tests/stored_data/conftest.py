import math
import shutil
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest

from senselib.storage import Location
from senselib.store import exchange, publish
from senselib.store.folder import read_manifest


@pytest.fixture(scope="session")
def republish(stored, tmp_path_factory):
    """Publish the stored model's tables as a model of today's format, with a plain file."""
    manifest = read_manifest(Location.of(stored))
    plain = Location.of(tmp_path_factory.mktemp("plain") / "model.onnx")
    plain.write_bytes(bytes(range(256)) * 10_000)

    def run(out, model_id="a" * 16, tables=tuple(manifest.files), **more):
        out = Location.of(out)
        publish.check_output(out, [])
        publish.claim(out)
        publish.swap_in(out)
        parts = {name: Location.of(stored / name).children() for name in tables}
        facts = manifest.model_copy(update={"model_id": model_id} | more)
        publish.assemble(out, parts, facts, {"encoder/model.onnx": plain})
        publish.swap_in(out)
        return out

    return run


class Killed(BaseException):
    pass


@pytest.fixture(params=["by exchange", "file by file"])
def kills(request, monkeypatch):
    """Yields, for each storage step in turn, a function that runs an action and kills it before that step.

    Every later step fails too, since a killed process tidies nothing.
    """
    left = math.inf

    def counted(step):
        def run(*arguments, **keywords):
            nonlocal left
            left -= 1
            if left < 0:
                raise Killed
            return step(*arguments, **keywords)

        return run

    if request.param == "file by file":
        monkeypatch.setattr(exchange, "_rename_exchange", lambda *_: False)
    for owner, name in [
        (Location, "move_to"),
        (Location, "delete"),
        (exchange, "_rename_exchange"),
        (shutil, "rmtree"),
    ]:
        monkeypatch.setattr(owner, name, counted(getattr(owner, name)))

    def each_step():
        steps, finished = 0, False

        def killed(action):
            nonlocal left, finished
            left = steps
            with suppress(Killed):
                action()
                finished = True
            left = math.inf

        while not finished:
            yield killed
            steps += 1

    return SimpleNamespace(each_step=each_step, exchanges=request.param == "by exchange" and sys.platform == "linux")
