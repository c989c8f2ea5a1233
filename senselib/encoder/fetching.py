"""Finding an encoder's two files, in a folder or on Hugging Face, and checking that they work."""

import hashlib
import os
import re
from dataclasses import dataclass

from senselib.encoder.encoding import Encoder, library
from senselib.errors import InputError
from senselib.storage import Location

TOKENIZER = "tokenizer.json"
# A repository's usual names for its model, the fastest first.
HUB_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# ONNX is a protocol buffer, which can be no larger.
MAX_BYTES = 2**31

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.onnx)(@[\w.-]+)?", re.ASCII)
_EXPORT = "Export the model to a folder, as docs/encoder.md shows."


@dataclass(frozen=True)
class EncoderFiles:
    """An encoder that is known to work. The fingerprint depends only on the content of the two files."""

    name: str  # as a model records it: of a local path, only the last part
    model: Location
    tokenizer: Location
    fingerprint: str
    width: int
    commit: str | None = None  # on Hugging Face


def fetch(name_or_folder: str | os.PathLike[str] | Location) -> EncoderFiles:
    """The encoder in a folder, in an .onnx file, or else under a Hugging Face name. Only data is read, never code."""
    name = str(name_or_folder)
    for needed in ("onnxruntime", "tokenizers"):
        library(needed)
    place = Location.of(name_or_folder)
    is_path = place.exists()
    if is_path:
        model = _model_in(place) if place.is_folder() else place
        tokenizer = _tokenizer_of(model)
    elif _HUB_NAME.fullmatch(name):
        model, tokenizer = _download(name)
    else:
        raise InputError(
            f"{name}: no such folder. An encoder is a folder with an ONNX model and its {TOKENIZER}, "
            "or a Hugging Face name such as Xenova/all-MiniLM-L6-v2."
        )
    if model.info().size >= MAX_BYTES:
        raise InputError(f"{model}: an ONNX model must be under 2 GB. Choose a smaller one, or quantise it.")

    contents = model.read_bytes(), tokenizer.read_bytes()
    try:
        encoder = Encoder(*contents)
        encoder.probe()
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    fingerprint = hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()
    recorded = place.name if is_path and not place.scheme else name
    commit = None if is_path else tokenizer.parent.name  # the cache has a folder for each
    return EncoderFiles(recorded, model, tokenizer, fingerprint, encoder.width, commit)


def _model_in(folder: Location) -> Location:
    files = [file for place in (folder, folder / "onnx") if place.is_folder() for file in place.children()]
    models = [file for file in files if file.name.lower().endswith(".onnx") and not file.name.startswith(".")]
    if not models:
        raise InputError(f"{folder}: no .onnx file here or in onnx/. {_EXPORT}")
    if len(models) > 1:
        names = ", ".join(model.name for model in models)
        raise InputError(f"{folder} holds several models ({names}). Name one of them, such as {models[-1]}.")
    return models[0]


def _tokenizer_of(model: Location) -> Location:
    folders = [model.parent, model.parent.parent] if model.parent.name == "onnx" else [model.parent]
    for folder in folders:
        if (folder / TOKENIZER).exists():
            return folder / TOKENIZER
    raise InputError(f"{model}: there is no {TOKENIZER} beside it. Copy in the one that the model was trained with.")


def _download(name: str) -> tuple[Location, Location]:
    tokenizer = _from_hub(name, TOKENIZER)
    if tokenizer is None:
        raise InputError(
            f"{name}: no such folder, and Hugging Face cannot be reached or has no {TOKENIZER} under that name. Check "
            f"the name and the network, or download the ONNX model and its {TOKENIZER} elsewhere and name their folder."
        )
    for file in HUB_MODELS:
        if model := _from_hub(name, file):
            return model, tokenizer
    raise InputError(f"{name}: Hugging Face gave no ONNX file ({', '.join(HUB_MODELS)}). {_EXPORT}")


def _from_hub(name: str, file: str) -> Location | None:
    """A file of the repository, or None if it has none. Without a network, the copy that was downloaded before."""
    hub, errors = library("huggingface_hub"), library("huggingface_hub.errors")
    repository, _, revision = name.partition("@")
    try:
        return Location.of(hub.hf_hub_download(repository, file, revision=revision or None))
    except errors.LocalEntryNotFoundError as error:
        # The hub gave no answer. To take that for "no such file" would silently choose another model.
        known_absent = hub.try_to_load_from_cache(repository, file, revision=revision or None) is not None
        if known_absent or library("huggingface_hub.constants").HF_HUB_OFFLINE:
            return None
        raise InputError(
            f"{name}: no such folder, and Hugging Face cannot be reached for {file} ({error.__cause__ or error}). "
            f"Try again, or download the ONNX model and its {TOKENIZER} elsewhere and name their folder."
        ) from error
    except errors.EntryNotFoundError:
        return None
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"{name}: no such folder, and no such model on Hugging Face. Check the name; "
            "a private or gated model needs HF_TOKEN."
        ) from error
    except Exception as error:  # The hub's HTTP client, and so its errors, differ between its versions.
        raise InputError(f"{name}: {file} cannot be downloaded ({error}). Try again, or name a folder.") from error
