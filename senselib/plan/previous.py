"""What a build with --previous takes from that model, and what it has to train again."""

from collections.abc import Sequence
from typing import NamedTuple

from senselib.errors import InputError
from senselib.settings import Settings
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from senselib.store.schema import TOPICS

# The beginnings of the keys of a request.
_OF_GIVEN_WORDS = ("--vectors", "network.normalise")
_OF_TRAINED_WORDS = ("--vectors", "--corpus", "seed", "text.", "word2vec.")
_OF_THE_TAXONOMY = ("--network", "--examples", "--rules", "network.", "examples.")


class Retraining(NamedTuple):
    """The changes that call for it. With none, the previous model's tables are kept as they are."""

    words: list[str]
    topics: list[str]


def retraining(changes: Sequence[str], has_vectors: bool) -> Retraining:
    words = [key for key in changes if key.startswith(_OF_GIVEN_WORDS if has_vectors else _OF_TRAINED_WORDS)]
    return Retraining(words, [key for key in changes if key in words or not key.startswith(_OF_THE_TAXONOMY)])


def open_previous(path: Location) -> ModelFolder:
    """Checked whole, so that damage is not found after the training."""
    try:
        previous = ModelFolder(path)
        previous.verify()
    except InputError as error:
        raise InputError(f"--previous: {error}") from error
    return previous


def with_defaults(settings: Settings, previous: ModelFolder | None, has_network: bool) -> Settings:
    """Unless the user chose them: the previous model's dimensions and topics, or no topics beside a network."""
    defaults = {("topics", "count"): 0} if has_network else {}
    if previous:
        defaults["word2vec", "dimensions"] = previous.manifest.dimensions
        if TOPICS in previous.manifest.sources:
            defaults["topics", "count"] = previous.manifest.settings.topics.count
    for (section, name), value in defaults.items():
        if name not in (own := getattr(settings, section)).model_fields_set:
            settings = settings.model_copy(update={section: own.model_copy(update={name: value})})
    return settings


def check_dimensions(settings: Settings, previous: ModelFolder) -> None:
    if settings.word2vec.dimensions != previous.dimensions:
        raise InputError(
            f"--previous {previous.location} has {previous.dimensions} dimensions and this build "
            f"{settings.word2vec.dimensions}, so they cannot share a space. Make them equal (word2vec.dimensions, or "
            "--vectors), or leave out --previous."
        )
