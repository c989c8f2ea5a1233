"""The weights of `normalise`, and the constants of its subword vectors, on the tuning splits. MELO has none."""

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.link import weights
from senselib.link.names import names_in
from senselib.match.candidates import Candidates
from senselib.maths.subwords import Training
from senselib.teaching.refitting import Labelled
from senselib.vectors.subwords import train_subwords
from tests.benchmarks import naming
from tests.fitting import search

SETS = naming.JOBBERT, naming.BC5CDR, naming.BB_NORM, naming.SKILLS
_MOST, _STRINGS, _VARIANCE = 3000, 300, 25  # strings of a set; and how many independent ones it counts as
_FOREIGN = 0.1  # the weight of another set's strings, which name nothing, beside the set's own


def _columns(linker, strings, share=1.0):
    """A frequent string counts by the root of its uses."""
    rows = strings.fillna({"concept_id": ""}).groupby(["text", "concept_id"]).size().reset_index()
    rows = rows.sample(min(len(rows), _MOST), random_state=0)
    scores = linker.score_names(rows["text"].tolist(), 0)
    found, wanted = scores.features.found, rows["concept_id"].str.split("|").tolist()
    ids = linker.lexicon.concept_ids.take(found["sense"]).to_pylist()
    right = np.array([name in wanted[row] for name, row in zip(ids, found.text[found.owners], strict=True)])
    shares = np.sqrt(rows[0].to_numpy()[found.text])
    return Labelled.of(scores, right, list(weights.NAMES)).found.assign(share=share * shares / shares.sum())


def _fitted(parts, means, names):
    found = Candidates.join(parts)
    return Labelled(list(means), found).fit(means, dict.fromkeys(names, _VARIANCE), _STRINGS * found["share"])


def _accuracy(found, values):
    return round(100 * float(Labelled(list(values), found).answers(values)[2] @ found["share"]), 1)


def _taught(one):
    """Half of its documents teach, and the strings of the others that they lack are scored."""
    strings = one.strings(*one.tuning)
    is_given = pd.factorize(strings["id"])[0] % 2 == 0
    given = strings[is_given].assign(concept_id=strings["concept_id"].str.split("|"), source="").explode("concept_id")
    given = given[given["concept_id"].isin(one.model().lexicon.concept_ids.to_pylist())]
    linker = one.model().with_tables(strings=pa.Table.from_pandas(given.drop(columns="id"), preserve_index=False))
    linker = linker.with_tables(pieces=train_subwords(*names_in(linker.tables), "en", 0))
    return _columns(linker, strings[~strings["text"].str.lower().isin(given["text"].str.lower())])


def fit():
    yield from _weights()
    yield from _trainings()


def _weights():
    """The columns of NIL count their candidates by the weights in the code, so fit twice after a large change."""
    models, strings = [one.model() for one in SETS], [one.strings(*one.tuning) for one in SETS]
    own = list(map(_columns, models, strings))
    foreign = [
        _columns(model, strings[at - 1][-500:].assign(concept_id=""), _FOREIGN) for at, model in enumerate(models)
    ]
    untaught, zeros = [name for name in weights.NAMES if name != "frequent"], dict.fromkeys(weights.NAMES, 0.0)
    fitted = _fitted(own + foreign, zeros, untaught)
    fitted = _fitted(list(map(_taught, SETS[:3])), fitted, ["frequent"])
    for title, values in (("in the code", weights.NAMES), ("fitted", fitted)):
        yield search.row(title, values)
        yield search.row(title, {one.title: _accuracy(found, values) for one, found in zip(SETS, own, strict=True)})


def _trainings():
    """Right first on three sets, with one constant of the training changed at a time."""
    changes = {"passes": (1, 8), "rate": (0.1, 0.6), "sharpness": (6, 14), "gloss": (0, 0.5), "parent": (0, 0.25)}
    for change in [{}, *({name: value} for name, values in changes.items() for value in values)]:
        scores = {}
        for one in SETS[:3]:
            pieces = train_subwords(*names_in((model := one.model()).tables), "en", 0, Training(**change))
            scores[one.title] = _accuracy(
                _columns(model.with_tables(pieces=pieces), one.strings(*one.tuning)), weights.NAMES
            )
        yield search.row("tried" if change else "in the code", change | scores)
