"""A kept model's learning done again in this process, with other constants."""

from itertools import count

from senselib.model.learnt import ByTerm
from senselib.model.schema import TABLES
from senselib.pipeline.learning.bucket import learn_bucket
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.learning.learn import distinct_uses
from senselib.pipeline.learning.relatives import write_means
from senselib.pipeline.learning.uses import USES
from senselib.storage import Location
from senselib.stored.tables import part, read_here, write_file
from senselib.stored.work import Stage
from tests.benchmarks import inputs

_NUMBERS = count()


class Relearning:
    def __init__(self, parts, documents=None):
        """Senses are learnt from the `documents` named alone, though all uses serve as relatives."""
        self._parts, self._out, manifest = (
            parts,
            Location.of(inputs.fresh(f"relearnt-{next(_NUMBERS)}")),
            parts.folder.manifest,
        )
        uses = distinct_uses(read_here(inputs.stage_of(parts.folder.location, "uses") / "uses", USES).to_pandas())
        spaces = ["static", "encoded"] if "encoded" in manifest["scoring"] else ["static"]
        self._backgrounds = {space: parts.network.learnt.background(space) for space in spaces}
        for space, mean in self._backgrounds.items():
            write_means(part(self._out / space, 0), uses, parts.network, space, len(mean))
        self._uses = uses if documents is None else uses[uses["document"].isin(documents)].reset_index(drop=True)

    def __call__(self, holding):
        """Replaces what the open model has learnt. Its files stay as they are."""
        network, manifest = self._parts.network, self._parts.folder.manifest
        means = {space: self._out / space for space in self._backgrounds}
        tables = learn_bucket(self._parts, self._uses, means, self._backgrounds, network.learnt.field, holding)
        for name, columns in tables.items():
            write_file(part(self._out / name, 0), TABLES[name], [columns])
        stage = Stage(self._out, {"dimensions": network.folder.dimensions})
        folder = Draft(dict.fromkeys([*tables, "words", "terms"], stage), manifest["settings"], {}).open().folder
        network.learnt.senses, network.learnt.clusters = ByTerm(folder, "learnt"), ByTerm(folder, "clusters")
