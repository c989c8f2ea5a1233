"""The public face of a model."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from senselib.api.frames import Texts, apply_to_frame
from senselib.api.links import Link, Links, Ranked
from senselib.errors import InputError
from senselib.link.model import Model
from senselib.link.rows import Job, answers, as_columns
from senselib.link.similarity import similarity, use_of
from senselib.link.token import Token
from senselib.maths.vectors import unit
from senselib.readers import ReadOptions
from senselib.settings import resolve_settings
from senselib.storage import Location
from senselib.store.saving import save_model
from senselib.store.schema import NETWORK
from senselib.text.batches import as_text

_Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Sense:
    """A row of the `senses` table."""

    sense_id: str
    lemma: str
    source: str
    pos: str | None
    concept_id: str | None
    gloss: str | None
    weight: float
    vector: np.ndarray = field(repr=False, compare=False)


class SenseModel:
    """A finished model, used without Spark. Tables are read when a call first needs them."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @classmethod
    def load(cls, path: _Place) -> "SenseModel":
        """Open the folder or URI that a build wrote."""
        return cls(Model.open(path))

    @classmethod
    def from_network(
        cls,
        path: _Place,
        *,
        examples: _Place | None = None,
        rules: _Place | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "SenseModel":
        """A model of a taxonomy alone, held in memory. `settings` has the keys of `--set`."""
        from senselib.api.making import of_network

        return cls(
            of_network(Location.of(path), _at(examples), _at(rules), resolve_settings("default", settings or {}))
        )

    def teach(
        self,
        *,
        examples: _Place | None = None,
        rules: _Place | None = None,
        corpus: _Place | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "SenseModel":
        """A new model that has these corrections too. `corpus` has the documents that the examples name."""
        from senselib.api.making import taught

        documents = [Location.of(corpus)] if corpus else []
        return SenseModel(taught(self._model, _at(examples), _at(rules), documents, ReadOptions(), settings or {}))

    def save(self, path: _Place, overwrite: bool = False) -> None:
        """Write the folder that `load`, the commands and Spark read."""
        save_model(self._model.folder, Location.of(path), overwrite)

    def senses(self, word: str) -> list[Sense]:
        """The senses of a word in any case or inflection: the network's, then the induced ones, heaviest first."""
        rows = self._model.rows_of_word(word)
        table = self._model.senses.take(rows).select(
            ["sense_id", "lemma", "source", "pos", "concept_id", "gloss", "weight"]
        )
        return [
            Sense(**columns, vector=self._model.sense_vectors[row].copy())
            for row, columns in zip(rows, table.to_pylist(), strict=True)
        ]

    def disambiguate(
        self,
        tokens: Sequence[str],
        index: int,
        lemma: str | None = None,
        pos: str | None = None,
        source: str | None = None,
    ) -> list[tuple[str, float]]:
        """(sense_id, probability) for each sense that tokens[index] may have, best first. An unknown word has none.

        `source` is "network" or "topics"; by default the network, if the model has one.
        """
        token, scorer = Token(self._model, tokens, index), self._model.scorer(source).scaled({})
        found = scorer.score(token.doc, token.candidates(source, lemma, pos)).candidates
        order = np.argsort(-found["chance"], kind="stable")
        sense_ids = scorer.evidence.lexicon.sense_ids.take(found["sense"][order]).to_pylist()
        return list(zip(sense_ids, found["chance"][order].tolist(), strict=True))

    def link(
        self, text: str | Sequence[str], with_none: bool = False, topic: str | None = None, nested: bool = False
    ) -> Links:
        """The network's concepts that a text mentions, in order.

        `with_none` adds the matches that mean none of them. `topic` is the text's value of the build's topic column.
        `nested` adds the mentions that lie inside one of another concept.
        """
        if isinstance(text, pd.DataFrame):
            raise InputError("`link` takes one text. For a DataFrame, call `link_all`.")
        if isinstance(text, Iterable) and not isinstance(text, str):
            text = list(text)
            if any(len(as_text(token).split()) > 1 for token in text):
                raise InputError("`link` takes one text or its tokens, and these are several texts. Call `link_all`.")
        job = Job("link", with_none=with_none, nested=nested)
        return Links(text := as_text(text), map(Link, *self._columns(job, text, topic)))

    def normalise(self, text: str, top: int = 5) -> list[Ranked]:
        """The `top` concepts that a whole string is likeliest to name, however unlikely they are."""
        return list(map(Ranked, *self._columns(Job("normalise", top=top), text)))

    def subjects(self, text: str, top: int = 5, topic: str | None = None) -> list[Ranked]:
        """The `top` concepts that a document is likeliest to be about, among those that it mentions."""
        return list(map(Ranked, *self._columns(Job("subjects", top=top), text, topic)))

    def _columns(self, job: Job, text: str, topic: str | None = None) -> list[Iterable]:
        if not isinstance(text, str):
            raise InputError(f"`{job.name}` takes one string, not {type(text).__name__}. Call `{job.name}_all`.")
        self._model.choose_source(NETWORK)
        (found,) = answers(job, self._model, [text], [topic])
        found["model_id"] = repeat(self._model.manifest.model_id)
        return [found[name] if name in ("token", "model_id") else found[name].tolist() for name in job.columns.names]

    def link_all(
        self,
        texts: Texts,
        *,
        text_column: str = "text",
        id_column: str | None = None,
        keep: Sequence[str] = (),
        with_none: bool = False,
        nested: bool = False,
    ) -> pd.DataFrame:
        """The table that the command `link` writes, for a DataFrame or a list of texts."""
        job = Job("link", with_none=with_none, nested=nested, keep=as_columns(keep))
        return apply_to_frame(job, self._model, texts, text_column, id_column)

    def normalise_all(
        self,
        texts: Texts,
        *,
        text_column: str = "text",
        id_column: str | None = None,
        keep: Sequence[str] = (),
        top: int = 5,
    ) -> pd.DataFrame:
        """The same for `normalise`."""
        job = Job("normalise", top=top, keep=as_columns(keep))
        return apply_to_frame(job, self._model, texts, text_column, id_column)

    def subjects_all(
        self,
        texts: Texts,
        *,
        text_column: str = "text",
        id_column: str | None = None,
        keep: Sequence[str] = (),
        top: int = 5,
    ) -> pd.DataFrame:
        """The same for `subjects`."""
        job = Job("subjects", top=top, keep=as_columns(keep))
        return apply_to_frame(job, self._model, texts, text_column, id_column)

    def similarity(self, tokens_a: Sequence[str], index_a: int, tokens_b: Sequence[str], index_b: int) -> float:
        """How alike two words are in their contexts, from -1 to 1. For an unknown word only the contexts count."""
        uses = ((tokens_a, index_a), (tokens_b, index_b))
        a, b = (use_of(self._model, Token(self._model, *use)) for use in uses)
        return similarity(a, b, self._model.scoring.similarity)

    def neighbours(self, sense_id: str, count: int = 10) -> list[tuple[str, float]]:
        """(sense_id, cosine) of the nearest senses of other lemmas from the same source, nearest first."""
        if count < 0:
            raise InputError(f"count is {count}. It must be 0 or more.")
        senses, vectors = self._model.senses, self._model.sense_vectors.whole()
        (row,) = self._model.sense_rows([sense_id])
        others = pc.and_(
            pc.equal(senses["source"], senses["source"][row]), pc.not_equal(senses["lemma"], senses["lemma"][row])
        )
        lengths = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))
        rows = np.flatnonzero(others.to_numpy() & (lengths > 0) & (lengths[row] > 0))
        cosines = (vectors @ unit(vectors[row]))[rows] / lengths[rows]
        nearest = np.argsort(-cosines, kind="stable")[:count]
        return list(zip(senses["sense_id"].take(rows[nearest]).to_pylist(), cosines[nearest].tolist(), strict=True))

    def embed(self, texts: Iterable[str | Sequence[str] | None]) -> np.ndarray:
        """A unit float32 row for each text or list of tokens. A text with no known word gets zeros."""
        if isinstance(texts, str):
            raise InputError("`texts` must be a list of texts, not one string. Write embed([text]).")
        if isinstance(texts, pd.DataFrame):
            raise InputError("`texts` must be a list of texts, not a DataFrame. Give its column of texts.")
        return self._model.embed(list(map(as_text, texts)))


def _at(place: _Place | None) -> Location | None:
    return Location.of(place) if place else None
