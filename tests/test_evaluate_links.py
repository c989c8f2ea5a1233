import json

import numpy as np
import pandas as pd
import pytest

from senselib.evaluation.linking import score_links
from senselib.evaluation.scoring import calibration_error
from senselib.link import examples

COLUMNS = ["row", "start", "end", "concept_id"]
TEXTS = ["aa bb cc dd ee ff", "aa aa gg"]


def score(gold, ours, baseline):
    ours = pd.DataFrame(ours, columns=[*COLUMNS, "probability"])
    chance = ours["probability"].where(ours["concept_id"] != "", 1 - ours["probability"])
    frames = pd.DataFrame(gold, columns=COLUMNS), ours.assign(best=ours["concept_id"].replace("", "A"), chance=chance)
    return score_links(TEXTS, *frames, pd.DataFrame(baseline, columns=COLUMNS))


def by_measure(rows):
    return {row["measure"]: (row["score"], row["baseline"]) for row in rows}


def test_each_kind_of_error_is_counted_once():
    gold = [(0, 0, 2, "A"), (0, 0, 5, "nest"), (0, 3, 5, "B"), (0, 6, 11, "C"), (1, 0, 2, "A")]
    ours = [(0, 0, 2, "A", 0.9), (0, 3, 5, "X", 0.6), (0, 9, 11, "C", 0.6), (0, 12, 14, "E", 0.5), (1, 0, 2, "A", 1)]
    ours += [(0, 15, 17, "", 0.9), (1, 3, 5, "A", 0.5)]
    result = score(gold, ours, [(0, 0, 2, "A")])
    assert by_measure(result["results"]) == {"precision": (33.3, 100), "recall": (40, 20), "F1": (36.4, 33.3)}
    assert [tuple(row.values()) for row in result["commonest_errors"]] == [
        ("missed", "aa bb", "nest", "", 1),
        ("spurious", "aa", "", "A", 1),
        ("spurious", "ee", "", "E", 1),
        ("wrong concept", "bb", "B", "X", 1),
        ("wrong span", "cc dd", "C", "dd", 1),
    ]
    thresholds = {row["threshold"]: (row["precision"], row["recall"]) for row in result["thresholds"]}
    assert (thresholds[0], thresholds[0.6], thresholds[0.95]) == ((33.3, 40), (50, 40), (100, 20))
    assert result["calibration"][0] == {"of": "links", "error": round((0.1 + 1.2 + 1) / 6, 3), "auc": 1, "items": 6}
    assert (result["calibration"][1]["of"], result["calibration"][1]["items"]) == ("matches", 7)


def test_labelled_spans_count_refusals_and_weigh_terms_alike():
    gold = [(0, 0, 2, "A"), (1, 0, 2, "A"), (1, 3, 5, ""), (1, 6, 8, "G")]
    ours = [(0, 0, 2, "A", 1), (0, 3, 5, "B", 1), (1, 0, 2, "A", 1), (1, 3, 5, "", 1), (1, 6, 8, "", 1)]
    assert by_measure(score(gold, ours, [(1, 3, 5, "A"), (1, 6, 8, "G")])["labelled_spans"]) == {
        "accuracy": (75, 25),
        "accuracy, mean over terms": (50, 50),
        "none refused": (100, 0),
        "none refused, mean over terms": (100, 0),
        "concepts right": (66.7, 33.3),
        "concepts right, mean over terms": (50, 50),
        "links right": (100, 50),
    }


def test_the_interval_draws_documents_not_mentions():
    gold = [(0, at, at + 2, "A") for at in range(0, 17, 3)] + [(1, 0, 2, "A")]
    recall = score(gold, [(*mention, 1) for mention in gold[:-1]], gold[-1:])["results"][1]
    assert (recall["difference"], recall["interval"]) == (71.4, [-100, 100])


def test_errors_of_calibration_cancel_only_within_a_bin():
    assert calibration_error(np.array([0.75] * 4), np.array([1, 1, 1, 0])) == 0
    assert calibration_error(np.array([0.25, 0.75]), np.array([1, 0])) == 0.75


@pytest.fixture
def evaluate(cli, stored, tmp_path):
    texts = ["jazz guitars play rock", "granite rock quarry", "an unlabelled guitar"]
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(texts)))

    def run(mentions, *options):
        (tmp_path / "mentions.csv").write_text(mentions)
        return cli("evaluate", "links", stored, "--data", tmp_path / "mentions.csv", "--corpus", corpus, *options)

    return run


def test_links_are_scored_in_the_documents_named(evaluate, tmp_path):
    mentions = "id,start,end,concept_id\n0,0,4,jazz\n0,5,12,guitar\n0,18,22,rock-music\n1,8,12,stone\n"
    (tmp_path / "unused.txt").write_text("granite\n")
    result = json.loads(evaluate(mentions, "--json", "--leave-out", tmp_path / "unused.txt")[1])
    assert by_measure(result["results"]) == {"precision": (100, 75), "recall": (100, 75), "F1": (100, 75)}
    assert "spurious  granite" in evaluate(mentions)[1]


def test_mentions_may_hold_their_text_and_may_all_be_none(evaluate):
    result = json.loads(evaluate("text,start,end,concept_id\nno term here,3,7,\n", "--json")[1])
    assert by_measure(result["labelled_spans"])["none refused"] == (100, 100)
    assert by_measure(result["results"])["F1"] == (0, 0)


def test_a_labelled_sample_leads_with_what_holds_for_a_sample(evaluate):
    mentions = "id,start,end,concept_id\n0,0,4,jazz\n"
    assert evaluate(mentions)[1].startswith("results")
    assert evaluate(mentions + "1,8,12,\n")[1].startswith("labelled spans")


def test_a_mention_of_an_unknown_document_is_refused(evaluate):
    status, _, error = evaluate("id,start,end,concept_id\n9,0,4,jazz\n")
    assert status == 2
    assert "line 2: the corpus has no document '9'" in error


def test_mentions_that_the_model_was_taught_are_named(cli, stored, tmp_path, monkeypatch):
    model = stored.with_name("stored") / "format-2"
    taught = pd.read_parquet(model / "examples").iloc[0]
    text = " " * taught["start"] + f"{taught['token']} and a bank"
    monkeypatch.setattr(examples, "digest", lambda _: taught["digest"])  # the model does not keep the text itself
    rows = {"text": text, "start": [taught["start"], len(text) - 4], "end": [taught["end"], len(text)]}
    pd.DataFrame(rows | {"concept_id": ["stone", "slope"]}).to_parquet(tmp_path / "mentions.parquet")
    assert "examples at 1 of these" in cli("evaluate", "links", model, "--data", tmp_path / "mentions.parquet")[1]
