"""A model's transformer encoder, and what it makes of mentions and of senses."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from senselib.encoder import Encoder
from senselib.maths.vectors import unit
from senselib.model.folder import ModelFolder
from senselib.model.space import Targets

if TYPE_CHECKING:
    from senselib.model.network_senses import NetworkSenses

MODEL_FILE, TOKENIZER_FILE = "encoder/model.onnx", "encoder/tokenizer.json"
_SYNONYMS = 4  # in a sense's description; more would crowd out its gloss


class MentionEncoding:
    """Vectors come in pairs, as near and wide contexts do: of the word itself, and of its passage."""

    def __init__(self, folder: ModelFolder) -> None:
        self._encoder = Encoder(folder.read_file(MODEL_FILE), folder.read_file(TOKENIZER_FILE))
        self.width = self._encoder.width
        self._window = folder.manifest["settings"]["encoder"]["window"]

    def contexts(self, targets: Targets, chosen: np.ndarray) -> np.ndarray:
        """(2, t, width), with zeros for the targets that are not `chosen`."""
        contexts, (start, end) = np.zeros((2, len(chosen), self.width), np.float32), targets.spans[chosen].T
        contexts[:, chosen] = self._encoder.encode(
            targets.reading.texts, targets.text[chosen], start, end, self._window
        )
        return contexts


class Encoding(MentionEncoding):
    """Also of the network's senses."""

    def __init__(self, network: "NetworkSenses") -> None:
        super().__init__(network.folder)
        self._network = network
        self._senses = np.zeros((2, len(network.sense_ids), self.width), np.float32)
        self._encoded = np.zeros(len(network.sense_ids), bool)
        self._illustrated: dict[int, np.ndarray] = {-1: np.zeros(self.width, np.float32)}
        self._lock = threading.Lock()

    def profiles(self, senses: np.ndarray) -> np.ndarray:
        """(2, all senses, width), in which at least `senses` are filled in. Most senses are never in doubt."""
        with self._lock:
            new = np.unique(senses[~self._encoded[senses]])
            words = self._spelt(new)
            texts = [f"{word} : {self._description(sense)}" for word, sense in zip(words, new.tolist(), strict=True)]
            lengths = np.array(list(map(len, words)), np.int64)
            self._senses[:, new] = self._encoder.encode(texts, np.arange(len(new)), 0 * lengths, lengths, None)
            self._encoded[new] = True
        return self._senses

    def illustrated(self, senses: np.ndarray) -> np.ndarray:
        """(n, width): the unit mean of each sense's illustrations, word and passage together; or zeros."""
        illustrations = self._network.illustrations
        rows = illustrations.rows[senses].tolist()
        with self._lock:
            for row in set(rows) - self._illustrated.keys():
                texts, starts, ends = illustrations.sentences[row].values()
                encoded = np.array(self._encoder.encode(texts, range(len(texts)), starts, ends, self._window))
                self._illustrated[row] = unit(encoded.sum(axis=(0, 1)))
        return np.array([self._illustrated[row] for row in rows]).reshape(len(rows), self.width)

    def _spelt(self, senses: np.ndarray) -> list[str]:
        return [written.replace("_", " ") for written in self._network.written.take(senses).to_pylist()]

    @cached_property
    def _glosses(self) -> list[str | None]:
        concepts = self._network.folder.read("concepts", ["concept_id", "gloss"])
        return concepts["gloss"].take(pc.index_in(self._network.concept_ids, concepts["concept_id"])).to_pylist()

    @cached_property
    def _by_concept(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self._network.concepts, kind="stable")
        return self._network.concepts[order], order

    def _description(self, sense: int) -> str:
        concepts, order = self._by_concept
        first, last = np.searchsorted(concepts, self._network.concepts[sense] + np.arange(2))
        synonyms = self._spelt(order[first:last][order[first:last] != sense][:_SYNONYMS])
        return ", ".join(filter(None, [*synonyms, self._glosses[sense]]))
