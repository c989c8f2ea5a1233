"""A kept model's learning done again in this process, with other constants."""

from itertools import count

from senselib.link.learnt import ByTerm
from senselib.pipeline.learning.bucket import CorpusFacts, learn_bucket
from senselib.pipeline.learning.learn import distinct_uses
from senselib.pipeline.learning.relatives import write_means
from senselib.pipeline.learning.uses import USES
from senselib.storage import Location
from senselib.store.parquet import part, read_here, write_file
from senselib.store.schema import TABLES
from senselib.store.tables import Tables
from tests.benchmarks import inputs

_NUMBERS = count()


class Relearning:
    def __init__(self, model, documents=None):
        """Senses are learnt from the `documents` named alone, though all uses serve as relatives."""
        self._model, self._out = model, Location.of(inputs.fresh(f"relearnt-{next(_NUMBERS)}"))
        uses = distinct_uses(read_here(inputs.stage_of(model.folder.location, "uses") / "uses", USES).to_pandas())
        spaces = ["static", "encoded"] if model.scorer().reads else ["static"]
        self._backgrounds = {space: model.scorer().evidence.background(space) for space in spaces}
        for space, mean in self._backgrounds.items():
            write_means(part(self._out / space, 0), uses, model.lexicon, space, len(mean))
        self._uses = uses if documents is None else uses[uses["document"].isin(documents)].reset_index(drop=True)

    def __call__(self, regularisation):
        """Replaces what the open model has learnt. Its files stay as they are."""
        model, means = self._model, {space: self._out / space for space in self._backgrounds}
        field = float(model.scorer().evidence.background("field"))
        corpus, company = CorpusFacts(means, self._backgrounds, field, len(self._uses)), inputs.company_of(model)
        for name, columns in learn_bucket(model, self._uses, corpus, company, regularisation).items():
            write_file(part(self._out / name, 0), TABLES[name], [columns])
        tables = Tables(model.dimensions, {name: [part(self._out / name, 0)] for name in ("learnt", "clusters")})
        model.lexicon.learnt = ByTerm.of(tables, "learnt")
        model.scorer().evidence.learnt.clusters = ByTerm.of(tables, "clusters")
