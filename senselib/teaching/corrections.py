"""All that a person has told a model: what is given now, and what an earlier model carries on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers import ReadOptions
from senselib.readers.examples import Examples, check_examples, read_examples, with_concept_ids, without_strays
from senselib.readers.problems import some
from senselib.readers.rules import RuleSheets, checked_rules, read_rules
from senselib.storage import Location
from senselib.store.fingerprints import fingerprint_table
from senselib.store.schema import TABLES
from senselib.store.tables import Tables
from senselib.text.sampling import digest


@dataclass(frozen=True)
class Vocabulary:
    """What corrections may name."""

    concepts: pa.Table
    labels: Callable[[], Iterable[tuple[str, str]]]  # each with its concept
    obsolete_ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Corrections:
    examples: Examples | None = None
    sheets: RuleSheets | None = None
    paths: tuple[Location | None, Location | None] = (None, None)  # of those two
    carried: pa.Table | None = None  # rows of `examples`, each with its `concept_id` and its stored `context`
    strings: pa.Table = field(default_factory=TABLES["strings"].empty_table)  # these two are given and carried
    rules: pa.Table = field(default_factory=TABLES["rules"].empty_table)
    warnings: list[str] = field(default_factory=list)
    subjects: pa.Table = field(default_factory=TABLES["subjects"].empty_table)  # those that are carried

    def __bool__(self) -> bool:
        return bool(self.examples or self.sheets or self.carried or self.strings or self.rules or self.subjects)

    @property
    def source(self) -> str | None:
        return self.paths[0].name if self.paths[0] else None

    @property
    def fingerprint(self) -> list:
        tables: tuple = self.examples and self.examples.table, self.carried, self.strings, self.rules
        tables += (self.examples and self.examples.subjects, self.subjects)
        return [self.source, *(fingerprint_table(table) if table else None for table in tables)]


def gather_corrections(
    examples_path: Location | None,
    rules_path: Location | None,
    options: ReadOptions,
    vocabulary: Vocabulary,
    earlier: Tables | None,
    has_corpus: bool,
) -> Corrections:
    """With the faults that can be seen without the corpus."""
    earlier, ids = earlier or Tables(0), vocabulary.concepts["concept_id"]
    examples = _checked(read_examples(examples_path, options), vocabulary, has_corpus) if examples_path else None
    source = examples_path.name if examples_path else None
    carried, warnings = _carried(earlier, examples, source) if earlier.has("examples") else None, []
    strings = earlier.read("strings")
    if examples:
        given = examples.strings.append_column("source", pa.repeat(source, len(examples.strings)))
        again = strings.filter(pc.field("source") == source)["text"]
        if pc.any(pc.is_in(again, given["text"])).as_py():
            strings = strings.filter(pc.field("source") != source)
        strings = pa.concat_tables([strings, given.select(strings.column_names)])
    is_live = pc.field("concept_id").is_null() | pc.field("concept_id").isin(ids)
    if gone := [
        name for rows in (carried, strings) if rows for name in rows.filter(~is_live)["concept_id"].to_pylist()
    ]:
        warnings.append(f"{len(gone):,} earlier corrections end with their concepts: {some(dict.fromkeys(gone))}.")

    sheets, rules = read_rules(rules_path, options) if rules_path else None, earlier.read("rules")
    if sheets or rules:
        rules, ended = checked_rules(sheets.rules if sheets else [], rules, vocabulary.labels(), vocabulary.concepts)
        warnings += ended
    warnings += [warning for given in (examples, sheets) if given for warning in given.warnings]
    live = carried.filter(is_live) if carried is not None else None
    strings, subjects = strings.filter(is_live), earlier.read("subjects").filter(is_live)
    return Corrections(examples, sheets, (examples_path, rules_path), live, strings, rules, warnings, subjects)


def _checked(examples: Examples, vocabulary: Vocabulary, has_corpus: bool) -> Examples:
    if len(named := examples.named) and not has_corpus:
        raise InputError(f"{named['place'][0]}: names a document. Add --corpus, or give its text instead.")
    examples = with_concept_ids(examples, vocabulary.labels(), vocabulary.obsolete_ids)
    examples = without_strays(examples, vocabulary.concepts["concept_id"])
    check_examples(examples, None, set(vocabulary.concepts["concept_id"].to_pylist()))
    return examples


def _carried(earlier: Tables, given: Examples | None, source: str | None) -> pa.Table:
    rows, taught = earlier.read("examples"), earlier.read("taught_by", ["example", "context"])
    senses = earlier.read("profiles", ["sense_id", "concept_id"])
    sense = pc.if_else(pc.less(rows["sense"], 0), None, rows["sense"])
    context = taught["context"].take(pc.index_in(pa.array(range(len(rows)), pa.int32()), taught["example"]))
    rows = rows.append_column("concept_id", pc.coalesce(senses["concept_id"], senses["sense_id"]).take(sense))
    rows = rows.append_column("context", context)
    # Next week's sheet may well have last week's name, but it labels other mentions.
    if given and _mentions(given.table) & _mentions(rows.filter(pc.field("source") == source)):
        return rows.filter(pc.field("source") != source)
    return rows


def _mentions(examples: pa.Table) -> set[tuple]:
    """Each by its document's id or else its own text, and its offsets."""
    return {
        (row.get("id") or row.get("document") or row.get("digest") or digest(row["text"]), row["start"], row["end"])
        for row in examples.select([name for name in examples.column_names if name != "context"]).to_pylist()
    }
