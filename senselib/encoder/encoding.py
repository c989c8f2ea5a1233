"""Vectors of mentions and their passages, from a BERT-like ONNX model."""

import importlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import Any

import numpy as np

from senselib.encoder.passages import WINDOW, passage_of
from senselib.errors import InputError
from senselib.maths.vectors import unit

# The positions that a BERT-like model has, its special tokens included.
MAX_PIECES = 512

Integers = Sequence[int] | np.ndarray

_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXPORT = "Export a BERT-like model for feature extraction, as docs/encoder.md shows."


def library(name: str) -> ModuleType:
    """Import one of the extra's libraries. Every process that uses one, an executor too, gets it from here."""
    # They report to their makers unless these are set when they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise InputError(
            f"An encoder needs {name}, which cannot be imported ({error}). "
            "Run: pip install 'senselib[encoder]' (on a cluster, for the executors too)."
        ) from error


class Encoder:
    """An ONNX model and its tokenizer.json, loaded from their bytes. It pickles.

    `threads` passages are encoded at a time: by default OMP_NUM_THREADS, which Spark sets from spark.task.cpus.
    """

    def __init__(self, model_bytes: bytes, tokenizer_bytes: bytes, threads: int | None = None) -> None:
        self._arguments = (model_bytes, tokenizer_bytes, threads)
        self.threads = threads or _default_threads()
        self._tokenizer = _load_tokenizer(tokenizer_bytes)
        self._session = _load_model(model_bytes)
        self._inputs = {
            declared.name: np.int32 if declared.type == "tensor(int32)" else np.int64
            for declared in self._session.get_inputs()
        }
        if "input_ids" not in self._inputs or not self._inputs.keys() <= _INPUTS:
            raise InputError(f"The model takes {', '.join(self._inputs)}, not just a text's word pieces. {_EXPORT}")
        outputs = [declared.name for declared in self._session.get_outputs()]
        self._output = next((name for name in outputs if name in ("last_hidden_state", "token_embeddings")), outputs[0])
        if self._output == "logits":
            raise InputError(f"The model gives a task's logits, not hidden states. {_EXPORT}")
        self.width = self._try(self._tokenizer.encode("a short text").ids)

    def __reduce__(self) -> tuple[type, tuple]:
        return Encoder, self._arguments

    def probe(self) -> None:
        """Fail now if the longest passage or the tokenizer's last word piece would fail later."""
        self._try([0] * (MAX_PIECES - 1) + [max(self._tokenizer.get_vocab().values())])

    def encode(
        self, texts: Sequence[str], text: Integers, start: Integers, end: Integers, window: int | None = WINDOW
    ) -> tuple[np.ndarray, np.ndarray]:
        """Unit vectors (n, width) of n mentions, and of their passages. Mention i is texts[text[i]][start[i]:end[i]].

        Each is a mean of last hidden states. A passage is the mention's sentence, cut to `window` words around it;
        with `window=None`, as for a gloss, it is the whole text. A row never depends on the other mentions.
        """
        mentions: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        for row, (number, low, high) in enumerate(zip(map(int, text), map(int, start), map(int, end), strict=True)):
            whole = texts[number]
            if not 0 <= low <= high <= len(whole):
                raise InputError(f"The mention at {low}:{high} lies outside its text of {len(whole)} characters.")
            first, last = (0, len(whole)) if window is None else passage_of(whole, low, high, window)
            mentions[whole[first:last]].append((row, low - first, high - first))

        targets, passages = np.zeros((2, len(text), self.width), np.float32)

        def fill(passage: str) -> None:
            rows, lows, highs = np.array(mentions[passage]).T
            targets[rows], passages[rows] = self._encode_passage(passage, lows, highs)

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(fill, mentions))
        return unit(targets), unit(passages)

    def _encode_passage(self, passage: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """(2, n, width): the mean state of each mention's word pieces, and of all that were read with them."""
        # The tokenizer refuses half of a surrogate pair, which JSON can hold.
        pieces = self._tokenizer.encode(_SURROGATE.sub("\ufffd", passage))
        means = np.zeros((2, len(starts), self.width), np.float32)
        ids, offsets = np.array(pieces.ids), np.array(pieces.offsets)
        special = np.array(pieces.special_tokens_mask, bool)
        if special.all():
            return means

        runs: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}
        for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
            read = _within_limit(special, np.argmax(offsets[:, 1] >= min(end, offsets.max())))
            key = read.tobytes()
            if key not in runs:
                states = self._states(ids[read])
                runs[key] = states, states.mean(axis=0)
            states, means[1, row] = runs[key]
            own = (offsets[read, 0] < end) & (offsets[read, 1] > start) & ~special[read]
            # The tokenizer drops some characters, so a mention may have no piece.
            means[0, row] = states[own].mean(axis=0) if own.any() else means[1, row]
        return means

    def _states(self, ids: Integers) -> np.ndarray:
        """The last hidden states (pieces, width) of one passage.

        Passages never share a batch: a quantised model scales each layer by the range of the whole batch, so they
        would change one another's vectors.
        """
        values = {"input_ids": ids, "attention_mask": np.ones(len(ids)), "token_type_ids": np.zeros(len(ids))}
        feed = {name: np.array([values[name]], kind) for name, kind in self._inputs.items()}
        return np.asarray(self._session.run([self._output], feed)[0][0], np.float32)

    def _try(self, ids: Integers) -> int:
        """The width of the states that the model gives for these word pieces."""
        try:
            states = self._states(ids)
        except Exception as error:  # onnxruntime's errors have no common class.
            raise InputError(
                f"The model fails on a text of {len(ids)} word pieces ({error}). "
                f"It must take any length up to {MAX_PIECES}, and tokenizer.json must be its own."
            ) from error
        if states.ndim != 2 or len(states) != len(ids) or not np.isfinite(states).all():
            raise InputError(f"The model's output {self._output} is not a vector for each word piece. {_EXPORT}")
        return states.shape[1]


def _within_limit(special: np.ndarray, centre: np.integer) -> np.ndarray:
    """The positions of the special tokens, and of as many pieces around `centre` as the model can read with them."""
    if len(special) <= MAX_PIECES:
        return np.arange(len(special))
    ordinary = np.flatnonzero(~special)
    room = MAX_PIECES - special.sum()
    first = np.clip(np.searchsorted(ordinary, centre) - room // 2, 0, len(ordinary) - room)
    return np.union1d(np.flatnonzero(special), ordinary[first : first + room])


def _default_threads() -> int:
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(setting)) if setting.isdecimal() else os.cpu_count() or 1


def _load_tokenizer(content: bytes) -> Any:
    tokenizers = library("tokenizers")
    try:
        tokenizer = tokenizers.Tokenizer.from_buffer(content)
    except ValueError as error:
        raise InputError(f"tokenizer.json is not a Hugging Face tokenizer ({error}). {_EXPORT}") from error
    # Many files ask to cut at 128 pieces, which would leave later words without a vector.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # "[SEP]" in a user's text is text.
    tokenizer.encode_special_tokens = True
    return tokenizer


def _load_model(content: bytes) -> Any:
    onnxruntime = library("onnxruntime")
    # For Windows, and for a program that loaded onnxruntime before senselib did.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A passage is too small to divide among threads; each thread takes whole passages.
    options.intra_op_num_threads = 1
    # Errors are raised, so they need not be logged too.
    options.log_severity_level = 4
    # Weights kept in other files would be sought in the working folder, and missed on the next machine.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no common class.
        if os.devnull in str(error) or "external" in str(error).lower():
            raise InputError(
                "The model keeps its weights in other files (external data), and only one file is carried. "
                "Export it as a single file of under 2 GB, as docs/encoder.md shows."
            ) from error
        raise InputError(f"The file is not an ONNX model that onnxruntime can load ({error}). {_EXPORT}") from error
