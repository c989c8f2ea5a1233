"""Models that are made in this process, with no Spark: of a taxonomy alone, or from another by teaching it."""

import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from senselib.curate.documents import documents_of
from senselib.errors import InputError
from senselib.link.model import Model
from senselib.link.rows import open_for_model
from senselib.plan.inputs import describe_corrections
from senselib.readers import ReadOptions
from senselib.settings import Settings, flatten, resolve_settings
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint
from senselib.store.folder import ModelFolder
from senselib.store.manifest import without_local_folders
from senselib.store.schema import NETWORK
from senselib.teaching.corrections import Vocabulary, gather_corrections
from senselib.teaching.lesson import teach
from senselib.teaching.placing import labelled_texts
from senselib.teaching.solving import with_solved
from senselib.text.sampling import digest


def of_network(network: Location, examples: Location | None, rules: Location | None, settings: Settings) -> Model:
    """What `build --network` makes, held in memory."""
    from senselib.pipeline.build import build_model, plan_build  # imports Spark, though it starts none

    options = ReadOptions(language=settings.text.named_language)
    plan = plan_build(Location.of, (), network, None, options, settings, examples, rules=rules)
    with tempfile.TemporaryDirectory() as temporary:
        build_model(plan, Location.of(temporary), None)
        folder = ModelFolder(Location.of(temporary))
        folder.read_whole()
    return Model(folder)


def taught(
    model: Model,
    examples: Location | None,
    rules: Location | None,
    corpus: Sequence[Location],
    options: ReadOptions,
    changes: Mapping[str, Any],
) -> Model:
    """A copy with these corrections beside its own. What they change is held in memory."""
    started, old, lexicon = time.monotonic(), model.manifest, model.lexicon_of(NETWORK)
    if others := [key for key, _ in flatten(changes) if not key.startswith("examples.")]:
        raise InputError(f"Setting {others[0]} needs a new build. Teaching takes examples.complete and examples.carry.")
    settings = old.settings.model_copy(update={"examples": resolve_settings("default", changes).examples})
    if not (examples or rules or not settings.examples.carry):
        raise InputError("Nothing to teach. Give --examples or --rules.")
    vocabulary = Vocabulary(model.tables.read("concepts", ["concept_id", "ancestors"]), lexicon.named_concepts)
    earlier = model.tables if settings.examples.carry else None
    corrections = gather_corrections(examples, rules, options, vocabulary, earlier, bool(corpus))

    def fetch(named: set[str], known: set[int]) -> Iterator[dict]:
        for document in documents_of(open_for_model(model.folder, corpus, options).pieces()) if corpus else ():
            if (key := digest(document.text)) in known or document.id in named:
                yield document._asdict() | {"digest": key}

    has_new_mentions = bool((given := corrections.examples) and (given.table or given.subjects)) or not earlier
    texts = labelled_texts(corrections, fetch) if has_new_mentions else None
    lesson = teach(model, corrections, texts, settings, same_space=True)
    solved = {"senses": pa.concat_tables(with_solved(model.tables, lesson.solved))} if lesson.solved else {}
    folder = model.folder.replaced(**lesson.tables, **solved)

    described = describe_corrections(corrections, options, lambda: None)
    summary = lesson.summary | {"seconds": round(time.monotonic() - started, 1)}
    said = {"inputs": old.inputs | described, "stages": old.stages | {"examples": summary}}
    said = without_local_folders(
        said | {"warnings": list(dict.fromkeys(old.warnings + corrections.warnings))},
        [path.uri for path in [*corrections.paths, *corpus] if path and not path.scheme],
    )
    taught_by = [each["fingerprint"] for each in described.values()], texts["digest"].to_pylist() if texts else []
    said |= {"model_id": fingerprint([old.model_id, taught_by, settings.examples]), "scoring": lesson.scoring}
    folder.manifest = old.model_copy(update=said | {"built": datetime.now(UTC).isoformat(timespec="seconds")})
    return Model(folder)
