import csv
import json

import numpy as np
import pandas as pd
import pytest

from senselib.curate.discovery.findings import is_content_word
from senselib.curate.quoting import Place, read_quotes
from senselib.errors import InputError
from senselib.link.model import Model
from senselib.match.wordings import Wordings
from senselib.maths.proposing import class_scores, membership, whitened
from senselib.pipeline.proposals.counting import count_phrases
from senselib.pipeline.proposals.ranking import are_pieces
from senselib.readers import ReadOptions, open_corpus, read_network
from senselib.storage import Location
from senselib.store.sheets import check_sheet, write_sheet
from senselib.text.sampling import Sample


def test_a_sheet_keeps_formulas_as_text_and_reads_back_as_a_taxonomy(tmp_path):
    labels, out = ["=1+1", "-ase, an ending", "@home", "'+1", 'Café "Ö"'], Location.of(tmp_path / "new.csv")
    write_sheet(out, ["id", "term", "uses"], [[f"+{at}", label, -at] for at, label in enumerate(labels)], False)
    assert out.read_bytes().startswith(b"\xef\xbb\xbfid,term,uses\r\n")
    rows = list(csv.reader(out.read_bytes().decode().splitlines()))
    assert rows[2] == ["'+1", "'-ase, an ending", "-1"]
    concepts = read_network(out, ReadOptions()).concepts.to_pydict()
    assert (concepts["concept_id"][0], concepts["label"]) == ("+0", labels)


@pytest.mark.parametrize("rows", [[], [["C#"], ["jazz"]]])
def test_a_sheet_replaces_only_its_unedited_self_when_told_to_and_an_input_never(tmp_path, rows):
    out = Location.of(tmp_path / "proposals.csv")
    write_sheet(out, ["term"], rows, False, sealed=True)
    written = out.read_bytes()
    with pytest.raises(InputError, match="--overwrite"):
        write_sheet(out, ["term"], [], False)
    with pytest.raises(InputError, match="which this command reads"):
        check_sheet(out, True, [out])
    for edited in (b"id,start,end,concept_id\r\n", written + b"mine,\r\n", written.replace(b"term", b"Term")):
        out.write_bytes(edited)
        with pytest.raises(InputError, match="may hold your work"):
            write_sheet(out, ["term"], [], True)
        assert out.read_bytes() == edited
    out.write_bytes(written)
    write_sheet(out, ["term"], [], True)
    assert out.read_bytes().decode("utf-8-sig") == "term\r\n"


def test_quotes_are_sentences_and_places_in_another_text_get_none(tmp_path):
    text = "This first sentence is about something else entirely. The 🎸 band played rock\nall night at the old quarry."
    (tmp_path / "c.jsonl").write_text(json.dumps({"id": 7, "text": text}))
    corpus, at = open_corpus([Location.of(tmp_path / "c.jsonl")], ReadOptions()), text.index("rock")
    places = [Place("7", at, at + 4), Place("7", at + 1, at + 4), Place("7", 500, 504), Place("8", 0, 4)]
    assert read_quotes(corpus, places) == {places[0]: ("The 🎸 band played ", "rock", " all night at the old quarry.")}


def test_phrases_are_counted_with_their_plurals_and_never_across_punctuation_or_in_addresses():
    texts = ["The hard disk (HD) of a server, hard disks and a hard-disk. Hard. Disk at disk.example.com, HD 300."] * 4
    phrases = count_phrases(texts, "en", 100).set_index("key")
    assert phrases["uses"][["hard_disk", "disk", "hard", "hd"]].tolist() == [12, 16, 16, 8]
    assert not {"the", "the_hard", "hd_of", "server_hard", "example", "300"} & set(phrases.index)
    disk = phrases.loc["hard_disk"]
    assert (disk["term"], disk["spread"], phrases["long_form"]["hd"]) == ("hard disk", 1 / 3, "hard disk")
    places = list(zip(disk["documents"], disk["starts"], disk["ends"], strict=True))
    assert [(row, texts[row][start:end]) for row, start, end in places] == [(row, "hard disk") for row in range(3)]


@pytest.mark.parametrize("texts", [[], [""], ["...", "the the the the"], ["all words differ here"], ["1 1 1 1"]])
def test_texts_without_a_frequent_word_have_no_phrases(texts):
    assert count_phrases(texts, "en", 100).empty


def test_no_phrase_starts_or_ends_with_a_word_of_grammar():
    phrases = count_phrases(["whereas gaps between teeth, Lee et al."] * 4, "en", 100)
    assert set(phrases["term"]) == {"gaps", "teeth", "gaps between teeth", "Lee"}


def test_a_phrase_that_is_hardly_used_but_in_a_longer_label_is_a_piece_of_it():
    uses = {"dorsal_root_ganglion": 9, "root_ganglion": 10, "root": 30, "spinal_root": 20, "spinal": 20}
    phrases = pd.DataFrame(uses.items(), columns=["key", "uses"])
    assert phrases["key"][are_pieces(phrases, np.arange(5) == 0)].tolist() == ["root_ganglion"]


def test_only_a_bounded_part_of_the_texts_is_counted():
    texts, samples = [f"{number:0900}" for number in range(50)] * 2, [Sample(9_500), Sample(9_500)]
    for sample, order in zip(samples, (texts, texts[::-1]), strict=True):
        for text in order:
            sample.add(text, None)
    assert samples[0].documents() == samples[1].documents()
    assert (len(set(samples[0].documents())), samples[0].share) == (10, 0.1)


def test_a_phrase_is_found_in_labels_by_its_place():
    labels = Wordings.of(["Neural tube", "", "tubes", "tube of glass"], "en")
    tube = Wordings.of(["glass tube"], "en").keys(-1)

    def holders(**where):
        return labels.holding(tube, **where).nonzero()[1].tolist()

    assert (holders(), holders(closes=True), holders(opens=True, closes=True)) == ([0, 2, 3], [0, 2], [2])


def test_unlisted_members_outrank_outsiders_and_no_members_leave_the_prior():
    random = np.random.default_rng(0)
    is_member = np.arange(600) < 60
    features = (random.normal(size=(600, 2)) + np.outer(is_member, [5, 0])).astype(np.float32)
    weights = membership(features, np.arange(600) < 40, np.array([0, 1.0]), np.ones(2))
    assert (np.argsort(-(features @ weights[:2])[40:])[:20] < 20).sum() >= 19
    assert membership(features, np.zeros(600, bool), np.array([0, 1.0]), np.ones(2))[1] == pytest.approx(1, abs=0.4)


def test_a_concept_counts_once_however_many_labels_it_has_and_no_vector_stays_none():
    scores = class_scores(np.eye(2, dtype=np.float32)[[0, 0, 0, 1]], np.arange(4), np.array([5, 5, 5, 6]))
    assert scores == pytest.approx([0.5**0.5] * 4)
    assert whitened(np.eye(3, 2, dtype=np.float32)).any(axis=1).tolist() == [True, True, False]


def test_discover_ranks_no_numbers_lone_letters_or_function_words(stored):
    analyzer, words = Model.open(stored).space.analyzer, ["145", "x", "4k", "the", "mp3", "ice_cream", "öl"]
    assert [word for word in words if is_content_word(word, analyzer)] == ["mp3", "ice_cream", "öl"]


def test_a_model_that_counted_no_uses_gives_what_it_can_and_says_why_not_the_rest(cli, released, tmp_path):
    model = released / "format-1"
    found = json.loads(cli("discover", model, "--json")[1])
    assert found["shifting_words"][0]["word"] == "rock"
    assert (found["new_terms"], found["uncovered_meanings"], found["unused_concepts"]) == (None, None, [])
    assert "Terms that the network lacks: not known\n  The release that built" in cli("discover", model)[1]
    status, _, error = cli("discover", model, "--out", tmp_path / "new.csv")
    assert (status, "has no proposals" in error, list(tmp_path.iterdir())) == (2, True, [])


def test_suggest_picks_the_sense_that_fits_the_class(cli, stored):
    def suggested(*members):
        found = json.loads(cli("suggest", stored, *members, "--json")[1])["suggestions"]
        return [row["sense_id"] for row in found]

    music, money = suggested("jazz", "guitar"), suggested("loan.1", "coin")
    assert music.index("rock.music") < min(5, music.index("bank.slope"))
    assert money[0] == "bank.money"
    assert not {"jazz.1", "guitar.1", "rock.sway"} & set(music)
    assert all("#t" in sense for sense in suggested("rock#t1"))


@pytest.mark.parametrize(("members", "message"), [("jazz jaz", "no concept 'jaz'"), ("jazz rock#t1", "of one kind")])
def test_suggest_refuses_what_is_no_class(cli, stored, members, message):
    status, out, error = cli("suggest", stored, *members.split())
    assert (status, out, message in error) == (2, "", True)
