"""Illustrations: the sentences in which a wordnet shows its concepts in use."""

from functools import cached_property

import numpy as np

from senselib.model.folder import ModelFolder, shared_property
from senselib.model.lazy import LazyMatrix


class Illustrations:
    """A row for each concept that has any. Most networks have none."""

    def __init__(self, folder: ModelFolder, concepts: np.ndarray) -> None:
        self.folder, self._concepts = folder, concepts

    @shared_property
    def rows(self) -> np.ndarray:
        """For each sense, its concept's row, or -1."""
        illustrated = self.folder.read("illustrations", ["concept"])["concept"].to_numpy()
        rows = np.full(len(self._concepts), -1, np.int32)
        rows[illustrated] = np.arange(len(illustrated))
        return rows[self._concepts]

    @cached_property
    def contexts(self) -> LazyMatrix:
        return LazyMatrix(self.folder, "illustrations", "context", self.folder.dimensions)

    @cached_property
    def sentences(self) -> list[dict[str, list]]:
        return self.folder.read("illustrations", ["texts", "starts", "ends"]).to_pylist()
