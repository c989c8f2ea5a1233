import json
import subprocess
import sys

import pytest

from senselib.check import check_inputs, format_check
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
        result = check_inputs(corpus, given.get("n"), given.get("v"), ReadOptions(**options), resolved)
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
    assert "too few for 20 topics" in result["warnings"][0]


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
        ({"n.csv": "term,parent\nelk,deer\ndeer,\n"}, "warnings", "more than one sense"),
        ({"c.txt": "\n...\n"}, "problems", "no words"),
        ({"c.csv": "id,text\n"}, "problems", "no words"),
        ({"c.txt": "all words differ"}, "warnings", "min_count"),
        ({}, "problems", "Nothing to check"),
    ],
)
def test_a_pointless_build_is_flagged(check, files, kind, words):
    (message,) = check(files)[kind]
    assert words in message


def test_checking_imports_no_heavy_library():
    code = "import sys, senselib.check; print(*{'pyspark', 'rdflib', 'gensim'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
