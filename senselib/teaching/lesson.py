"""From corrections to the tables and weights that they change."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.linker import Linker
from senselib.link.names import names_in
from senselib.link.weights import SUBJECTS
from senselib.maths.contexts import use_vectors
from senselib.maths.teaching import BIAS_VARIANCE, COMPLETE_BIAS_VARIANCE
from senselib.settings import Settings
from senselib.store.manifest import Scoring, Summary
from senselib.store.parquet import to_table
from senselib.store.schema import TABLES
from senselib.teaching.correcting import score_examples, taught_table
from senselib.teaching.corrections import Corrections
from senselib.teaching.placing import place_examples
from senselib.teaching.refitting import Labelled, refitted
from senselib.teaching.solving import solve_touched
from senselib.teaching.subjects import subject_weights, subjects_table
from senselib.vectors.subwords import train_subwords

_OF_MENTIONS = ("spellings", "examples", "taught", "taught_by")
_REFITTED_ON = 3_000  # examples, which is plenty for a few dozen weights
_NEW_NAMES = 0.01  # the share of the labels that examples must add, for the subword vectors to be trained again


@dataclass(frozen=True)
class Lesson:
    tables: dict[str, pa.Table]  # these take the place of the model's
    solved: pa.Table  # new rows for `with_solved`
    scoring: Scoring
    summary: Summary


def teach(
    linker: Linker, corrections: Corrections, texts: pa.Table | None, settings: Settings, same_space: bool
) -> Lesson:
    """`texts` are the `labelled_texts`. Without them, what labelled mentions have taught stays as it is.

    A stored context is of use only in the `same_space` as it was made in.
    """
    tables, scoring = {"strings": corrections.strings, "rules": corrections.rules}, linker.scoring
    has_new_names = not corrections.strings.equals(linker.tables.read("strings"))
    if texts is not None:
        of_mentions, scoring = _teach_mentions(linker, corrections, texts, settings.examples.complete, same_space)
        tables, has_new_names = tables | of_mentions, True
    linker = linker.with_tables(**tables)
    summary: Summary = {name: len(linker.tables.read(name)) for name in ("spellings", "strings", "rules")}
    if has_new_names and summary["spellings"] + summary["strings"] > _NEW_NAMES * len(linker.lexicon):
        tables["pieces"] = train_subwords(*names_in(linker.tables), linker.space.language, settings.seed)
    if subjects := subjects_table(linker.with_tables(scoring), corrections, texts):
        scoring = scoring.model_copy(update={"subjects": subject_weights(subjects)})
    elif linker.tables.has("subjects"):
        scoring = scoring.model_copy(update={"subjects": SUBJECTS})
    tables["subjects"] = subjects
    summary["examples"] = len(linker.tables.read("examples", ["place"]).drop_null())
    return Lesson(
        tables, solve_touched(linker, settings.network), scoring, summary | {"warnings": corrections.warnings}
    )


def _teach_mentions(
    linker: Linker, corrections: Corrections, texts: pa.Table, complete: bool, same_space: bool
) -> tuple[dict[str, pa.Table], Scoring]:
    """It starts from what the build learnt, so teaching twice is teaching once."""
    defaults = weights = linker.scoring.untaught or linker.scoring.network
    tables = {name: TABLES[name].empty_table() for name in _OF_MENTIONS} | _of_listed_terms(linker)
    linker = linker.with_tables(linker.scoring.model_copy(update={"network": defaults}), **tables)
    tables |= place_examples(linker, corrections, texts, complete)
    has_context = pc.field("shift").is_null() | (pc.field("remembered").is_valid() & pc.scalar(same_space))
    if labelled := score_examples(linker.with_tables(**tables), texts.filter(has_context)):
        found = labelled.found
        drawn = found["stands"] & (found["example"] % (1 + len(found) // _REFITTED_ON) == 0)
        weights = refitted(Labelled(labelled.names, found.take(drawn)), defaults)
        choice, nil = labelled.vectors(weights)
        found = found.with_pairs(found.offsets, **found.pairs, score=found["choice"] @ choice)
        variance = COMPLETE_BIAS_VARIANCE if complete else BIAS_VARIANCE
        tables["taught"] = taught_table(found.assign(odds=found["nil"] @ nil), variance)
        contexts = use_vectors(np.stack(np.hsplit(found["contexts"], 2)))
        tables["taught_by"] = to_table({**found.spans, "context": contexts}, TABLES["taught_by"])
    return tables, linker.scoring.model_copy(update={"network": weights, "untaught": defaults})


def _of_listed_terms(linker: Linker) -> dict[str, pa.Table]:
    """The spellings that examples add are numbered anew, so nothing may be kept under their numbers."""
    is_listed, tables = pc.field("term") < len(linker.lexicon), linker.tables
    stale = (name for name in ("learnt", "clusters", "topic_ratios") if tables.read(name, ["term"], ~is_listed))
    return {name: tables.read(name, where=is_listed) for name in stale}
