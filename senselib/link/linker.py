"""The one way from texts to answers: texts -> Doc -> propose -> Candidates -> features -> Scorer -> select."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from senselib.errors import InputError
from senselib.link.examples import Examples
from senselib.link.features import Evidence
from senselib.link.induced import InducedLexicon
from senselib.link.lexicon import Lexicon
from senselib.link.names import Names
from senselib.link.rules import Rules
from senselib.link.scorer import Scorer, Scores
from senselib.link.select import select, standing
from senselib.link.subjects import SubjectFeatures, Subjects, excerpts
from senselib.link.weights import NAMES, SUBJECTS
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
        self._ruled: Linker | None = None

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

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.tables.read("rules"), self.lexicon)

    @cached_property
    def names(self) -> Names:
        return Names(self.lexicon)

    @cached_property
    def known_subjects(self) -> Subjects:
        return Subjects(self.lexicon)

    def with_tables(self, scoring: Scoring | None = None, **tables: pa.Table) -> "Linker":
        return Linker(self.tables.replaced(**tables), self.settings, scoring or self.scoring)

    def with_rules(self, rules: pa.Table) -> "Linker":
        """With these in place of its own. It shares all that has been loaded."""
        if self._ruled is None or not self._ruled.rules.table.equals(rules):
            lexicon, ruled = self.lexicon, Linker(self.tables, self.settings, self.scoring)
            vars(ruled).update(vars(self), rules=Rules(rules, lexicon), _ruled=None)
            self._ruled = ruled
        return self._ruled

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

    def link(self, texts: Sequence[str], topics: Topics | None = None, nested: bool = False) -> Candidates:
        """The mentions of the network's concepts, and the matches that mean none of them. See `select`."""
        scored = [scores.candidates for scores in self.score(self.lexicon.find(texts), texts, topics)]
        return self.select(scored, texts, nested)

    def select(self, scored: list[Candidates], texts: Sequence[str], nested: bool = False) -> Candidates:
        slim = [Candidates(each.offsets, {name: each[name] for name in _SELECTED}, each.pairs) for each in scored]
        found = select(self.rules.apply(Candidates.join(slim), texts), self.examples.of(texts), self.scoring.refusal)
        return standing(found, self.lexicon.concepts if nested else None)

    def tag(self, texts: Sequence[str], topics: Topics | None = None) -> Candidates:
        """The mentions that have several candidates, but for those that an example labels as NIL."""
        found = self.link(texts, topics)
        return found.take((found.sizes > 1) & (found["best"] != NIL))

    def score_names(self, texts: Sequence[str], least: int) -> Scores:
        return Scores(self.names.propose(texts, least), self.scoring.names or NAMES)

    def normalise(self, texts: Sequence[str], top: int) -> Candidates:
        """Each text as one span. Its pairs are the `top` likeliest concepts, best first, with their `probability`."""
        texts = list(map(str.strip, texts))
        found = self.rules.apply(self.names.obeying(self.score_names(texts, top).candidates, texts), texts, whole=True)
        probability = (1 - found["nil"])[found.owners] * found["chance"]
        order = np.lexsort((-found["chance"], found.owners))
        found = found.with_pairs(found.offsets, sense=found["sense"][order], probability=probability[order])
        return found.where((np.arange(len(order)) - found.offsets[found.owners] < top) & (found["probability"] > 0))

    def subject_features(self, texts: Sequence[str], topics: Topics | None = None) -> SubjectFeatures:
        vectors = unit(self.text_features(list(map(excerpts, texts)), ["global"], True)["global"])
        return SubjectFeatures(self.known_subjects, self.link(texts, topics, nested=True), vectors)

    def subjects(self, texts: Sequence[str], topics: Topics | None, top: int) -> Candidates:
        """As `normalise`, for the concepts that each text is likeliest to be about."""
        found = Scores(self.subject_features(texts, topics), self.scoring.subjects or SUBJECTS).candidates
        rows = pd.DataFrame({"text": found["text"], "sense": found["sense"], "probability": 1 - found["nil"]})
        rows = self.known_subjects.obeying(rows, texts).sort_values(["text", "probability"], ascending=[True, False])
        rows = rows.groupby("text").head(top)
        offsets = np.searchsorted(rows["text"], np.arange(len(texts) + 1))
        pairs = {name: rows[name].to_numpy() for name in ("sense", "probability")}
        return Candidates(offsets, {"text": np.arange(len(texts))}, pairs)

    def text_features(
        self, texts: Sequence[str], features: Sequence[Feature], weighted: bool = False, topics: Topics | None = None
    ) -> dict[Feature, np.ndarray]:
        topic_space = self.topics if set(features) != {"global"} else None
        return text_features(self.space, topic_space, texts, features, weighted=weighted, topics=topics)

    def embed(self, texts: Sequence[str], topics: Topics | None = None) -> np.ndarray:
        """Unit vectors (texts, d): weighted means of the words' vectors in context. No known word gives zeros."""
        feature: Feature = "posterior" if TOPICS in self.sources else "global"
        return unit(self.text_features(texts, [feature], True, topics)[feature])
