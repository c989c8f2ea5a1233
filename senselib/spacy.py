"""senselib as a component of a spaCy pipeline: `nlp.add_pipe("senselib", config={"model": PATH})`."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from senselib.api.sense_model import SenseModel


@Language.factory("senselib", default_config={"spans_key": "senselib", "nested": False})
class Component:
    """Each link is a span with its concept's id as `kb_id_` and its label as `label_`."""

    def __init__(self, nlp: Language, name: str, model: str, spans_key: str, nested: bool) -> None:
        self.name, self._model, self._key, self._nested = name, SenseModel.load(model), spans_key, nested

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            spans: list[list[Span]] = [[] for _ in docs]
            chances: list[list[float]] = [[] for _ in docs]
            for link in self._model.link_all([doc.text for doc in docs], nested=self._nested).itertuples():
                # spaCy may keep "Java-based" as one token.
                span = docs[link.id].char_span(
                    link.start, link.end, link.label, link.concept_id, alignment_mode="expand"
                )
                spans[link.id].append(span)
                chances[link.id].append(link.probability)
            for doc, own, scores in zip(docs, spans, chances, strict=True):
                doc.spans[self._key] = own
                doc.spans[self._key].attrs["scores"] = scores
                # Entities cannot overlap, and those that are there stay.
                doc.ents = [*doc.ents, *filter_spans(span for span in own if not any(word.ent_type for word in span))]
                yield doc
