"""A finished model: a linker over its folder, and its table of senses."""

import logging
import os
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.link.lexicon import as_scalar
from senselib.link.linker import Linker, LinkerSettings
from senselib.readers.options import ReadOptions
from senselib.readers.rules import checked_rules, read_rules
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from senselib.store.schema import NETWORK, TABLES
from senselib.store.tables import LazyMatrix, shared_property
from senselib.text.batches import Part
from senselib.text.tokens import key_of


class Model(Linker):
    def __init__(self, folder: ModelFolder) -> None:
        self.folder, self.manifest, built = folder, folder.manifest, folder.manifest.settings
        encoder, has_column = built.encoder, bool(folder.manifest.topic_column)
        settings = LinkerSettings(built.text, built.network.use_counts, encoder.window, encoder.doubt, has_column)
        super().__init__(folder, settings, folder.manifest.scoring)

    def __reduce__(self) -> tuple:
        return Model, (self.folder,)

    @classmethod
    def open(cls, place: str | os.PathLike[str] | Location) -> "Model":
        return cls(ModelFolder(Location.of(place)))

    @shared_property
    def senses(self) -> pa.Table:
        """The `senses` table without its vectors."""
        return self.tables.read(
            "senses", [name for name in TABLES["senses"].names if name != "vector"]
        ).combine_chunks()

    def rules_with(self, path: Location, options: ReadOptions) -> pa.Table:
        """Its own rules and those of these sheets, for one run."""
        self.choose_source(NETWORK)
        sheets, concepts = read_rules(path, options), self.tables.read("concepts", ["concept_id", "ancestors"])
        for warning in sheets.warnings:
            logging.getLogger("senselib").warning(warning)
        return checked_rules(sheets.rules, self.rules.table, self.lexicon.named_concepts(), concepts)[0]

    @cached_property
    def sense_vectors(self) -> LazyMatrix:
        """In the order of `senses`."""
        return LazyMatrix(self.tables, "senses", "vector")

    def sense_rows(self, sense_ids: list[str]) -> np.ndarray:
        try:
            return np.array([self._rows[sense_id] for sense_id in sense_ids], np.int64)
        except KeyError as error:
            raise InputError(f"The model has no sense {error}. `senses(word)` lists a word's sense ids.") from None

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {sense_id: row for row, sense_id in enumerate(self.senses["sense_id"].to_pylist())}

    def rows_of_word(self, word: str) -> np.ndarray:
        """Rows of `senses` for a word, or else for its base form: by source, the heaviest first."""
        analyzer, key, found = self.space.analyzer, key_of(word), [np.empty(0, np.int64)]
        keys = [key, analyzer.base(key)]
        if "_" in key and (tokens := analyzer.tokens([Part(0, 0, word)])).length[:1].sum() == len(tokens.token) > 1:
            keys += analyzer.keys_of(tokens.multiword[:1])
        wanted = pa.array(map(as_scalar, dict.fromkeys(keys)), pa.string())
        places = pc.index_in(self.senses["key"], wanted).fill_null(-1).to_numpy()
        spelt = np.flatnonzero(places >= 0)
        spelt = spelt[np.argsort(-self.senses["weight"].to_numpy()[spelt], kind="stable")]
        for source in self.sources:
            own = spelt[self.senses["source"].take(spelt).to_numpy() == source]
            # A name such as Banks does not hide the common word.
            found += [own[places[own] == at] for at in np.unique(places[own])[: 2 if key in analyzer.names else 1]]
        return np.concatenate(found)
