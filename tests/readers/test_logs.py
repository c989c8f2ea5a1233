"""Folders whose log says which rows are data."""

import json
import struct
import sys
import zlib
from urllib.parse import quote

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from senselib.errors import InputError
from senselib.readers import ReadOptions, open_corpus
from senselib.readers.corpus import pieces
from senselib.readers.files.listing import list_files
from senselib.storage import Location


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "lake" / "t"
    rows = {"id": [1, 2, 3], "text": ["kept", "deleted", "other"], "day": ["a", "a", "b c/%"]}
    write_deltalake(path, pa.table(rows), partition_by="day")
    DeltaTable(path).delete("id = 2")
    return path


@pytest.mark.parametrize("given", ["t/day=a", "t/day=a/*.parquet", "*/day=a", "**/day=a"])
def test_a_partition_is_read_through_the_log(documents, table, given):
    assert documents(table.parent / given, topic_column="day") == [(1, "kept", "a", False)]


@pytest.mark.parametrize("given", ["", "t", "t/*"])
def test_a_delta_table_gives_its_current_rows(documents, table, given):
    rows = documents(table.parent / given, topic_column="day")
    assert sorted(rows) == [(1, "kept", "a", False), (3, "other", "b c/%", False)]


def test_a_new_column_is_null_in_older_files_and_the_version_moves(documents, table):
    before = open_corpus([Location.of(table)], ReadOptions())
    rows = pa.table({"id": [4], "text": ["new"], "day": ["c"], "area": ["x"]})
    write_deltalake(table, rows, mode="append", schema_mode="merge")
    assert documents(table, topic_column="area", column="topic") == [None, None, "x"]
    assert before.warnings == [] and before.versions != open_corpus([Location.of(table)], ReadOptions()).versions


def test_a_lost_file_or_a_missing_extra_is_an_error(documents, table, monkeypatch):
    for file in table.glob("day=b*/*"):
        file.unlink()
    with pytest.raises(InputError, match="cannot be read"):
        documents(table)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"senselib\[delta\]"):
        documents(table / "day=a")


def write_mapped_table(write, features=("columnMapping", "deletionVectors"), folder="xy", stored_as="col-1"):
    """Five rows under physical names, the second and fourth deleted by a vector, as Delta's protocol lays it out."""
    data = write(f"t/{folder}/part-0.parquet", {stored_as: list("abcde"), "text": ["dropped"] * 5}, row_group_size=2)
    bitmap = struct.pack("<IQI IIHHI HH", 1681511377, 1, 0, 12346, 1, 0, 1, 16, 1, 3)
    stored = write(
        "t/deletion_vector_0.bin", struct.pack(f">BI{len(bitmap)}sI", 1, len(bitmap), bitmap, zlib.crc32(bitmap))
    )
    vector = {
        "storageType": "p",
        "pathOrInlineDv": stored.as_uri(),
        "offset": 1,
        "sizeInBytes": len(bitmap),
        "cardinality": 2,
    }
    fields = [
        {
            "name": name,
            "type": "string",
            "nullable": True,
            "metadata": {"delta.columnMapping.id": at, "delta.columnMapping.physicalName": f"col-{at}"},
        }
        for at, name in enumerate(["text", "day"], 1)
    ]
    metadata = {
        "id": "t",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": ["day"],
        "configuration": {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "2"},
    }
    path = quote(f"{folder}/part-0.parquet")
    added = {"path": path, "size": data.stat().st_size, "modificationTime": 0, "dataChange": True}
    actions = [
        {
            "protocol": {
                "minReaderVersion": 3,
                "minWriterVersion": 7,
                "readerFeatures": features,
                "writerFeatures": features,
            }
        },
        {"metaData": metadata},
        {"add": added | {"partitionValues": {"col-2": "a"}, "stats": '{"numRecords": 5}', "deletionVector": vector}},
    ]
    return write(f"t/_delta_log/{0:020}.json", "\n".join(map(json.dumps, actions))).parents[1]


@pytest.mark.parametrize("piece_bytes", [1, 2**20])
def test_deletion_vectors_and_column_mapping_are_applied(write, documents, monkeypatch, piece_bytes):
    monkeypatch.setattr(pieces, "PIECE_BYTES", piece_bytes)
    rows = documents(write_mapped_table(write), topic_column="day")
    assert rows == [(f"xy/part-0.parquet:{row}", text, "a", False) for row, text in zip((1, 3, 5), "ace", strict=True)]


@pytest.mark.parametrize("folder", ["day=b", "day=b c%2F#é"])
def test_a_deletion_vector_belongs_to_one_of_the_files_that_share_a_name(write, documents, tmp_path, folder):
    table = write_mapped_table(write, folder=folder)
    for version, other in enumerate(["day=a", "day=c"], 1):
        size = write(f"t/{other}/part-0.parquet", {"col-1": list("vwxyz")}).stat().st_size
        added = {"path": f"{other}/part-0.parquet", "size": size, "modificationTime": 0, "dataChange": True}
        write(f"t/_delta_log/{version:020}.json", json.dumps({"add": added | {"partitionValues": {"col-2": other}}}))
    (link := tmp_path / "a link").symlink_to(table.rename(tmp_path / "é 100%"))
    table.symlink_to(link)
    for path in (table, link.resolve()):
        assert "".join(documents(path, column="text")) == "vwxyz" + "ace" + "vwxyz"


def test_a_column_may_be_stored_in_another_case(write, documents):
    assert documents(write_mapped_table(write, stored_as="COL-1"), column="text") == list("ace")


def test_delta_wins_over_the_iceberg_log_that_uniform_adds(write, documents, table):
    write("lake/t/metadata/v1.metadata.json", "{}")
    assert documents(table, column="id") == [1, 3]
    assert documents(table / "day=a", column="id") == [1]


@pytest.mark.parametrize("given", ["", "day=a/*.txt"])
def test_databricks_markers_say_which_files_count(write, documents, tmp_path, given):
    jobs = {"unmarked": 1, "overwritten": 2, "committed": 3, "retried": 3, "failed": 4}
    names = {text: f"part-00000-tid-{job}-{text}-c000.txt" for text, job in jobs.items()}
    for text, name in names.items():
        write(f"day=a/{name}", text)
    write("day=a/_committed_2", json.dumps({"added": [names["overwritten"]], "removed": []}))
    write("day=a/_committed_3", json.dumps({"added": [names["committed"]], "removed": [names["overwritten"]]}))
    for job in (3, 4):
        write(f"day=a/_started_{job}", "")
    assert documents(tmp_path / given, column="text") == ["unmarked", "committed"]


def test_what_cannot_be_applied_is_refused(write, documents):
    path = write_mapped_table(write)
    with pytest.raises(InputError, match="only a corpus"):
        list_files(Location.of(path), [])
    with pytest.raises(InputError, match="Give all of it"):
        documents(path / "xy")
    with pytest.raises(InputError, match="table:NAME"):
        documents(write_mapped_table(write, ["columnMapping", "deletionVectors", "fromTheFuture"]))


def test_a_delta_table_is_a_taxonomy(network, tmp_path):
    for term in ("bat", "owl", "elk"):
        write_deltalake(tmp_path, pa.table({"term": [term]}), mode="append")
    DeltaTable(tmp_path).delete("term = 'owl'")
    assert sorted(network(tmp_path).senses["lemma"].to_pylist()) == ["bat", "elk"]


@pytest.mark.parametrize("log, name", [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")])
@pytest.mark.parametrize("given", ["", "t", "t/data/day=a", "*/data/day=*", "t/data/day=a/0.parquet"])
def test_iceberg_and_hudi_are_refused(write, documents, tmp_path, log, name, given):
    write("t/data/day=a/0.parquet", {"text": ["deleted long ago"]})
    write(f"t/{log}", "{}")
    with pytest.raises(InputError, match=f"{name} table.*table:NAME"):
        documents(tmp_path / given)


@pytest.mark.parametrize("given", ["", "day=a"])
def test_a_streaming_sink_gives_its_committed_files(write, documents, tmp_path, given):
    for name in "abc":
        write(f"day=a/{name}.txt", name)
    write("_spark_metadata/9.compact", 'v1\n{"path":"file:///moved/day=a/a.txt","action":"add"}')
    write("_spark_metadata/10", 'v1\n{"path":"file:///moved/day=a/b.txt","action":"add"}')
    assert documents(tmp_path / given, column="text") == ["a", "b"]
    assert "c.txt" in open_corpus([Location.of(tmp_path / given)], ReadOptions()).warnings[0]
