"""A network as two tables, `senses` and `edges`, used exactly as given."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.files.listing import DataFile
from senselib.readers.files.tables import TableReader, check_roles
from senselib.readers.limits import MAX_LISTED_PROBLEMS
from senselib.readers.network.hierarchy import DOWNWARD, UPWARD, Link, concept_ids, concept_table, parents_of
from senselib.readers.network.neutral import EDGES, INDUCED_ID, SENSES, Network
from senselib.readers.options import ReadOptions
from senselib.readers.problems import Problems, quote, some
from senselib.storage import Location
from senselib.text.pos import pos_code

_SENSE_ROLES = {"sense_id": (), "lemma": (), "pos": (), "concept_id": (), "gloss": ("definition",), "count": ()}
_EDGE_ROLES = {"source": (), "target": (), "weight": (), "relation": ()}
_BATCH_EDGES = 2**18


def read_tables(sense_files: list[DataFile], edge_files: list[DataFile], options: ReadOptions) -> Network:
    warnings: list[str] = []
    check_roles(dict(options.columns), [*_SENSE_ROLES, *_EDGE_ROLES])

    def reader_of(files: list[DataFile], roles: dict, required: tuple[str, str], number: str) -> TableReader:
        named = {role: header for role, header in options.columns if role in roles}
        return TableReader(files, options, roles, required, warnings, [number], number == "count", named)

    senses = _senses(reader_of(sense_files, _SENSE_ROLES, ("sense_id", "lemma"), "count"))
    reader = reader_of(edge_files, _EDGE_ROLES, ("source", "target"), "weight")
    ids = senses["sense_id"].combine_chunks()

    def edges() -> Iterator[pa.RecordBatch]:
        with Problems() as problems:
            # Each look-up hashes all the ids, so it must serve at least as many edges as there are senses.
            for table in reader.tables(max(len(ids), _BATCH_EDGES), problems):
                rows = pc.index_in(pa.chunked_array(table["source"].chunks + table["target"].chunks), ids)
                ends = {"source": rows[: len(table)], "target": rows[len(table) :]}
                for role, found in ends.items():
                    unknown = pc.and_(found.is_null(), table[role].is_valid())
                    reader.report(table, unknown, role, "{} is not a sense_id. Add it, or remove the edge.", problems)
                columns = [*ends.values(), table["weight"].fill_null(1).cast(pa.float32()), table["relation"]]
                known = pc.and_(ends["source"].is_valid(), ends["target"].is_valid())
                yield from pa.table(columns, schema=EDGES).filter(known).to_batches(_BATCH_EDGES)

    # Small networks are thereby checked whole, and large ones begin well, before any work starts.
    first = edges()
    if sum(file.size for file in edge_files) < 2**22:
        sum(map(len, first))
    else:
        next(first, None)
    files = [file.location for file in sense_files + edge_files]
    return Network(files, warnings, None, senses, edges, lambda: _concepts(files[0], senses, edges()))


def _concepts(path: Location, senses: pa.Table, edges: Iterator[pa.RecordBatch]) -> pa.Table:
    concepts = concept_ids(senses).combine_chunks()
    present: set[str] = set()  # every edge is between senses, so all the concepts that links name are

    def links() -> Iterator[Link]:
        for batch in edges:
            relations = pc.utf8_lower(batch["relation"])
            wanted = pc.is_in(relations, pa.array(UPWARD + DOWNWARD))
            ends = [concepts.take(batch[end].filter(wanted)).to_pylist() for end in ("source", "target")]
            present.update(*ends)
            yield from zip(*ends, relations.filter(wanted).to_pylist(), strict=True)

    return concept_table(path, senses, {}, parents_of(links(), present))


def _senses(reader: TableReader) -> pa.Table:
    with Problems() as problems:
        table = next(reader.tables(2**31, problems), None)
        if table is None:
            raise InputError(f"{reader.files[0].location}: holds no senses. Add a row for each below the header.")
        first = pc.index_in(table["sense_id"], table["sense_id"].combine_chunks()).to_numpy()
        repeated = (first != np.arange(len(table))) & table["sense_id"].is_valid().to_numpy()
        for row in np.flatnonzero(repeated)[: MAX_LISTED_PROBLEMS + 1].tolist():
            earlier = reader.where(table, int(first[row])).rpartition("/")[2]
            problem = f"sense_id {quote(table['sense_id'][row].as_py())} is also in {earlier}. Give each its own id."
            problems.add(f"{reader.where(table, row)}: {problem}")
        induced = pc.match_substring_regex(table["sense_id"], rf"^[^#\p{{Lu}}]+{INDUCED_ID.pattern}")
        reader.report(table, induced, "sense_id", "{} has the form of an induced sense's id. Rename it.", problems)
    table = table.set_column(table.column_names.index("pos"), "pos", _parts_of_speech(table["pos"], reader))
    for name, value in (("rank", None), ("exact", False), ("hidden", False), ("other_labels", None), ("scope", None)):
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table.select(SENSES.names).cast(SENSES)


def _parts_of_speech(column: pa.ChunkedArray, reader: TableReader) -> pa.ChunkedArray:
    """Tags of other sets are kept, since a network may well have prepositions."""
    names = column.drop_null().unique()
    codes = {name: pos_code(name) for name in names.to_pylist()}
    if unknown := [name for name, code in codes.items() if not code]:
        reader.warnings.append(
            f"{reader.files[0].location}: pos {some(unknown)} is not noun, verb, adjective or adverb, "
            "so those senses may not match inflected forms. Correct any that is misspelt."
        )
    return pa.array([code or name for name, code in codes.items()], pa.string()).take(pc.index_in(column, names))
