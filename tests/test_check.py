import json
import subprocess
import sys
from contextlib import nullcontext

import pytest

from senselib.check import check_inputs, format_check
from senselib.errors import InputError
from senselib.plan.refusals import check_not_read_back
from senselib.readers import ReadOptions
from senselib.readers.corpus import survey
from senselib.settings import resolve_settings
from senselib.storage import Location

NETWORK = {
    "net/senses.csv": "sense_id,lemma,count\nb1,bat,\nb2,Bat,\nc,ice cream,\ne,elk,1\ny,yak,9\n",
    "net/edges.csv": "source,target,weight\nb1,e,1\nb2,c,1\nc,c,1\ne,y,0\n",
}
VECTORS = {"v.txt": "bat 1 0\nice_cream 0 1\nother 1 1\n"}


@pytest.fixture
def check(tmp_path):
    def check(files, settings=None, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        given = {name[0]: Location.of(tmp_path / name.split("/")[0]) for name in files}
        resolved = resolve_settings("default", {"text.language": "none"}, settings or {})
        corpus = [given["c"]] if "c" in given else []
        inputs = corpus, given.get("n"), given.get("v")
        result = check_inputs(*inputs, ReadOptions(**options), resolved, examples=given.get("e"))
        return json.loads(json.dumps(result))

    return check


def test_coverage_and_senses_without_neighbours(check):
    result = check(NETWORK | VECTORS)
    assert result["problems"] == result["warnings"] == []
    assert result["network"]["examples_without_neighbours"] == ["c", "e", "y"]
    assert result["coverage"] == {
        "lemmas_with_vector": 2,
        "share": 0.5,
        "ambiguous_lemmas": 1,
        "ambiguous_lemmas_with_vector": 1,
        "common_misses": ["yak", "elk"],
        "estimated": False,
    }
    assert result["needs"]["disk_bytes"] == 4 * 2 * (3 * 8 + 5 * 10)
    assert "(50.0%)" in format_check(result) and format_check(result).endswith("No problems found.")


def test_a_small_corpus_is_counted_exactly(check):
    lines = '{"text": "A bat ate ice cream."}\n' * 5 + '{"text": null}\n{"text": " "}\nbroken\n{"text": "elk"}\n'
    result = check(NETWORK | {"c.jsonl": lines}, skip_malformed=True)
    expected = {"documents": 8, "empty_documents": 2, "skipped_records": 1, "tokens": 21, "vocabulary": 4}
    assert result["corpus"].items() >= (expected | {"estimated": False}).items()
    assert result["coverage"]["lemmas_with_vector"] == 2
    assert result["needs"]["task_bytes"] == 800_000_000 + 6 * 5 * 300 * 4
    assert result["problems"] == []
    assert result["warnings"] == []


@pytest.mark.parametrize(
    "files, settings, options, words",
    [
        ({"c.txt": "a bat and an elk\n" * 6}, {}, {}, "too small for 20 topics: it has 6 documents and 30 tokens"),
        (NETWORK | {"c.txt": "a bat and an elk\n" * 6}, {"topics.count": 20}, {}, "too small for 20 topics"),
        ({"c.txt": "a bat and an elk\n" * 6}, {"topics.count": 2, "topics.min_tokens": 1}, {}, "No topic has enough"),
        ({"c.txt": "a bat\n" * 6}, {"topics.count": 0}, {}, "no senses to build"),
        ({"c.csv": "text,team\n" + "a bat,red\n" * 6}, {}, {"topic_column": "team"}, "needs 2 to 1000"),
        (NETWORK | VECTORS, {"network.relation_weights.hypernim": 2}, {}, "no such relation"),
    ],
)
def test_what_a_build_would_refuse_is_a_problem(check, files, settings, options, words):
    (problem,) = check(files, settings, **options)["problems"]
    assert words in problem


def test_terms_that_never_occur_and_ordinary_words_are_named(check):
    taxonomy = "term,parent\nBus,Hardware\nHardware,\nhard disk,Hardware\nLED,Hardware\nSCSI,Hardware\n"
    corpus = "We took the bus, then two buses.\nHe led us to the hard disks.\nThe SCSI bus failed.\n"
    result = check({"n.csv": taxonomy, "c.txt": corpus}, {"text.language": "en"})
    assert result["terms"] == {
        "terms": 5,
        "terms_found": 3,
        "never_found": ["Hardware", "LED"],
        "ordinary_words": [{"term": "Bus", "matches": 3}],
        "estimated": False,
    }
    assert result["problems"] == []
    assert "found in the corpus: 3 of 5" in format_check(result)


def test_a_term_counts_as_found_if_link_would_find_it_by_a_word_that_synonyms_exchange(check):
    rows = "".join(f"renal {noun},kidney {noun}\n" for noun in ("vein", "cyst", "pelvis", "cortex", "stone", "tubule"))
    result = check({"n.csv": f"term,synonyms\n{rows}renal artery,\n", "c.txt": "the kidney artery was cut\n"})
    assert result["terms"]["terms_found"] == 1


def test_words_with_everyday_meanings_come_before_commoner_technical_ones(check):
    taxonomy = "term,parent\nembryo,\nsegment,\nsegments,\narm,\nPython,\nforebrain segment,\n"
    corpus = "embryo, " * 5 + "a segment, " * 3 + "an arm, " * 2 + "in Python, " + "the forebrain segment, " * 9
    found = check({"n.csv": taxonomy, "c.txt": corpus}, {"text.language": "en"})["terms"]["ordinary_words"]
    assert [tuple(word.values()) for word in found] == [("segment", 3), ("arm", 2), ("Python", 1), ("embryo", 5)]


def test_terms_are_sought_in_all_that_is_read_and_a_part_is_called_a_part(check, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_CHARACTERS", 500)
    files = {"n.csv": "term,parent\nelk,\nyak,\n"} | {f"c/{part}.txt": "one two three\n" * 100 for part in range(10)}
    files["c/3.txt"] += "an elk\n"
    result = check(files)
    assert result["corpus"]["estimated"]
    assert (result["terms"]["never_found"], result["terms"]["estimated"]) == (["yak"], False)
    monkeypatch.setattr(survey, "READ_CHARACTERS", 200_000)
    assert "found in the part of the corpus that was read" in format_check(check(files))


def test_files_in_flight_are_named_and_not_counted(check):
    result = check(NETWORK | dict.fromkeys(["c/a.txt", "c/b.txt._COPYING_"], "a bat\n"))
    assert (result["corpus"]["documents"], "'b.txt._COPYING_'" in result["warnings"][0]) == (1, True)


LABELLED = {
    "n.csv": "id,term\nB,bat\nE,elk\n",
    "c.jsonl": '{"id": 1, "text": "a bat"}\n{"id": 2, "text": "an elk"}\n{"id": 2, "text": "a yak"}\n',
}


@pytest.mark.parametrize(
    "row, words",
    [
        ("1,2,5,X", "no concept 'X'"),
        ("1,2,9,B", "past the 5 characters"),
        ("7,2,5,B", "no document '7'"),
        ("2,3,6,E", "several documents have the id '2'"),
    ],
)
def test_examples_are_checked_against_the_taxonomy_and_the_corpus(check, row, words):
    (problem,) = check(LABELLED | {"e.csv": f"id,start,end,concept_id\n1,0,1,\n{row}\n"})["problems"]
    assert "e.csv, line 3" in problem and words in problem


def test_examples_may_name_documents_that_were_not_read(check, monkeypatch):
    monkeypatch.setattr(survey, "READ_CHARACTERS", 1)
    files = {"n.csv": LABELLED["n.csv"], "c/1.txt": "a bat\n", "c/2.txt": "an elk\n"}
    result = check(files | {"e.csv": "id,start,end,concept_id\n1.txt:1,2,5,B\n2.txt:1,3,6,\n"})
    assert (result["problems"], result["examples"]) == ([], {"mentions": 2, "concepts": 1, "none": 1})
    assert result["corpus"]["share_read"] < 1


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize(
    "more, words",
    [
        ("--out docs/model", "would be read"),
        ("--out model --encoder ./missing", "no such folder"),
        ("--out model --examples e.csv", "no concept 'X'"),
    ],
)
def test_check_refuses_what_build_does(cli, tmp_path, monkeypatch, command, more, words):
    monkeypatch.chdir(tmp_path)
    files = {"docs/a.txt": "a bat\n", "n.csv": LABELLED["n.csv"], "e.csv": "text,start,end,concept_id\nbat,0,3,X\n"}
    for name, content in files.items():
        Location.of(name).write_bytes(content.encode())
    status, *said = cli(command, "--corpus", "docs", "--network", "n.csv", *more.split())
    assert (status, words in "".join(said), Location.of(tmp_path).files().keys()) == (2, True, files.keys())


@pytest.mark.parametrize(
    "corpus, out, refused",
    [
        ("docs", "docs/models/a", True),
        ("docs", "link/model", True),
        ("docs/*", "docs/model", True),
        ("{docs,more}/**/*.parquet", "docs/model", True),
        ("docs/*.txt", "docs/model", False),
        ("docs/a.txt", "docs/model", False),
        ("docs", "docs/.model", False),
        ("docs", "docs-model", False),
    ],
)
def test_a_model_may_lie_beside_its_corpus_but_not_where_it_would_be_read(tmp_path, corpus, out, refused):
    Location.of(tmp_path / "docs/a.txt").write_bytes(b"a bat")
    (tmp_path / "link").symlink_to("docs")
    with pytest.raises(InputError, match="would be read") if refused else nullcontext():
        check_not_read_back(Location.of(tmp_path / out), [Location.of(tmp_path / corpus)])


def test_repeated_and_missing_ids_are_reported(check):
    lines = "".join(json.dumps({"id": number, "text": "a bat"}) + "\n" for number in (1, 1, None))
    warnings = " ".join(check(NETWORK | {"c.jsonl": lines})["warnings"])
    assert "1 documents have no id" in warnings and "share the ids 1" in warnings


def test_a_builds_command_line_is_checked_as_it_stands(cli, tmp_path):
    (tmp_path / "n.csv").write_bytes("Wort,Oberbegriff\ncafé,Ort\nOrt,\n".encode("cp1252"))
    (tmp_path / "v.txt").write_text("café 1 0\n")
    inputs = ["--network", tmp_path / "n.csv", "--vectors", tmp_path / "v.txt", "--network-encoding", "cp1252"]
    inputs += ["--network-column", "term=Wort", "--network-column", "parent=Oberbegriff"]
    status, out, _ = cli("check", *inputs, "--verbose", "--master", "local", "--out", tmp_path / "model")
    assert (status, "lemmas with a vector: 1 " in out) == (0, True)
    status, out, _ = cli("check", *inputs, "--out", tmp_path)
    assert (status, "lies inside --out" in out) == (2, True)


def test_a_large_corpus_is_estimated_and_says_so(check, monkeypatch):
    monkeypatch.setattr(survey, "READ_CHARACTERS", 200_000)
    monkeypatch.setattr(survey, "SAMPLE_CHARACTERS", 500)
    result = check({f"c/{part}.txt": "one two three four\n" * 100 for part in range(10)})
    assert result["corpus"]["share_read"] < 0.5
    assert (result["corpus"]["documents"], result["corpus"]["tokens"]) == (1000, 4000)
    assert "tokens: about 4,000" in format_check(result) and "of the corpus was read" in format_check(result)


def test_the_problems_of_all_inputs_come_at_once(check):
    broken = {"net/edges.csv": "source,target\nb1,x\nz,b1\n", "v.txt": "a 1 2\nb 1 nan\n"}
    result = check(NETWORK | broken | {"c/1.jsonl": '{"text": "a"}\n{', "c/2.jsonl": '{"text": "a"}\n\n{'})
    places = sorted(problem.split(": ")[0].rpartition("/")[2] for problem in result["problems"])
    assert places == ["1.jsonl, line 2", "2.jsonl, line 3", "edges.csv, line 2", "edges.csv, line 3", "v.txt, line 2"]
    assert format_check(result).endswith("5 problems to fix.")


@pytest.mark.parametrize(
    "files, kind, words",
    [
        (NETWORK | {"v.txt": "chat 1 0\n"}, "problems", "The network has 'bat', 'Bat'"),
        (NETWORK | {"v.txt": "elk 1 0\n"}, "warnings", "No ambiguous lemma has a vector"),
        ({"n.csv": "term,parent\nelk,deer\n"}, "warnings", "became top terms"),
        ({"c.txt": "\n...\n"}, "problems", "no words"),
        ({"c.csv": "id,text\n"}, "problems", "no words"),
        ({"c.txt": "all words differ"}, "problems", "min_count"),
        ({}, "problems", "Nothing to check"),
    ],
)
def test_a_pointless_build_is_flagged(check, files, kind, words):
    (message,) = check(files)[kind]
    assert words in message


def test_checking_imports_no_heavy_library():
    code = "import sys, senselib.check; print(*{'pyspark', 'rdflib', 'gensim'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
