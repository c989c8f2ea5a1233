"""The rows that a job such as `link` gives for a batch of documents, with Spark or without it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from senselib.errors import InputError
from senselib.link.lexicon import Lexicon
from senselib.link.linker import Linker
from senselib.link.model import Model
from senselib.link.select import likeliest
from senselib.match.candidates import Candidates
from senselib.maths.learning import NIL
from senselib.readers import Corpus, ReadOptions, open_corpus
from senselib.readers.options import kept_names
from senselib.storage import Location
from senselib.store.arrays import to_lists
from senselib.store.fingerprints import fingerprint_table
from senselib.store.folder import ModelFolder
from senselib.store.schema import LINKS, NETWORK, RANKS, TAGS, VECTOR
from senselib.text.batches import as_text, in_slices
from senselib.vectors.space import Topics

MOST_RANKS = 100
_COLUMNS = {"tag": TAGS, "link": LINKS, "normalise": RANKS, "subjects": RANKS, "embed": pa.schema({"vector": VECTOR})}
_LINKED = ("text", "start", "end", "answer", "probability")
_RANKING_OVERHEAD = 40  # for each rank, a name takes the memory of a text of so many characters
_log = logging.getLogger("senselib")

Columns = dict[str, Any]


@dataclass(frozen=True)
class Job:
    name: Literal["tag", "link", "embed", "normalise", "subjects"]
    source: str | None = None  # of tag
    with_none: bool = False  # of link
    nested: bool = False
    top: int = 0  # ranks for each text
    rules: pa.Table | None = None  # in place of the model's own
    keep: tuple[str, ...] = ()  # columns of the corpus
    labelled: bool = True  # a table of links that has no `label` stays so

    def __post_init__(self) -> None:
        if self.columns is RANKS and not 1 <= self.top <= MOST_RANKS:
            raise InputError(f"top is {self.top}. It must be from 1 to {MOST_RANKS}.")

    @property
    def fingerprint(self) -> list:
        """Of what decides its rows. Later options count only where they are used, as earlier tables have none."""
        later: dict[str, Any] = {
            "nested": self.nested,
            "top": self.top,
            "rules": self.rules and fingerprint_table(self.rules),
            "keep": self.keep,
        }
        return [self.source, self.with_none, *([name, value] for name, value in later.items() if value)]

    def check(self, folder: ModelFolder, id_column: str) -> None:
        Model(folder).choose_source(self.source if self.name in ("tag", "embed") else NETWORK)
        if id_column.lower() in self.columns.names:
            raise InputError(f"The id column is called {id_column!r}, like a column of the output. Rename it.")
        taken = [id_column.lower(), *self.columns.names]
        for name in self.keep:
            if name.lower() in taken:
                raise InputError(f"--keep {name}: the output has such a column already. Leave it out, or rename it.")
            taken.append(name.lower())

    def for_table(self, struct: str | None) -> "Job":
        """For adding rows to a table with these columns, if there is one."""
        return replace(self, labelled=self.name != "link" or not struct or ",label:" in struct)

    def schema(self, documents: pa.Schema, id_column: str) -> pa.Schema:
        kept = [
            documents.field(name).with_name(own) for name, own in zip(kept_names(self.keep), self.keep, strict=True)
        ]
        return pa.schema([pa.field(id_column, documents.field("id").type), *self.columns, *kept])

    @property
    def columns(self) -> pa.Schema:
        """The output's columns between the id and those that it keeps."""
        return _COLUMNS[self.name] if self.labelled else LINKS.remove(LINKS.get_field_index("label"))

    @property
    def reads_topic_unasked(self) -> bool:
        """Vectors often feed a classifier, whose label may be the very column that the model was built on."""
        return self.name != "embed"


def as_columns(keep: str | Sequence[str]) -> tuple[str, ...]:
    return (keep,) if isinstance(keep, str) else tuple(keep)


def open_for_model(
    folder: ModelFolder, paths: Sequence[Location], options: ReadOptions, topic_unasked: bool = True
) -> Corpus:
    """Open a corpus. With `topic_unasked`, the topic column that the model was built on is read if it is there."""
    folder.check_topic_column(options.topic_column)
    corpus, built_on = open_corpus(paths, options), folder.manifest.topic_column
    if built_on and topic_unasked and not options.topic_column:
        try:
            corpus = open_corpus(paths, replace(options, topic_column=built_on))
        except InputError:
            _log.warning(
                "The corpus has no column %r, so each document's topics are inferred from its words.", built_on
            )
    return corpus


def output_rows(job: Job, model: Model, documents: pa.RecordBatch, id_column: str) -> Iterator[pa.RecordBatch]:
    """From documents with `id`, `text` and `topic`, batches of the id under the caller's name and the job's columns."""
    schema, copied = job.schema(documents.schema, id_column), documents.select(["id", *kept_names(job.keep)])
    texts, topics = list(map(as_text, documents["text"].to_pylist())), documents["topic"].to_pylist()
    for found in answers(job, model, texts, topics):
        if count := len(found["row"]):
            values = found | {"model_id": pa.repeat(model.manifest.model_id, count)}
            ids, *kept = copied.take(found["row"]).columns
            yield pa.record_batch([ids, *(values[name] for name in job.columns.names), *kept], schema=schema)


def answers(job: Job, linker: Linker, texts: Sequence[str], topics: Topics | None = None) -> Iterator[Columns]:
    """The job's columns but for `model_id`, a bounded amount of text at a time. `row` says which text each is in."""
    linker = linker if job.rules is None else linker.with_rules(job.rules)
    for rows in in_slices(texts, overhead=_RANKING_OVERHEAD * job.top + 1):
        for found in _answers(job, linker, texts[rows], topics and topics[rows]):
            yield found | {"row": rows.start + found["row"]}


def _answers(job: Job, linker: Linker, texts: Sequence[str], topics: Topics | None) -> Iterator[Columns]:
    if job.name == "embed":
        yield {"row": np.arange(len(texts)), "vector": to_lists(linker.embed(texts, topics))}
    elif job.name == "normalise":
        yield _ranks(linker.lexicon, linker.normalise(texts, job.top))
    elif job.name == "subjects":
        yield _ranks(linker.lexicon, linker.subjects(texts, topics, job.top))
    elif job.name == "link":
        found = linker.link(texts, topics, job.nested)
        found = Candidates.at(**{name: found[name][job.with_none | (found["answer"] != NIL)] for name in _LINKED})
        yield _mentions(texts, found, linker.lexicon, found["answer"], found["probability"])
    elif linker.choose_source(job.source) == NETWORK:
        found = linker.tag(texts, topics)
        yield _mentions(texts, found, linker.lexicon, found["best"], found["best_chance"], lemmas=True)
    else:
        for found in (scores.candidates for scores in linker.score_words(texts, topics)):
            best = likeliest(found)
            yield _mentions(texts, found, linker.induced, found["sense"][best], found["chance"][best], lemmas=True)


def _ranks(lexicon: Lexicon, found: Candidates) -> Columns:
    ranks, senses = 1 + np.arange(found.offsets[-1]) - found.offsets[found.owners], found["sense"]
    named = {"concept_id": lexicon.concept_ids.take(senses), "label": lexicon.concept_labels.take(senses)}
    return named | {
        "row": found.text[found.owners],
        "rank": ranks.astype(np.int32),
        "probability": found["probability"],
    }


def _mentions(
    texts: Sequence[str],
    found: Candidates,
    lexicon: Lexicon,
    senses: np.ndarray,
    chance: np.ndarray,
    lemmas: bool = False,
) -> Columns:
    spans = found.triples()
    columns = {"row": found.text, "start": found.start, "end": found.end, "token": [texts[t][a:b] for t, a, b in spans]}
    named = {"concept_id": lexicon.concept_ids, "sense_id": lexicon.sense_ids}
    named |= {"lemma": lexicon.lemmas} if lemmas else {"label": lexicon.concept_labels}
    rows = pa.array(senses, mask=senses == NIL)
    return columns | {name: values.take(rows) for name, values in named.items()} | {"probability": chance}
