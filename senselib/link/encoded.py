"""What the encoder makes of the network's senses. Each is encoded when a mention first needs it."""

import threading
from functools import cached_property

import numpy as np
import pyarrow as pa

from senselib.link.lexicon import Lexicon
from senselib.maths.vectors import unit
from senselib.vectors.encoding import Encoding

_SYNONYMS = 4  # in a sense's description; more would crowd out its gloss


class EncodedSenses:
    def __init__(self, lexicon: Lexicon, encoding: Encoding) -> None:
        self._lexicon, self._encoding = lexicon, encoding
        self._senses = np.zeros((2, len(lexicon), encoding.width), np.float32)
        self._encoded = np.zeros(len(lexicon), bool)
        self._illustrated: dict[int, np.ndarray] = {-1: np.zeros(encoding.width, np.float32)}
        self._lock = threading.Lock()

    def profiles(self, senses: np.ndarray) -> np.ndarray:
        """(2, n, width): each sense's word before its description, and the two together."""
        with self._lock:
            new = np.unique(senses[~self._encoded[senses]])
            words = self._lexicon.spelt(new)
            texts = [f"{word} : {self._description(sense)}" for word, sense in zip(words, new.tolist(), strict=True)]
            ends = np.array(list(map(len, words)), np.int64)
            self._senses[:, new] = self._encoding.encoder.encode(texts, np.arange(len(new)), 0 * ends, ends, None)
            self._encoded[new] = True
        return self._senses[:, senses]

    def illustrated(self, rows: np.ndarray) -> np.ndarray:
        """(n, width): the unit mean of each row of `illustrations`, word and passage together; or zeros."""
        with self._lock:
            for row in set(rows.tolist()) - self._illustrated.keys():
                texts, starts, ends = (column[row].as_py() for column in self._illustrations.columns)
                encoded = self._encoding.encoder.encode(texts, range(len(texts)), starts, ends, self._encoding.window)
                self._illustrated[row] = unit(np.sum(encoded, axis=(0, 1)))
        return np.array([self._illustrated[row] for row in rows.tolist()]).reshape(len(rows), self._encoding.width)

    @cached_property
    def _illustrations(self) -> pa.Table:
        return self._lexicon.tables.read("illustrations", ["texts", "starts", "ends"])

    @cached_property
    def _glosses(self) -> pa.ChunkedArray:
        return self._lexicon.of_concepts("gloss")

    def _description(self, sense: int) -> str:
        synonyms = self._lexicon.synonyms(sense)
        names = self._lexicon.spelt(synonyms[synonyms != sense][:_SYNONYMS])
        return ", ".join(filter(None, [*names, self._glosses[sense].as_py()]))
