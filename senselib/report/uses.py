"""What `link` makes of the corpus that a report is given: counts, and sentences to read and correct."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from senselib.curate.quoting import quote
from senselib.curate.reviewing import drawn_by_doubt, linked, sample_corpus
from senselib.curate.terms import doubtful_terms
from senselib.link.model import Model
from senselib.readers import Corpus
from senselib.readers.files.guarding import guarded
from senselib.report.concepts import Concepts, Counts
from senselib.store.schema import TOPICS
from senselib.text.sampling import digest

SURE = 0.8  # an answer that is less probable is called doubtful
_SAMPLED = 10_000_000  # characters
_OF_EACH_KIND = 3  # sentences, for a concept or a term
_MOST_SENTENCES = 6000
_TO_CORRECT = 100
_DOUBTFUL_TERMS = 50
_SPELLINGS = 5000
_COLUMNS = ("start", "end", "example", "probability")


class Uses:
    def __init__(self, model: Model, concepts: Concepts, corpus: Corpus) -> None:
        self._model, self._concepts, self._sample = model, concepts, sample_corpus(model, corpus, _SAMPLED)
        self._found = found = linked(model, self._sample.texts, self._sample.topics)
        self._mentions = pd.DataFrame({"row": found.text} | {name: found[name] for name in _COLUMNS})
        self._mentions["concept"] = np.where(found["answer"] < 0, -1, concepts.of_sense[found["answer"]])
        self._linked = self._mentions[self._mentions["concept"] >= 0]

    @cached_property
    def counts(self) -> Counts:
        names, topic = self._topics_of_texts()
        concept, topic = self._linked["concept"].to_numpy(), topic[self._linked["row"]]
        places, shape = (concept[topic >= 0], topic[topic >= 0]), (len(self._concepts), len(names))
        by_topic = sparse.csr_matrix((np.ones(len(places[0])), places), shape)
        own = np.bincount(concept, minlength=len(self._concepts))
        return Counts("counted" if self._sample.whole else "sampled", own, names, by_topic)

    def _topics_of_texts(self) -> tuple[list[str], np.ndarray]:
        """Names, and each text's among them or -1: by the topic column, or else its likeliest topic."""
        texts, labels = self._sample.texts, self._sample.topics
        if any(labels) or TOPICS not in self._model.sources or not texts:
            numbers, names = pd.factorize(pd.Series(labels, dtype=object), sort=True)
            return names.tolist(), numbers
        topics = self._model.topics
        return topics.names, topics.of_parts(self._model.space.doc(texts)).argmax(axis=1)

    def _candidates(self, mentions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many concepts each mention may mean, and those end to end."""
        found = self._found.take(mentions)
        return found.sizes, self._concepts.of_sense[found["sense"]]

    @cached_property
    def _by_concept(self) -> pd.DataFrame:
        """Mentions with their `kind`, the best to show first. A refused one stands under each of its candidates."""
        refused = self._mentions.query("concept < 0 and example < 0")
        sizes, candidates = self._candidates(refused.index.to_numpy())
        refused = refused.loc[refused.index.repeat(sizes)].assign(concept=candidates, kind="refused")
        linked = self._linked.assign(kind=np.where(self._linked["probability"] < SURE, "doubtful", "sure"))
        rows = pd.concat([linked, refused]).reset_index(names="mention")
        order = np.where(rows["kind"] == "doubtful", rows["probability"], -rows["probability"])
        return rows.iloc[np.argsort(order, kind="stable")]

    @cached_property
    def _quoted(self) -> pd.DataFrame:
        """From different documents. Every concept gets a first sentence of each kind before any gets a second."""
        rows = self._by_concept.drop_duplicates(["concept", "kind", "row"])
        ranked = rows.assign(rank=rows.groupby(["concept", "kind"]).cumcount(), uses=-self.counts.own[rows["concept"]])
        return ranked.query("rank < @_OF_EACH_KIND").sort_values(["rank", "uses"], kind="stable").head(_MOST_SENTENCES)

    @cached_property
    def doubtful_terms(self) -> dict[str, dict[str, Any]]:
        """Those of `review --by term`."""
        return {
            term.written: {
                "errors": round(term.errors or 0),
                "uses": term.links + term.refused,
                "concept": term.mentions[0].candidates[0].concept_id,
                "sentences": term.spans,
            }
            for term in doubtful_terms(self._model, self._sample.texts, self._found, _DOUBTFUL_TERMS)
        }

    @cached_property
    def _to_correct(self) -> dict[int, dict[str, float]]:
        """The mentions that are most worth a label, each with the probabilities of its candidates and of none."""
        doubtful = drawn_by_doubt(self._model, self._sample.texts, self._found, _TO_CORRECT)
        # Not an index, since examples may give one span several concepts.
        places = {span: at for at, span in enumerate(self._mentions[["row", "start", "end"]].itertuples(False, None))}
        return {
            places[mention.row, mention.start, mention.end]: {
                candidate.concept_id: round(candidate.probability or 0, 2) for candidate in mention.candidates
            }
            | {"": round(mention.none or 0, 2)}
            for mention in doubtful
        }

    @cached_property
    def _sentences(self) -> dict[int, dict[str, Any]]:
        of_terms = [mention for term in self.doubtful_terms.values() for mention in term["sentences"]]
        shown = self._mentions.loc[sorted({*self._quoted["mention"], *of_terms, *self._to_correct})]
        concept_ids, sentences = self._concepts.ids.to_pylist(), {}
        digests = {row: digest(self._sample.texts[row]) for row in set(shown["row"])}
        for mention in shown.itertuples():
            numbers = self._candidates(np.array([mention.Index]))[1]
            candidates = list(dict.fromkeys(concept_ids[concept] for concept in numbers))
            # An answer holds for any model and corpus in which this mention of this text has these candidates.
            question = f"{digests[mention.row]} {mention.start} {mention.end} {sorted(candidates)}"
            sentences[mention.Index] = {
                "id": self._sample.ids[mention.row],
                "start": mention.start,
                "end": mention.end,
                "quote": quote(self._sample.texts[mention.row], mention.start, mention.end),
                "concept": concept_ids[mention.concept] if mention.concept >= 0 else "",
                "probability": round(mention.probability, 2),
                "candidates": candidates,
                "question": f"{digest(question):x}",
            }
        return sentences

    @property
    def concept_ids(self) -> set[str]:
        """Those that the sentences refer to."""
        sentences = self._sentences.values()
        return {name for sentence in sentences for name in (sentence["concept"], *sentence["candidates"]) if name}

    def _spellings(self) -> list[tuple[str, str]]:
        """How the corpus most often writes its concepts, so that a search for "embryonic" finds the embryo."""
        ids, texts = self._concepts.ids.to_pylist(), self._sample.texts
        links = self._linked[["row", "start", "end", "concept"]].itertuples(index=False)
        written = Counter((texts[row][start:end].lower(), ids[concept]) for row, start, end, concept in links)
        return [pair for pair, _ in written.most_common(_SPELLINGS)]

    def describe(self) -> dict[str, Any]:
        """Sentences are referred to by their keys in `sentences`."""
        kinds: dict[str, dict[str, list]] = {}
        concept_ids = self._concepts.ids.to_pylist()
        for (concept, kind), count in self._by_concept.groupby(["concept", "kind"]).size().items():
            kinds.setdefault(kind, {})[concept_ids[concept]] = [count]
        for concept, kind, mention in self._quoted[["concept", "kind", "mention"]].itertuples(index=False):
            kinds[kind][concept_ids[concept]].append(mention)
        cells = [cell for row in self._sentences.values() for cell in (row["id"], row["quote"].token)]
        cells += self.doubtful_terms
        return {
            "documents": len(self._sample.texts),
            "links": len(self._linked),
            "refused": len(self._mentions) - len(self._linked),
            "doubtful": int((self._mentions["probability"] < SURE).sum()),
            "sure": SURE,
            "sentences": self._sentences,
            "kinds": kinds,  # for each kind and concept: the count, then the sentences
            "terms": [{"term": term} | facts for term, facts in self.doubtful_terms.items()],
            "matched_terms": len(
                np.unique(self._found["term"][(self._found["example"] < 0) & (self._found["rule"] < 0)])
            ),
            "spellings": self._spellings(),
            "to_correct": list(self._to_correct.items()),
            "guarded": {cell: guarded(cell) for cell in sorted({*cells, *self.concept_ids}) if guarded(cell) != cell},
        }
