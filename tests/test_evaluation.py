import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import f1_score

from senselib.evaluation import datasets, scoring
from senselib.evaluation.similarity import avg_sim_c, best_threshold, max_sim_c
from senselib.storage import Location
from tests import planted


@pytest.fixture
def evaluate(cli, stored, tmp_path):
    def run(task, files):
        for name, text in files.items():
            (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "data" / name).write_text(text)
        status, out, error = cli("evaluate", task, stored, "--data", tmp_path / "data", "--keys", tmp_path, "--json")
        return pd.DataFrame(json.loads(out)["results"]) if status == 0 else error

    return run


def test_metrics_equal_the_libraries():
    a, b = np.random.default_rng(0).integers(5, size=(2, 60))
    assert scoring.spearman(a, b) == pytest.approx(spearmanr(a, b).statistic)
    assert scoring.macro_f1(a, b) == pytest.approx(f1_score(a, b, average="macro"))


def test_the_interval_is_that_of_the_paired_difference():
    gold, baseline = np.ones(400), np.arange(400) % 2
    assert scoring.compare(scoring.accuracy, gold, baseline, baseline, gold)["interval"] == [0, 0]
    assert scoring.compare(scoring.accuracy, gold, gold, baseline, gold)["interval"] == pytest.approx(
        [45.1, 54.9], abs=0.6
    )


def test_contextual_measures():
    a, b = (np.eye(2) * 3, np.array([0.8, 0.2])), (np.eye(2), np.array([0.3, 0.7]))
    assert (avg_sim_c(a, b), max_sim_c(a, b)) == (pytest.approx(0.8 * 0.3 + 0.2 * 0.7), 0)
    assert best_threshold(np.array([0.1, 0.9, 0.4, 0.6]), np.array([False, True, False, True])) == 0.4


def test_scws_keeps_a_pair_without_a_vector(evaluate):
    pairs = [
        ("jazz <b> rock </b> band", "<b> guitar </b> song", 9),
        ("granite <b> rock </b> cliff", "<b> guitar </b> song", 1),
    ]
    pairs.append(("<b> qwerty </b>", "<b> oven </b>", 0))
    lines = [f"{number}\tw\tn\tw\tn\t{a}\t{b}\t{gold}\n" for number, (a, b, gold) in enumerate(pairs, 1)]
    rows = evaluate("scws", {"ratings.txt": "".join(lines)}).query("pairs == 'all'")
    assert set(rows["senses"]) == {"topic vectors", "GMM senses", "network senses", "all"}
    assert (set(rows["items"]), set(rows["coverage"])) == ({3}, {66.7})
    assert "ratings.txt, line 2" in evaluate("scws", {"ratings.txt": lines[0] + "broken"})


def test_wsd_writes_keys_and_counts_a_missing_lemma_as_wrong(evaluate, tmp_path):
    words = '<wf>jazz</wf><wf>band</wf><instance id="a" lemma="rock" pos="NOUN">rocks</instance>'
    xml = (
        f'<corpus><text><sentence>{words}<instance id="b" lemma="x" pos="VERB">x</instance></sentence></text></corpus>'
    )
    row = evaluate("wsd", {"s.data.xml": xml, "s.gold.key.txt": "a other rock.music\nb x.1\n"}).iloc[0]
    assert (row["score"], row["random"], row["coverage"]) == (50, 25, 50)
    assert (tmp_path / "s.key.txt").read_text() == "a rock.music\n"


def test_wic(evaluate):
    pairs = "rock\tN\t1-0\tjazz rock band\trock guitar song\nrock\tN\t1-0\tjazz rock band\trock granite cliff\n"
    files = {
        f"{split}.{kind}.txt": text
        for split in ("train", "dev")
        for kind, text in (("data", pairs), ("gold", "T\nF\n"))
    }
    assert evaluate("wic", files)["score"].tolist() == [100]


def test_wordsim(evaluate):
    rows = evaluate("wordsim", {"combined.csv": "Word 1,Word 2,Mean\njazz,guitar,9\njazz,granite,1\n"})
    assert set(rows["score"]) == set(rows["baseline"]) == {100}


@pytest.mark.parametrize(
    "text",
    [
        "Word 1,Word 2,Mean\rjazz,Apollo 13,6.5\r,,\r",
        'Word 1;Word 2;Mean\r\n"jazz";"Apollo 13";"6,5"\r\n',
        "# A title\n# Word 1\tWord 2\tMean\njazz\tApollo 13\t6.5\n",
    ],
)
def test_word_pairs_as_a_spreadsheet_saves_them(tmp_path, text):
    (tmp_path / "combined.csv").write_bytes(text.encode())
    assert list(datasets.word_pairs(Location.of(tmp_path))) == [("WordSim-353", [("jazz", "Apollo 13", 6.5)])]


def test_a_pair_without_a_score_is_named(evaluate):
    assert "line 1: 'jazz guitar nan'" in evaluate(
        "wordsim", {"MEN_dataset_natural_form_full": "jazz guitar nan\na b 1"}
    )


def test_newsgroups(evaluate):
    files = {
        f"n-{'test' if d['id'] >= 40 else 'train'}/{d['domain']}/{d['id']}": d["text"] for d in planted.documents(48, 1)
    }
    rows = evaluate("newsgroups", files)
    assert (set(rows["feature"]), set(rows["score"]), set(rows["items"])) == (
        {"posterior", "uniform", "top", "embed"},
        {100},
        {8},
    )


def test_paraphrase(evaluate):
    text = "\ufeffQuality\ta\tb\tc\td\n" + '1\t1\t2\t"jazz band\tguitar song\n0\t1\t2\tjazz band\tgranite cliff\n' * 10
    assert set(
        evaluate("paraphrase", {f"msr_paraphrase_{split}.txt": text for split in ("train", "test")})["score"]
    ) == {100}


def test_mix_needs_wordnet_and_a_wrong_folder_is_named(evaluate):
    assert "no SemCor tagfiles" in evaluate("mix", {"readme": ""})
    assert "built on WordNet" in evaluate("mix", {"tagfiles/br-a01": "<wf lemma=rock wnsn=1 lexsn=1:17:01::>"})


def test_published_benchmarks_are_read_whole(data):
    root = Location.of(data)
    assert len(datasets.scws(root / "scws")) == 2003
    assert [len(datasets.wic(root / "wic", split)) for split in ("train", "dev")] == [5428, 638]
    assert [len(datasets.paraphrases(root / "msrp", split)) for split in ("train", "test")] == [4076, 1725]
    assert [len(pairs) for _, pairs in datasets.word_pairs(root / "wordsim")] == [353, 999, 3000]
    assert len(datasets.newsgroups(root / "20newsgroups")) == 18846
