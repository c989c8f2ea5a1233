import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from senselib.encoder import Encoder, fetch
from senselib.encoder.encoding import library
from senselib.encoder.fetching import HUB_MODELS, TOKENIZER
from senselib.encoder.passages import passage_of
from senselib.errors import InputError
from senselib.maths.vectors import unit
from senselib.plan.inputs import describe_encoder
from tests.tiny_encoder import embeddings, model_bytes, write_encoder

RIVER = "We sat on the bank of the river and fished all day."
MONEY = "The bank lent the money at a high rate of interest."
WORDS = [RIVER, MONEY, "[sep] 😀"]


def load(files, threads=None):
    return Encoder(files.model.read_bytes(), files.tokenizer.read_bytes(), threads)


def encode(encoder, texts, word="bank", **options):
    """Targets and passages, stacked, of the last `word` in each text."""
    starts = np.array([text.rindex(word) for text in texts])
    return np.array(encoder.encode(texts, range(len(texts)), starts, starts + len(word), **options))


def passage(marked, window=64):
    """The passage of the mention that is marked <so>."""
    text = marked.replace("<", "").replace(">", "")
    first, last = passage_of(text, marked.index("<"), marked.index(">") - 1, window)
    return text[first:last]


@pytest.fixture
def folder(tmp_path):
    return write_encoder(tmp_path / "tiny", WORDS)


@pytest.fixture
def tiny(folder):
    return load(fetch(folder))


@pytest.mark.parametrize(
    "sentence",
    [
        "We sat on the <bank> of the river all day.",
        "<Banks> lend money at a high rate of interest!",
        "Dr. J. Smith (Fig. 2) grew E. coli, e.g. K12, at 3.5 degrees on the <bank>.",
        "A line that was wrapped\nis still about the same <bank>.",
        "“Élise sat on the <bank> of the river all day.”",
        "We walked all the way to <St. Ives. Bay> and then home.",
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n", "\r\n\r\n"])
def test_a_passage_is_the_sentence(sentence, gap):
    assert passage(gap.join([MONEY, sentence, RIVER])) == sentence.replace("<", "").replace(">", "")


def test_sentences_end_without_capitals():
    assert passage("it was dry . the u.s. <bank> lent them all the money . it rained .").startswith("the u.s. bank")
    assert (
        passage("今天天气很好。我们昨天下午一起去<银行>取了很多钱。然后回家。") == "我们昨天下午一起去银行取了很多钱。"
    )
    assert passage("a title\n\nthe <bank> lent them all of the money\n\nnext") == "the bank lent them all of the money"


def test_a_short_sentence_is_read_with_its_neighbours():
    assert passage(f"{RIVER} {MONEY} What a <bank>! {RIVER} {MONEY}") == f"{MONEY} What a bank! {RIVER}"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("a b c d e <x y> f g h i", "d e x y f g"),
        ("<x> a b c d e f g h", "x a b c d"),
        ("a b c d e f g <x> h", "e f g x h"),
        ("一二三四五六<银行>一二三四五六", "三四五六银行一二三四"),
    ],
)
def test_a_long_sentence_is_cut_to_the_nearest_words(marked, expected):
    assert passage(marked, window=4) == expected


def test_text_without_spaces_is_cut_too():
    assert passage("a" * 10_000 + "<x>" + "b" * 10_000, window=4) == "a" * 64 + "x" + "b" * 64


def test_vectors_are_the_means_of_the_mention_and_of_the_passage(folder, tiny):
    from tokenizers import Tokenizer

    vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    pieces = ["[CLS]", "😀", "the", "river", "bank", "##s", "[SEP]"]
    own = embeddings(len(vocabulary), 32)[[vocabulary[piece] for piece in pieces]]
    states = own + own.mean(axis=0)

    targets, passages = encode(tiny, ["😀 The river banks"], "river banks")

    assert targets.dtype == passages.dtype == np.float32
    np.testing.assert_allclose(targets[0], unit(states[3:6].mean(axis=0)), atol=1e-6)
    np.testing.assert_allclose(passages[0], unit(states.mean(axis=0)), atol=1e-6)


def test_only_passages_with_a_mention_are_encoded_and_each_once(tiny, monkeypatch):
    lengths, states = [], tiny._states
    monkeypatch.setattr(tiny, "_states", lambda ids: lengths.append(len(ids)) or states(ids))
    document = f"{MONEY} " * 1000 + RIVER
    bank, river = document.rindex("bank"), document.rindex("river")

    targets, _ = tiny.encode([MONEY, document, RIVER], [1, 1, 2], [bank, river, 14], [bank + 4, river + 5, 18])

    assert lengths == [len(RIVER.split()) + 3]  # With the full stop, [CLS] and [SEP].
    assert np.array_equal(targets[0], targets[2])
    assert not np.allclose(targets[0], targets[1])


def test_without_a_window_the_passage_is_the_whole_text(tiny):
    texts = [f"bank : {RIVER} {ending}" for ending in ("The money.", "The day.")]
    assert np.array_equal(*tiny.encode(texts, [0, 1], [0, 0], [4, 4])[1])
    assert not np.allclose(*tiny.encode(texts, [0, 1], [0, 0], [4, 4], window=None)[1])


def test_a_passage_over_the_limit_keeps_the_pieces_around_the_mention(tiny):
    long = ["money " * 900 + "river " * 600 + "bank", "bank " + "river " * 600 + "money " * 900]
    cut = ["river " * 509 + "bank", "bank " + "river " * 509]
    assert np.array_equal(encode(tiny, long, window=None), encode(tiny, cut, window=None))


def test_odd_text_is_read_as_text(tiny):
    assert np.array_equal(encode(tiny, ["river [SEP] bank"]), encode(tiny, ["river [ sep ] bank"]))
    assert np.array_equal(encode(tiny, ["river \ud83d\0 bank"]), encode(tiny, ["river bank"]))


def test_mentions_without_pieces(tiny):
    targets, passages = encode(tiny, ["river \0 bank"], "\0")
    assert targets.any() and np.array_equal(targets, passages)
    assert not encode(tiny, [""], "").any()
    assert tiny.encode([], [], [], [])[0].shape == (0, 32)
    with pytest.raises(InputError, match="3:9 lies outside"):
        tiny.encode(["bank"], [0], [3], [9])


def test_only_declared_inputs_are_fed(tmp_path, tiny):
    plain = load(fetch(write_encoder(tmp_path / "plain", WORDS, inputs=["input_ids"])))
    assert np.array_equal(encode(plain, [RIVER]), encode(tiny, [RIVER]))


def test_a_pickled_encoder_takes_the_threads_of_its_new_process(tiny, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    copy = pickle.loads(pickle.dumps(tiny))
    assert copy.threads == 3
    assert np.array_equal(encode(copy, [RIVER, MONEY]), encode(tiny, [RIVER, MONEY]))


def test_the_fingerprint_follows_the_content_and_not_the_layout(folder, tmp_path):
    files = fetch(folder)
    (folder / "onnx").mkdir()
    moved = (folder / "model.onnx").rename(folder / "onnx" / "Other.ONNX")
    (folder / "onnx" / "._Other.ONNX").write_bytes(b"left by macOS")

    assert files.width == 32
    assert fetch(folder).fingerprint == fetch(moved).fingerprint == files.fingerprint
    assert fetch(write_encoder(tmp_path / "wider", WORDS, width=33)).fingerprint != files.fingerprint


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.onnx", None, "no .onnx file"),
        ("tokenizer.json", None, "no tokenizer.json"),
        ("second.onnx", b"", r"several models \(model.onnx, second.onnx\)"),
        ("model.onnx", b"", "not an ONNX model"),
        ("model.onnx", b"version https://git-lfs.github.com/spec/v1\n", "not an ONNX model"),
        ("tokenizer.json", b"{}", "not a Hugging Face tokenizer"),
        ("model.onnx", {"inputs": ["pixel_values"]}, "takes pixel_values"),
        ("model.onnx", {"inputs": ["input_ids", "past_key_values"]}, "takes input_ids, past_key_values"),
        ("model.onnx", {"pooled": True}, "not a vector for each word piece"),
        ("model.onnx", {"output": "logits"}, "logits, not hidden states"),
        ("model.onnx", {"positions": 128}, "fails on a text of 512 word pieces"),
        ("model.onnx", {"table": embeddings(10, 4)}, "tokenizer.json must be its own"),
    ],
)
def test_a_faulty_folder_is_refused(folder, file, content, message):
    if isinstance(content, dict):
        content = model_bytes(**{"table": embeddings(100, 4)} | content)
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_bytes(content)
    with pytest.raises(InputError, match=message) as refusal:
        fetch(folder)
    assert str(folder) in str(refusal.value)


def test_weights_in_another_file_are_refused_even_where_they_could_be_found(folder, monkeypatch):
    table = embeddings(100, 4)
    (folder / "model.onnx").write_bytes(model_bytes(table, weights_file="weights"))
    (folder / "weights").write_bytes(table.tobytes())
    monkeypatch.chdir(folder)
    with pytest.raises(InputError, match="keeps its weights in other files"):
        fetch(".")


def test_a_path_that_does_not_exist_is_not_sought_on_the_hub(tmp_path):
    with pytest.raises(InputError, match=r"no such folder\. An encoder is"):
        fetch(tmp_path / "absent")


@pytest.mark.parametrize("name", ["onnxruntime", "tokenizers", "huggingface_hub"])
def test_a_missing_library_names_the_extra(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match=rf"needs {name}.*senselib\[encoder\]"):
        fetch("some/model")


def test_importing_loads_none_of_the_extra():
    program = "import sys, senselib.encoder; print({'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


# Ends the program as it is about to load one of these libraries, and prints the switches that the library would see.
SPY = """
import os, pickle, runpy, sys
class Spy:
    def find_spec(self, name, *_):
        if name in ("onnx", "onnxruntime", "tokenizers", "huggingface_hub", "torch", "transformers"):
            print(os.getenv("ORT_DISABLE_TELEMETRY"), os.getenv("HF_HUB_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Spy())
"""


@pytest.mark.parametrize(
    "program",
    [
        "from senselib.encoder import fetch; fetch('.')",
        "pickle.load(sys.stdin.buffer)",
        f"runpy.run_path({str(Path(__file__).parents[1] / 'docs' / 'export_encoder.py')!r})",
    ],
    ids=["driver", "executor", "export script"],
)
def test_telemetry_is_off_before_a_library_loads(tiny, program):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    printed = subprocess.check_output([sys.executable, "-c", SPY + program], input=pickle.dumps(tiny), env=environment)
    assert printed.split() == [b"1", b"1"]


def test_a_model_records_only_the_name_of_a_local_folder(folder):
    assert describe_encoder(fetch(folder))["names"] == ["tiny"]


class Hub(BaseHTTPRequestHandler):
    """Serves the folders below `server.root` as the repositories of the owner `acme`."""

    def do_HEAD(self):
        repository, _, revision, name = self.path.removeprefix("/acme/").split("/", 3)
        file = self.server.root / repository / name
        content = file.read_bytes() if file.is_file() else b""
        known = (self.server.root / repository).exists()
        status = self.server.failing.get(name, 200 if content else 404)
        self.send_response(status)
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
        self.send_header("X-Repo-Commit", "0" * 40 if revision == "main" else revision)
        self.send_header("ETag", file.stem)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on this machine, and an empty cache of downloads."""
    huggingface_hub = library("huggingface_hub")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("time.sleep", lambda _: None)  # between its retries
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.root, server.failing = tmp_path, {}
        endpoint = f"http://127.0.0.1:{server.server_port}"
        download = partial(huggingface_hub.hf_hub_download, token=False, endpoint=endpoint)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_name_is_downloaded_once_and_then_needs_no_network(folder, hub, monkeypatch):
    (folder / "onnx").mkdir()
    shutil.copy(folder / "model.onnx", folder / "onnx" / "model_quantized.onnx")
    files = fetch("acme/tiny")
    assert (files.name, files.model.name) == ("acme/tiny", "model_quantized.onnx")
    assert (files.commit, fetch(f"acme/tiny@{'a' * 40}").commit) == ("0" * 40, "a" * 40)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert fetch("acme/tiny") == files
    with pytest.raises(InputError, match="cannot be reached"):
        fetch("acme/other")


@pytest.mark.parametrize("status", [429, 503])
def test_a_failing_hub_never_gives_another_model(folder, hub, status):
    shutil.copy(folder / "model.onnx", folder / "model_quantized.onnx")
    hub.failing = {"model_quantized.onnx": status}
    with pytest.raises(InputError, match=rf"(?s)model_quantized\.onnx.*{status}.*Try again"):
        fetch("acme/tiny")

    hub.failing = {}
    files = fetch("acme/tiny")
    assert files.model.name == "model_quantized.onnx"
    # The cache also knows which files the repository lacks.
    hub.failing = dict.fromkeys([TOKENIZER, *HUB_MODELS], status)
    assert fetch("acme/tiny") == files


def test_an_unknown_name_and_a_repository_without_onnx_are_told_apart(folder, hub):
    (folder / "model.onnx").unlink()
    with pytest.raises(InputError, match="no such model on Hugging Face"):
        fetch("acme/absent")
    with pytest.raises(InputError, match=r"no ONNX file.*Export"):
        fetch("acme/tiny")


@pytest.fixture(scope="module")
def minilm_files():
    try:
        return fetch("Xenova/all-MiniLM-L6-v2")
    except InputError as error:
        if "cannot be reached" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def minilm(minilm_files):
    return load(minilm_files, threads=2)


def test_minilm_needs_token_types_and_has_512_positions(minilm):
    assert minilm._inputs == dict.fromkeys(["input_ids", "attention_mask", "token_type_ids"], np.int64)
    assert minilm._states([1000] * 512).shape == (512, 384)
    with pytest.raises(InputError, match="513 word pieces"):
        minilm._try([1000] * 513)


def test_minilm_reads_past_its_tokenizers_own_limit(minilm_files, minilm):
    stored = json.loads(minilm_files.tokenizer.read_bytes())
    assert stored["truncation"]["max_length"] == stored["padding"]["strategy"]["Fixed"] == 128

    late = encode(minilm, ["and " * 140 + MONEY], window=None)[0, 0]
    bank, money = (encode(minilm, [MONEY], word)[0, 0] for word in ("bank", "money"))
    assert late @ bank > late @ money + 0.1


def test_minilm_answers_alike_whatever_else_is_asked(minilm_files, minilm):
    texts = [RIVER, MONEY, RIVER.replace("day", "night"), "bank", f"{MONEY} " * 500 + RIVER]
    together, single = encode(minilm, texts), load(minilm_files, threads=1)
    assert np.array_equal(together, np.concatenate([encode(single, [text]) for text in texts], axis=1))
    assert np.array_equal(together[:, 0], together[:, -1])


def test_minilm_matches_uses_with_their_glosses(minilm):
    glosses = ["bank : sloping land beside a body of water", "bank : a financial institution that accepts deposits"]
    senses = minilm.encode(glosses, [0, 1], [0, 0], [4, 4], window=None)
    for uses, meanings in zip(encode(minilm, [RIVER, MONEY]), senses, strict=True):
        assert (uses @ meanings.T).argmax(axis=1).tolist() == [0, 1]
