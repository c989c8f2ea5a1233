"""Every setting of a build, declared once."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, ValidationError, field_validator
from pydantic.fields import FieldInfo
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from senselib.errors import InputError
from senselib.storage import Location

MOST_TOPICS = 1000
ADAPTED = {"epochs", "window", "sample", "min_count"}
# Chosen among a dozen trials on CoarseWSD's training set, of half a million tokens. No corpus trains for longer than
# one of the ample size.
_AMPLE_TOKENS, _MOST_SCARCITY, _UNTHINNED_USES = 5_000_000, 8, 5


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class TextSettings(_Section):
    language: str = Field(
        "auto",
        description="Of base forms and labels, as `de` or `zh-Hant`; `auto` is the network's, else `en`; or `none`.",
    )
    lemmatise: bool = Field(True, description="Train on base forms, except for forms that the network lists.")
    multiwords: bool = Field(True, description="Train on the network's multiwords as single words.")

    @property
    def named_language(self) -> str | None:
        return None if self.language in ("auto", "none") else self.language

    @field_validator("language")
    @classmethod
    def _check_language(cls, language: str) -> str:
        if language not in ("auto", "none", *SUPPORTED_LANGUAGES):
            import langcodes  # slow to load

            if not langcodes.tag_is_valid(language):
                raise ValueError("use auto, none, or a language tag such as en, de or zh-Hant")
        return language


class Word2VecSettings(_Section):
    trainer: Literal["kernel", "gensim"] = Field("kernel", description="The compiled kernel, or the extra `gensim`.")
    algorithm: Literal["skipgram", "cbow"] = Field("skipgram", description="The word2vec objective.")
    dimensions: int = Field(300, ge=2, le=4096, description="Vector length. Given vectors set it themselves.")
    window: int = Field(5, ge=1, le=50, description="Words of context on each side.")
    negatives: int = Field(5, ge=1, le=50, description="Negative samples for each word.")
    sample: float = Field(1e-4, ge=0, description="Words more frequent than this share are thinned out; 0 keeps all.")
    epochs: int = Field(5, ge=1, description="Passes over the corpus.")
    learning_rate: float = Field(0.04, gt=0, le=1, description="The first learning rate, which falls to nothing.")
    min_count: int = Field(5, ge=1, description="Rarer words get no vector.")
    max_words: int = Field(1_000_000, ge=1, description="The most frequent words to keep. This bounds memory.")
    centre: bool = Field(True, description="Take the mean vector out of the trained vectors.")
    shards: int = Field(0, ge=0, description="Tasks that train the global model; 0 chooses from the corpus size.")
    adapt: bool = Field(
        True,
        description="Under 5M tokens, train longer on wider windows; off if you set what it would change.",
    )

    def for_corpus(self, tokens: int) -> "Word2VecSettings":
        """A small corpus gives vectors that know a word's subject only if it is read many times, and read broadly."""
        scarcity = min(_AMPLE_TOKENS / tokens, _MOST_SCARCITY)
        if not self.adapt or scarcity <= 1:
            return self
        adapted = {
            "epochs": round(self.epochs * scarcity),
            "window": round(self.window * scarcity**0.5),
            "sample": max(self.sample / scarcity, _UNTHINNED_USES / tokens),
            "min_count": 3 if scarcity > 2 else self.min_count,
        }
        return self.model_copy(update=adapted)


class TopicSettings(_Section):
    count: int = Field(
        20, ge=0, le=MOST_TOPICS, description="K, the number of LDA topics. With a network it is 0, which skips them."
    )
    threshold: float = Field(0.2, gt=0, lt=1, description="A sentence joins every topic with a higher posterior.")
    document_prior: bool = Field(True, description="Weigh a sentence's posterior by that of its document.")
    sample_tokens: int = Field(10_000_000, ge=1000, description="LDA is fitted on a seeded sample of this size.")
    min_tokens: int = Field(500, ge=1, description="A smaller topic is dropped, with a warning.")
    max_size_ratio: float = Field(3, ge=0, description="Sample a topic down to this many times the mean; 0 never does.")
    min_count: int = Field(20, ge=1, description="A word needs this many uses in a topic to get a vector there.")
    warm_start: bool = Field(True, description="Start each topic from the global model, its output layer frozen.")
    shrink: bool = Field(True, description="Keep mainly a topic vector's drift among its word's neighbours.")
    anchors: int = Field(5000, ge=2, description="Anchors for each topic; at most half of its words.")
    anchor_choice: Literal["stable", "random"] = Field("stable", description="`random` is for comparison.")

    @field_validator("count")
    @classmethod
    def _check_count(cls, count: int) -> int:
        if count == 1:
            raise ValueError("use 2 or more, or 0 to skip the topic method")
        return count


class GmmSettings(_Section):
    max_components: int = Field(5, ge=1, le=50, description="The most senses that a word can get.")
    noise: float = Field(
        1.5, gt=0, description="The spread taken for noise, in units of a typical word's. Lower splits more."
    )
    by_use: bool = Field(True, description="Weigh a sense's topics by the word's uses in them, rather than equally.")


class InductionSettings(_Section):
    store_text: bool = Field(
        False, description="Store the sentences of induced senses' examples, not only their places."
    )


class NetworkSettings(_Section):
    mix: Literal["soft", "exact"] = Field(
        "soft", description="`exact` is the paper's optimum, nearly always one sense."
    )
    use_counts: bool = Field(True, description="Use the lexicon's tag counts and sense order as the prior.")
    gloss_weight: float = Field(3.0, ge=0, description="Weight of a sense's gloss vector as a neighbour.")
    normalise: bool = Field(True, description="Scale given vectors to unit length.")
    relation_weights: dict[str, NonNegativeFloat] = Field(
        {}, description="A factor for each relation, as in `network.relation_weights.hypernym=2`; 1 if not named."
    )
    max_sweeps: int = Field(100, ge=1, description="Stop after this many sweeps, settled or not.")
    tolerance: float = Field(1e-3, ge=0, description="Settled once a sweep moves the vectors by less than this share.")


class LearningSettings(_Section):
    uses: int = Field(
        600, ge=0, le=2000, description="The most uses of a term or word to learn from; 0 learns nothing from use."
    )
    tokens: int = Field(10_000_000, ge=1000, description="Uses are drawn from a seeded sample of this size.")


class ExampleSettings(_Section):
    complete: bool = Field(False, description="The examples list every mention in their documents; others are none.")
    carry: bool = Field(True, description="Keep the corrections of `--previous`.")


class EncoderSettings(_Section):
    doubt: float = Field(0.02, ge=0, le=1, description="Encode a mention whose answer is less sure than 1 less this.")
    window: int = Field(64, ge=1, description="The most words of a mention's sentence to encode.")
    uses: int = Field(10_000, ge=0, description="Unlabelled uses to encode in a build, of all terms together.")


class Settings(_Section):
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds every random choice.")
    partitions: int = Field(0, ge=0, description="Buckets of lemmas; 0 chooses from the size. Changes no result.")
    text: TextSettings = TextSettings()
    word2vec: Word2VecSettings = Word2VecSettings()
    topics: TopicSettings = TopicSettings()
    gmm: GmmSettings = GmmSettings()
    induction: InductionSettings = InductionSettings()
    network: NetworkSettings = NetworkSettings()
    learning: LearningSettings = LearningSettings()
    examples: ExampleSettings = ExampleSettings()
    encoder: EncoderSettings = EncoderSettings()


# Every key that bears on the result is spelt out, so that a better default cannot change the preset.
_PAPER: dict[str, Any] = {
    "seed": 0,
    "text": {"language": "auto", "lemmatise": False, "multiwords": False},
    "word2vec": {
        "trainer": "kernel",
        "algorithm": "cbow",
        "dimensions": 300,
        "window": 5,
        "negatives": 5,
        "sample": 1e-3,
        "epochs": 5,
        "learning_rate": 0.025,
        "min_count": 5,
        "max_words": 1_000_000,
        "centre": False,
        "shards": 1,
        "adapt": False,
    },
    "topics": {
        "count": 50,
        "threshold": 0.1,
        "document_prior": False,
        "sample_tokens": 10_000_000,
        "min_tokens": 500,
        "shrink": False,
        "max_size_ratio": 0,
        "min_count": 5,
        "warm_start": False,
        "anchors": 5000,
        "anchor_choice": "stable",
    },
    "gmm": {"max_components": 5, "noise": 1.0, "by_use": False},
    "network": {
        "mix": "exact",
        "use_counts": False,
        "gloss_weight": 0,
        "normalise": False,
        "relation_weights": {},
        "max_sweeps": 200,
        "tolerance": 1e-3,
    },
    "learning": {"uses": 0},
}
PRESETS: dict[str, dict[str, Any]] = {"default": {}, "paper": _PAPER}


def declared_settings() -> Iterator[tuple[str, FieldInfo]]:
    """Each dotted key with its declaration."""
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, _Section):
            yield from ((f"{name}.{key}", inner) for key, inner in type(field.default).model_fields.items())
        else:
            yield name, field


def resolve_settings(preset: str = "default", *layers: Mapping[str, Any]) -> Settings:
    """The preset with each layer laid over it. Keys are dotted or nested. All errors are reported at once."""
    if preset not in PRESETS:
        raise InputError(f"Unknown preset {preset!r}. Use one of: {', '.join(PRESETS)}.")
    known = dict(declared_settings())
    nested: dict[str, Any] = {}
    problems = []
    for key, value in (item for layer in (PRESETS[preset], *layers) for item in flatten(layer)):
        if key not in known and not key.startswith("network.relation_weights."):
            problems.append(f"Unknown setting {key!r}. Did you mean {_nearest(key, list(known))!r}?")
            continue
        *sections, name = key.split(".", 2)
        inner = nested
        for section in sections:
            if not isinstance(inner.get(section), dict):
                inner[section] = {}
            inner = inner[section]
        inner[name] = value
    try:
        settings = Settings.model_validate(nested)
    except ValidationError as error:
        problems += [f"Setting {'.'.join(map(str, e['loc']))} = {e['input']!r}: {e['msg']}." for e in error.errors()]
    if problems:
        raise InputError("\n".join(problems))
    if settings.topics.count and settings.topics.warm_start and settings.word2vec.trainer == "gensim":
        raise InputError("Setting topics.warm_start needs word2vec.trainer=kernel. Change one of the two.")
    if settings.word2vec.trainer == "gensim" and not find_spec("gensim"):
        raise InputError("Setting word2vec.trainer=gensim needs gensim. Run: pip install 'senselib[gensim]'")
    return settings


def read_config(file: Location) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_bytes().decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}. --config takes a UTF-8 TOML file.") from error


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _nearest(key: str, known: list[str]) -> str:
    same_name = [candidate for candidate in known if candidate.endswith(f".{key}")]
    return (same_name or difflib.get_close_matches(key, known, n=1, cutoff=0))[0]
