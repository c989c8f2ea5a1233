import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from senselib import SenseModel
from senselib.errors import InputError
from senselib.evaluation import datasets, induction, scoring
from senselib.evaluation.similarity import avg_sim_c, best_threshold, max_sim_c
from senselib.link.model import Model
from senselib.link.weights import PAPER
from senselib.maths.vectors import unit
from senselib.readers import ReadOptions, read_network
from senselib.storage import Location
from tests import planted


@pytest.fixture
def evaluate(cli, stored, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "RESAMPLES", 10)

    def run(task, files, table="results"):
        for name, text in files.items():
            (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "data" / name).write_text(text)
        status, out, error = cli("evaluate", task, stored, "--data", tmp_path / "data", "--keys", tmp_path, "--json")
        return pd.DataFrame(json.loads(out)[table]) if status == 0 else error

    return run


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


def test_scws_scores_similarity_and_keeps_a_pair_without_a_vector(evaluate, stored):
    pairs = [
        ("jazz <b> rock </b> band", "<b> rock </b> song guitar", 9),
        ("granite <b> rock </b> cliff", "<b> rock </b> song guitar", 3),
        ("jazz <b> rock </b> band", "<b> guitar </b> song", 8),
        ("granite <b> rock </b> cliff", "<b> guitar </b> song", 1),
        ("<b> qwerty </b>", "<b> oven </b>", 0),
    ]
    lines = [f"{number}\tw\tn\tw\tn\t{a}\t{b}\t{gold}\n" for number, (a, b, gold) in enumerate(pairs, 1)]
    rows = evaluate("scws", {"ratings.txt": "".join(lines)}).query("pairs == 'all'")
    assert set(rows["senses"]) == {"topic vectors", "GMM senses", "induced senses", "network senses", "all"}
    assert (set(rows["items"]), set(rows["coverage"])) == ({5}, {80})

    def use(context):
        return context.replace("<b>", "").replace("</b>", "").split(), context.split().index("<b>")

    model, gold = SenseModel.load(stored), [pair[2] for pair in pairs]
    ours = spearmanr(gold, [model.similarity(*use(a), *use(b)) for a, b, _ in pairs]).statistic
    without_context = spearmanr(gold, [2, 2, 1, 1, 0]).statistic
    (row,) = rows.query("senses == 'all'").itertuples()
    assert (row.score, row.baseline) == (round(100 * ours, 1), round(100 * without_context, 1))
    assert row.score > row.baseline


def test_the_sense_term_is_set_beside_words_and_contexts_alone(evaluate, monkeypatch):
    opened = Model.__init__
    monkeypatch.setattr(
        Model, "__init__", lambda model, folder: opened(model, folder) or setattr(model, "scoring", PAPER)
    )
    # Each context's words are unknown, so only the senses that "to" and "the" favour tell the pairs apart.
    pairs = "w\tN\t1-1\tto rock\tto rock\nw\tN\t1-1\tto rock\tthe rock\n"
    assert evaluate("wic", wic_files(pairs), "sense_term")[["score", "baseline"]].to_numpy().tolist() == [[100, 50]]


def wic_files(pairs):
    kinds = {"data": pairs, "gold": "T\nF\n"}
    return {f"{split}.{kind}.txt": text for split in ("train", "dev") for kind, text in kinds.items()}


@pytest.mark.parametrize("line", [b"broken", b"# a line is never dropped in silence", b"2\tcaf\xe9\tn\tw\tn\t"])
def test_a_damaged_benchmark_is_refused(tmp_path, line):
    rest = b"<b> a </b>\t<b> b </b>\t1\n"
    (tmp_path / "ratings.txt").write_bytes(b"1\tw\tn\tw\tn\t" + rest + line + rest)
    with pytest.raises(InputError, match=r"ratings\.txt, line 2"):
        datasets.scws(Location.of(tmp_path))


def wsd_set(name, *texts):
    """Each text is (context, word, lemma, gold)."""
    xml = "".join(
        f"<text><sentence><wf>{context}</wf>"
        f'<instance id="{at}" lemma="{lemma}" pos="NOUN">{word}</instance></sentence></text>'
        for at, (context, word, lemma, _) in enumerate(texts)
    )
    keys = "".join(f"{at} {text[3]}\n" for at, text in enumerate(texts))
    return {f"{name}.data.xml": f"<corpus>{xml}</corpus>", f"{name}.gold.key.txt": keys}


MUSIC, STONE = ("jazz band", "rocks", "rock", "other rock.music"), ("granite cliff", "rock", "rock", "rock.stone")


def test_wsd_beside_the_first_sense_held_out_and_from_raw_text(evaluate, tmp_path):
    files = wsd_set("s", MUSIC, STONE, ("a", "x", "x", "x.1"), ("granite cliff", "boulder", "rock", "rock.stone"))
    files |= wsd_set("semeval2007", MUSIC)
    for table, expected in (("results", [80, 40, 40, 80]), ("held_out", [75, 25, 37.5, 75])):
        assert evaluate("wsd", files, table).loc[0, ["score", "baseline", "random", "coverage"]].tolist() == expected
    assert (tmp_path / "s.key.txt").read_text() == "0 rock.music\n1 rock.stone\n3 rock.stone\n"
    # Not told that "boulder" is "rock", tag has two answers, both right, for four instances, three of them ambiguous.
    assert evaluate("wsd", files, "raw_text").query("set == 'held out'")["score"].tolist() == [66.7, 80]


def test_wsd_writes_nothing_unasked(evaluate, cli, stored, tmp_path, monkeypatch):
    evaluate("wsd", wsd_set("s", MUSIC))
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))
    assert cli("evaluate", "wsd", stored, "--data", "data")[0] == 0
    assert set(tmp_path.rglob("*")) == before


def test_the_frameworks_joined_set_is_neither_counted_twice_nor_held_out_whole(evaluate):
    joined = wsd_set("ALL", MUSIC, STONE)
    joined["ALL.data.xml"] = joined["ALL.data.xml"].replace('id="1"', 'id="semeval2007.1"')
    joined["ALL.gold.key.txt"] = joined["ALL.gold.key.txt"].replace("1 ", "semeval2007.1 ")
    for files in (joined, wsd_set("s", MUSIC) | wsd_set("semeval2007", STONE)):
        assert [evaluate("wsd", files, table).loc[0, "items"] for table in ("results", "held_out")] == [2, 1]


def test_wsd_on_lemmas_that_the_model_lacks(evaluate):
    assert evaluate("wsd", wsd_set("s", ("a", "x", "x", "x.1"))).loc[0, ["score", "coverage"]].tolist() == [0, 0]


def test_a_wsd_set_cannot_read_another_file(evaluate, tmp_path):
    (tmp_path / "other.txt").write_text("jazz")
    files = wsd_set("s", ("&other;", *MUSIC[1:]))
    files["s.data.xml"] = f'<!DOCTYPE corpus [<!ENTITY other SYSTEM "{tmp_path}/other.txt">]>' + files["s.data.xml"]
    assert "s.data.xml is not the framework's XML" in evaluate("wsd", files)


def test_wsd_replaces_only_key_files_that_it_wrote(evaluate, tmp_path):
    evaluate("wsd", wsd_set("s", MUSIC))
    evaluate("wsd", wsd_set("s", STONE))
    assert (tmp_path / "s.key.txt").read_text() == "0 rock.stone\n"
    (tmp_path / "s.key.txt").write_text("0 rock.sway\n")
    evaluate("wsd", wsd_set("s", MUSIC))
    assert (tmp_path / "s.key.txt").read_text() == "0 rock.sway\n"
    assert [file.read_text() for file in tmp_path.glob("s.*.key.txt")] == ["0 rock.music\n"]


def test_wic_looks_at_the_words_where_the_baseline_sees_only_sentences(evaluate):
    pairs = "w\tN\t0-0\tjazz oven\tguitar loan\nw\tN\t0-1\tjazz granite\tjazz granite\n"
    assert evaluate("wic", wic_files(pairs))[["score", "baseline"]].to_numpy().tolist() == [[100, 50]]


def test_wordsim_compares_the_nearest_senses(evaluate, stored):
    model, words = SenseModel.load(stored), ["rock", "bank", "jazz", "granite", "oven", "loan"]
    senses = {word: unit(np.array([s.vector for s in model.senses(word) if s.source == "network"])) for word in words}
    lines = [f"{a},{b},{(senses[a] @ senses[b].T).max()}\n" for a in words for b in words if a < b]
    rows = evaluate("wordsim", {"combined.csv": "Word 1,Word 2,Mean\n" + "".join(lines)})
    (row,) = rows.query("senses == 'network' and measure == 'MaxSim'").itertuples()
    assert row.score == 100 > row.baseline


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


@pytest.mark.parametrize("first", ["jazz,rock,n/a", "#jazz,rock,5", "# jazz rock 5"])
def test_a_first_pair_is_not_taken_for_a_header_or_a_comment(tmp_path, first):
    (tmp_path / "combined.csv").write_text(f"{first}\na,b,1\n")
    with pytest.raises(InputError, match=f"line 1: '{first}'"):
        list(datasets.word_pairs(Location.of(tmp_path)))


def test_a_comment_is_not_taken_for_a_pair(tmp_path):
    (tmp_path / "combined.csv").write_text("# WordSim 353\na,b,1\n")
    assert list(datasets.word_pairs(Location.of(tmp_path))) == [("WordSim-353", [("a", "b", 1)])]


def test_two_copies_of_a_benchmark_are_refused(evaluate):
    assert "has both" in evaluate("wordsim", {"old/combined.csv": "a,b,1", "new/combined.csv": "a,b,2"})


def test_a_pair_without_a_score_is_named(evaluate):
    assert "line 1: 'jazz guitar nan'" in evaluate(
        "wordsim", {"MEN_dataset_natural_form_full": "jazz guitar nan\na b 1"}
    )


@pytest.fixture
def blind_embed(monkeypatch):
    """The planted classes are easy, so one side is blinded to tell the score from its baseline."""
    monkeypatch.setattr(Model, "embed", lambda _, texts: np.ones((len(texts), 2)))


def accuracies(rows):
    return {row.feature: (row.score, row.baseline) for row in rows.query("measure == 'accuracy'").itertuples()}


def test_newsgroups(evaluate, blind_embed):
    files = {
        f"n-{'test' if d['id'] >= 40 else 'train'}/{d['domain']}/{d['id']}": d["text"] for d in planted.documents(48, 1)
    }
    rows = evaluate("newsgroups", files)
    assert accuracies(rows) == dict.fromkeys(("posterior", "uniform", "top"), (100, 100)) | {"embed": (25, 100)}
    assert set(rows["items"]) == {8}


def test_paraphrase(evaluate, blind_embed):
    text = "\ufeffQuality\ta\tb\tc\td\n" + '1\t1\t2\t"jazz band\tguitar song\n0\t1\t2\tjazz band\tgranite cliff\n' * 10
    rows = evaluate("paraphrase", {f"msr_paraphrase_{split}.txt": text for split in ("train", "test")})
    assert accuracies(rows) == dict.fromkeys(("posterior", "uniform", "top"), (100, 100)) | {"embed": (50, 100)}


@pytest.mark.parametrize(("commonest", "score"), [(max, 100), (min, 0)])
def test_mix_credits_the_heaviest_sense(evaluate, stored, monkeypatch, commonest, score):
    nouns = [sense for sense in SenseModel.load(stored).senses("rock") if (sense.source, sense.pos) == ("network", "n")]
    tags = Counter({commonest(nouns, key=lambda sense: sense.weight).sense_id: 10, "bank.money": 9})
    monkeypatch.setattr(datasets, "semcor_counts", lambda _: tags)
    assert evaluate("mix", {}).loc[0, ["score", "baseline", "items"]].tolist() == [score, 50, 1]


def test_semcor_gives_tagged_tokens_in_their_document(tmp_path):
    (tmp_path / "tagfiles").mkdir()
    (tmp_path / "tagfiles/br-a01").write_text(
        "<wf cmd=done pos=NN lemma=x wnsn=0 lexsn=1:01:00::>X</wf>\n<punc>,</punc>\n"
        "<wf cmd=done pos=VB lemma=take_place wnsn=1;2 lexsn=2:30:00::;2:30:01::>took_place</wf>"
    )
    gold = {"take_place%2:30:00::", "take_place%2:30:01::"}
    instance = datasets.Instance("br-a01.2", ["X", ",", "took place"], 2, "take_place", "v", gold)
    assert list(datasets.semcor(Location.of(tmp_path))) == [("br-a01", [instance])]


def test_wordnets_first_senses_score_as_published(data, wordnet):
    senses = read_network(Location.of(wordnet), ReadOptions()).senses.sort_by([("rank", "descending")]).to_pydict()
    first = {(id.partition("%")[0], pos): id for id, pos in zip(senses["sense_id"], senses["pos"], strict=True)}
    scores = {
        name: scoring.percent(np.mean([first[each.lemma, each.pos] in each.gold for each in instances]))
        for name, instances in datasets.wsd_sets(Location.of(data / "wsd-eval"))
    }
    assert scores == {"senseval2": 66.8, "semeval2007": 55.2, "semeval2013": 63.0}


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


def test_fuzzy_measures_of_a_match_a_merger_and_graded_labels():
    gold, one = np.eye(2)[[0, 0, 0, 1, 1]], np.ones((5, 1))
    assert (induction.fuzzy_b_cubed(gold, gold[:, ::-1]), induction.fuzzy_nmi(gold, gold[:, ::-1])) == ((1, 1), 1)
    assert induction.fuzzy_b_cubed(gold, one) == pytest.approx((1, (3 * 2 / 4 + 2 * 1 / 4) / 5))
    assert induction.fuzzy_nmi(gold, one) == pytest.approx(0)
    graded = induction.labelling([{"a": 4}, {"a": 1, "b": 4}])
    assert induction.fuzzy_b_cubed(graded, one[:2]) == pytest.approx((1, 1 / 4))


def test_one_cluster_scores_on_semeval_as_published(data):
    lemmas = datasets.graded_senses(Location.of(data / "semeval2013-wsi")).values()
    golds = [induction.labelling([each.senses for each in instances]) for instances in lemmas]
    a, b = np.mean([induction.fuzzy_b_cubed(gold, np.ones((len(gold), 1))) for gold in golds], axis=0)
    assert (sum(map(len, golds)), round(200 * a * b / (a + b), 1)) == (4664, 62.3)


def test_wsi_scores_the_induced_senses_and_names_a_bad_line(evaluate):
    texts = {"jazz band rock": "music", "song drum rock": "music", "cliff quarry rock": "stone"}
    texts["granite mineral rock"] = "stone"
    rows = [
        {"lemma": "rock", "text": text, "start": len(text) - 4, "end": len(text), "senses": {sense: 5}}
        for text, sense in texts.items()
    ]
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    found = evaluate("wsi", {"instances.jsonl": lines}).query("beside == 'one cluster'")
    assert (found["score"].tolist(), found["baseline"].tolist()) == ([100] * 3, [50, 0, 0])
    for fault in ({"end": 99}, {"senses": {}}, {"senses": ["music"]}, {"text": None}):
        assert "instances.jsonl, line 5" in evaluate("wsi", {"instances.jsonl": lines + json.dumps(rows[0] | fault)})
