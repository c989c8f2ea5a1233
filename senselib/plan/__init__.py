"""What a build is asked to do, and why it would be refused. `check` and `build` share this, and it needs no Spark."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any, Generic, TypeVar

from senselib.encoder import EncoderFiles, fetch
from senselib.errors import InputError
from senselib.link.weights import PAPER, learnt_scoring
from senselib.maths.subwords import DIMENSIONS
from senselib.plan.inputs import (
    Texts,
    describe_corrections,
    describe_encoder,
    describe_network,
    describe_previous,
    describe_vectors,
)
from senselib.plan.lemmas import ONE_BLOCK_FLOATS
from senselib.plan.previous import Retraining, check_dimensions, open_previous, retraining, with_defaults
from senselib.plan.refusals import check_not_read_back
from senselib.plan.revisions import REVISIONS
from senselib.readers import Network, ReadOptions, Vectors, open_vectors, read_network
from senselib.readers.examples import read_examples
from senselib.readers.network.hierarchy import concept_ids
from senselib.readers.network.languages import language_code
from senselib.settings import ADAPTED, SUPPORTED_LANGUAGES, Settings, flatten
from senselib.storage import Location, is_in_catalog
from senselib.store import publish
from senselib.store.fingerprints import fingerprint
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Scoring, Summary
from senselib.store.schema import MANIFEST
from senselib.teaching.corrections import Corrections, Vocabulary, gather_corrections
from senselib.text.labels import every_label
from senselib.text.languages import DESCRIBED_LANGUAGES
from senselib.vectors import analyzer

_SMALL_CORPUS_BYTES = 32 << 20
_LEAST_WORDNET_SENSES = 5000

C = TypeVar("C", bound=Texts)


@dataclass(frozen=True)
class Plan(Generic[C]):
    """Opened inputs and settled settings. An input is None if it was not given, or is among the `problems`."""

    corpus: C | None
    network: Network | None
    vectors: Vectors | None
    network_path: Location | None
    vectors_path: Location | None
    options: ReadOptions
    settings: Settings
    problems: list[str]
    corrections: Corrections = field(default_factory=Corrections)
    encoder: EncoderFiles | None = None
    previous: ModelFolder | None = None

    @cached_property
    def inputs(self) -> dict[str, Summary]:
        """Each input's names, size and fingerprint, as the manifest keeps them."""
        inputs = {}
        if self.corpus:
            inputs["corpus"] = self.corpus.describe()
        if self.network and self.network_path:
            inputs["network"] = describe_network(self.network_path, self.network, self.options)
        if self.vectors and self.vectors_path:
            inputs["vectors"] = describe_vectors(self.vectors_path, self.vectors, self.options)
        inputs |= describe_corrections(self.corrections, self.options, lambda: self.ids_fingerprint)
        if self.encoder:
            inputs["encoder"] = describe_encoder(self.encoder)
        if self.previous:
            inputs["previous"] = describe_previous(self.previous)
        return inputs

    @property
    def is_network_alone(self) -> bool:
        """Its words then get their vectors from the network's own text, and it needs no Spark."""
        return not (self.corpus or self.vectors)

    @cached_property
    def ids_fingerprint(self) -> str | None:
        return self.corpus.fingerprint_ids() if self.corpus else None

    @cached_property
    def is_wordnet(self) -> bool:
        """A whole language's senses, finely divided, as against a taxonomy's few and distinct ones."""
        if not self.network:
            return False
        pos = self.network.senses["pos"]
        return len(pos) >= _LEAST_WORDNET_SENSES and 2 * pos.null_count < len(pos)

    @property
    def scoring(self) -> Scoring:
        """A build that neither learns nor is taught has the papers' evidence alone."""
        if not (self.settings.learning.uses or self.corrections.examples or self.corrections.carried or self.encoder):
            return PAPER
        return learnt_scoring(self.encoder is not None)

    @cached_property
    def request(self) -> dict[str, Any]:
        """All that the user chose and that bears on the result."""
        return _request(self.inputs, self.settings.model_dump())

    def changes_from(self, model: ModelFolder) -> list[str]:
        """The inputs and settings in which this request differs from a model's, but for --previous."""
        return [key for key in self._differences(model) if key != "--previous"]

    def _differences(self, model: ModelFolder) -> list[str]:
        stored = _request(model.manifest.inputs, model.manifest.settings.model_dump())
        return [key for key in self.request | stored if self.request.get(key) != stored.get(key)]

    @cached_property
    def retraining(self) -> Retraining:
        assert self.previous
        changes = self.changes_from(self.previous)
        # Induced senses point to their uses by the documents' ids.
        if "--corpus" not in changes and self.previous.manifest.document_ids not in (None, self.document_ids):
            changes.append("the documents' ids")
        return Retraining(["--network"], []) if self.is_network_alone else retraining(changes, bool(self.vectors))

    @property
    def document_ids(self) -> str | None:
        """Their fingerprint, if the model will hold any."""
        return self.ids_fingerprint if self.settings.learning.uses else None

    def follows(self, out: Location) -> bool:
        """Whether --previous is the model at `out`."""
        return bool(self.previous and out.contains(self.previous.location) and self.previous.location.contains(out))

    @property
    def is_small(self) -> bool:
        """Whether Spark will spend more on starting than on moving data."""
        floats = len(self.network.senses) * self.settings.word2vec.dimensions if self.network else 0
        return floats <= ONE_BLOCK_FLOATS and self.inputs.get("corpus", {}).get("bytes", 0) <= _SMALL_CORPUS_BYTES

    @property
    def rare_words_will_do(self) -> bool:
        """Who brings a network is served even if hardly any word reaches `word2vec.min_count`, unless they set it."""
        return self.network is not None and "min_count" not in self.settings.word2vec.model_fields_set

    @property
    def local_paths(self) -> list[str]:
        """Of the inputs, and of those of --previous, whose stages' warnings may be carried on."""
        described = [*self.inputs.values(), *(self.previous.manifest.inputs.values() if self.previous else ())]
        names = [name for given in described for name in given["names"]]
        names += [self.options.wordnet.uri] if self.options.wordnet else []
        return [name for name in names if name.startswith("/")]

    def model_id(self, out: Location) -> str:
        """A model that is its own --previous keeps its id if nothing else differs, so that a rerun changes nothing."""

        def of(request: dict[str, Any]) -> str:
            return fingerprint([request, self.scoring, REVISIONS, analyzer.REVISION, version("simplemma")])

        if self.previous and self.follows(out):
            manifest = self.previous.manifest
            request = {key: value for key, value in self.request.items() if key != "--previous"}
            if its_own := manifest.inputs.get("previous"):
                request["--previous"] = its_own["fingerprint"]
            if of(request) == manifest.model_id:
                return manifest.model_id
        return of(self.request)

    def check_output(self, out: Location, overwrite: bool, keep: Location | None = None) -> None:
        """Refuse an `out` that holds the user's files or, unless it may be replaced, another model or a damaged one.

        `keep` is the folder that --work names.
        """
        given = (self.corpus, self.network, self.vectors, self.corrections.examples, self.corrections.sheets)
        inputs = [file for opened in given if opened for file in opened.files]
        if self.previous and not self.follows(out):
            inputs.append(self.previous.location)
        publish.check_output(out, inputs)
        listed = (
            name
            for role in ("corpus", "examples", "rules")
            if role in self.inputs
            for name in self.inputs[role]["names"]
        )
        folders = [Location.of(name, out.s3_options) for name in listed if not is_in_catalog(name)]
        check_not_read_back(out, folders)
        if keep:
            publish.check_kept_stages(keep, out)
            check_not_read_back(keep, folders, "--work")
        if overwrite or not (out / MANIFEST).exists():
            return
        try:
            folder = ModelFolder(out)
            folder.verify()
        except InputError as error:
            remedy = "" if "--overwrite" in str(error) else " To build over it, add --overwrite."
            raise InputError(f"{error}{remedy}") from error
        if changed := self.changes_from(folder) if self.follows(out) else self._differences(folder):
            raise InputError(
                f"{out} holds a model built from other inputs or settings: it differs in {', '.join(changed)}. "
                "Add --overwrite to replace it."
            )
        if folder.manifest.model_id != self.model_id(out):
            raise InputError(
                f"{out} holds a model that another release built from the same inputs and settings. Use it as it is, "
                "or add --overwrite to build it anew."
            )


def make_plan(
    corpus: Callable[[], C] | None,
    network: Location | None,
    vectors: Location | None,
    options: ReadOptions,
    settings: Settings,
    examples: Location | None = None,
    encoder: str | Location | None = None,
    previous: Location | None = None,
    rules: Location | None = None,
) -> Plan[C]:
    """Open the inputs, `corpus` by calling it. The problems of all are collected, not raised."""
    problems: list[str] = []

    def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except InputError as error:
            problems.extend(str(error).splitlines())

    earlier = attempt(open_previous, previous) if previous else None
    settings = with_defaults(settings, earlier, bool(network))
    if options.topic_column and not corpus:
        problems.append("--topic-column names a column of the corpus. Add --corpus.")
    if corpus and not network and not settings.topics.count:
        problems.append("With topics.count=0 and no --network there are no senses to build. Change one of the two.")
    texts = attempt(corpus) if corpus else None
    senses = attempt(read_network, network, options) if network else None
    words = attempt(open_vectors, vectors, options) if vectors else None
    concepts = attempt(lambda: senses.concepts) if senses else None  # a hierarchy may be past its limit
    if senses and settings.network.relation_weights:
        attempt(_check_relations, senses, settings)
    if (examples or rules) and not network:
        problems.append(f"--{'examples' if examples else 'rules'} are for the senses of a taxonomy. Add --network.")
    if encoder and not (network or settings.learning.uses):
        problems.append(
            "With no --network, --encoder reads the uses of words, and learning.uses is 0. Change one of the two."
        )
    if settings.examples.complete and not (examples or previous):
        problems.append("Setting examples.complete describes the examples. Add --examples.")
    corrections = Corrections()
    if senses and concepts:
        vocabulary = Vocabulary(concepts, partial(_labels, senses), senses.obsolete_ids)
        carrying = earlier if settings.examples.carry else None
        corrections = (
            attempt(gather_corrections, examples, rules, options, vocabulary, carrying, bool(corpus)) or corrections
        )
    elif examples:
        attempt(read_examples, examples, options)
    files = attempt(fetch, encoder) if encoder else None
    settings = _settled(settings, senses, words.dimensions if words else None if corpus or vectors else DIMENSIONS)
    if earlier and (words or not vectors):
        attempt(check_dimensions, settings, earlier)
    return Plan(texts, senses, words, network, vectors, options, settings, problems, corrections, files, earlier)


def _labels(network: Network) -> Iterator[tuple[str, str]]:
    """Each label with its concept."""
    senses = network.senses.select(["other_labels"]).append_column("written", network.senses["lemma"])
    labels = every_label(senses.append_column("concept_id", concept_ids(network.senses)))
    yield from zip(labels["written"].to_pylist(), labels["concept_id"].to_pylist(), strict=True)


def _settled(settings: Settings, network: Network | None, dimensions: int | None) -> Settings:
    """Fill in the settings that follow from the inputs."""
    language, word2vec = settings.text.language, settings.word2vec
    if language == "auto":
        language = (network and network.language) or "en"
    codes = [
        code for code in (language, language_code(language)) if code in DESCRIBED_LANGUAGES.union(SUPPORTED_LANGUAGES)
    ]
    text = settings.text.model_copy(update={"language": codes[0] if codes else "none"})
    if ADAPTED & word2vec.model_fields_set:
        word2vec = word2vec.model_copy(update={"adapt": False})
    if dimensions:
        word2vec = word2vec.model_copy(update={"dimensions": dimensions})
    return settings.model_copy(update={"text": text, "word2vec": word2vec})


def _check_relations(network: Network, settings: Settings) -> None:
    relations = {name for batch in network.edges() for name in batch["relation"].unique().to_pylist() if name}
    for name in settings.network.relation_weights.keys() - relations:
        nearest = difflib.get_close_matches(name, relations, n=1, cutoff=0)
        remedy = f"Did you mean {nearest[0]!r}?" if nearest else "Its edges name no relations."
        raise InputError(f"Setting network.relation_weights.{name}: the network has no such relation. {remedy}")


def _request(inputs: dict[str, Summary], settings: dict[str, Any]) -> dict[str, Any]:
    chosen = {key: value for key, value in flatten(settings) if key != "partitions"}
    return {f"--{name}": described["fingerprint"] for name, described in inputs.items()} | chosen
