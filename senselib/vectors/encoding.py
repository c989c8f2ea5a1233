"""A model's transformer encoder, and what it makes of mentions."""

from collections.abc import Sequence

import numpy as np

from senselib.encoder import Encoder
from senselib.match.candidates import Candidates
from senselib.store.tables import Tables

MODEL_FILE, TOKENIZER_FILE = "encoder/model.onnx", "encoder/tokenizer.json"


class Encoding:
    """Vectors come in pairs, as near and wide contexts do: of the word itself, and of its passage."""

    def __init__(self, tables: Tables, window: int) -> None:
        self.encoder, self.window = Encoder(tables.read_file(MODEL_FILE), tables.read_file(TOKENIZER_FILE)), window
        self.width = self.encoder.width

    def contexts(self, texts: Sequence[str], found: Candidates, chosen: np.ndarray) -> np.ndarray:
        """(2, t, width), with zeros for the spans that are not `chosen`."""
        contexts, text = np.zeros((2, len(found), self.width), np.float32), found.text[chosen]
        contexts[:, chosen] = self.encoder.encode(texts, text, found.start[chosen], found.end[chosen], self.window)
        return contexts
