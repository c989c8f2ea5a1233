import json

import pytest

from senselib.storage import Location
from senselib.stored import publish


@pytest.fixture(scope="session")
def republish(stored, tmp_path_factory):
    """Publish the stored model's tables as a model of today's format, with a plain file."""
    manifest = json.loads((stored / "manifest.json").read_text())
    plain = Location.of(tmp_path_factory.mktemp("plain") / "model.onnx")
    plain.write_bytes(bytes(range(256)) * 10_000)

    def run(out, model_id="a" * 16, tables=tuple(manifest["files"]), **more):
        out = Location.of(out)
        publish.check_output(out, [])
        publish.claim(out)
        publish.swap_in(out)
        parts = {name: [Location.of(stored / name)] for name in tables}
        facts = manifest | {"format_version": 2, "model_id": model_id} | more
        publish.assemble(out, parts, facts, {"encoder/model.onnx": plain})
        publish.swap_in(out)
        return out

    return run
