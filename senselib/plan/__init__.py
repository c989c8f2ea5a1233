"""What a build is asked to do, and why it would be refused. `check` and `build` share this, and it needs no Spark."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Generic, TypeVar

import pyarrow as pa

from senselib.encoder import EncoderFiles, fetch
from senselib.errors import InputError
from senselib.link.weights import PAPER, learnt_scoring
from senselib.plan.corrections import carried_examples
from senselib.plan.inputs import (
    Texts,
    describe_encoder,
    describe_examples,
    describe_network,
    describe_previous,
    describe_vectors,
)
from senselib.plan.lemmas import ONE_BLOCK_FLOATS
from senselib.plan.previous import Retraining, check_dimensions, open_previous, retraining, with_defaults
from senselib.plan.refusals import check_not_read_back
from senselib.plan.revisions import REVISIONS
from senselib.readers import Network, ReadOptions, Vectors, open_vectors, read_network
from senselib.readers.examples import Examples, check_examples, read_examples, with_concept_ids
from senselib.readers.network.hierarchy import concept_ids
from senselib.readers.network.languages import language_code
from senselib.settings import ADAPTED, SUPPORTED_LANGUAGES, Settings, flatten
from senselib.storage import Location, is_in_catalog
from senselib.store import publish
from senselib.store.fingerprints import fingerprint
from senselib.store.folder import ModelFolder
from senselib.store.manifest import Scoring, Summary
from senselib.store.schema import MANIFEST
from senselib.text.labels import every_label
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
    examples: Examples | None = None
    examples_path: Location | None = None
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
        if self.examples and self.examples_path:
            inputs["examples"] = describe_examples(
                self.examples_path, self.examples, self.options, self.ids_fingerprint
            )
        if self.encoder:
            inputs["encoder"] = describe_encoder(self.encoder)
        if self.previous:
            inputs["previous"] = describe_previous(self.previous)
        return inputs

    @property
    def examples_source(self) -> str | None:
        return str(self.examples_path).rpartition("/")[2] if self.examples_path else None

    @cached_property
    def carried(self) -> tuple[pa.Table, list[str]] | None:
        """The corrections of --previous that hold on, and warnings of those that cannot."""
        if not (self.network and self.previous and self.previous.has("examples") and self.settings.examples.carry):
            return None
        return carried_examples(self.previous, concept_ids(self.network.senses), self.examples, self.examples_source)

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
        if not (self.settings.learning.uses or self.examples or self.carried or self.encoder):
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
        return retraining(changes, self.vectors is not None)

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
        given = (self.corpus, self.network, self.vectors, self.examples)
        inputs = [file for opened in given if opened for file in opened.files]
        if self.previous and not self.follows(out):
            inputs.append(self.previous.location)
        publish.check_output(out, inputs)
        listed = (name for role in ("corpus", "examples") if role in self.inputs for name in self.inputs[role]["names"])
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
    if senses:
        attempt(lambda: senses.concepts)  # a hierarchy may be past its limit
    if senses and settings.network.relation_weights:
        attempt(_check_relations, senses, settings)
    if examples and not network:
        problems.append("--examples are for the senses of a taxonomy. Add --network.")
    if encoder and not (network or settings.learning.uses):
        problems.append(
            "With no --network, --encoder reads the uses of words, and learning.uses is 0. Change one of the two."
        )
    if settings.examples.complete and not (examples or previous):
        problems.append("Setting examples.complete describes the examples. Add --examples.")
    labelled = attempt(_open_examples, examples, options, senses, bool(corpus)) if examples else None
    files = attempt(fetch, encoder) if encoder else None
    settings = _settled(settings, senses, words)
    if earlier and (words or not vectors):
        attempt(check_dimensions, settings, earlier)
    return Plan(texts, senses, words, network, vectors, options, settings, problems, labelled, examples, files, earlier)


def _open_examples(path: Location, options: ReadOptions, network: Network | None, has_corpus: bool) -> Examples:
    """With the faults that can be seen without the corpus."""
    examples = read_examples(path, options)
    named = examples.table.filter(examples.table["id"].is_valid())
    if len(named) and not has_corpus:
        raise InputError(f"{named['place'][0]}: names a document. Add --corpus, or give its text instead.")
    concepts = None
    if network:
        concepts = set(concept_ids(network.senses).to_pylist())
        examples = with_concept_ids(examples, _labels(network), network.obsolete_ids)
    check_examples(examples, None, concepts)
    return examples


def _labels(network: Network) -> Iterator[tuple[str, str]]:
    """Each label with its concept."""
    senses = network.senses.select(["other_labels"]).append_column("written", network.senses["lemma"])
    labels = every_label(senses.append_column("concept_id", concept_ids(network.senses)))
    yield from zip(labels["written"].to_pylist(), labels["concept_id"].to_pylist(), strict=True)


def _settled(settings: Settings, network: Network | None, vectors: Vectors | None) -> Settings:
    """Fill in the settings that follow from the inputs."""
    language, word2vec = settings.text.language, settings.word2vec
    if language == "auto":
        language = (network and network.language) or "en"
    codes = [code for code in (language, language_code(language)) if code in SUPPORTED_LANGUAGES]
    text = settings.text.model_copy(update={"language": codes[0] if codes else "none"})
    if ADAPTED & word2vec.model_fields_set:
        word2vec = word2vec.model_copy(update={"adapt": False})
    if vectors:
        word2vec = word2vec.model_copy(update={"dimensions": vectors.dimensions})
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
