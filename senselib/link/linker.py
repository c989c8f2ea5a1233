"""The one way from texts to answers: texts -> Doc -> propose -> Candidates -> features -> Scorer -> select."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senselib.errors import InputError
from senselib.link.examples import Examples
from senselib.link.features import Evidence
from senselib.link.induced import InducedLexicon
from senselib.link.lexicon import Lexicon
from senselib.link.scorer import Scorer, Scores
from senselib.link.select import select
from senselib.match.candidates import Candidates
from senselib.maths.learning import NIL
from senselib.maths.vectors import unit
from senselib.settings import TextSettings
from senselib.store.manifest import Scoring
from senselib.store.schema import NETWORK, TOPICS
from senselib.store.tables import Tables
from senselib.vectors.embedding import Feature, text_features
from senselib.vectors.space import Topics, WordSpace
from senselib.vectors.topics import TopicSpace

_SELECTED = ("text", "start", "end", "long_start", "long_end", "term", "nil")


@dataclass(frozen=True)
class LinkerSettings:
    """Those of a build that its answers depend on."""

    text: TextSettings
    use_counts: bool = True
    encoder_window: int = 0
    encoder_doubt: float = 0.0
    has_topic_column: bool = False


class Linker:
    """It needs only tables, so a build's stages, teaching and a finished model all use the same one.

    Each part is loaded when it is first needed.
    """

    def __init__(self, tables: Tables, settings: LinkerSettings, scoring: Scoring) -> None:
        self.tables, self.settings, self.scoring, self.dimensions = tables, settings, scoring, tables.dimensions
        self.space = WordSpace(tables, settings.text)
        self.sources = [source for source, table in ((NETWORK, "profiles"), (TOPICS, "topics")) if tables.has(table)]
        self._scorers: dict[str, Scorer] = {}

    def choose_source(self, source: str | None) -> str:
        """The source asked for, or else the first that there is."""
        if source not in (None, *self.sources):
            remedies = {
                NETWORK: "Build it with --network.",
                TOPICS: "Build it with --corpus and --set topics.count=20.",
            }
            fault = f"The model has senses from {' and '.join(self.sources)}, not from {source}."
            raise InputError(f"{fault} {remedies.get(source or '', '')}".strip())
        return source or self.sources[0]

    @cached_property
    def lexicon(self) -> Lexicon:
        self.choose_source(NETWORK)
        return Lexicon(self.space, self.settings.use_counts)

    @cached_property
    def topics(self) -> TopicSpace:
        self.choose_source(TOPICS)
        return TopicSpace(self.space, self.settings.has_topic_column)

    @cached_property
    def induced(self) -> InducedLexicon:
        return InducedLexicon(self.topics)

    @cached_property
    def examples(self) -> Examples:
        return Examples(self.tables)

    def lexicon_of(self, source: str | None) -> Lexicon:
        return self.lexicon if self.choose_source(source) == NETWORK else self.induced

    def scorer(self, source: str | None = NETWORK) -> Scorer:
        if (source := self.choose_source(source)) not in self._scorers:
            evidence = Evidence(self.lexicon_of(source), self.settings.encoder_window)
            self._scorers[source] = Scorer(evidence, getattr(self.scoring, source), self.settings.encoder_doubt)
        return self._scorers[source]

    def score(
        self, found: Candidates, texts: Sequence[str], topics: Topics | None = None, only: np.ndarray | None = None
    ) -> Iterator[Scores]:
        """The lexicon's matches in order, or `only` some, each in its context. With none there is one empty batch."""
        chosen = found if only is None else found.take(only)
        if not len(chosen):
            yield self.scorer().score(doc := self.space.doc([""], None, chosen), doc.own(chosen))
        for doc in self.space.docs(texts, topics, found):
            yield from self.scorer().in_batches(doc, doc.own(chosen))

    def score_words(self, texts: Sequence[str], topics: Topics | None = None) -> Iterator[Scores]:
        """The same for the words that have several induced senses."""
        for doc in self.space.docs(texts, topics):
            found = self.induced.of_words(doc.words())
            yield from self.scorer(TOPICS).in_batches(doc, doc.own(found.take(found.sizes > 1)))

    def link(self, texts: Sequence[str], topics: Topics | None = None) -> Candidates:
        """The mentions of the network's concepts, and the matches that mean none of them. See `select`."""
        return self.select([scores.candidates for scores in self.score(self.lexicon.find(texts), texts, topics)], texts)

    def select(self, scored: list[Candidates], texts: Sequence[str]) -> Candidates:
        slim = [Candidates(each.offsets, {name: each[name] for name in _SELECTED}, each.pairs) for each in scored]
        return select(Candidates.join(slim), self.examples.of(texts), self.scoring.refusal)

    def tag(self, texts: Sequence[str], topics: Topics | None = None) -> Candidates:
        """The mentions that have several candidates, but for those that an example labels as NIL."""
        found = self.link(texts, topics)
        return found.take((found.sizes > 1) & (found["best"] != NIL))

    def text_features(
        self, texts: Sequence[str], features: Sequence[Feature], weighted: bool = False, topics: Topics | None = None
    ) -> dict[Feature, np.ndarray]:
        topic_space = self.topics if set(features) != {"global"} else None
        return text_features(self.space, topic_space, texts, features, weighted=weighted, topics=topics)

    def embed(self, texts: Sequence[str], topics: Topics | None = None) -> np.ndarray:
        """Unit vectors (texts, d): weighted means of the words' vectors in context. No known word gives zeros."""
        feature: Feature = "posterior" if TOPICS in self.sources else "global"
        return unit(self.text_features(texts, [feature], True, topics)[feature])
